"""Fit a Gaussian process to one quantity's readings.

The covariance of two readings is a weighted sum of terms, and the weights are those of greatest marginal likelihood.
The terms are the molecules' likeness in each block, that likeness at a similar dilution, each source's own level and
response to dilution, and each source's noise.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize

from odor_pipeline.models.inputs import prefixed
from odor_pipeline.models.likelihood import TUNING_ROWS, solved, tuned
from odor_pipeline.models.target import Arrays
from odor_pipeline.perception.blocks import Blocks
from odor_pipeline.perception.kernels import kernel_on, stored_points
from odor_pipeline.perception.process import LOG_DILUTIONS

COVERAGE = 0.9  # of an interval
NARROWEST = 0.2  # of an interval at no novelty, as a share of the usual error
LINEAR = "linear/"  # before a block's name: its inner products, in place of its kernel


class Context(NamedTuple):
    """How each reading was made."""

    panel: np.ndarray  # its source's number; 0 is the reference
    log_dilution: np.ndarray

    @property
    def dose(self) -> np.ndarray:
        """0 at one in a thousand, in steps of a hundredfold."""
        return (self.log_dilution + 3) / 2


@dataclass(frozen=True)
class Readings:
    molecule: np.ndarray  # rows of the blocks
    skeleton: np.ndarray
    context: Context
    y: np.ndarray  # (readings, columns); NaN where a column was not rated
    strength: np.ndarray  # how strongly each smelled, about 1: the stronger, the further from the usual

    def __getitem__(self, rows: np.ndarray) -> Readings:
        context = Context(self.context.panel[rows], self.context.log_dilution[rows])
        return Readings(self.molecule[rows], self.skeleton[rows], context, self.y[rows], self.strength[rows])


def _always(a: Context, b: Context) -> np.ndarray:
    return np.ones((len(a.panel), len(b.panel)), np.float32)


def _similar_dose(a: Context, b: Context) -> np.ndarray:
    return np.exp(-((a.dose[:, None] - b.dose) ** 2) / 2)


def _slope(a: Context, b: Context) -> np.ndarray:
    return np.outer(a.dose, b.dose)


def _same_panel(a: Context, b: Context) -> np.ndarray:
    return a.panel[:, None] == b.panel


def _panel_slope(a: Context, b: Context) -> np.ndarray:
    return _same_panel(a, b) * _slope(a, b)


def _panel_curve(a: Context, b: Context) -> np.ndarray:
    return _same_panel(a, b) * _similar_dose(a, b)


class Term(NamedTuple):
    block: str | None  # None if it is the same for all molecules
    between: Callable[[Context, Context], np.ndarray]


class Fitted(NamedTuple):
    arrays: Arrays  # of a `Process`
    left_out: np.ndarray  # (readings, columns): each predicted without the readings of its own skeleton


def fit(blocks: Blocks, readings: Readings, names: Sequence[str], rated: bool, seed: int) -> Fitted:
    """`names` are the blocks to use. The descriptors are always used linearly, and the words too if they are named."""
    molecules, row = np.unique(readings.molecule, return_inverse=True)
    own = blocks[molecules]
    points = {name: stored_points(own, name) for name in names}
    likeness = {name: kernel_on(name, points[name])(own) for name in names}
    linear = {}
    for name in ["additive", "words"] if "words" in names else ["additive"]:
        x = getattr(own, name)
        linear[LINEAR + name] = x / (x**2).sum(1).mean()
        likeness[LINEAR + name] = x @ linear[LINEAR + name].T
    terms = _terms(names, list(linear), rated)

    centre, spread = np.nanmean(readings.y, 0), np.nanstd(readings.y, 0).clip(1e-6)
    y, panels = (readings.y - centre) / spread, int(readings.context.panel.max()) + 1
    sample = np.random.default_rng(seed).permutation(len(y))[:TUNING_ROWS]
    sampled = np.array(list(_covariances(terms, likeness, readings[sample], row[sample])), float)
    weights, noise = tuned(sampled, readings.context.panel[sample], panels, y[sample])

    covariance = np.diag(noise[readings.context.panel])
    for weight, each in zip(weights, _covariances(terms, likeness, readings, row)):
        covariance += weight * each
    dual, errors = solved(covariance, y, readings.skeleton)
    left_out = readings.y - errors * spread

    grid = LOG_DILUTIONS if rated else np.zeros(1)
    duals, offsets = _on_grid(terms, weights, readings, dual * spread, grid)
    arrays = {"offsets": offsets + centre}
    for name, by_reading in duals.items():
        by_molecule = np.zeros((len(molecules), by_reading.shape[1]))
        np.add.at(by_molecule, row, by_reading)
        if name in linear:
            arrays[name] = (linear[name].T @ by_molecule).astype(np.float32)
        else:
            arrays |= prefixed(points[name], f"points/{name}") | {f"dual/{name}": by_molecule.astype(np.float32)}

    others = readings.skeleton[:, None] != readings.skeleton
    arrays["peculiar"] = np.zeros((len(molecules), y.shape[1]), np.float32)
    arrays["peculiar"][row] = weights[-1] * (~others @ (dual * spread))
    novelty = 1 - (likeness["shape"][np.ix_(row, row)] * others).max(1)
    scored = readings.context.panel == 0
    return Fitted(arrays | _intervals(errors[scored] * spread, novelty[scored]), left_out)


def _terms(names: Sequence[str], linear: Sequence[str], rated: bool) -> list[Term]:
    terms = [Term(None, _same_panel), *(Term(name, _always) for name in [*linear, *names])]
    if rated:
        terms += [Term(None, between) for between in (_slope, _panel_slope, _panel_curve)]
        terms += [Term(name, _similar_dose) for name in names]
    return terms


def _covariances(terms: list[Term], likeness: Arrays, readings: Readings, row: np.ndarray) -> Iterator[np.ndarray]:
    """Each term's; the noise of faint smells, which few people rated; and lastly whatever is peculiar to a skeleton."""
    strengths = np.outer(readings.strength, readings.strength).astype(np.float32)
    for block, between in terms:
        context = between(readings.context, readings.context)
        yield context * strengths * likeness[block][np.ix_(row, row)] if block else context
    yield np.diag(readings.strength.max() / readings.strength - 1)
    yield readings.skeleton[:, None] == readings.skeleton


