"""What a learner is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from odor_pipeline.models.graph_batches import Graphs
from odor_pipeline.models.target import Arrays, Objective

type Matrix = np.ndarray | sparse.csr_array | Graphs  # one representation, with a row for each molecule


@dataclass(frozen=True)
class Inputs:
    dense: np.ndarray  # (rows, descriptors), NaN where undefined
    counts: sparse.csr_array  # (rows, fingerprint positions)
    graphs: Graphs | None = None
    scaled: np.ndarray | None = None  # `dense`, if it has been scaled already for the fit that is given it

    @classmethod
    def of(cls, matrices: Sequence[Matrix]) -> Inputs:
        """Representations side by side: arrays, CSR arrays and `Graphs`, in any mix."""
        rows = len(matrices[0]) if isinstance(matrices[0], Graphs) else matrices[0].shape[0]
        dense = [np.empty((rows, 0), np.float32), *(m for m in matrices if isinstance(m, np.ndarray))]
        counts = [sparse.csr_array((rows, 0), dtype=np.float32), *(m for m in matrices if sparse.issparse(m))]
        graphs = next((m for m in matrices if isinstance(m, Graphs)), None)
        return cls(np.hstack(dense, dtype=np.float32), sparse.hstack(counts, format="csr"), graphs)

    @classmethod
    def stacked(cls, parts: Sequence[Inputs]) -> Inputs:
        """The rows of each in turn. None may have graphs."""
        return cls(
            np.vstack([each.dense for each in parts]), sparse.vstack([each.counts for each in parts], format="csr")
        )

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: np.ndarray) -> Inputs:
        return Inputs(self.dense[rows], self.counts[rows], None if self.graphs is None else self.graphs[rows])

    def padded(self) -> Inputs:
        rows = padded_rows(len(self))
        return self if len(rows) == len(self) else self[rows]


def padded_rows(count: int) -> np.ndarray:
    """BLAS rounds the rows left over from its tiles differently. Whole tiles give a row one result in any batch."""
    return np.arange(count + -count % 32) % count


def scoped(arrays: Arrays, prefix: str) -> Arrays:
    """The arrays whose names begin with `prefix/`, without it."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


def prefixed(arrays: Arrays, prefix: str) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


@dataclass(frozen=True)
class Task:
    """One training set. A learner's `fit` sees nothing else."""

    target: Objective
    inputs: Inputs
    y: np.ndarray  # (rows, columns), NaN where unknown
    seed: int
    validation: tuple[Inputs, Callable[[np.ndarray], float]] | None = None  # rows, and the score of their outputs
    groups: np.ndarray | None = None  # each descriptor's group, for the hierarchical loss


def packed(counts: sparse.csr_array) -> Arrays:
    return {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr, "shape": np.array(counts.shape)}


def unpacked(arrays: Arrays) -> sparse.csr_array:
    return sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=tuple(arrays["shape"]))
