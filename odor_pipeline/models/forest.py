"""Extremely randomised trees, stored as a few arrays.

Splits are chosen on the labels' leading principal components, which is several times faster than on every
descriptor. A leaf holds the numbers of its training rows, not their mean labels, so the forest takes megabytes.
"""

from typing import Any

import numpy as np
from scipy import sparse

from odor_pipeline.models import scaling, trees
from odor_pipeline.models.inputs import Inputs, Task, prefixed, scoped
from odor_pipeline.models.settings import Forest
from odor_pipeline.models.target import Arrays, Objective

# On more rows, each tree is grown on this many draws, and its leaves are then filled with all the rows. On noisy
# labels the time to grow a tree is nearly quadratic in its rows.
MAX_ROWS = 12_000


def fit(settings: Forest, task: Task) -> Arrays:
    from sklearn.ensemble import ExtraTreesRegressor

    scaler = scaling.fit(task.inputs, settings.min_molecules)
    x, target = scaling.matrix(scaler, task.inputs), task.target
    centred = np.nan_to_num(task.y - target.baseline(task.y)) / target.split_scale(task.y)
    components = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -settings.components :]
    forest = ExtraTreesRegressor(
        settings.trees,
        max_features=settings.feature_share,
        min_samples_leaf=min(settings.min_leaf, len(x) // 200 + 1),
        bootstrap=len(x) > MAX_ROWS,
        max_samples=MAX_ROWS if len(x) > MAX_ROWS else None,
        random_state=task.seed,
    ).fit(x, components.squeeze())
    values = target.training_values(task.y, settings.soften)
    return prefixed(scaler, "scaler") | flattened(forest, x) | {"targets": values}


def flattened(forest: Any, x: np.ndarray) -> Arrays:
    """The trees, and the training rows in each of their leaves."""
    arrays = trees.nodes(forest.estimators_)
    leaves = (forest.apply(x) + arrays["roots"]).ravel()
    return arrays | {
        "leaf_rows": (np.argsort(leaves, kind="stable") // len(arrays["roots"])).astype(np.int32),
        "leaf_sizes": np.bincount(leaves, minlength=len(arrays["feature"])).astype(np.int32),
    }


class Model:
    def __init__(self, settings: Forest, arrays: Arrays, target: Objective) -> None:
        self.arrays, self.scaler, self.link = arrays, scoped(arrays, "scaler"), target.link
        sizes, targets = arrays["leaf_sizes"], arrays["targets"]
        shares = np.repeat(1 / np.maximum(sizes, 1), sizes).astype(np.float32)
        starts = np.r_[0, sizes.cumsum()].astype(np.int32)
        self.leaves = sparse.csr_array((shares, arrays["leaf_rows"], starts), shape=(len(sizes), len(targets)))
        self.targets, self.prior = np.nan_to_num(targets), target.baseline(targets)
        # Rows from the same sources know the same descriptors, so there are only a few distinct masks.
        packed = np.packbits(np.isfinite(targets), axis=1)
        _, first, kind = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
        self.masks = np.isfinite(targets[first]).astype(np.float32)
        self.kinds = sparse.csr_array((np.ones(len(kind), np.float32), (np.arange(len(kind)), kind)))

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        reached = self.leaves[trees.leaves(self.arrays, scaling.matrix(self.scaler, inputs))]
        count = len(self.arrays["roots"])
        parts = reached.data, reached.indices, reached.indptr[::count]
        neighbours = sparse.csr_array(parts, shape=(len(inputs), len(self.targets)))
        weight = (neighbours @ self.kinds) @ self.masks
        smoothing = 0.01 * count  # a little of the prior, so that no probability is zero
        means = (neighbours @ self.targets + smoothing * self.prior) / (weight + smoothing)
        return self.link(means), inputs.dense[:, :0]
