"""A fitted Gaussian process for one quantity, and its intervals."""

from typing import NamedTuple

import numpy as np

from odor_pipeline.models.inputs import scoped
from odor_pipeline.models.target import Arrays
from odor_pipeline.perception.blocks import Blocks
from odor_pipeline.perception.kernels import kernel_on

LOG_DILUTIONS = np.arange(-7.0, 1.0)  # at which a rated quantity is computed: the range that panels have rated
SAME_MOLECULE = 1e-4  # a novelty that is only rounding


class Curves(NamedTuple):
    values: np.ndarray  # (molecules, dilutions, columns); one dilution if the quantity is not rated
    novelty: np.ndarray  # (molecules,): 0 for a training molecule, and towards 1 far from them all


class Process:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.linear = sorted(scoped(arrays, "linear").items())
        names = sorted(scoped(arrays, "dual"))
        self.kernels = {name: kernel_on(name, scoped(arrays, f"points/{name}")) for name in names}

    def curves(self, blocks: Blocks, strength: np.ndarray | None = None) -> Curves:
        """On the reference source's scale. `strength` (molecules, dilutions, 1) scales the departures."""
        offsets = self.arrays["offsets"]
        likeness = {name: kernel(blocks) for name, kernel in self.kernels.items()}
        flat = np.sum([getattr(blocks, name) @ weights for name, weights in self.linear], axis=0)
        for name, each in likeness.items():
            flat += each @ self.arrays[f"dual/{name}"]
        nearest = likeness["shape"].argmax(1)
        novelty = 1 - likeness["shape"][np.arange(len(blocks)), nearest]
        own = self.arrays["peculiar"][nearest] * (novelty < SAME_MOLECULE)[:, None]
        departure = flat.reshape(len(blocks), *offsets.shape) * (1 if strength is None else strength)
        return Curves(offsets + departure + own[:, None], novelty)

    def interval(self, values: np.ndarray, novelty: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For values in the shape of `Curves.values`. It widens with novelty."""
        usual, growth = self.arrays["error_line"]
        width = (usual + growth * novelty.clip(0))[:, None, None] * self.arrays["error_sizes"]
        below, above = self.arrays["error_quantiles"]
        return values + min(below, 0) * width, values + max(above, 0) * width
