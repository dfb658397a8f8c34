"""Binary and one-class SVMs for many descriptors at once, on one shared scaling, PCA and kernel."""

import numpy as np
from sklearn import config_context
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, OneClassSVM

from odor_pipeline.models.pca import reducer

GRIDS = {"binary": (0.1, 1.0, 10.0), "one_class": (0.1, 0.5)}  # C, and ν

Kernels = tuple[np.ndarray, np.ndarray]  # training rows by training rows, and test rows by training rows


def predict(
    x: np.ndarray, y: np.ndarray, x_test: np.ndarray, scale: bool, inner: list[tuple[np.ndarray, np.ndarray]]
) -> dict[str, np.ndarray]:
    """For each kind of SVM, whether each test row has each descriptor. `inner` splits `x` to choose from the grid."""
    validation = [(_kernels(x[train], x[held], scale), train, held) for train, held in inner]
    final = _kernels(x, x_test, scale)
    answers = {kind: np.zeros((len(x_test), y.shape[1]), bool) for kind in GRIDS}
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for kind, grid in GRIDS.items():
            for column, labels in enumerate(y.T):
                scores = [
                    [_f1(labels[held], answer) for answer in _answers(kind, grid, kernels, labels[train])]
                    for kernels, train, held in validation
                ]
                best = grid[int(np.argmax(np.mean(scores, axis=0)))]
                answers[kind][:, column] = _answers(kind, (best,), final, labels)[0]
    return answers


def _kernels(x: np.ndarray, x_test: np.ndarray, scale: bool) -> Kernels:
    pca = reducer(scale, x.shape)
    with np.errstate(invalid="ignore"):  # rows that are all alike have no variance to explain
        train, test = pca.fit_transform(x), pca.transform(x_test)
    gamma = 1 / (train.var(0).sum() or 1)  # scikit-learn's "scale"
    return rbf_kernel(train, gamma=gamma), rbf_kernel(test, train, gamma=gamma)


def _answers(kind: str, values: tuple[float, ...], kernels: Kernels, labels: np.ndarray) -> list[np.ndarray]:
    train, test = kernels
    rows, present = np.flatnonzero(np.isfinite(labels)), labels == 1
    majority = present.sum() > len(rows) / 2
    if present.sum() in (0, len(rows)):
        return [np.full(len(test), majority)] * len(values)
    if kind == "one_class":
        rows = rows[present[rows] == majority]
    if len(rows) < len(labels):
        train, test = train.take(rows, 0).take(rows, 1), test.take(rows, 1)
    if kind == "one_class":  # an outlier belongs to the minority class
        return [(OneClassSVM(kernel="precomputed", nu=nu).fit(train).predict(test) == 1) == majority for nu in values]
    return [
        SVC(C=c, kernel="precomputed", class_weight="balanced").fit(train, present[rows]).predict(test) for c in values
    ]


def _f1(labels: np.ndarray, answer: np.ndarray) -> float:
    return float(
        2 * (answer & (labels == 1)).sum() / max((labels == 1).sum() + (answer & np.isfinite(labels)).sum(), 1)
    )
