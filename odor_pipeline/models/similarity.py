"""Tanimoto similarity on counts, which unlike that on bits tells decanal from dodecanal."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

LEVELS = 12  # counts are read up to this


class Tanimoto:
    """Sum of minima over sum of maxima, against a fixed set of count fingerprints.

    A count of k is written as k set bits, so the sum of minima is a sum of rows in a table of bytes.
    """

    def __init__(self, reference: sparse.csr_array) -> None:
        bits = _unary(reference)
        self.sizes = np.diff(bits.indptr).astype(np.float32)
        self.used = np.unique(bits.indices)
        self.table = bits[:, self.used].T.toarray(order="C")  # (bits in use, reference molecules)

    def rows(self, counts: sparse.csr_array) -> Iterator[np.ndarray]:
        """Each molecule's similarity, from 0 to 1, to every reference molecule. One row at a time stays in cache."""
        bits = _unary(counts)
        sizes, bits = np.maximum(np.diff(bits.indptr), 1).tolist(), bits[:, self.used]
        for size, start, end in zip(sizes, bits.indptr, bits.indptr[1:]):
            total = self.table[bits.indices[start:end]].sum(0, dtype=np.uint8 if end - start < 256 else np.uint16)
            shared = total.astype(np.float32)
            yield shared / (self.sizes + size - shared)


def _unary(counts: sparse.csr_array) -> sparse.csr_array:
    repeats = np.minimum(counts.data, LEVELS).astype(np.int32)
    ends = np.r_[0, repeats.cumsum()]
    positions = np.repeat(counts.indices * LEVELS - ends[:-1], repeats) + np.arange(ends[-1])
    shape = counts.shape[0], counts.shape[1] * LEVELS
    return sparse.csr_array((np.ones(ends[-1], np.uint8), positions, ends[counts.indptr]), shape=shape)
