"""The perception model: each quantity in turn, from a molecule's blocks and the quantities before it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from odor_pipeline.models import trees
from odor_pipeline.models.inputs import Inputs, padded_rows, scoped
from odor_pipeline.models.target import Arrays
from odor_pipeline.perception.blocks import Blocks, blocks_of
from odor_pipeline.perception.process import LOG_DILUTIONS, Curves, Process
from odor_pipeline.quantities import (
    INTENSITY,
    ODOROUS,
    QUANTITIES,
    RATINGS,
    THRESHOLD_AIR,
    THRESHOLD_WATER,
    VAPOR_PRESSURE,
    Quantity,
)

TILE = 512  # molecules at a time, so that the kernels stay in cache
# The rest is the other learner's.
TREES_SHARE = {VAPOR_PRESSURE: 0.3, THRESHOLD_WATER: 0.4, THRESHOLD_AIR: 0.4, ODOROUS: 0.7, INTENSITY: 1 / 3}
ROOT_OFFSET = 0.02  # of the scale
NAMESAKE_WEIGHT = 0.36  # what a sure descriptor adds to the root of its own word's rating; the process learns the rest
USUAL_INTENSITY = 45
FAINT = 0.4  # the chance of an odor below which ratings fade
# What they fade to. Only those who smelled something gave the other ratings, so those do not fade.
BLANK = {INTENSITY: 10, RATINGS: 0}
LOG_PRESSURE_SPREAD = 3  # about the standard deviation of log vapor pressure, the first of `Blocks.earlier`
EMPHASIS = 8  # copies of each of the few inputs that trees would seldom draw among hundreds
DOSE_INPUTS = 4 * EMPHASIS  # the first inputs of intensity's trees, in which those are monotone


class Estimates(NamedTuple):
    """Each is (molecules, columns). A probability has no interval, and is its own bounds."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Responses:
    """Some molecules' estimates: by quantity, (value or bound, molecules, dilutions, columns)."""

    log_dilutions: np.ndarray
    estimates: Arrays

    def at(self, molecules: np.ndarray, dilution: np.ndarray) -> dict[str, Estimates]:
        """Each of these molecules at its own dilution. One beyond the range is taken as the nearest in it."""
        place = np.interp(np.log10(dilution), self.log_dilutions, np.arange(len(self.log_dilutions)))
        below, above = np.floor(place).astype(int), np.ceil(place).astype(int)
        share, found = (place - below)[:, None].astype(np.float32), {}
        for name, each in self.estimates.items():
            if each.shape[2] == 1:
                found[name] = Estimates(*each[:, molecules, 0])
            else:
                start = each[:, molecules, below]
                found[name] = Estimates(*(start + share * (each[:, molecules, above] - start)))
        return found


