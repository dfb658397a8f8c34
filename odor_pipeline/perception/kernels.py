"""How alike molecules are to a fixed set of others, in each block."""

from typing import Protocol

import numpy as np
from scipy import sparse

from odor_pipeline.models.inputs import packed, unpacked
from odor_pipeline.models.target import Arrays
from odor_pipeline.perception.blocks import Blocks


class Kernel(Protocol):
    def __call__(self, blocks: Blocks) -> np.ndarray:
        """(molecules, the fixed set), about 1 between a molecule and itself."""


class Matern:
    """The Matérn 3/2 kernel, with the set's mean squared distance as its unit."""

    def __init__(self, block: str, points: np.ndarray) -> None:
        self.block = block
        self.scale = np.float32(np.sqrt(3 / max(2 * float(points.var(0).sum()), 1e-9)))
        scaled = points * self.scale
        # With these two more columns on each side, one product gives the squared distances.
        self.points = np.column_stack([-2 * scaled, np.ones(len(points), np.float32), (scaled**2).sum(1)])

    def __call__(self, blocks: Blocks) -> np.ndarray:
        return self.of(getattr(blocks, self.block))

    def of(self, rows: np.ndarray) -> np.ndarray:
        x = rows * self.scale
        distance = np.column_stack([x, (x**2).sum(1), np.ones(len(x), np.float32)]) @ self.points.T
        np.sqrt(np.abs(distance, out=distance), out=distance)
        likeness = np.exp(-distance)
        distance += 1
        likeness *= distance
        return likeness


class Overlap:
    """The Tanimoto kernel in its inner-product form."""

    def __init__(self, points: sparse.csr_array) -> None:
        self.points, self.sizes = points.T.toarray(order="C"), points.power(2).sum(1)

    def __call__(self, blocks: Blocks) -> np.ndarray:
        return self.of(blocks.fragments)

    def of(self, rows: sparse.csr_array) -> np.ndarray:
        shared = rows @ self.points
        union = rows.power(2).sum(1)[:, None] + self.sizes
        union -= shared
        shared /= union
        return shared


def stored_points(blocks: Blocks, name: str) -> Arrays:
    return packed(blocks.fragments) if name == "fragments" else {"values": getattr(blocks, name)}


def kernel_on(name: str, points: Arrays) -> Kernel:
    return Overlap(unpacked(points)) if name == "fragments" else Matern(name, points["values"])
