"""Steps that decide which models are served, and keep the served files in step with the decisions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.training import Trained
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.promotion.baselines import Baseline, OfDescriptors, OfQuantities, harms_beside_served
from odor_pipeline.promotion.candidates import as_candidate
from odor_pipeline.promotion.evidence import evidence_for, why_no_better_than_chance
from odor_pipeline.promotion.judging import Verdict, is_undecided, judge
from odor_pipeline.promotion.served_files import SERVING_ASSETS, refuse_starter_over_real, write_served
from odor_pipeline.serving.model_file import card_in, version_in
from odor_pipeline.steps import baselines
from odor_pipeline.steps.freshness import stands
from odor_pipeline.steps.state import Place, State
from odor_pipeline.steps.step import Check, Given, Plan, Step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.decisions import (
    PARTS,
    REFUSED,
    SET_ASIDE,
    Decision,
    decisions,
    marks_on_files,
    record,
    served_stack,
    still_set_aside,
)
from odor_pipeline.warehouse.keys import EVALUATION, TRAINING, Key
from odor_pipeline.warehouse.models import names_version, sources_left_out
from odor_pipeline.warehouse.store import Warehouse
from odor_pipeline.warehouse.summary import Figures, Summary

# Scores on fewer molecules vary more, and get a wider margin.
SPECTRUM_LATITUDE, PART_LATITUDE, STARTER_LATITUDE = 2, 2, 5
NOT_REFUSED = Check("not_refused", "The newest model was good enough to serve.")


class Gate(BaseModel):
    input: str
    follows: str | None  # the experiment whose models are candidates
    baseline: Literal["none", "ready", "stale"] = "none"
    margin: float
    decisions: int  # how many have been made, by the pipeline or the user
    set_aside: list[str]
    written: list[str]  # the versions of the model and of the names in the served file
    names: str = ""
    sources: list[str] | None
    scores_on_inbox: bool


class Instruments(BaseModel):
    experiments: dict[str, str]  # by the name of the served file
    sources: list[str] | None
    written: dict[str, str | None]  # the version in each QCM file there is


def _served(rows: list[tuple[str, str, str]]) -> dict[str, pd.DataFrame]:
    return {"served": pd.DataFrame(rows, columns=["input", "experiment", "model_version"])}


def _reads(experiments: list[str]) -> list[Key]:
    return [Key(stage, name) for name in experiments for stage in (TRAINING, EVALUATION)]


def _baseline(given: Given[Gate], candidate: str) -> Baseline | None:
    warehouse = Warehouse(given.home)
    if given.config.input in PARTS:
        return OfQuantities(warehouse, candidate)
    asset = f"{given.config.input}_baseline"
    if given.config.baseline == "stale":
        raise OdorError(f"{given.key} needs {asset} up to date to judge a new model; run `odor run`")
    if given.config.baseline == "none":
        return None
    return OfDescriptors(warehouse, candidate, Trained.from_bytes(given.blob(Key(asset))))


def _verdict(given: Given[Gate], log: list[Decision], follows: str) -> Verdict:
    gate, warehouse = given.config, Warehouse(given.home)
    candidate, marks = as_candidate(warehouse, warehouse.current()[Key(EVALUATION, follows)]), marks_on_files(warehouse)
    refuse_starter_over_real(given.home, candidate.model_version)
    served = [each.model_version for each in served_stack(log)[-1:]]
    if served and sources_left_out(warehouse, served[0]):
        log, served = [], []  # it is withdrawn, and so there is nothing to keep up with
    if not is_undecided(log, candidate, marks):
        return Verdict(None)
    evidence = evidence_for(warehouse, log, candidate, _baseline(given, candidate.model_version), gate.margin)
    if gate.scores_on_inbox and served and not evidence.harms:
        found = harms_beside_served(warehouse, candidate.model_version, served[0])
        if harms := [str(harm) for harm in found if harm.counts]:
            evidence = replace(evidence, harms=harms, cause="unknown")
    return judge(log, candidate, marks, evidence)


def _promote(given: Given[Gate]) -> Artifact:
    """Judge the followed experiment's newest model, and write the file of the one to serve."""
    gate, warehouse = given.config, Warehouse(given.home)
    log = decisions(warehouse, gate.input)
    verdict = _verdict(given, log, gate.follows) if gate.follows else Verdict(None)
    decision, is_new = verdict.decision, False
    if decision and (decision not in log[-1:] or verdict.set_aside):
        record(warehouse, decision, {SET_ASIDE: verdict.set_aside})
        log, is_new = [*log, decision], True
    served = served_stack(log)[-1:]  # none, if the first model was refused
    for each in served:
        write_served(given.home, gate.input, each.model_version)
    served = [each for each in served if not sources_left_out(warehouse, each.model_version)]
    if not served and not gate.follows:
        return Artifact(summary=Summary({"models": 0}))

    # A refusal stays on show while its model is the newest, or its files are still in the inbox.
    is_on_show = log[-1].decision == REFUSED and log[-1].files.keys() & gate.set_aside
    shown = decision or (log[-1] if is_on_show or not served else served[0])
    figures: Figures = {
        "model_version": served[0].model_version if served else None,
        "served_score": served[0].score if served else None,
        "candidate_score": shown.score,
        "best_before": shown.best_before,
        "decision": shown.decision,
        "reason": shown.reason,
    }
    summary = Summary(figures)
    if shown.decision == REFUSED:
        summary.faults[NOT_REFUSED.name] = f"the retrained model was refused: {shown.reason}"
    if decision:
        summary.note = f"{decision.decision} {decision.model_version}: {decision.reason}"
    tables = _served([(gate.input, each.experiment, each.model_version) for each in served])
    return Artifact(tables, summary, ends_run=is_new and bool(verdict.set_aside))


