"""The difference between two experiments, on the held-out molecules that they share, with its interval."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from odor_pipeline.errors import OdorError
from odor_pipeline.evaluation import metrics
from odor_pipeline.experiments import perception_scoring
from odor_pipeline.experiments.training import Trained

_OTHER_FOLDS = "they put the molecules that they share into different folds"
_NOTHING_SHARED = "they share no held-out molecules with the same labels"


class Difference(NamedTuple):
    item: str  # the metric
    old: float
    new: float
    difference: float
    low: float
    high: float
    molecules: int

    @property
    def verdict(self) -> str:
        if self.low > 0:
            return "better"
        return "worse" if self.high < 0 else "within noise"


def between_models(old: Trained, new: Trained) -> list[Difference]:
    """Within each fold, both are scored on the same resamples of skeletons, and on the labels that they agree on."""
    _, old_rows, new_rows = np.intersect1d(old.data.smiles, new.data.smiles, return_indices=True)
    _, old_columns, new_columns = np.intersect1d(old.data.descriptors, new.data.descriptors, return_indices=True)
    old_cells, new_cells = np.ix_(old_rows, old_columns), np.ix_(new_rows, new_columns)
    fold, skeletons = old.held_out.fold[old_rows], np.array(old.data.skeletons)[old_rows]
    tested = sorted(set(old.held_out.calibrations) & set(new.held_out.calibrations))
    is_tested = np.isin(fold, tested)
    if (fold != new.held_out.fold[new_rows])[is_tested].any():
        raise OdorError(_OTHER_FOLDS)
    y = old.held_out.y[old_cells]
    y[y != new.held_out.y[new_cells]] = np.nan
    if not (y[is_tested] == 1).any():
        raise OdorError(_NOTHING_SHARED)

    both = old.held_out.predicted[old_cells], new.held_out.predicted[new_cells]
    scores = []  # (folds, old or new, metrics, 1 + resamples)
    for number in np.unique(fold[is_tested]):
        rows = fold == number
        weights = metrics.bootstrap_weights(skeletons[rows], seed=number)
        scores.append([_macro_scores(y[rows], p[rows], weights) for p in both])
    before, after = metrics.mean(np.array(scores))
    return [_difference(*each, int(is_tested.sum())) for each in zip(["macro_auroc", "macro_auprc"], before, after)]


def _macro_scores(y: np.ndarray, p: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    return [metrics.mean(each) for each in metrics.by_descriptor(y, p, weights)]


def between_estimates(old: pd.DataFrame, new: pd.DataFrame) -> list[Difference]:
    """For two perception or blend experiments."""
    rows = perception_scoring.paired(old, new)
    if rows.empty:
        raise OdorError(_NOTHING_SHARED)
    if (rows.fold != rows.new_fold).any():
        raise OdorError(_OTHER_FOLDS)
    found = []
    for each in perception_scoring.tested(rows):
        (metric, before), (_, after) = each.main_score("old"), each.main_score()
        items = each.cells.index.get_level_values("item").nunique()
        found.append(_difference(f"{each.quantity.name}_{metric}", before, after, items))
    return found


def _difference(metric: str, old: np.ndarray, new: np.ndarray, molecules: int) -> Difference:
    low, high = metrics.interval(metrics.centred(new - old))
    return Difference(metric, float(old[0]), float(new[0]), float(new[0] - old[0]), low, high, molecules)
