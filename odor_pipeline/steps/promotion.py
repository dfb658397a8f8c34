"""The steps that decide which models are served, and keep the served files in step with the decisions."""

from typing import Any

import pandas as pd
from filelock import BaseFileLock

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.serving.model_file import version_in
from odor_pipeline.steps import experiments
from odor_pipeline.steps.judging import Files, followed, judge
from odor_pipeline.steps.options import read_options
from odor_pipeline.steps.sources import LABEL_STEPS, has_published
from odor_pipeline.steps.step import Check, Code, Context, Plan, Step, split_key
from odor_pipeline.warehouse.artifact import Artifact, fingerprint
from odor_pipeline.warehouse.connection import lock
from odor_pipeline.warehouse.decisions import JUDGED, PROMOTED, REFUSED, Decision, decisions, served_stack
from odor_pipeline.warehouse.models import stored_model
from odor_pipeline.warehouse.store import Entry, Warehouse

# Scores on fewer molecules vary more, and get a wider margin: spectra cover a quarter, and `starter` is a twentieth.
SPECTRUM_LATITUDE, STARTER_LATITUDE = 2, 5
_CODE = Code(("steps/promotion.py", "steps/judging.py"))
_NOT_REFUSED = Check(
    "not_refused",
    "The newest model was good enough to serve.",
    lambda found: f"the retrained model was refused: {found['reason']}" if found.get("decision") == REFUSED else "",
)


def serving_lock(home: Home) -> BaseFileLock:
    """Held by whoever decides what is served."""
    return lock(home.lock("served_model-"))


def accepted(warehouse: Warehouse) -> Files:
    """The inbox files whose refusal the user has overruled."""
    return {row["file"]: row["digest"] for row in warehouse.rows("FROM inbox_decisions WHERE decision = 'accepted'")}


def set_aside(warehouse: Warehouse) -> Files:
    """The inbox files that a refusal has set aside."""
    inbox = warehouse.current().get(("inbox", ""))
    return {name: inbox.config["files"][name] for name in inbox.config["set_aside"]} if inbox else {}


def write_served(home: Home, kind: str, version: str) -> None:
    if version_in(home.served(kind)) != version:
        home.folder("served")
        stored_model(Warehouse(home), Warehouse(home).resolve(version)).save(home.served(kind))


def as_candidate(warehouse: Warehouse, entry: Entry) -> Decision:
    """A model's score, the pinned data behind that score, and the inbox files that could be to blame for it."""
    ancestry, kind = {each.asset: each for each in warehouse.ancestry(entry)}, entry.config["input"]
    dataset = ancestry[entry.config["dataset"]]
    data, holding = (ancestry.get("curated_spectra", dataset), "spectra") if kind == "spectrum" else (dataset, "labels")
    # The same data may have come from several inboxes, so the files are read from the present one if it can be.
    if (now := warehouse.current()[data.asset, ""]).version == data.version:
        data = now
    files = warehouse.table("inbox_files", data.inputs.get("inbox", ""))
    files = files[files.holds.str.contains(holding) & (files.accepted > 0)]
    pinned = [dataset.inputs.get(name) for name in LABEL_STEPS]
    pinned += [data.inputs.get("massbank_records")] * (kind == "spectrum")
    return Decision(
        decision=PROMOTED,
        experiment=entry.partition_key,
        model_version=entry.version,
        score=entry.summary["pinned_macro_auroc"],
        best_before=None,
        basis=fingerprint([dataset.asset, *pinned]),
        files=dict(zip(files.file, files.digest)),
        reason="",
        newest=warehouse.resolve(entry.partition_key).version,
    )


def _judging_config(home: Home, kind: str) -> dict[str, Any]:
    warehouse = Warehouse(home)
    log = decisions(warehouse, kind)
    name = followed(log, kind)
    try:
        reference = experiments.reference(name, experiments.named(home, name))
    except OdorError as error:
        way_back = f"; `odor serve {JUDGED[kind]}` returns to the default" * (name != JUDGED[kind])
        raise OdorError(f"the served model is from {name}: {error}{way_back}") from error
    return {
        "follows": reference,
        "decisions": len(log),
        "margin": read_options(home).promotion_margin,
        "set_aside": list(set_aside(warehouse)),
    }


