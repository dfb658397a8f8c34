"""Rates and logits of labels (rows, descriptors) of 1, 0, or NaN where no source could have said."""

import numpy as np


def prior(y: np.ndarray) -> np.ndarray:
    return ((np.nansum(y, 0) + 0.5) / (np.isfinite(y).sum(0) + 1)).astype(np.float32)


def softened(y: np.ndarray, strength: float) -> np.ndarray:
    """Raise each unrecorded descriptor towards the rate at which it accompanies the molecule's recorded ones.

    A catalogue lists a few words for each molecule, so `pear` missing beside `apple` is weak evidence against it.
    """
    present, known = np.nan_to_num(y), np.isfinite(y).astype(np.float32)
    rate = (present.T @ present) / (present.T @ known + 5)
    np.fill_diagonal(rate, 0)
    return np.maximum(y, strength * (present @ rate) / np.maximum(present.sum(1, keepdims=True), 1))


def logit(probability: np.ndarray) -> np.ndarray:
    clipped = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -60)))
