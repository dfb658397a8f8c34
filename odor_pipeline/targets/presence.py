"""A descriptor's presence: 1 if it is recorded, 0 if not, and NaN where no source could have said."""

from typing import TYPE_CHECKING

import numpy as np

from odor_pipeline.evaluation import metrics
from odor_pipeline.models.target import Arrays, FoldScores, Target
from odor_pipeline.targets import logistic

if TYPE_CHECKING:
    from torch import Tensor


class Presence(Target):
    name = "presence"
    loss_name = "bce"
    promotion_metric = "macro_auroc"

    def link(self, values: np.ndarray) -> np.ndarray:
        return logistic.logit(values)

    def inverse_link(self, outputs: np.ndarray) -> np.ndarray:
        return logistic.sigmoid(outputs)

    def baseline(self, y: np.ndarray) -> np.ndarray:
        return logistic.prior(y)

    def variance(self, y: np.ndarray) -> np.ndarray:
        rate = logistic.prior(y)
        return rate * (1 - rate)

    def split_scale(self, y: np.ndarray) -> np.ndarray:
        return logistic.prior(y) ** 0.25  # gives rare descriptors more say, but less than standardising would

    def training_values(self, y: np.ndarray, soften: float) -> np.ndarray:
        return logistic.softened(y, soften)

    def loss(self, outputs: Tensor, y: Tensor) -> Tensor:
        from odor_pipeline.models.losses import masked_bce

        return masked_bce(outputs, y)

    def deviance(self, outputs: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, outputs) - y * outputs

    def calibration(self, outputs: np.ndarray, y: np.ndarray, calibrate: bool) -> Arrays:
        from odor_pipeline.targets import calibration

        return calibration.fit(outputs, y, calibrate)

    def scores(self, y: np.ndarray, predicted: np.ndarray, calibration: Arrays, weights: np.ndarray) -> FoldScores:
        return metrics.score_fold(y, predicted, calibration["thresholds"], calibration["threshold"], weights)

    def validation_score(self, y: np.ndarray, outputs: np.ndarray) -> float:
        return metrics.micro_auroc(y, outputs)

    def promotion_score(self, y: np.ndarray, predicted: np.ndarray) -> float:
        return metrics.macro_auroc(y, predicted)
