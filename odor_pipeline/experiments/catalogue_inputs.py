"""The structure model's probabilities, as inputs to a model on top of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from odor_pipeline.evaluation.splits import by_hash
from odor_pipeline.experiments.training import Trained
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.models.ensemble import Ensemble
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.models.settings import ModelSettings
from odor_pipeline.targets import TARGETS

FOLDS = 5  # where there is no structure model to take them from


@dataclass(frozen=True)
class CatalogueInputs:
    """Each array has a row for each molecule, and the probabilities a column for each of `words`."""

    words: list[str]
    sources: list[str]  # that the structure model learned from
    fold: np.ndarray
    held_out: np.ndarray  # by fits that never saw the molecule's skeleton
    blind: dict[int, np.ndarray]  # by fits that never saw that fold either


def without_catalogues(molecules: pd.DataFrame) -> CatalogueInputs:
    none = np.empty((len(molecules), 0), np.float32)
    return CatalogueInputs([], [], by_hash(molecules.skeleton, FOLDS), none, dict.fromkeys(range(FOLDS), none))


def catalogue_inputs(settings: ModelSettings, trained: Trained, molecules: pd.DataFrame) -> CatalogueInputs:
    """For molecules with `smiles` and `skeleton`. A model gives none unless it held each skeleton out whole."""
    held, data = trained.held_out, trained.data
    if not held.blind or (pd.Series(held.fold).groupby(data.skeletons).nunique() > 1).any():
        return without_catalogues(molecules)
    columns = np.flatnonzero(np.isfinite(held.pinned).any(0))  # the inbox's own words may be gone tomorrow

    by_smiles = {smiles: row for row, smiles in enumerate(data.smiles)}
    by_skeleton = {skeleton: row for row, skeleton in enumerate(data.skeletons)}
    pairs = zip(molecules.smiles, molecules.skeleton)
    own = np.array([by_smiles.get(smiles, by_skeleton.get(skeleton, -1)) for smiles, skeleton in pairs])
    outside = own < 0
    others = molecules.smiles[outside].tolist()
    inputs = Inputs.of([matrix_of(name, others) for name in settings.features]) if others else None

    def joined(of_own: np.ndarray, model: Ensemble) -> np.ndarray:
        probabilities = of_own[own].astype(np.float32)
        if inputs:
            probabilities[outside] = model(inputs).values
        return probabilities[:, columns]

    target = TARGETS[data.target]
    return CatalogueInputs(
        words=[data.descriptors[column] for column in columns],
        sources=data.sources,
        fold=np.where(outside, by_hash(molecules.skeleton, len(held.blind)), held.fold[own]),
        held_out=joined(held.predicted, Ensemble(settings.members, trained.model, target)),
        blind={
            fold: joined(each.predicted, Ensemble(settings.members[:1], each.stand_in, target))
            for fold, each in held.blind.items()
        },
    )
