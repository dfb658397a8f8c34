"""What a file records of its molecules beside what a model predicts, and the tables of scores made from that."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from odor_pipeline.evaluation import metrics
from odor_pipeline.serving.perceived import Request
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.screening import open_molecules, screen

MIN_RESAMPLED = 10  # skeletons; resamples of fewer would give an interval that is far too narrow

Scores = dict[str, str | int | float | None]  # a row of the output


@dataclass(frozen=True)
class Subset:
    """Samples by columns. `recorded` is NaN where the file does not say."""

    recorded: pd.DataFrame
    predicted: pd.DataFrame
    weights: np.ndarray  # for resamples of skeletons


@dataclass(frozen=True)
class Tested(ABC):
    """Both tables have a row for each sample, indexed by its molecule's SMILES."""

    recorded: pd.DataFrame
    predicted: pd.DataFrame
    skeletons: np.ndarray
    trained_on: Collection[str]  # the skeletons that the model learned these columns from
    unmatched: list[str]  # the file's words that the model does not predict
    rejects: pd.DataFrame

    @abstractmethod
    def overall(self, subset: Subset) -> list[Scores]: ...

    @abstractmethod
    def by_descriptor(self, subset: Subset) -> list[Scores]: ...

    def subsets(self) -> Iterator[tuple[str, Subset]]:
        """The unseen first. One with no molecules is left out."""
        seen = pd.Index(self.skeletons).isin(self.trained_on)
        for name, rows in [("unseen", ~seen), ("seen", seen)]:
            if rows.any():
                weights = metrics.bootstrap_weights(self.skeletons[rows])
                is_enough = len(set(self.skeletons[rows])) >= MIN_RESAMPLED
                yield name, Subset(self.recorded[rows], self.predicted[rows], weights if is_enough else weights[:, :1])


def with_interval(metric: str, values: np.ndarray) -> Scores:
    """`values` is the estimate, and then any resamples. Each metric here is at most 1, unless it is an error."""
    interval = metrics.interval(metrics.centred(values)) if len(values) > 1 else (np.nan, np.nan)
    bounds = np.array([values[0], *interval])
    bounds = bounds if metric == "rmse" else bounds.clip(max=1)
    shown = [round(float(each), 4) if np.isfinite(each) else None for each in bounds]
    return dict(zip((metric, f"{metric}_low", f"{metric}_high"), shown))


def predictions(predictor: Predictor, smiles: list[str], request: Request) -> pd.DataFrame:
    """Just what `odor predict` gives."""
    with open_molecules(smiles, predictor) as table:
        return pa.concat_tables(screen(predictor, table, None, request)).to_pandas().set_index("input")
