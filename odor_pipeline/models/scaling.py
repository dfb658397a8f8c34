"""Scale descriptors to their quantiles among the training molecules, and drop fingerprint positions that are rare."""

from collections.abc import Iterator, Sequence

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
    if inputs.scaled is not None:
        return inputs.scaled
    scaled = np.ascontiguousarray(inputs.dense.T[scaler["columns"]])
    for column, knots, levels in zip(scaled, scaler["knots"], scaler["levels"]):
        column[:] = np.interp(column, knots, levels)
    scaled[np.isnan(scaled)] = 0
    return np.ascontiguousarray(scaled.T)


def counts(scaler: Arrays, inputs: Inputs) -> sparse.csr_array:
    """(rows, kept positions), as log(1 + count)."""
    return inputs.counts[:, scaler["positions"]].log1p()


def matrix(scaler: Arrays, inputs: Inputs) -> np.ndarray:
    return joined(dense(scaler, inputs), counts(scaler, inputs))


def joined(scaled: np.ndarray, logs: sparse.csr_array) -> np.ndarray:
    """Both side by side, with no second copy of the whole."""
    (rows, split), row_of_cell = scaled.shape, np.arange(len(scaled)).repeat(np.diff(logs.indptr))
    x = np.zeros((rows, split + logs.shape[1]), np.float32)
    x[:, :split], x[row_of_cell, split + logs.indices] = scaled, logs.data
    return x


class Tabulated:
    """Several scalers at once. Each is linear between the knots of them all, so one search serves every one."""

    def __init__(self, scalers: Sequence[Arrays], width: int) -> None:
        knots: list[set[float]] = [set() for _ in range(width)]
        for scaler in scalers:
            for column, own in zip(scaler["columns"].tolist(), scaler["knots"].tolist()):
                knots[column].update(own)
        self.knots = [np.array(sorted(each) or [0], np.float32) for each in knots]
        longest = max(map(len, self.knots))
        # (descriptors, knots), with the last knot repeated to fill a row.
        self.grid = np.array([np.concatenate([each, each[-1:].repeat(longest - len(each))]) for each in self.knots])
        steps = np.diff(self.grid, append=self.grid[:, -1:])
        self.tables = []
        for scaler in scalers:
            levels = np.zeros_like(self.grid)
            levels[scaler["columns"]] = dense(scaler, Inputs.of([self.grid.T])).T
            slopes = np.diff(levels, append=levels[:, -1:]) / np.where(steps > 0, steps, 1)
            self.tables.append((scaler["columns"], levels, slopes))

    def __call__(self, inputs: Inputs) -> Iterator[np.ndarray]:
        """What `dense` gives with each scaler."""
        x = inputs.dense.T.copy()  # a descriptor at a time, so that its part of each table stays in cache
        missing = np.flatnonzero(np.isnan(x))
        x.flat[missing] = 0
        x.clip(self.grid[:, :1], self.grid[:, -1:], out=x)
        cells = np.array([knots.searchsorted(column, "right") for knots, column in zip(self.knots, x)])
        cells += self.grid.shape[1] * np.arange(len(self.grid))[:, None] - 1
        beyond = x - self.grid.take(cells)
        for columns, levels, slopes in self.tables:
            scaled = slopes.take(cells, mode="wrap")  # which is faster than checking each position
            scaled *= beyond
            scaled += levels.take(cells, mode="wrap")
            scaled.flat[missing] = 0
            yield scaled[columns].T