def _on_grid(
    terms: list[Term], weights: np.ndarray, readings: Readings, dual: np.ndarray, grid: np.ndarray
) -> tuple[Arrays, np.ndarray]:
    """Each block's coefficients (readings, dilutions × columns), and the reference's offsets (dilutions, columns)."""
    duals: Arrays = {}
    offsets, wanted = np.zeros((len(grid), dual.shape[1])), Context(np.zeros(len(grid)), grid)
    for weight, (block, between) in zip(weights, terms):
        shares = weight * between(readings.context, wanted)
        if block:
            shares = shares * readings.strength[:, None]
            duals[block] = duals.get(block, 0) + (shares[:, :, None] * dual[:, None]).reshape(len(dual), -1)
        else:
            offsets += shares.T @ dual
    return duals, offsets


def _intervals(errors: np.ndarray, novelty: np.ndarray) -> Arrays:
    """Normalised conformal intervals, from the errors (readings, columns) with each skeleton left out."""
    sizes = np.sqrt(np.nanmean(errors**2, 0)).clip(1e-6)
    terms = np.column_stack([np.ones(len(errors)), novelty.clip(0)])
    line, _ = optimize.nnls(terms, np.nanmean(np.abs(errors / sizes), 1))
    line[0] = max(line[0], NARROWEST)
    quantiles = np.nanquantile(errors / sizes / (terms @ line)[:, None], [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
    return {"error_sizes": sizes, "error_line": line, "error_quantiles": quantiles}
