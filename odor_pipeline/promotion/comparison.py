"""Compare two models' held-out predictions on the pinned sources' data, for each descriptor or quantity.

A harm counts if it is large enough to matter, and far beyond its own noise, which paired resamples of skeletons give.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from odor_pipeline.evaluation import metrics
from odor_pipeline.experiments import perception_scoring

STANDARD_ERRORS = 5  # hundreds of harms are tested at each refresh, for years
QUANTITY_STANDARD_ERRORS = 3  # and of quantities, ten
MIN_LOSS_RISE = 0.1  # of a descriptor's log loss, as a share
MIN_AUROC_FALL = 0.02  # of one descriptor
MIN_ERROR_RISE = 0.03  # of a quantity's root mean squared error, as a share
MIN_CALIBRATION_RISE = 0.02  # of the error above a probability of 0.1


@dataclass(frozen=True)
class Harm:
    what: str
    before: float
    after: float
    standard_errors: float
    matters: bool
    needed: float = STANDARD_ERRORS

    @property
    def counts(self) -> bool:
        return self.matters and self.standard_errors > self.needed

    def __str__(self) -> str:
        return f"{self.what} went from {self.before:.3f} to {self.after:.3f}"


def harms(labels: pd.DataFrame, skeletons: np.ndarray, reference: pd.DataFrame, candidate: pd.DataFrame) -> list[Harm]:
    """Every change, the surest harm first. Each table has a row for each molecule and a column for each descriptor."""
    before, after = (each.reindex_like(labels).to_numpy(float) for each in (reference, candidate))
    y = np.where(np.isnan(before) | np.isnan(after), np.nan, labels.to_numpy(float))
    before, after = np.nan_to_num(before), np.nan_to_num(after)
    weights = metrics.bootstrap_weights(skeletons)

    found = []
    for name, old, new in zip(labels.columns, _log_loss(y, before, weights), _log_loss(y, after, weights)):
        matters = new[0] > old[0] * (1 + MIN_LOSS_RISE)
        found.append(Harm(f"the log loss of `{name}`", old[0], new[0], _standard_errors(new - old), matters))
    aurocs = (metrics.by_descriptor(y, p, weights)[0] for p in (before, after))
    for name, old, new in zip(labels.columns, *aurocs):
        matters = new[0] < old[0] - MIN_AUROC_FALL
        found.append(Harm(f"the AUROC of `{name}`", old[0], new[0], _standard_errors(old - new), matters))
    old, new = (_calibration_error(y, p, weights) for p in (before, after))
    matters = new[0] > old[0] + MIN_CALIBRATION_RISE
    found.append(Harm("the calibration error", old[0], new[0], _standard_errors(new - old), matters))
    return sorted(found, key=lambda harm: -harm.standard_errors)


def harms_to_quantities(estimates: pd.DataFrame, reference: str) -> list[Harm]:
    """Every change, the surest harm first. `reference` is the column of the other model's predictions."""
    found = []
    for each in perception_scoring.tested(estimates):
        old, new = each.rmse(reference), each.rmse()
        matters = new[0] > old[0] * (1 + MIN_ERROR_RISE)
        what = f"the error of `{each.quantity.name}`"
        found.append(Harm(what, old[0], new[0], _standard_errors(new - old), matters, QUANTITY_STANDARD_ERRORS))
    return sorted(found, key=lambda harm: -harm.standard_errors)


def _standard_errors(worsening: np.ndarray) -> float:
    """`worsening` is the estimate, and then its resamples."""
    resamples = worsening[1:][np.isfinite(worsening[1:])]
    noise = resamples.std() if len(resamples) else 0
    return float(worsening[0] / noise) if noise > 0 else 0


def _log_loss(y: np.ndarray, p: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(descriptors, 1 + resamples)."""
    known = np.isfinite(y)
    losses = -np.log(np.where(y == 1, p, 1 - p).clip(1e-6)) * known
    return (losses.T @ weights) / np.maximum(known.T @ weights, 1)


def _calibration_error(y: np.ndarray, p: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean gap between predicted and recorded, over the nine bands of probability above 0.1."""
    band = np.where(np.isfinite(y), np.minimum((p * 10).astype(int), 9), 0)
    errors = np.nan_to_num(p - y)
    gaps = np.array([(errors * (band == number)).sum(1) for number in range(1, 10)]) @ weights
    return np.abs(gaps).sum(0) / np.maximum((band > 0).sum(1) @ weights, 1)
