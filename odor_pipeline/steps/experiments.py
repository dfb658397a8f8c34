"""The two steps whose partitions are experiments."""

import re
import time
from functools import partial
from typing import TYPE_CHECKING, Any

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.catalogue import Catalogue, read_catalogue
from odor_pipeline.experiments.definition import (
    BENCHMARKS,
    FEATURE_ASSETS,
    MIN_QCM_MOLECULES,
    Experiment,
    ModelExperiment,
    Study,
)
from odor_pipeline.home import Home
from odor_pipeline.steps import features
from odor_pipeline.steps.step import Code, Context, Plan, Step
from odor_pipeline.warehouse.artifact import Artifact, fingerprint
from odor_pipeline.warehouse.store import Warehouse

if TYPE_CHECKING:
    from odor_pipeline.experiments.materials import Materials

_SHARED = ("evaluation/*.py", "experiments/materials.py", "curation/dataset.py")
_STUDY = Code((*_SHARED, "experiments/study.py", "models/svm.py", "models/pca.py"), ("scikit-learn",))
_MODEL = Code(
    (
        *_SHARED,
        *(f"experiments/{name}.py" for name in ("model", "training", "scoring")),
        *("models/*.py", "serving/domain.py", "serving/model_file.py", "features/spectra.py", "features/qcm.py"),
    ),
    ("torch", "torch-geometric", "scikit-learn"),
)


def catalogue(home: Home) -> Catalogue:
    """The experiment files, and a model for each instrument that has measured enough labelled compounds."""
    found = read_catalogue(home.experiments)
    for instrument, name in qcm_experiments(home).items():
        found.experiments.setdefault(
            name, ModelExperiment.model_validate({"dataset": "curated", "input": "qcm", "instrument": instrument})
        )
    return found


def named(home: Home, name: str) -> Experiment:
    """Only a name that no file defines needs the warehouse."""
    return read_catalogue(home.experiments).experiments.get(name) or catalogue(home)[name]


def qcm_experiments(home: Home) -> dict[str, str]:
    vectors = Warehouse(home).current().get(("qcm_vectors", ""))
    enough = [
        name for name, count in (vectors.summary["labelled"] if vectors else {}).items() if count >= MIN_QCM_MOLECULES
    ]
    return {
        name: f"predictor-qcm-{name if re.fullmatch(r'[A-Za-z0-9_.-]{1,60}', name) else fingerprint(name)[:8]}"
        for name in enough
    }


def pool_of(experiment: Experiment) -> str:
    return "benchmark" if experiment.dataset in BENCHMARKS else "curated"


def asset_of(experiment: Experiment) -> str:
    return f"{pool_of(experiment)}_experiments"


def reference(name: str, experiment: Experiment) -> str:
    return f"{asset_of(experiment)}[{name}]"


def materials_for(context: Context, dataset: str) -> "Materials":
    from odor_pipeline.experiments.materials import Materials

    return Materials(context.dataset(dataset), partial(features.load, context), context.table)


def _plan(pool: str, home: Home, name: str) -> Plan:
    experiment = named(home, name)
    if pool_of(experiment) != pool:
        raise OdorError(f"{name} is a partition of {asset_of(experiment)}")
    representations: list[str] = [*experiment.features]
    inputs: list[str] = [experiment.dataset]
    if experiment.measurement:
        inputs.append("qcm_vectors" if experiment.measurement == "qcm" else f"{pool}_spectra")
    if isinstance(experiment, Study):
        inputs += [f"{pool}_descriptor_groups"] * bool(experiment.groups)
    else:
        representations += ["morgan"] * (experiment.input == "structure")  # for neighbours
        inputs += ["massbank_records"] * (experiment.input == "spectrum")  # which spectra are pinned
        if any(getattr(member, "loss", None) == "hil" for member in experiment.members):
            inputs += ["goodscents_records", "leffingwell_records"]
    inputs += sorted({f"{pool}_{FEATURE_ASSETS[each]}" for each in representations})
    return Plan(tuple(inputs), experiment.model_dump(mode="json"), _STUDY if isinstance(experiment, Study) else _MODEL)


def _run(context: Context) -> Artifact:
    from odor_pipeline.experiments import model, study

    started, materials, blob = time.monotonic(), materials_for(context, context.config["dataset"]), None
    summary: dict[str, Any] = {}
    if context.config["kind"] == "study":
        tables = study.run(context.partition, Study.model_validate(context.config), materials)
        if notes := [
            f"{row.cohort} has {row.molecules}: {row.note}" for row in tables["svm_cohorts"].dropna().itertuples()
        ]:
            summary["note"] = "; ".join(notes)
    else:
        tables, file = model.run(context.partition, ModelExperiment.model_validate(context.config), materials)
        blob = file.to_bytes()
    scores = tables["metrics"].dropna(subset="value")
    figures = dict(zip(scores.metric, scores.value.tolist())) | {
        "molecules": int(tables["experiments"].molecules.iloc[0])
    }
    return Artifact(tables, figures | summary | {"seconds": round(time.monotonic() - started, 1)}, blob)


def _step(pool: str, on: str, own: tuple[str, ...]) -> Step:
    shared = [f"{pool}_{asset}" for asset in (*dict.fromkeys(FEATURE_ASSETS.values()), "spectra", "descriptor_groups")]
    return Step(
        f"{pool}_experiments",
        "models",
        f"One partition is an experiment on {on}: its model or study, held-out predictions and metrics.",
        "metrics",
        _run,
        Code(_MODEL.files + _STUDY.files, _MODEL.libraries),
        (*own, *shared),
        planner=partial(_plan, pool),
        published=pool == "benchmark",
        partitioned=True,
    )


STEPS = [
    _step("benchmark", "a benchmark data set", BENCHMARKS),
    _step("curated", "curated", ("curated", "qcm_vectors")),
]
