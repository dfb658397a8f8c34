"""A candidate beside the same experiment with no inbox, on the pinned sources' held-out data."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from odor_pipeline.experiments import perception_scoring
from odor_pipeline.experiments.training import Trained
from odor_pipeline.promotion.comparison import Harm, harms, harms_to_quantities
from odor_pipeline.targets import TARGETS
from odor_pipeline.warehouse.models import estimates_of, is_model, trained_of
from odor_pipeline.warehouse.store import Warehouse


class Baseline(Protocol):
    def score(self) -> float: ...

    def harms(self, beside: str | None = None) -> list[Harm]:
        """How the candidate differs from the baseline, or from the model of that version."""


@dataclass(frozen=True)
class OfDescriptors:
    warehouse: Warehouse
    candidate: str
    trained: Trained

    def score(self) -> float:
        return self.trained.held_out.score(TARGETS[self.trained.data.target], self.trained.held_out.y)

    def harms(self, beside: str | None = None) -> list[Harm]:
        data, held_out = self.trained.data, self.trained.held_out
        reference = (
            self._held_out(beside) if beside else pd.DataFrame(held_out.predicted, data.smiles, data.descriptors)
        )
        predicted = self._held_out(self.candidate)
        if predicted.equals(reference):
            return []
        labels = pd.DataFrame(held_out.y, data.smiles, data.descriptors)
        return harms(labels, np.array(data.skeletons), reference, predicted)

    def _held_out(self, version: str) -> pd.DataFrame:
        rows, descriptors = (self.warehouse.table(name, version) for name in ("held_out", "descriptor_metrics"))
        return pd.DataFrame(np.stack(rows.probabilities), rows.smiles.tolist(), descriptors.descriptor.tolist())


@dataclass(frozen=True)
class OfQuantities:
    """A perception or blend model's training also makes the estimates of one that has none of the inbox's ratings."""

    warehouse: Warehouse
    candidate: str

    def score(self) -> float:
        return perception_scoring.mean_score(estimates_of(self.warehouse, self.candidate), "without_inbox")

    def harms(self, beside: str | None = None) -> list[Harm]:
        estimates = estimates_of(self.warehouse, self.candidate)
        if not beside:
            return harms_to_quantities(estimates, "without_inbox")
        return harms_to_quantities(perception_scoring.paired(estimates_of(self.warehouse, beside), estimates), "old")


def harms_beside_served(warehouse: Warehouse, candidate: str, served: str) -> list[Harm]:
    """With no published data to judge on: how the candidate differs from the served model, on that model's own data."""
    entry = warehouse.resolve(served)
    if is_model(entry):
        return OfDescriptors(warehouse, candidate, trained_of(warehouse, entry)).harms()
    return OfQuantities(warehouse, candidate).harms(served)
