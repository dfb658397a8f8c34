"""Hierarchical clustering of descriptors by the cosine similarity of their vectors."""

import numpy as np
from scipy.cluster import hierarchy

GROUP_COUNTS = (4, 5, 6, 7)


def tree(vectors: np.ndarray) -> np.ndarray:
    """Ward linkage on unit vectors, whose squared distance is 2 - 2 cos. Centring removes what all odor words share."""
    unit = _unit(vectors)
    return hierarchy.linkage(_unit(unit - unit.mean(0)), "ward")


def cut(linkage: np.ndarray, count: int) -> np.ndarray:
    """Each leaf's group, from 1."""
    return hierarchy.fcluster(linkage, count, "maxclust")


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
