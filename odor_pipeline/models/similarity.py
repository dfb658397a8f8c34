"""Tanimoto similarity on counts, which unlike that on bits tells decanal from dodecanal."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse


class Tanimoto:
    """Sum of minima over sum of maxima, against a fixed set of count fingerprints.

    A count of k is written as k set bits, so the sum of minima is a sum of rows in a table of bytes. No count is
    capped: that of CH2 groups is all that tells one large ring from another.
    """

    def __init__(self, reference: sparse.csr_array) -> None:
        self.levels = np.zeros(reference.shape[1], np.int32)  # the largest count at each position
        np.maximum.at(self.levels, reference.indices, reference.data.astype(np.int32))
        self.sizes = reference.sum(1).astype(np.float32)
        self.table = self._unary(reference).T.toarray(order="C")  # (bits, reference molecules)

    def rows(self, counts: sparse.csr_array) -> Iterator[np.ndarray]:
        """Each molecule's similarity, from 0 to 1, to every reference molecule."""
        for size, shared in self._shared(counts):
            yield shared / (self.sizes + size - shared)

    def nearest(self, counts: sparse.csr_array, count: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The positions and similarities (rows, count) of each row's nearest reference molecules, nearest first."""
        found, reciprocals = [], {}
        for size, shared in self._shared(counts):
            if size not in reciprocals:
                reciprocals[size] = 1 / (self.sizes + size)
            dice = shared * reciprocals[size]  # it ranks them as Tanimoto's does, in one step
            for _ in range(count):
                best = dice.argmax()
                dice[best] = -1
                found.append((best, shared[best], size))
        positions, common, sizes = np.array(found, int).reshape(-1, count, 3).transpose(2, 0, 1)
        return positions, common / (self.sizes[positions] + sizes - common)

    def _shared(self, counts: sparse.csr_array) -> Iterator[tuple[float, np.ndarray]]:
        """Each molecule's size, and its sum of minima with every reference molecule. One at a time stays in cache."""
        sizes, bits = np.maximum(counts.sum(1), 1).tolist(), self._unary(counts)
        for size, (start, end) in zip(sizes, pairwise(bits.indptr.tolist())):
            rows = self.table.take(bits.indices[start:end], axis=0)
            yield size, np.add.reduce(rows, dtype=np.uint8 if end - start < 256 else np.uint16)

    def _unary(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Only the bits that some reference molecule has."""
        repeats = np.minimum(counts.data, self.levels[counts.indices]).astype(np.int32)
        ends, first_bits = np.r_[0, repeats.cumsum()], self.levels.cumsum() - self.levels
        positions = np.repeat(first_bits[counts.indices] - ends[:-1], repeats) + np.arange(ends[-1])
        shape = counts.shape[0], int(self.levels.sum())
        return sparse.csr_array((np.ones(ends[-1], np.uint8), positions, ends[counts.indptr]), shape=shape)
