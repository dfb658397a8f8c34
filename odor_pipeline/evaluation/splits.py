"""Which molecules are held out together."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from odor_pipeline.errors import OdorError


@dataclass(frozen=True)
class Split:
    fold: np.ndarray  # each row's fold
    tested: list[int]  # the folds whose scores are reported
    inner: list[int]  # the folds that take turns as validation data inside a training set
    refit: bool = True  # whether a model is also fitted on a whole training set, its validation data included

    def __post_init__(self) -> None:
        if not set(self.tested + self.inner) <= set(self.fold.tolist()):
            raise OdorError(f"{len(self.fold)} molecules are too few to fill every fold")


def by_hash(groups: Sequence[str] | np.ndarray, folds: int) -> np.ndarray:
    """A group's fold depends on its name alone, so it holds as the data grow."""
    return np.array([int.from_bytes(sha256(group.encode()).digest()[:8]) % folds for group in groups])


def stratified(y: np.ndarray, folds: int, seed: int = 0) -> np.ndarray:
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

    if len(y) < folds:
        raise OdorError(f"{len(y)} molecules are too few for {folds} folds")
    present = y == 1 if y.shape[1] > 1 else np.c_[y == 1, y != 1]
    fold = np.empty(len(y), int)
    for number, (_, test) in enumerate(
        MultilabelStratifiedKFold(folds, shuffle=True, random_state=seed).split(y, present)
    ):
        fold[test] = number
    return fold


def stratified_groups(y: np.ndarray, groups: np.ndarray, folds: int) -> np.ndarray:
    """Stratified on the union of each group's labels."""
    names, group = np.unique(groups, return_inverse=True)
    union = np.zeros((len(names), y.shape[1]), bool)
    np.logical_or.at(union, group, y == 1)
    return stratified(union, folds)[group]


def balanced_groups(groups: np.ndarray, folds: int) -> np.ndarray:
    """For groups of very unequal size: the largest first, each into the smallest fold."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    fold, filled = np.empty(len(sizes), int), np.zeros(folds)
    for index in np.argsort(-sizes, kind="stable"):
        fold[index] = filled.argmin()
        filled[fold[index]] += sizes[index]
    return fold[group]


def cross_validation(fold: np.ndarray, folds: int) -> Split:
    return Split(fold, list(range(folds)), list(range(folds)))


def fixed_test(test: np.ndarray, y: np.ndarray, groups: np.ndarray, folds: int) -> Split:
    """The given rows are fold 0, and the rest are divided for validation."""
    fold = np.zeros(len(y), int)
    fold[~test] = 1 + stratified_groups(y[~test], groups[~test], folds)
    return Split(fold, [0], list(range(1, folds + 1)))


def holdout(split: Split, groups: np.ndarray) -> Split:
    """One fit: fold 0 is the test set, half of fold 1 the validation set, and the rest the training set."""
    validation = (split.fold == 1) & (by_hash(groups, 2) == 0)
    return Split(np.where(split.fold == 0, 0, np.where(validation, 1, 2)), [0], [1], refit=False)
