"""A row's perception columns in words, for a terminal or a card."""

from typing import Any

from odor_pipeline.quantities import RATINGS
from odor_pipeline.serving.perceived import ODORLESS


def headline(ours: dict[str, Any], dilution: float) -> str:
    """Such as `strong, pleasant, top note at 1%`. Nothing if the model has no such figures."""
    if not ours.get("character"):
        return ""
    if ours["character"] == ODORLESS:
        return f"{ODORLESS}, with a chance of {ours['odorous']:.2f} that it smells"
    return f"{ours['character']} at {100 * dilution:.3g}%"


def figures(ours: dict[str, Any]) -> list[tuple[str, str]]:
    """Each quantity's name, and its value with its 90% interval."""
    if not ours.get("character"):
        return []

    def with_interval(column: str, unit: str, is_log: bool = False) -> str:
        values = [ours[column + ending] for ending in ("", "_low", "_high")]
        value, low, high = (_two_digits(10**each if is_log else each) for each in values)
        return f"{value} {unit} ({low} to {high})"

    pressure = ("vapor pressure", with_interval("log_vapor_pressure", "mmHg", is_log=True))
    if ours["character"] == ODORLESS:
        return [pressure]
    return [
        ("intensity", with_interval("intensity", "of 100")),
        ("pleasantness", with_interval("pleasantness", "of 100")),
        ("lasts", with_interval("substantivity_hours", "h")),
        pressure,
        ("threshold in air", with_interval("log_threshold_air", "ppm", is_log=True)),
        ("threshold in water", with_interval("log_threshold_water", "mg/L", is_log=True)),
    ]


def top_ratings(ours: dict[str, Any], count: int = 6) -> list[tuple[str, float]]:
    """The highest rated words, if ratings were asked for."""
    rated = [(column.removeprefix("r_"), ours[column]) for column in RATINGS.columns if ours.get(column) is not None]
    return sorted(rated, key=lambda pair: -pair[1])[:count]


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"
