"""The linear algebra of Gaussian processes whose columns share one covariance. `y` is standardised, NaN if unknown."""

import numpy as np
from scipy import linalg, optimize

TUNING_ROWS = 700  # a few weights need no more, and the time is cubic
USUAL_LOG_WEIGHT, PULL = -2.0, 0.02  # a weak prior on each term's weight


def _patterns(y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows and columns with no gap, which together cover every known cell."""
    known, which = np.unique(np.isfinite(y), axis=1, return_inverse=True)
    return [(np.flatnonzero(rows), np.flatnonzero(which == number)) for number, rows in enumerate(known.T)]


def _inverse(covariance: np.ndarray) -> tuple[np.ndarray, float]:
    """The inverse, and half the log of the determinant."""
    factor = linalg.cholesky(covariance, lower=True, check_finite=False)
    lower, _ = linalg.lapack.dpotri(factor, lower=True)
    return lower + np.tril(lower, -1).T, float(np.log(factor.diagonal()).sum())


def tuned(covariances: np.ndarray, panel: np.ndarray, panels: int, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each term's weight, and each panel's noise."""
    count, patterns = len(covariances), _patterns(y)

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        weights = np.exp(logs)
        covariance = np.tensordot(weights[:count], covariances, 1) + np.diag(weights[count:][panel])
        loss, slope = 0.0, np.zeros_like(covariance)
        for rows, columns in patterns:
            inverse, half_log_determinant = _inverse(covariance[np.ix_(rows, rows)])
            values = y[np.ix_(rows, columns)]
            dual = inverse @ values
            loss += (len(columns) * half_log_determinant + (dual * values).sum() / 2) / y.shape[1]
            slope[np.ix_(rows, rows)] += (len(columns) * inverse - dual @ dual.T) / (2 * y.shape[1])
        gradient = weights * np.r_[np.tensordot(covariances, slope, 2), np.bincount(panel, slope.diagonal(), panels)]
        away = logs - USUAL_LOG_WEIGHT
        return loss + PULL * (away**2).sum(), gradient + 2 * PULL * away

    start = np.full(count + panels, USUAL_LOG_WEIGHT)
    found = optimize.minimize(objective, start, jac=True, bounds=[(-7, 4)] * len(start), options={"maxiter": 15})
    return np.exp(found.x[:count]), np.exp(found.x[count:])


def solved(covariance: np.ndarray, y: np.ndarray, skeleton: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The dual coefficients, and each reading's error with its skeleton left out, which has a closed form."""
    dual, errors = np.zeros_like(y), np.full_like(y, np.nan)
    for rows, columns in _patterns(y):
        inverse, _ = _inverse(covariance[np.ix_(rows, rows)])
        coefficients = dual[np.ix_(rows, columns)] = inverse @ y[np.ix_(rows, columns)]
        order = np.argsort(skeleton[rows], kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(skeleton[rows][order])) + 1):
            errors[np.ix_(rows[own], columns)] = np.linalg.solve(inverse[np.ix_(own, own)], coefficients[own])
    return dual, errors
