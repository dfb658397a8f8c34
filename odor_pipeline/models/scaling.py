"""Scale descriptors to their quantiles among the training molecules, and drop fingerprint positions that are rare."""

import numpy as np
from scipy import sparse

from odor_pipeline.models.inputs import Inputs
from odor_pipeline.models.target import Arrays

KNOTS = 33


def fit(inputs: Inputs, min_molecules: int) -> Arrays:
    columns, knots, levels = [], [], []
    for index, column in enumerate(inputs.dense.T):
        values = np.sort(column[np.isfinite(column)])
        if len(values) and values[0] < values[-1]:
            at = values[np.linspace(0, len(values) - 1, KNOTS).round().astype(int)]
            columns.append(index)
            knots.append(at)
            levels.append((values.searchsorted(at) + values.searchsorted(at, "right")) / len(values) - 1)  # mid-ranks
    seen = np.bincount(inputs.counts.indices, minlength=inputs.counts.shape[1])
    return {
        "columns": np.array(columns, np.int32),
        "knots": np.array(knots, np.float32).reshape(-1, KNOTS),
        "levels": np.array(levels, np.float32).reshape(-1, KNOTS),
        "positions": np.flatnonzero(seen >= min(min_molecules, max(len(inputs) // 100, 1))).astype(np.int32),
    }


def dense(scaler: Arrays, inputs: Inputs) -> np.ndarray:
    """(rows, kept descriptors) in [-1, 1]. A missing value becomes 0, the median."""
    scaled = np.ascontiguousarray(inputs.dense.T[scaler["columns"]])
    for column, knots, levels in zip(scaled, scaler["knots"], scaler["levels"]):
        column[:] = np.interp(column, knots, levels)
    scaled[np.isnan(scaled)] = 0
    return np.ascontiguousarray(scaled.T)


def counts(scaler: Arrays, inputs: Inputs) -> sparse.csr_array:
    """(rows, kept positions), as log(1 + count)."""
    return inputs.counts[:, scaler["positions"]].log1p()


def matrix(scaler: Arrays, inputs: Inputs) -> np.ndarray:
    """Both side by side, with no second copy of the whole."""
    split, cells = len(scaler["columns"]), counts(scaler, inputs).tocoo()
    x = np.zeros((len(inputs), split + cells.shape[1]), np.float32)
    x[:, :split], x[cells.row, split + cells.col] = dense(scaler, inputs), cells.data
    return x
