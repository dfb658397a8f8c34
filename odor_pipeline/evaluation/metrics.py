"""Metrics for many descriptors, each with its bootstrap distribution.

`y` holds 1, 0 or NaN (not scored). `weights` is (rows, 1 + resamples): column 0 is all ones and gives the estimate
itself; the others count how often a resample drew each row. Every result has one value a column.
"""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from odor_pipeline.models.target import FoldScores

RESAMPLES = 200


def bootstrap_weights(groups: np.ndarray, resamples: int = RESAMPLES, seed: int = 0) -> np.ndarray:
    """Whole groups are drawn. The same groups and seed give the same draws, so two models' resamples pair up."""
    names, group = np.unique(groups, return_inverse=True)
    draws = np.random.default_rng(seed).multinomial(len(names), np.full(len(names), 1 / len(names)), resamples)
    return np.c_[np.ones(len(group)), draws.T[group]]


def ranking(y: np.ndarray, p: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """AUROC and average precision over all the cells of (rows, columns); NaN where a class is absent."""
    levels = np.unique(p[y == 1])
    # Bucket 2k + 1 holds the scores equal to level k, and the even buckets those between levels.
    rows, columns = np.nonzero(np.isfinite(y))
    scores, positive = p[rows, columns], y[rows, columns] == 1
    bucket = levels.searchsorted(scores) + levels.searchsorted(scores, "right")

    def totals(chosen: np.ndarray) -> np.ndarray:
        cells = np.ones(chosen.sum()), (bucket[chosen], rows[chosen])
        return sparse.csr_array(cells, shape=(2 * len(levels) + 1, len(y))) @ weights

    hits, others = totals(positive)[1::2], totals(~positive)
    positives, negatives = hits.sum(0), others.sum(0)
    below, tied = others.cumsum(0)[:-1:2], others[1::2]
    found = hits[::-1].cumsum(0)[::-1]
    with np.errstate(invalid="ignore", divide="ignore"):
        auroc = (hits * (below + tied / 2)).sum(0) / (positives * negatives)
        precision = (hits * found / np.maximum(found + negatives - below, 1e-12)).sum(0) / positives
    return auroc, np.where(np.isnan(auroc), np.nan, precision)


def f1(y: np.ndarray, answer: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each descriptor's F1, and F1 over all cells. With no positive, it is 0 after a false alarm, and else NaN."""
    hits, positives, calls = (cells.T @ weights for cells in (answer & (y == 1), y == 1, answer & np.isfinite(y)))
    only_false_alarms = (positives[:, :1] == 0) & (calls > 0)
    each = np.where((positives > 0) | only_false_alarms, 2 * hits / np.maximum(positives + calls, 1), np.nan)
    return each, 2 * hits.sum(0) / np.maximum((positives + calls).sum(0), 1)


def by_descriptor(y: np.ndarray, p: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    auroc, auprc = zip(*(ranking(y[:, [j]], p[:, [j]], weights) for j in range(y.shape[1])))
    return np.array(auroc), np.array(auprc)


def macro_auroc(y: np.ndarray, p: np.ndarray) -> float:
    return float(mean(by_descriptor(y, p, np.ones((len(y), 1)))[0])[0])


def micro_auroc(y: np.ndarray, p: np.ndarray) -> float:
    return float(ranking(y, p, np.ones((len(y), 1)))[0][0])


def score_fold(
    y: np.ndarray, p: np.ndarray, thresholds: np.ndarray, threshold: np.ndarray, weights: np.ndarray
) -> FoldScores:
    auroc, auprc = by_descriptor(y, p, weights)
    tuned, (halves, half) = f1(y, p >= thresholds, weights)[0], f1(y, p >= 0.5, weights)
    overall = {
        "macro_auroc": mean(auroc),
        "micro_auroc": ranking(y, p, weights)[0],
        "macro_auprc": mean(auprc),
        "macro_f1": mean(tuned),
        "micro_f1": f1(y, p >= threshold, weights)[1],
        "macro_f1_at_half": mean(halves),
        "micro_f1_at_half": half,
    }
    return FoldScores(overall, {"auroc": auroc[:, 0], "auprc": auprc[:, 0], "f1": tuned[:, 0]})


def reliability(y: np.ndarray, p: np.ndarray, bins: int = 10) -> dict[str, np.ndarray]:
    """For each band of probability that holds any: the mean prediction, the share that was recorded, and the count."""
    p, y = p[np.isfinite(y)], y[np.isfinite(y)]
    band = np.unique(np.minimum((p * bins).astype(int), bins - 1), return_inverse=True)[1]
    cases = np.bincount(band)
    return {"predicted": np.bincount(band, p) / cases, "observed": np.bincount(band, y) / cases, "cases": cases}


def calibration_error(curve: dict[str, np.ndarray], least: float = 0) -> float:
    """The mean gap between predicted and observed, over the bands from `least` up."""
    cases = curve["cases"] * (curve["predicted"] >= least)
    return float((cases * np.abs(curve["predicted"] - curve["observed"])).sum() / max(cases.sum(), 1))


def mean(values: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """Over the first axis, leaving out what is undefined."""
    with warnings.catch_warnings(action="ignore"):
        return np.nanmean(values, axis=0)


def centred(values: np.ndarray) -> np.ndarray:
    """The resamples, moved so that their mean is the estimate. Resampling rare positives biases precision upwards."""
    return values[1:] - mean(values[1:]) + values[0]


def interval(samples: np.ndarray) -> tuple[float, float]:
    """The central 95% of the resamples."""
    with warnings.catch_warnings(action="ignore"):
        low, high = np.nanpercentile(samples, [2.5, 97.5])
    return float(low), float(high)
