"""Trees that scikit-learn has grown, as a few arrays that NumPy alone can walk."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from odor_pipeline.models.target import Arrays


def nodes(estimators: Sequence[Any]) -> Arrays:
    """All the trees' nodes in one numbering. A leaf is its own child."""
    trees = [each.tree_ for each in estimators]
    roots = np.r_[0, np.cumsum([tree.node_count for tree in trees])][:-1]
    children = np.concatenate([np.c_[t.children_left, t.children_right] + root for t, root in zip(trees, roots)])
    feature = np.concatenate([tree.feature for tree in trees])
    children[feature < 0] = np.flatnonzero(feature < 0)[:, None]
    return {
        "roots": roots.astype(np.int32),
        "children": children.astype(np.int32),
        "feature": feature.clip(0).astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
    }


def leaves(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    """The leaf that each row reaches in each tree, flat, in that order."""
    roots, children = arrays["roots"], arrays["children"].ravel()
    leaf = np.tile(roots, len(x))
    node, walking = leaf.copy(), np.arange(len(leaf))
    offset = np.repeat(np.arange(len(x)) * x.shape[1], len(roots))
    while len(node):
        for _ in range(5):
            cell = offset + arrays["feature"].take(node, mode="wrap")  # which is faster than checking each position
            is_right = x.take(cell, mode="wrap") > arrays["threshold"].take(node, mode="wrap")
            node = children.take(2 * node + is_right, mode="wrap")
        leaf[walking] = node
        inner = np.flatnonzero(children.take(2 * node, mode="wrap") != node)
        node, walking, offset = node.take(inner), walking.take(inner), offset.take(inner)
    return leaf


def with_values(forest: Any) -> Arrays:
    """A forest of one output: a regression, or the chance of the second of two classes."""
    values = np.concatenate([each.tree_.value[:, 0, -1] for each in forest.estimators_])
    return nodes(forest.estimators_) | {"values": values.astype(np.float32)}


def boosted(boosting: Any) -> Arrays:
    """A sum of trees, with values whose mean is that sum."""
    estimators = boosting.estimators_[:, 0]
    steps = np.concatenate([each.tree_.value[:, 0, 0] for each in estimators])
    values = boosting.init_.constant_.item() + boosting.learning_rate * len(estimators) * steps
    return nodes(estimators) | {"values": values.astype(np.float32)}


def mean_value(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    return arrays["values"][leaves(arrays, x)].reshape(len(x), -1).mean(1, float)
