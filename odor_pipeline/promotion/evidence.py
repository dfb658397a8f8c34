"""Gather what a candidate is judged by."""

from dataclasses import replace

import pandas as pd

from odor_pipeline.promotion.baselines import Baseline
from odor_pipeline.promotion.judging import Evidence
from odor_pipeline.warehouse.decisions import CHOSEN, PARTS, Decision, served_stack
from odor_pipeline.warehouse.models import is_starter
from odor_pipeline.warehouse.store import Warehouse

STANDARD_ERRORS_ABOVE_CHANCE = 3


def evidence_for(
    warehouse: Warehouse, log: list[Decision], candidate: Decision, baseline: Baseline | None, margin: float
) -> Evidence:
    """`baseline` is the same experiment with no inbox; there is none for a data set that the inbox does not join."""
    stack = served_stack(log)
    has_new_settings = bool(stack) and _has_other_settings(warehouse, stack[-1], candidate)
    # The baseline shares a change of settings, and so cannot show its harm.
    scores = [stack[-1].score] if has_new_settings and stack[-1].basis != candidate.basis else []
    if not baseline:
        return Evidence(margin, max(scores, default=None))

    found = [harm for harm in baseline.harms() if harm.counts]
    if any(each.decision == CHOSEN and each.basis == candidate.basis for each in stack):
        # What the user has put up with is not held against later models.
        worsened = {harm.what for harm in baseline.harms(stack[-1].model_version) if harm.counts}
        return Evidence(margin, max(scores, default=None), [str(harm) for harm in found if harm.what in worsened])
    score = baseline.score()
    evidence = Evidence(margin, max([*scores, score]), list(map(str, found)))
    if not found and candidate.score >= score - margin:
        # A part's baseline shares the models beneath it too, so none of its own files can be to blame.
        return replace(evidence, cause="settings") if has_new_settings or candidate.input in PARTS else evidence
    # A spectrum model also learns from the inbox's labels, which are not among the files that it can blame.
    return evidence if candidate.input == "spectrum" else replace(evidence, cause="inbox")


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
