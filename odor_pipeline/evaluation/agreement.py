"""How well predicted values agree with measured ones. `weights` and the results are as in `metrics`."""

import numpy as np


def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values @ weights / weights.sum(0)


def r_squared(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return 1 - mean((y - predicted) ** 2, weights) / _covariance(y, y, weights)


def pearson(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """0 if either is constant."""
    spreads = np.sqrt((_covariance(y, y, weights) * _covariance(predicted, predicted, weights)).clip(1e-18))
    return _covariance(y, predicted, weights) / spreads


def profile_pearson(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean over the rows of (samples, words) of the correlation across words."""
    each = [pearson(*pair, np.ones((y.shape[1], 1)))[0] for pair in zip(y, predicted)]
    return mean(np.array(each), weights)


def _covariance(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> np.ndarray:
    a, b = a - a.mean(), b - b.mean()
    return mean(a * b, weights) - mean(a, weights) * mean(b, weights)
