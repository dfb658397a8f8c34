"""Blend weights, probability calibration and thresholds, all from predictions of rows that the fits did not see."""

import numpy as np
from scipy.optimize import minimize

from odor_pipeline.models.ensemble import blended
from odor_pipeline.models.target import Arrays
from odor_pipeline.targets.logistic import logit, prior, sigmoid

MAX_ROWS = 10_000  # more add nothing to a handful of weights


def fit(logits: np.ndarray, y: np.ndarray, calibrate: bool) -> Arrays:
    """`logits` is (members, rows, descriptors). Without `calibrate`, the members' mean is left as it is."""
    weights, slope, intercept = np.full(len(logits), 1 / len(logits)), np.ones(y.shape[1]), np.zeros(y.shape[1])
    if calibrate:
        centre, every = logit(prior(y)), len(y) // MAX_ROWS + 1
        weights = _blend_weights(logits[:, ::every] - centre, y[::every], centre)
        slope, intercept = _platt(np.tensordot(weights / weights.sum(), logits, 1), y, centre, weights.sum())
        weights /= weights.sum()
    arrays = {"blend": weights, "slope": slope, "intercept": intercept}
    arrays = {name: values.astype(np.float32) for name, values in arrays.items()}
    p = sigmoid(blended(arrays, logits))
    # A calibrated probability is a second, less noisy estimate of the label, which steadies rare descriptors.
    expected = (y + p) / 2 if calibrate else y
    thresholds = [best_threshold(*column) for column in zip(p.T, expected.T)]
    return arrays | {"thresholds": np.array(thresholds, np.float32), "threshold": np.array([best_threshold(p, y)])}


def best_threshold(p: np.ndarray, y: np.ndarray) -> float:
    """The cut, as `p >= cut`, with the highest F1."""
    p, y = p[np.isfinite(y)], y[np.isfinite(y)]
    if not y.any():
        return 0.5
    order = np.argsort(-p)
    f1 = 2 * y[order].cumsum() / (np.arange(1, len(y) + 1) + y.sum())
    f1[:-1][np.diff(p[order]) == 0] = 0  # no cut falls between equal probabilities
    return float(p[order][f1.argmax()])


def _blend_weights(logits: np.ndarray, y: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Non-negative weights with the least cross-entropy, refitting each descriptor's intercept along with them."""
    known, target, members = np.isfinite(y), np.nan_to_num(y), len(logits)
    unit = (np.nansum(y, 0) + 1) ** -0.5  # brings the parameters' curvatures to one scale
    scale = (np.nansum(y) + 1) ** -0.5

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, shift = (scale * parameters[:members]).astype(np.float32), unit * parameters[members:]
        z = np.tensordot(weights, logits, 1) + (centre + shift).astype(np.float32)
        error = known * (sigmoid(z) - target)
        loss = (known * (np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))) - target * z)).sum(dtype=float)
        return loss, np.r_[scale * np.tensordot(logits, error, 2), unit * error.sum(0)]

    start = np.r_[np.full(members, 1 / members / scale), np.zeros(y.shape[1])]
    bounds = [(0.02 / scale, 3 / scale)] * members + [(None, None)] * y.shape[1]
    return scale * minimize(objective, start, jac=True, bounds=bounds, options={"maxiter": 25}).x[:members]


def _platt(logits: np.ndarray, y: np.ndarray, centre: np.ndarray, usual: float) -> tuple[np.ndarray, np.ndarray]:
    """Each descriptor's logistic slope and intercept, by Newton's method, pulled towards the `usual` slope."""
    x = np.stack([(logits - centre).T, np.ones(logits.shape[::-1])], axis=2)  # (descriptors, rows, 2)
    known, target = np.isfinite(y).T, np.nan_to_num(y).T
    start, pull = np.array([usual, 0]), np.array([30.0, 1.0])
    fitted = np.tile(start, (len(x), 1))
    for _ in range(12):
        p = sigmoid((x @ fitted[:, :, None])[..., 0] + centre[:, None])
        gradient = ((known * (p - target))[:, None] @ x)[:, 0] + pull * (fitted - start)
        hessian = (x.mT * (known * p * (1 - p))[:, None]) @ x + np.diag(pull)
        fitted -= np.linalg.solve(hessian, gradient[..., None])[..., 0].clip(-0.5, 0.5)
    slope = fitted[:, 0].clip(0.05)
    return slope, fitted[:, 1] + centre * (1 - slope)
