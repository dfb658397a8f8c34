"""How different two blends smell, from 0 to 1. It is symmetric, and least from a blend to itself."""

import numpy as np
from scipy import sparse

from odor_pipeline.blends.mixing import Mixed
from odor_pipeline.models import trees
from odor_pipeline.models.target import Arrays

EMPHASIS = 4  # copies of each of the few inputs that trees would seldom draw among hundreds
LEAST_RATED_CHANGE = 1 / 30  # one ingredient in thirty; a smaller change gets a share of the trees' distance


class Pairs:
    """Every input is the same whichever blend comes first."""

    def __init__(self, mixed: Mixed) -> None:
        molecules, self.shares = mixed.molecules, mixed.shares
        self.sizes, self.pleasantness, self.ratings = 1 / (1 - mixed.mixedness), mixed.pleasantness, mixed.ratings
        self.words, self.roots = self.shares @ molecules.words, self.shares @ np.sqrt(molecules.words)
        self.descriptors, self.fragments = self.shares @ molecules.descriptors, self.shares @ molecules.fragments

    def unshared(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The share of the weight that differs."""
        return (abs(self.shares[a] - self.shares[b]).sum(1) / 2).round(9)

    def inputs(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        fewer, more = np.sort([self.sizes[a], self.sizes[b]], axis=0)
        few = [
            _cosine_distance(x[a], x[b])
            for x in (self.words, self.roots, self.ratings, self.descriptors, self.fragments)
        ]
        few += [np.linalg.norm(x[a] - x[b], axis=1) for x in (self.ratings, self.roots)]
        few += [np.abs(self.pleasantness[a] - self.pleasantness[b]), self.unshared(a, b), fewer, more, more / fewer]
        many = [each for x in (self.words, self.ratings) for each in (np.abs(x[a] - x[b]), x[a] + x[b])]
        return np.hstack([np.tile(np.column_stack(few), EMPHASIS), *many], dtype=np.float32)


def _cosine_distance(a: np.ndarray | sparse.csr_array, b: np.ndarray | sparse.csr_array) -> np.ndarray:
    return 1 - (a * b).sum(1) / np.sqrt((a * a).sum(1) * (b * b).sum(1)).clip(1e-12)


def fit(pairs: Pairs, a: np.ndarray, b: np.ndarray, y: np.ndarray, count: int, seed: int) -> Arrays:
    from sklearn.ensemble import ExtraTreesRegressor

    forest = ExtraTreesRegressor(count, max_features=0.2, min_samples_leaf=2, random_state=seed)
    to_itself = y[pairs.unshared(a, b) == 0]  # people do not always call two samples of one blend the same
    least = to_itself.mean() if len(to_itself) else 0
    return trees.with_values(forest.fit(pairs.inputs(a, b), y)) | {"least": np.array([least])}


def distances(arrays: Arrays, pairs: Pairs, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    beyond = (trees.mean_value(arrays, pairs.inputs(a, b)) - arrays["least"]).clip(0)
    return arrays["least"] + beyond * np.minimum(pairs.unshared(a, b) / LEAST_RATED_CHANGE, 1)
