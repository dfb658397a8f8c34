"""Gather what a candidate is judged by."""

import numpy as np
import pandas as pd

from odor_pipeline.experiments.training import Trained
from odor_pipeline.promotion.comparison import harms
from odor_pipeline.promotion.judging import Evidence, is_overruled
from odor_pipeline.targets import TARGETS
from odor_pipeline.warehouse.decisions import ACCEPTED, Decision, digests_marked, served_stack
from odor_pipeline.warehouse.models import is_starter
from odor_pipeline.warehouse.store import Warehouse

STANDARD_ERRORS_ABOVE_CHANCE = 3


def evidence_for(
    warehouse: Warehouse, log: list[Decision], candidate: Decision, baseline: Trained | None, margin: float
) -> Evidence:
    """`baseline` is the same experiment with no inbox; there is none for a data set that the inbox does not join."""
    served, scores, found = served_stack(log)[-1:], [], []
    if served and served[0].basis != candidate.basis and _has_other_settings(warehouse, served[0], candidate):
        scores.append(served[0].score)  # the baseline shares a change of settings, and so cannot show its harm
    if baseline:
        reference = _table(baseline, baseline.held_out.predicted)
        if is_overruled(log, candidate):
            reference = _held_out(warehouse, served[0].model_version)
        else:
            scores.append(baseline.held_out.score(TARGETS[baseline.data.target], baseline.held_out.y))
        labels, skeletons = _table(baseline, baseline.held_out.y), np.array(baseline.data.skeletons)
        predicted = _held_out(warehouse, candidate.model_version)
        if not predicted.equals(reference):
            found = [str(harm) for harm in harms(labels, skeletons, reference, predicted) if harm.counts]
    return Evidence(margin, digests_marked(warehouse, ACCEPTED), max(scores, default=None), found)


def why_no_better_than_chance(warehouse: Warehouse, version: str) -> str:
    """For a sensor array, whose measurements are all the user's. Nothing if it beats chance on held-out compounds."""
    scores = warehouse.table("metrics", version).set_index("metric").loc["macro_auroc"]
    needed = 0.5 + STANDARD_ERRORS_ABOVE_CHANCE * pd.Series(scores.samples, dtype=float).std()
    if scores.value > needed:
        return ""
    return f"its held-out macro AUROC is {scores.value:.3f}, and beating chance on so few compounds takes {needed:.3f}"


def _has_other_settings(warehouse: Warehouse, served: Decision, candidate: Decision) -> bool:
    old, new = (warehouse.resolve(each.model_version) for each in (served, candidate))
    return old.config != new.config and not is_starter(warehouse, old)


def _table(trained: Trained, values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, trained.data.smiles, trained.data.descriptors)


def _held_out(warehouse: Warehouse, version: str) -> pd.DataFrame:
    rows, descriptors = warehouse.table("held_out", version), warehouse.table("descriptor_metrics", version)
    return pd.DataFrame(np.stack(rows.probabilities), rows.smiles.tolist(), descriptors.descriptor.tolist())
