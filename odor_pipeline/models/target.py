"""What learners, cross-validation and serving need to know about the thing that is predicted."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor

Arrays = dict[str, np.ndarray]  # a fitted model, whole


class FoldScores(NamedTuple):
    overall: Arrays  # by metric: the estimate, then its bootstrap resamples
    by_column: Arrays  # by metric: each column's estimate


class Objective(ABC):
    """What a learner needs. `y` is (rows, columns), with NaN where unknown; `outputs` are on the scale of the link."""

    loss_name: str  # on learning curves

    @abstractmethod
    def link(self, values: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def inverse_link(self, outputs: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def baseline(self, y: np.ndarray) -> np.ndarray:
        """Each column's best answer, knowing nothing of the row."""

    @abstractmethod
    def variance(self, y: np.ndarray) -> np.ndarray:
        """Each column's, about its baseline."""

    def split_scale(self, y: np.ndarray) -> np.ndarray:
        """What each column is divided by before trees choose their splits."""
        return np.sqrt(self.variance(y))

    def training_values(self, y: np.ndarray, soften: float) -> np.ndarray:
        """What a learner is fitted to."""
        return y

    @abstractmethod
    def loss(self, outputs: Tensor, y: Tensor) -> Tensor:
        """Each column's mean over the batch, for networks."""

    @abstractmethod
    def deviance(self, outputs: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The same loss for each cell, on NumPy. Its gradient is `inverse_link(outputs) - y`."""


class Target(Objective):
    """And what cross-validation and promotion need."""

    name: str
    promotion_metric: str  # what `promotion_score` measures

    @abstractmethod
    def calibration(self, outputs: np.ndarray, y: np.ndarray, calibrate: bool) -> Arrays:
        """From held-out outputs (members, rows, columns): `blend`, `slope`, `intercept`, and what `scores` needs."""

    @abstractmethod
    def scores(self, y: np.ndarray, predicted: np.ndarray, calibration: Arrays, weights: np.ndarray) -> FoldScores:
        """One test fold's metrics. `weights` is (rows, 1 + resamples)."""

    @abstractmethod
    def validation_score(self, y: np.ndarray, outputs: np.ndarray) -> float:
        """For early stopping; higher is better."""

    @abstractmethod
    def promotion_score(self, y: np.ndarray, predicted: np.ndarray) -> float:
        """What a retrained model must keep up to be served; higher is better."""
