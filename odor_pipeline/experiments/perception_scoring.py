"""Score a perception or blend experiment's held-out estimates."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from odor_pipeline import quantities
from odor_pipeline.evaluation import agreement, metrics
from odor_pipeline.models.target import Arrays
from odor_pipeline.quantities import Quantity

MEAN_SCORE = "mean_score"
MIN_PROFILE = 10  # words, for a correlation across them; fewer are each scored across samples


@dataclass(frozen=True)
class Tested:
    """One quantity's rows of the table `estimates`, as a sample for each item and dilution."""

    quantity: Quantity
    cells: pd.DataFrame
    weights: np.ndarray  # for resamples of clusters

    def __getitem__(self, column: str) -> np.ndarray:
        """(samples, the quantity's columns)."""
        return self.cells[column].to_numpy(float)

    def main_score(self, column: str = "predicted") -> tuple[str, np.ndarray]:
        """The metric's name, and its estimate and resamples. Higher is better, and 1 is the best."""
        y, predicted = self["value"], self[column]
        if self.quantity is quantities.ODOROUS:
            return "auroc", metrics.ranking(y.round(), predicted, self.weights)[0]
        if self.quantity is quantities.RATINGS and y.shape[1] >= MIN_PROFILE:
            return "pearson", agreement.profile_pearson(y, predicted, self.weights)
        if self.quantity.rated:
            return "pearson", metrics.mean([agreement.pearson(*pair, self.weights) for pair in zip(y.T, predicted.T)])
        return "r2", agreement.r_squared(y[:, 0], predicted[:, 0], self.weights)

    def rmse(self, column: str = "predicted") -> np.ndarray:
        return np.sqrt(agreement.mean(((self["value"] - self[column]) ** 2).mean(1), self.weights))

    def coverage(self) -> np.ndarray:
        inside = (self["low"] <= self["value"]) & (self["value"] <= self["high"])
        return agreement.mean(inside.mean(1), self.weights)


def tested(estimates: pd.DataFrame) -> Iterator[Tested]:
    numbers = estimates.select_dtypes("number").columns.drop("concentration")
    for quantity in [*quantities.QUANTITIES, quantities.DISTANCE]:
        rows = estimates[estimates.quantity.isin(quantity.columns)].fillna({"concentration": 1})
        if len(rows):
            cells = rows.pivot(index=["cluster", "item", "concentration"], columns="quantity", values=numbers)
            cells = cells[cells["value"].notna().all(axis=1)]  # a user's panel may have skipped some words
            if len(cells):
                yield Tested(quantity, cells, metrics.bootstrap_weights(cells.index.get_level_values("cluster")))


def paired(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The old model's rows that the new one has too. `predicted` is the new one's, and `old` the old one's."""
    identity = ["item", "quantity", "concentration"]
    theirs = new[[*identity, "predicted", "fold"]].rename(columns={"fold": "new_fold"})
    return old.rename(columns={"predicted": "old"}).merge(theirs, on=identity)


def mean_score(estimates: pd.DataFrame, column: str = "predicted") -> float:
    shown = [each for each in tested(estimates) if each.quantity.name not in quantities.UNSHOWN]
    return float(np.mean([each.main_score(column)[1][0] for each in shown]))


def scores(estimates: pd.DataFrame) -> Arrays:
    """By metric: the estimate, and then its resamples."""
    found: Arrays = {}
    for each in tested(estimates):
        name, (metric, values) = each.quantity.name, each.main_score()
        found |= {f"{name}_{metric}": values, f"{name}_rmse": each.rmse()}
        if (each["low"] < each["high"]).any():
            found[f"{name}_coverage"] = each.coverage()
    return found