class Perception:
    """What it had too few observations to learn is NaN."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.parts = {each.name: scoped(arrays, each.name) for each in QUANTITIES}
        self.columns = [each.columns[i] for each in QUANTITIES for i in self.parts[each.name].get("columns", [])]
        self.processes = {name: Process(part) for name, part in self.parts.items() if "offsets" in part}

    def __call__(
        self, inputs: Inputs, probabilities: np.ndarray, dilution: np.ndarray, rated: Collection[Quantity]
    ) -> dict[str, Estimates]:
        """By quantity: all that are not rated, and those in `rated`, each molecule at its own dilution."""
        return self.responses(inputs, probabilities, dilution, rated).at(np.arange(len(inputs)), dilution)

    def responses(
        self, inputs: Inputs, probabilities: np.ndarray, dilutions: np.ndarray, rated: Collection[Quantity]
    ) -> Responses:
        """At each tenfold step over the range of these dilutions."""
        places = np.interp(np.log10(dilutions), LOG_DILUTIONS, np.arange(len(LOG_DILUTIONS)))
        steps = np.arange(int(places.min()), int(np.ceil(places.max())) + 1)
        rows, embedding = padded_rows(len(inputs)), scoped(self.arrays, "blocks")
        tiled = np.split(rows, range(TILE, len(rows), TILE))
        tiles = (blocks_of(embedding, inputs[tile], probabilities[tile]) for tile in tiled)
        found = [self._tile(blocks, steps, rated) for blocks in tiles]
        joined = {name: np.concatenate([each[name] for each in found], axis=1)[:, : len(inputs)] for name in found[0]}
        return Responses(LOG_DILUTIONS[steps], joined)

    def _tile(self, blocks: Blocks, steps: np.ndarray, rated: Collection[Quantity]) -> Arrays:
        found: Arrays = {}
        strength = np.ones((len(blocks), 1, 1), np.float32)
        for quantity in QUANTITIES:
            if quantity.rated and quantity not in rated and quantity is not INTENSITY:
                continue
            part, dilutions = self.parts[quantity.name], len(steps) if quantity.rated else 1
            found[quantity.name] = estimates = np.full((3, len(blocks), dilutions, len(quantity.columns)), np.nan)
            standardised = np.zeros(len(blocks))
            if part and quantity is ODOROUS:
                estimates[:] = chance_of_odor(part, blocks)[:, None, None]
            elif part and not quantity.rated:
                estimates[:], standardised = self._measure(quantity, blocks)
            elif part:
                curves = self.processes[quantity.name].curves(blocks, strength)
                if quantity is RATINGS:
                    curves.values[:] += NAMESAKE_WEIGHT * strength * blocks.namesakes[:, None, part["columns"]]
                estimates[..., part["columns"]] = self._rating(quantity, blocks, curves, steps, found[ODOROUS.name][0])
                strength = relative_strength(curves.values) if quantity is INTENSITY else strength
            if not quantity.rated and quantity is not ODOROUS:
                blocks = blocks.with_earlier(standardised)
        return found

    def _measure(self, quantity: Quantity, blocks: Blocks) -> tuple[np.ndarray, np.ndarray]:
        """Its value and bounds, and what the later quantities are given of it."""
        process = self.processes[quantity.name]
        smooth, novelty = process.curves(blocks)
        value = smooth
        if quantity in TREES_SHARE:
            value = self._with_trees(quantity, smooth, [tree_inputs(blocks, quantity)])
        standardised = (smooth[:, 0, 0] - process.arrays["centre"]) / process.arrays["spread"]
        return np.array([value, *process.interval(value, novelty)]), standardised

    def _rating(
        self, quantity: Quantity, blocks: Blocks, curves: Curves, steps: np.ndarray, odorous: np.ndarray
    ) -> np.ndarray:
        process = self.processes[quantity.name]
        value = curves.values[:, steps]
        if quantity is INTENSITY:
            ones = np.ones(len(blocks))
            x = [intensity_inputs(blocks, each * ones, is_reference=ones) for each in LOG_DILUTIONS[steps]]
            value = self._with_trees(quantity, np.maximum.accumulate(curves.values, axis=1)[:, steps], x)
        low, high = process.interval(value, curves.novelty)
        if quantity is RATINGS:  # the mean of a square is the square of the mean, plus the variance
            value = inverse_link(quantity, value) + process.arrays["error_sizes"] ** 2
            low, high = inverse_link(quantity, low), inverse_link(quantity, high)
        estimates = np.array([value, np.minimum(low, value), np.maximum(high, value)])
        if quantity in BLANK:  # panels are given odorants, and so teach little about what has no smell
            above_blank = (estimates[:2] - BLANK[quantity]).clip(0)
            estimates[:2] -= above_blank * (1 - np.fmin(odorous / FAINT, 1))
        return estimates.clip(*quantity.bounds)

    def _with_trees(self, quantity: Quantity, smooth: np.ndarray, inputs: list[np.ndarray]) -> np.ndarray:
        """The trees have inputs for each dilution."""
        of_trees = np.column_stack([trees.mean_value(self.parts[quantity.name], x) for x in inputs])
        return smooth + TREES_SHARE[quantity] * (of_trees[:, :, None] - smooth)


def chance_of_odor(arrays: Arrays, blocks: Blocks) -> np.ndarray:
    """Trees, and a logistic regression, which goes on falling where there were few molecules to learn from."""
    logits = logistic_inputs(blocks) @ arrays["coefficients"] + arrays["intercept"]
    logistic = (1 + np.tanh(logits / 2)) / 2
    return logistic + TREES_SHARE[ODOROUS] * (trees.mean_value(arrays, tree_inputs(blocks, ODOROUS)) - logistic)


def logistic_inputs(blocks: Blocks) -> np.ndarray:
    """The larger an input, the less its coefficient is held back."""
    return np.hstack([4 * blocks.earlier, 5 * blocks.words, blocks.additive])


def relative_strength(intensity: np.ndarray) -> np.ndarray:
    """A faint smell is rated much like any other, and a strong one has a character of its own."""
    return intensity.clip(BLANK[INTENSITY], 100) / USUAL_INTENSITY


def link(quantity: Quantity, values: np.ndarray) -> np.ndarray:
    """Most of the 51 words' ratings are near zero and a few far above it, so they are learned as square roots."""
    return np.sqrt(values + ROOT_OFFSET * quantity.bounds[1]) if quantity is RATINGS else values


def inverse_link(quantity: Quantity, roots: np.ndarray) -> np.ndarray:
    return roots.clip(0) ** 2 - ROOT_OFFSET * quantity.bounds[1]


def tree_inputs(blocks: Blocks, quantity: Quantity) -> np.ndarray:
    if quantity is VAPOR_PRESSURE:
        return blocks.additive
    return np.hstack([np.tile(blocks.earlier, EMPHASIS), np.tile(blocks.words, 2), blocks.additive])


def intensity_inputs(blocks: Blocks, log_dilution: np.ndarray, is_reference: np.ndarray) -> np.ndarray:
    """Raoult's law makes the concentration in air the product of the dilution and the vapor pressure."""
    headspace = log_dilution + LOG_PRESSURE_SPREAD * blocks.earlier[:, 0]
    few = np.column_stack([log_dilution, log_dilution, log_dilution, headspace, is_reference]).astype(np.float32)
    return np.hstack([few.repeat(EMPHASIS, axis=1), tree_inputs(blocks, INTENSITY)])
