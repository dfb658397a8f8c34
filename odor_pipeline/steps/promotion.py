"""Decide which model is served, and keep the served files in step with the decisions."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.serving.model_file import version_in
from odor_pipeline.steps import experiments
from odor_pipeline.steps.judging import followed, judge, served_stack
from odor_pipeline.steps.options import read_options
from odor_pipeline.steps.sources import LABEL_STEPS, has_published
from odor_pipeline.steps.step import Check, Code, Context, Plan, Step, split_key
from odor_pipeline.warehouse.artifact import Artifact, fingerprint
from odor_pipeline.warehouse.connection import lock
from odor_pipeline.warehouse.models import (
    CHOSEN,
    PROMOTED,
    REFUSED,
    ROLLED_BACK,
    Decision,
    decisions,
    stored_model,
)
from odor_pipeline.warehouse.store import Entry, Warehouse

STARTER_LATITUDE = 5  # `starter` is a twentieth of the size, so its scores vary about five times as much
_CODE = Code(("steps/promotion.py", "steps/judging.py"))


def choose(home: Home, reference: str) -> Decision:
    """Serve a model whatever its score, and follow its experiment from now on."""
    warehouse = Warehouse(home)
    with lock(home.lock("served_model-")):
        entry = warehouse.resolve(reference)
        if entry.config.get("input") != "structure":
            raise OdorError(f"{reference} is not a model that predicts from structures")
        return _record(home, replace(_candidate(warehouse, entry), decision=CHOSEN, reason="chosen by the user"))


def rollback(home: Home, reference: str | None = None) -> Decision:
    """Serve an earlier model: the one named, or the one before the present one."""
    warehouse = Warehouse(home)
    with lock(home.lock("served_model-")):
        log = decisions(warehouse)
        stack = served_stack(log)
        earlier = stack[:-1]
        if reference:
            version = warehouse.resolve(reference).version
            earlier = [each for each in log if each.model_version == version and each.decision != REFUSED]
        if not earlier:
            never = f"{reference} has never been served; `odor serve {reference}` serves it"
            raise OdorError(never if reference else "there is no earlier model to roll back to")
        if not warehouse.entries("version = ?", earlier[-1].model_version):
            raise OdorError(f"the earlier model, {earlier[-1].model_version}, has been pruned")
        return _record(home, replace(earlier[-1], decision=ROLLED_BACK, reason=f"from {stack[-1].model_version}"))


def accept(home: Home, names: list[str]) -> list[str]:
    """Overrule the setting aside of these inbox files, or of all."""
    warehouse = Warehouse(home)
    aside = _set_aside(warehouse)
    chosen = [
        name
        for name in aside
        if not names or any(Path(given).parts[-len(Path(name).parts) :] == Path(name).parts for given in names)
    ]
    if len(chosen) < max(len(names), 1):
        raise OdorError(f"the files that are set aside are: {', '.join(aside) or 'none'}")
    warehouse.log(("inbox_decisions", ["accepted", name, aside[name]]) for name in chosen)
    return chosen


def _set_aside(warehouse: Warehouse) -> dict[str, str]:
    inbox = warehouse.current().get(("inbox", ""))
    return {name: inbox.config["files"][name] for name in inbox.config["set_aside"]} if inbox else {}


def _record(home: Home, decision: Decision) -> Decision:
    Warehouse(home).log([decision.row()])
    _write(home, "structure", decision.model_version)
    return decision


def _write(home: Home, kind: str, version: str) -> None:
    if version_in(home.served(kind)) != version:
        home.folder("served")
        stored_model(Warehouse(home), Warehouse(home).resolve(version)).save(home.served(kind))


def _candidate(warehouse: Warehouse, entry: Entry) -> Decision:
    ancestry = {each.asset: each for each in warehouse.ancestry(entry)}
    # The same data set may have come from several inboxes, so the files are read from the present one if it can be.
    current, dataset = warehouse.current(), ancestry[entry.config["dataset"]]
    if (now := current[dataset.asset, ""]).version == dataset.version:
        dataset = now
    files = warehouse.table("inbox_files", dataset.inputs.get("inbox", ""))
    labelled = files[files.holds.str.contains("labels") & (files.accepted > 0)]
    basis = fingerprint([dataset.asset, *(dataset.inputs.get(name) for name in LABEL_STEPS)])
    score = entry.summary["pinned_macro_auroc"]
    digests, newest = dict(zip(labelled.file, labelled.digest)), warehouse.resolve(entry.partition_key).version
    return Decision(PROMOTED, entry.partition_key, entry.version, score, None, basis, digests, "", newest)


def _served_plan(home: Home, _: str) -> Plan:
    warehouse = Warehouse(home)
    log = decisions(warehouse)
    name = followed(log)
    config: dict[str, Any] = {
        "decisions": len(log),
        "file": version_in(home.served()),
        "margin": read_options(home).promotion_margin,
    }
    config["set_aside"] = list(_set_aside(warehouse))
    return Plan((experiments.reference(name, experiments.catalogue(home)[name]),), config, _CODE)


def _served_model(context: Context) -> Artifact:
    warehouse, ((reference, _),) = context.warehouse, context.inputs.items()
    log, current = decisions(warehouse), warehouse.current()
    candidate = _candidate(warehouse, current[split_key(reference)])
    margin = context.config["margin"] * (1 if has_published(current) else STARTER_LATITUDE)
    accepted = {
        row["file"]: row["digest"] for row in warehouse.rows("FROM inbox_decisions WHERE decision = 'accepted'")
    }
    decision, blamed = judge(log, candidate, margin, accepted)
    if decision and decision not in log[-1:]:
        warehouse.log([decision.row(), *(("inbox_decisions", ["set aside", *file]) for file in blamed.items())])
        log.append(decision)
    served = served_stack(log)[-1]
    # A refusal stays on show while its model is the newest, or its files are still in the inbox.
    last = decision or (log[-1] if context.config["set_aside"] else served)
    _write(context.home, "structure", served.model_version)
    summary: dict[str, Any] = {
        "model_version": served.model_version,
        "served_macro_auroc": served.score,
        "candidate_macro_auroc": last.score,
        "best_before": last.best_before,
        "decision": last.decision,
        "reason": last.reason,
    }
    if decision and decision.decision != REFUSED:
        summary["note"] = f"{decision.decision} {decision.model_version}: {decision.reason}"
    return Artifact({"served": _served_rows({"structure": (served.experiment, served.model_version)})}, summary)


def _measurement_plan(home: Home, _: str) -> Plan:
    kinds = {f"qcm-{instrument}": name for instrument, name in experiments.qcm_experiments(home).items()}
    if (
        "predictor-spectra" in read_options(home).experiments
        or ("curated_experiments", "predictor-spectra") in Warehouse(home).current()
    ):
        kinds["spectrum"] = "predictor-spectra"
    files = {path.name: version_in(path) for path in home.served().parent.glob("*.odor") if path != home.served()}
    inputs = ("qcm_vectors", *(f"curated_experiments[{name}]" for name in kinds.values()))
    return Plan(inputs, {"kinds": kinds, "written": files}, _CODE)


def _measurement_models(context: Context) -> Artifact:
    served = {
        kind: (name, context.inputs[f"curated_experiments[{name}]"]) for kind, name in context.config["kinds"].items()
    }
    for kind, (_, version) in served.items():
        _write(context.home, kind, version)
    for name in context.config["written"].keys() - {context.home.served(kind).name for kind in served}:
        context.home.served().with_name(name).unlink()  # its measurements have left the inbox
    return Artifact({"served": _served_rows(served)}, {"models": len(served)})


def _served_rows(served: dict[str, tuple[str, str]]) -> pd.DataFrame:
    return pd.DataFrame(
        [(kind, *model) for kind, model in served.items()], columns=["input", "experiment", "model_version"]
    )


STEPS = [
    Step(
        "served_model",
        "serving",
        "The model that `odor predict` uses. A retrained one takes its place only if it scores about as well.",
        "served",
        _served_model,
        _CODE,
        ("curated_experiments",),
        planner=_served_plan,
        checks=(
            Check(
                "not_refused",
                "The newest model was good enough to serve.",
                lambda found: f"the retrained model was refused: {found['reason']}" * (found["decision"] == REFUSED),
            ),
        ),
        acts=True,
    ),
    Step(
        "measurement_models",
        "serving",
        "One row is a model that `odor predict --spectrum` or `--qcm` uses.",
        "served",
        _measurement_models,
        _CODE,
        ("curated_experiments", "qcm_vectors"),
        planner=_measurement_plan,
        published=True,
        acts=True,
    ),
]
