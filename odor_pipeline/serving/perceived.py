"""The output's columns about what a person smells."""

from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from odor_pipeline import quantities
from odor_pipeline.errors import OdorError
from odor_pipeline.models.ensemble import Prediction
from odor_pipeline.perception.model import Estimates
from odor_pipeline.quantities import USUAL_DILUTION, Quantity

ODORLESS = "odorless"
NO_FIGURES = "has no figures for intensity, pleasantness, thresholds or volatility"

NOTES = ("top", "middle", "base")
STRENGTHS, STRENGTH_STEPS = ("weak", "moderate", "strong"), (45, 62)
PLEASANTNESSES, PLEASANTNESS_STEPS = ("unpleasant", "neutral", "pleasant"), (40, 52)
TOP_LOG_PRESSURE, BASE_LOG_PRESSURE, BASE_HOURS = -1, -3.5, 180
LEAST_LOG_PRESSURE = -8  # below it, a molecule is out of the domain

# The columns that have an interval, and the decimals that each is given to.
_MEASURES = {
    "intensity": (quantities.INTENSITY, 1),
    "pleasantness": (quantities.PLEASANTNESS, 1),
    "log_vapor_pressure": (quantities.VAPOR_PRESSURE, 2),
    "log_threshold_air": (quantities.THRESHOLD_AIR, 2),
    "log_threshold_water": (quantities.THRESHOLD_WATER, 2),
    "substantivity_hours": (quantities.SUBSTANTIVITY, 1),
}


@dataclass(frozen=True)
class Request:
    """What a prediction is for, and which of its optional columns are wanted."""

    dilution: float = USUAL_DILUTION
    ratings: bool = False
    embeddings: bool = False
    fast: bool = False  # from the student, if the model has one

    def __post_init__(self) -> None:
        if not isinstance(self.dilution, int | float) or not 0 < self.dilution <= 1:
            raise OdorError(
                f"the dilution is a fraction above 0 and at most 1, such as 0.01 for 1%; not {self.dilution}"
            )

    @property
    def rated(self) -> list[Quantity]:
        return [quantities.INTENSITY, quantities.PLEASANTNESS, *([quantities.RATINGS] if self.ratings else [])]


class Perceived:
    """`found` is by quantity. With a model that has no perception part, it is empty, and every cell is blank."""

    def __init__(self, found: dict[str, Estimates], rows: int) -> None:
        self.found, self.rows = found, rows
        self.odorous = self._estimates(quantities.ODOROUS).value[:, 0].round(3)
        self.measures: dict[str, np.ndarray] = {}
        for name, (quantity, decimals) in _MEASURES.items():
            for ending, values in zip(("", "_low", "_high"), self._estimates(quantity)):
                shown = 10**values if quantity is quantities.SUBSTANTIVITY else values
                self.measures[name + ending] = shown[:, 0].round(decimals)

    def flags(self) -> list[list[str]]:
        tests = {
            "probably odorless": self.odorous < 0.5,
            "barely evaporates": self.measures["log_vapor_pressure"] < LEAST_LOG_PRESSURE,
        }
        return [[flag for flag, holds in zip(tests, row) if holds] for row in zip(*tests.values())]

    def columns(self) -> dict[str, pa.Array]:
        notes = note_of(self.measures["log_vapor_pressure"], self.measures["substantivity_hours"]).tolist()
        words = zip(strength_of(self.measures["intensity"]), pleasantness_of(self.measures["pleasantness"]), notes)
        characters = [
            ODORLESS
            if odorous < 0.5
            else ", ".join(filter(None, [strength, pleasant, note and f"{note} note"])) or None
            for odorous, (strength, pleasant, note) in zip(self.odorous, words)
        ]
        texts = {"character": pa.array(characters, pa.string()), "note": pa.array(notes, pa.string())}
        return texts | _numbers({"odorous": self.odorous} | self.measures)

    def rating_columns(self) -> dict[str, pa.Array]:
        """The bounds are named so that `r_` picks out the ratings alone."""
        columns: dict[str, np.ndarray] = {}
        for prefix, values in zip(("r_", "ratings_low_", "ratings_high_"), self._estimates(quantities.RATINGS)):
            names = [prefix + column.removeprefix("r_") for column in quantities.RATINGS.columns]
            columns |= dict(zip(names, np.ascontiguousarray(values.T).round(3)))
        return _numbers(columns)

    def _estimates(self, quantity: Quantity) -> Estimates:
        if self.found:
            return self.found[quantity.name]
        blank = np.full((self.rows, len(quantity.columns)), np.nan)
        return Estimates(blank, blank, blank)


class Answers(NamedTuple):
    """All that a model, or its student, says of some molecules."""

    prediction: Prediction
    perceived: Perceived
    place: np.ndarray  # (molecules, 2), on the odor map


def note_of(log_pressure: np.ndarray, hours: np.ndarray) -> np.ndarray:
    is_base = (log_pressure < BASE_LOG_PRESSURE) | (hours >= BASE_HOURS)
    return _where_known(log_pressure, np.select([is_base, log_pressure > TOP_LOG_PRESSURE], ["base", "top"], "middle"))


def strength_of(intensity: np.ndarray) -> np.ndarray:
    return _where_known(intensity, np.array(STRENGTHS)[np.digitize(intensity, STRENGTH_STEPS)])


def pleasantness_of(pleasantness: np.ndarray) -> np.ndarray:
    return _where_known(pleasantness, np.array(PLEASANTNESSES)[np.digitize(pleasantness, PLEASANTNESS_STEPS)])


def _where_known(values: np.ndarray, words: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), np.array(None), words)


def odors(called: list[str], odorous: float) -> str:
    """From the descriptors that pass their thresholds, likeliest first. With no `odorous`, the likeliest decides."""
    is_odorless = called[:1] == [ODORLESS] if isnan(odorous) else odorous < 0.5
    return ODORLESS if is_odorless else "; ".join(word for word in called if word != ODORLESS)


def _numbers(columns: dict[str, np.ndarray]) -> dict[str, pa.Array]:
    return {name: pa.array(values, pa.float64(), mask=np.isnan(values)) for name, values in columns.items()}