def _gate(state: State, kind: Place, latitude: float, written: list[str]) -> Gate:
    return Gate(
        input=kind,
        follows=next(iter(state.running_in(kind)), None),
        margin=state.options.promotion_margin * latitude,
        decisions=len(state.decisions(kind)),
        set_aside=list(still_set_aside(state.warehouse)) if state.current else [],
        written=written,
        sources=state.options.sources,
        scores_on_inbox=state.options.scores_on_inbox(kind),
    )


def _gate_plans(kind: Place) -> Callable[[State, str], list[Plan]]:
    def plans(state: State, partition: str) -> list[Plan]:
        latitude = SPECTRUM_LATITUDE if kind == "spectrum" else 1
        card = card_in(state.home.served(kind))
        written = [card.model_version, card.names_version] if card else []
        gate = _gate(state, kind, latitude if state.published else STARTER_LATITUDE, written)
        reads = _reads(state.running_in(kind))
        (baseline,) = baselines.plans(kind)(state, "")
        if baseline.reads:
            gate.baseline = "ready" if stands(baseline, state) else "stale"
        if gate.baseline == "ready":
            reads.append(baseline.key)
        if kind == "structure" and names_version(state.current):
            gate.names = names_version(state.current)
            reads += [Key("names"), Key("inbox")]
        return [Plan(Key(SERVING_ASSETS[kind]), _promote, gate, Code.of(_promote), reads)]

    return plans


def _part_plans(kind: Place, beneath: str) -> Callable[[State, str], list[Plan]]:
    """`beneath` is the asset that serves the model that this one goes on top of."""

    def plans(state: State, partition: str) -> list[Plan]:
        card = card_in(state.home.served())
        gate = _gate(state, kind, PART_LATITUDE, [card.parts[kind].version] if card and kind in card.parts else [])
        reads = [*_reads(state.running_in(kind)), Key(beneath)]
        return [Plan(Key(SERVING_ASSETS[kind]), _promote, gate, Code.of(_promote), reads)]

    return plans


def _serve_instruments(given: Given[Instruments]) -> Artifact:
    """A refused model leaves the one before it served, if that beats chance itself."""
    home, warehouse, rows, refusals = given.home, Warehouse(given.home), [], []
    for name, experiment in given.config.experiments.items():
        version = given.version(Key(EVALUATION, experiment))
        if reason := why_no_better_than_chance(warehouse, version):
            refusals.append(f"{experiment} was refused: {reason}")
            version = version_in(home.served(name)) or ""
            if not warehouse.entries("version = ?", version) or why_no_better_than_chance(warehouse, version):
                continue
            if sources_left_out(warehouse, version):
                continue
        write_served(home, name, version)
        rows.append((name, experiment, version))
    for file in given.config.written.keys() - {home.served(name).name for name, _, _ in rows}:
        home.served().with_name(file).unlink()  # it is no better than chance, or its measurements have left the inbox
    faults = {NOT_REFUSED.name: "; ".join(refusals)} if refusals else {}
    return Artifact(_served(rows), Summary({"models": len(rows)}, faults=faults))


def _instrument_plans(state: State, partition: str) -> list[Plan]:
    config = Instruments(
        experiments={INPUT_KINDS["qcm"].served_as(each): name for each, name in state.qcm_experiments.items()},
        sources=state.options.sources,
        written={path.name: version_in(path) for path in state.home.served().parent.glob("qcm-*.odor")},
    )
    reads = _reads(state.held_in("qcm"))
    return [Plan(Key("served_qcm"), _serve_instruments, config, Code.of(_serve_instruments), reads)]


served_model = Step("served_model", _gate_plans("structure"), [Code.of(_promote)], checks=[NOT_REFUSED], acts=True)
served_spectrum = Step(
    "served_spectrum", _gate_plans("spectrum"), [Code.of(_promote)], checks=[NOT_REFUSED], published=True, acts=True
)
served_perception, served_blend = (
    Step(name, plans, [Code.of(_promote)], checks=[NOT_REFUSED], published=True, acts=True)
    for name, plans in [
        ("served_perception", _part_plans("perception", "served_model")),
        ("served_blend", _part_plans("blend", "served_perception")),
    ]
)
served_qcm = Step(
    "served_qcm", _instrument_plans, [Code.of(_serve_instruments)], "served", [NOT_REFUSED], published=True, acts=True
)
