"""Run a model experiment, and pack its model with all that predicting needs."""

from typing import Any

import numpy as np
import pandas as pd

from odor_pipeline.curation.dataset import INBOX, Dataset
from odor_pipeline.evaluation.crossval import cross_validate
from odor_pipeline.experiments import scoring
from odor_pipeline.experiments.definition import ModelExperiment
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.experiments.training import Prepared, prepare
from odor_pipeline.models.ensemble import Ensemble
from odor_pipeline.models.inputs import Arrays, packed, prefixed
from odor_pipeline.serving.model_file import ModelFile, as_array
from odor_pipeline.sources.download import SOURCES


def run(name: str, experiment: ModelExperiment, materials: Materials) -> tuple[dict[str, pd.DataFrame], ModelFile]:
    prepared, dataset = prepare(experiment, materials), materials.dataset
    outcome = cross_validate(prepared.problem, name)
    morgan = (
        materials.features("morgan", prepared.molecules.smiles.tolist()) if experiment.input == "structure" else None
    )
    tables = scoring.tables(prepared, outcome, morgan)
    about = {"kind": "model", "dataset": experiment.dataset, "molecules": len(prepared.molecules)}
    tables["experiments"] = pd.DataFrame([about | {"split": experiment.split + " holdout" * experiment.holdout}])

    settings, sources = experiment.model_dump(mode="json"), set(dataset.provenance.source)
    scores = _nullable(tables["metrics"].dropna(subset="value")).set_index("metric")[["value", "low", "high"]]
    card = {
        "experiment": name,
        "settings": settings,
        "descriptors": prepared.descriptors,
        "channels": prepared.channels,
        "molecules": len(prepared.molecules),
        "starter": "starter" in sources,
        "credits": _credits(sources | ({"massbank"} if experiment.input == "spectrum" else set())),
        "metrics": {metric: list(values) for metric, *values in scores.itertuples()},
    }
    arrays = outcome.model
    if morgan is not None:
        arrays = arrays | _known(prepared, dataset, Ensemble(settings["members"], arrays), morgan)
    return {table: rows.assign(experiment=name) for table, rows in tables.items()}, ModelFile(card, arrays)


def _known(prepared: Prepared, dataset: Dataset, ensemble: Ensemble, morgan: Any) -> Arrays:
    """The training molecules, for look-ups, neighbours, `odor find` and the odor map."""
    problem = prepared.problem
    rows = np.setdiff1d(np.arange(len(problem.y)), problem.rows(problem.final))
    molecules = _nullable(prepared.molecules.iloc[rows]).rename(columns={"substantivity": "hours"})
    words = np.array(prepared.descriptors)
    molecules["odors"] = ["; ".join(words[labels == 1]) for labels in problem.y[rows]]
    parts = [ensemble(problem.inputs[chunk]) for chunk in np.array_split(rows, len(rows) // 2048 + 1)]
    probabilities, _, embeddings = map(np.concatenate, zip(*parts))
    # The map is the first two principal components of the molecules that smell; the odorless would take up one.
    smelling = embeddings[(molecules.odors != "odorless").to_numpy()]
    centre = smelling.mean(0)
    axes = np.zeros((len(centre), 2), np.float32)
    axes[:, : len(centre)] = np.linalg.eigh((smelling - centre).T @ (smelling - centre)).eigenvectors[:, :-3:-1]
    identifiers: dict[str, list[str]] = {}
    for identifier, smiles in zip(dataset.identifiers.identifier, dataset.identifiers.smiles):
        identifiers.setdefault(identifier, []).append(smiles)
    return prefixed(packed(morgan[rows]), "known/morgan") | {
        "known/molecules": as_array(molecules[["smiles", "name", "odors", "strength", "hours"]].to_dict("list")),
        "known/identifiers": as_array(identifiers),
        "known/probabilities": probabilities.astype(np.float16),
        "map/centre": centre,
        "map/axes": axes,
        "map/points": (embeddings - centre) @ axes,
    }


def _credits(sources: set[str]) -> dict[str, str]:
    used = {source.removesuffix("_table") for source in sources}
    credits = {name: f"{each.credit}. Licence: {each.licence}." for name, each in SOURCES.items() if name in used}
    if "starter" in used:
        credits["starter"] = "Model-labelled from general knowledge. Licence: MIT."
    return credits | {name: "The user's own file." for name in sorted(sources) if name.startswith(INBOX)}


def _nullable(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype(object).where(rows.notna(), None)