def _judged(context: Context, kind: str) -> tuple[Decision, dict[str, Any]]:
    """Judge the followed experiment's newest model. Returns the model to serve, and the figures to show."""
    warehouse = context.warehouse
    log, current = decisions(warehouse, kind), warehouse.current()
    candidate = as_candidate(warehouse, current[split_key(context.config["follows"])])
    latitude = SPECTRUM_LATITUDE if kind == "spectrum" else 1 if has_published(current) else STARTER_LATITUDE
    decision, blamed = judge(log, candidate, latitude * context.config["margin"], accepted(warehouse))
    if decision and decision not in log[-1:]:
        warehouse.log([decision.row(), *(("inbox_decisions", ["set aside", *file]) for file in blamed.items())])
        log.append(decision)
    served = served_stack(log)[-1]
    # A refusal stays on show while its model is the newest, or its files are still in the inbox.
    last = decision or (log[-1] if log[-1].files.keys() & context.config["set_aside"] else served)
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
    return served, summary


def _served_plan(home: Home, _: str) -> Plan:
    config = _judging_config(home, "structure")
    return Plan((config["follows"],), config | {"file": version_in(home.served())}, _CODE)


def _served_model(context: Context) -> Artifact:
    served, summary = _judged(context, "structure")
    return Artifact(_serve(context.home, {"structure": (served.experiment, served.model_version)}), summary)


def _measurement_plan(home: Home, _: str) -> Plan:
    qcm = {f"qcm-{instrument}": name for instrument, name in experiments.qcm_experiments(home).items()}
    paths = [*home.served().parent.glob("qcm-*.odor"), *home.served().parent.glob(home.served("spectrum").name)]
    files = {path.name: version_in(path) for path in paths}
    inputs = ["qcm_vectors", *(f"curated_experiments[{name}]" for name in qcm.values())]
    config: dict[str, Any] = {"qcm": qcm, "written": files}
    if JUDGED["spectrum"] in read_options(home).experiments or decisions(Warehouse(home), "spectrum"):
        config |= _judging_config(home, "spectrum")
        inputs.append(config["follows"])
    return Plan(tuple(inputs), config, _CODE)


def _measurement_models(context: Context) -> Artifact:
    home, config, summary = context.home, context.config, dict[str, Any]()
    served = {kind: (name, context.inputs[f"curated_experiments[{name}]"]) for kind, name in config["qcm"].items()}
    with serving_lock(home):
        if "follows" in config:
            model, summary = _judged(context, "spectrum")
            served["spectrum"] = model.experiment, model.model_version
        tables = _serve(home, served)
    for name in config["written"].keys() - {home.served(kind).name for kind in served}:
        home.served().with_name(name).unlink()  # its measurements have left the inbox
    return Artifact(tables, summary | {"models": len(served)})


def _serve(home: Home, models: dict[str, tuple[str, str]]) -> dict[str, pd.DataFrame]:
    """Write the file for each input, given its experiment and version."""
    for kind, (_, version) in models.items():
        write_served(home, kind, version)
    rows = [(kind, *model) for kind, model in models.items()]
    return {"served": pd.DataFrame(rows, columns=["input", "experiment", "model_version"])}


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
        checks=(_NOT_REFUSED,),
        acts=True,
    ),
    Step(
        "measurement_models",
        "serving",
        "One row is a model that `odor predict --spectrum` or `--qcm` uses. The figures are the spectrum model's.",
        "served",
        _measurement_models,
        _CODE,
        ("curated_experiments", "qcm_vectors"),
        planner=_measurement_plan,
        checks=(_NOT_REFUSED,),
        published=True,
        acts=True,
    ),
]
