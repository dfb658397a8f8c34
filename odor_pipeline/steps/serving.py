"""Steps that decide which models are served, and keep the served files in step with the decisions."""

from collections.abc import Callable

import pandas as pd
from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.promotion.candidates import as_candidate
from odor_pipeline.promotion.judging import judge
from odor_pipeline.promotion.served_files import SERVING_ASSETS, write_served
from odor_pipeline.serving.model_file import version_in
from odor_pipeline.steps.state import Place, State
from odor_pipeline.steps.step import Check, Given, Plan, Step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.decisions import (
    ACCEPTED,
    REFUSED,
    SET_ASIDE,
    decisions,
    files_marked,
    record,
    served_stack,
    still_set_aside,
)
from odor_pipeline.warehouse.keys import EVALUATION, TRAINING, Key
from odor_pipeline.warehouse.store import Warehouse
from odor_pipeline.warehouse.summary import Figures, Summary

# Scores on fewer molecules vary more, and get a wider margin: spectra cover a quarter, and `starter` is a twentieth.
SPECTRUM_LATITUDE, STARTER_LATITUDE = 2, 5
NOT_REFUSED = Check("not_refused", "The newest model was good enough to serve.")


class Gate(BaseModel):
    input: str
    follows: str | None  # the experiment whose models are candidates
    margin: float
    decisions: int  # how many have been made, by the pipeline or the user
    set_aside: list[str]
    written: str | None  # the version in the served file


class Instruments(BaseModel):
    experiments: dict[str, str]  # by the name of the served file
    written: dict[str, str | None]  # the version in each QCM file there is


def _served(rows: list[tuple[str, str, str]]) -> dict[str, pd.DataFrame]:
    return {"served": pd.DataFrame(rows, columns=["input", "experiment", "model_version"])}


def _reads(experiments: list[str]) -> list[Key]:
    return [Key(stage, name) for name in experiments for stage in (TRAINING, EVALUATION)]


def _promote(given: Given[Gate]) -> Artifact:
    """Judge the followed experiment's newest model, and write the file of the one to serve."""
    gate, warehouse = given.config, Warehouse(given.home)
    if not gate.follows:
        return Artifact(summary=Summary({"models": 0}))
    log = decisions(warehouse, gate.input)
    candidate = as_candidate(warehouse, warehouse.current()[Key(EVALUATION, gate.follows)])
    verdict = judge(log, candidate, gate.margin, files_marked(warehouse, ACCEPTED))
    decision = verdict.decision
    is_new = decision is not None and decision not in log[-1:]
    if decision and is_new:
        record(warehouse, decision, SET_ASIDE, verdict.set_aside)
        log.append(decision)
    served = served_stack(log)[-1]
    write_served(given.home, gate.input, served.model_version)

    # A refusal stays on show while its model is the newest, or its files are still in the inbox.
    shown = decision or (log[-1] if log[-1].files.keys() & gate.set_aside else served)
    figures: Figures = {
        "model_version": served.model_version,
        "served_macro_auroc": served.score,
        "candidate_macro_auroc": shown.score,
        "best_before": shown.best_before,
        "decision": shown.decision,
        "reason": shown.reason,
    }
    summary = Summary(figures)
    if shown.decision == REFUSED:
        summary.faults[NOT_REFUSED.name] = f"the retrained model was refused: {shown.reason}"
    elif decision:
        summary.note = f"{decision.decision} {decision.model_version}: {decision.reason}"
    tables = _served([(gate.input, served.experiment, served.model_version)])
    return Artifact(tables, summary, ends_run=is_new and bool(verdict.set_aside))


def _gate_plans(kind: Place) -> Callable[[State, str], list[Plan]]:
    def plans(state: State, partition: str) -> list[Plan]:
        follows = state.held_in(kind)
        latitude = SPECTRUM_LATITUDE if kind == "spectrum" else 1
        gate = Gate(
            input=kind,
            follows=follows[0] if follows else None,
            margin=state.options.promotion_margin * (latitude if state.published else STARTER_LATITUDE),
            decisions=len(state.decisions(kind)),
            set_aside=list(still_set_aside(state.warehouse)) if state.current else [],
            written=version_in(state.home.served(kind)),
        )
        return [Plan(Key(SERVING_ASSETS[kind]), _promote, gate, Code.of(_promote), _reads(follows))]

    return plans


def _serve_instruments(given: Given[Instruments]) -> Artifact:
    home, rows = given.home, []
    for name, experiment in given.config.experiments.items():
        version = given.version(Key(EVALUATION, experiment))
        write_served(home, name, version)
        rows.append((name, experiment, version))
    for file in given.config.written.keys() - {home.served(name).name for name in given.config.experiments}:
        home.served().with_name(file).unlink()  # its measurements have left the inbox
    return Artifact(_served(rows), Summary({"models": len(rows)}))


def _instrument_plans(state: State, partition: str) -> list[Plan]:
    config = Instruments(
        experiments={INPUT_KINDS["qcm"].served_as(each): name for each, name in state.qcm_experiments.items()},
        written={path.name: version_in(path) for path in state.home.served().parent.glob("qcm-*.odor")},
    )
    reads = _reads(state.held_in("qcm"))
    return [Plan(Key("served_qcm"), _serve_instruments, config, Code.of(_serve_instruments), reads)]


served_model = Step("served_model", _gate_plans("structure"), [Code.of(_promote)], checks=[NOT_REFUSED], acts=True)
served_spectrum = Step(
    "served_spectrum", _gate_plans("spectrum"), [Code.of(_promote)], checks=[NOT_REFUSED], published=True, acts=True
)
served_qcm = Step("served_qcm", _instrument_plans, [Code.of(_serve_instruments)], "served", published=True, acts=True)
