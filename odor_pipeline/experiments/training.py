"""Train a model experiment: the model with all that predicting needs, and its held-out predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from odor_pipeline.curation.structures import formula_of_forms
from odor_pipeline.errors import OdorError
from odor_pipeline.evaluation import metrics
from odor_pipeline.evaluation.crossval import Blind, Outcome, cross_validate
from odor_pipeline.experiments.definition import BENCHMARKS, ModelExperiment, is_file
from odor_pipeline.experiments.distilled import cross_validated
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.experiments.problem import Prepared, prepare
from odor_pipeline.features.signatures import Signature
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.models.ensemble import Ensemble
from odor_pipeline.models.inputs import packed, prefixed, scoped
from odor_pipeline.models.packing import as_array, from_array, pack, unpack
from odor_pipeline.models.target import Arrays, Target

_KNOWN_COLUMNS = ["smiles", "skeleton", "formula", "name", "odors", "strength", "hours"]


class TrainingSet(BaseModel):
    """What the model learned from."""

    target: str
    smiles: list[str]
    skeletons: list[str]
    descriptors: list[str]
    channels: list[str]
    sources: list[str]
    featurizers: dict[str, Signature]


@dataclass
class HeldOut:
    """A row for each molecule of the training set."""

    y: np.ndarray
    pinned: np.ndarray  # the labels as the pinned sources alone give them
    predicted: np.ndarray  # NaN for rows in no tested fold
    fold: np.ndarray
    calibrations: dict[int, Arrays]  # by tested fold
    morgan: Arrays  # packed counts; empty unless the input is a structure
    blind: dict[int, Blind]  # the same; for the perception model

    def score(self, target: Target, y: np.ndarray) -> float:
        """The mean of the tested folds' promotion scores, against `y` or `pinned`."""
        folds = (self.fold == fold for fold in self.calibrations)
        return float(metrics.mean(np.array([target.promotion_score(y[rows], self.predicted[rows]) for rows in folds])))


@dataclass
class Trained:
    model: Arrays
    data: TrainingSet
    held_out: HeldOut

    def to_bytes(self) -> bytes:
        held = self.held_out
        arrays = {"y": held.y, "pinned": held.pinned, "predicted": held.predicted, "fold": held.fold}
        arrays |= prefixed(held.morgan, "morgan") | {"data": as_array(self.data.model_dump())}
        for fold, calibration in held.calibrations.items():
            arrays |= prefixed(calibration, f"calibrations/{fold}")
        for fold, blind in held.blind.items():
            arrays |= prefixed(blind.stand_in, f"stand_ins/{fold}") | {f"blind/{fold}": blind.predicted}
        return pack(self.model | prefixed(arrays, "held_out"))

    @classmethod
    def from_bytes(cls, content: bytes) -> Trained:
        stored = unpack(content)
        arrays = scoped(stored, "held_out")
        if not arrays:
            raise OdorError("this model was stored without its held-out predictions; train it again first")
        folds = sorted({int(name.partition("/")[0]) for name in scoped(arrays, "calibrations")})
        calibrations = {fold: scoped(arrays, f"calibrations/{fold}") for fold in folds}
        blind = {
            int(fold): Blind(predicted, scoped(arrays, f"stand_ins/{fold}"))
            for fold, predicted in sorted(scoped(arrays, "blind").items())
        }
        morgan = scoped(arrays, "morgan")
        held = HeldOut(arrays["y"], arrays["pinned"], arrays["predicted"], arrays["fold"], calibrations, morgan, blind)
        return cls(stored, TrainingSet.model_validate(from_array(arrays["data"])), held)


def train(name: str, experiment: ModelExperiment, materials: Materials) -> tuple[Trained, pd.DataFrame]:
    """The trained model, and its learning curves."""
    prepared = prepare(experiment, materials)
    problem, smiles = prepared.problem, prepared.molecules.smiles.tolist()
    outcome = (
        cross_validated(name, experiment, prepared, materials) if experiment.teacher else cross_validate(problem, name)
    )
    model, morgan, blind = outcome.model, {}, {}
    rows = np.setdiff1d(np.arange(len(smiles)), problem.rows(problem.final))
    if experiment.input != "structure":
        model = model | {
            "skeletons": as_array(sorted({*prepared.skeletons[rows].tolist(), *prepared.through_teacher.skeletons}))
        }
    else:
        counts = materials.features("morgan", smiles)
        ensemble = Ensemble(experiment.members, model, problem.target)
        model = model | _known(prepared, rows, ensemble)
        model |= prefixed(packed(counts[rows]), "known/morgan")
        morgan, blind = packed(counts), outcome.blind
    data = TrainingSet(
        target=experiment.target,
        smiles=smiles,
        skeletons=prepared.skeletons.tolist(),
        descriptors=prepared.descriptors,
        channels=prepared.channels,
        sources=_sources(experiment, prepared, materials),
        featurizers=INPUT_KINDS[experiment.input].signatures(
            [name for name in experiment.features if not is_file(name)]
        ),
    )
    held = HeldOut(
        problem.y, prepared.pinned, outcome.predicted, problem.split.fold, outcome.calibrations, morgan, blind
    )
    return Trained(model, data, held), _learning_curves(experiment, outcome).assign(experiment=name)


def _sources(experiment: ModelExperiment, prepared: Prepared, materials: Materials) -> list[str]:
    sources = {*materials.dataset.provenance.source, *prepared.through_teacher.sources}
    if experiment.input == "spectrum" and (
        experiment.dataset in BENCHMARKS or len(materials.table("spectrum_records"))
    ):
        sources.add("massbank")
    return sorted({*sources, *experiment.feature_files})


def _learning_curves(experiment: ModelExperiment, outcome: Outcome) -> pd.DataFrame:
    rows = [
        (f"{member + 1}. {experiment.members[member].family}", term, epoch, value)
        for (member, term), values in outcome.curves.items()
        for epoch, value in enumerate(values.tolist(), 1)
    ]
    return pd.DataFrame(rows, columns=["member", "term", "epoch", "value"])


def _known(prepared: Prepared, rows: np.ndarray, ensemble: Ensemble) -> Arrays:
    """The molecules that the kept model trained on, for neighbours, `odor find` and the odor map."""
    problem = prepared.problem
    molecules = prepared.molecules.iloc[rows].rename(columns={"substantivity": "hours"})
    molecules = molecules.astype(object).where(molecules.notna(), None)
    words = np.array(prepared.descriptors)
    molecules["skeleton"] = prepared.skeletons[rows]
    molecules["formula"] = pd.Series(list(map(formula_of_forms, molecules.smiles)), molecules.index, object)
    molecules["odors"] = ["; ".join(words[labels == 1]) for labels in problem.y[rows]]
    parts = [ensemble(problem.inputs[chunk]) for chunk in np.array_split(rows, len(rows) // 2048 + 1)]
    probabilities, _, embeddings = map(np.concatenate, zip(*parts))
    # The map is the first two principal components of the molecules that smell; the odorless would take up one.
    smelling = embeddings[(molecules.odors != "odorless").to_numpy()]
    centre = smelling.mean(0)
    axes = np.zeros((len(centre), 2), np.float32)
    axes[:, : len(centre)] = np.linalg.eigh((smelling - centre).T @ (smelling - centre)).eigenvectors[:, :-3:-1]
    return {
        "known/molecules": as_array(molecules[_KNOWN_COLUMNS].to_dict("list")),
        "known/probabilities": probabilities.astype(np.float16),
        "map/centre": centre,
        "map/axes": axes,
        "map/points": (embeddings - centre) @ axes,
    }
