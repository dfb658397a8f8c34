"""Turn a model experiment into a problem for cross-validation."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.curation.recipes import SMALL_MINIMUM, curated_minimum
from odor_pipeline.curation.structures import scaffold
from odor_pipeline.errors import OdorError
from odor_pipeline.evaluation import splits
from odor_pipeline.evaluation.crossval import Problem
from odor_pipeline.experiments.definition import MIN_MOLECULES, ModelExperiment
from odor_pipeline.experiments.materials import Materials, measured
from odor_pipeline.experiments.teaching import Learned, Teacher
from odor_pipeline.input_kinds import INPUT_KINDS, MIN_SPECTRUM_POSITIVES, Measured
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.models.settings import Graph
from odor_pipeline.semantics import groups, vectors
from odor_pipeline.targets import TARGETS


@dataclass
class Prepared:
    problem: Problem
    molecules: pd.DataFrame  # the rows of the problem
    skeletons: np.ndarray
    descriptors: list[str]
    pinned: np.ndarray  # the labels as the pinned sources alone give them
    channels: list[str]  # of a QCM input
    through_teacher: Learned


def prepare(experiment: ModelExperiment, materials: Materials) -> Prepared:
    dataset, kind = materials.dataset, INPUT_KINDS[experiment.input]
    y = dataset.targets()
    rows, columns = np.arange(len(y)), np.arange(y.shape[1])
    if experiment.measurement:
        cohort = f"qcm:{experiment.instrument}" if experiment.instrument else "spectra"
        found = measured(materials, experiment.measurement).get(cohort, pd.DataFrame({"smiles": []}))
        rows = pd.Index(dataset.smiles).get_indexer(found.smiles)
        minimum = kind.min_positives if isinstance(kind, Measured) else MIN_SPECTRUM_POSITIVES
        columns = _learnable(cohort, y[rows], minimum)
        split = _split(experiment, dataset.molecules.iloc[rows], dataset.skeletons[rows], y[np.ix_(rows, columns)])
    else:
        split = _split(experiment, dataset.molecules, dataset.skeletons, y)
    for name, own in materials.own.items():
        rows = rows[pd.Index(dataset.smiles)[rows].isin(own.index)]
        columns = _learnable(name, y[rows], SMALL_MINIMUM)
    if materials.own:  # the folds stay the whole data set's, so that it compares with experiments without these files
        split = replace(split, fold=split.fold[rows])
    molecules, skeletons, y = dataset.molecules.iloc[rows], dataset.skeletons[rows], y[np.ix_(rows, columns)]
    if isinstance(kind, Measured):
        inputs = Inputs.of([kind.features(np.stack(found.vector))])
    else:
        inputs = Inputs.of([materials.matrix(name, molecules.smiles.tolist()) for name in experiment.features])
    channels = list(found.channels.iloc[0]) if experiment.instrument else []

    if isinstance(kind, Measured) and (pd.Series(split.fold).groupby(skeletons).nunique() > 1).any():
        raise OdorError(f"split: {experiment.split} puts one skeleton's measurement into two folds; use `skeleton`")
    target = TARGETS[experiment.target]
    problem = Problem(target, inputs, y, split, experiment.members, experiment.seed, experiment.calibrate)
    descriptors = [dataset.descriptors[column] for column in columns]
    for member in experiment.members:
        if isinstance(member, Graph) and member.loss == "hil":
            training = molecules.smiles[~np.isin(split.fold, split.tested + split.inner)]
            grouped = _groups(dataset, materials.table("records"), training, descriptors, member.groups)
            problem = replace(problem, groups=grouped)
    through_teacher = Learned([], [])
    if experiment.taught and len(materials.table("taught_spectra")):
        teacher = Teacher.from_bytes(materials.blob("spectrum_teacher"))
        problem = replace(problem, lessons=teacher.lessons(materials.table("spectrum_records"), skeletons, descriptors))
        through_teacher = Learned(teacher.learned.sources, [*teacher.learned.skeletons, *teacher.skeletons])
    pinned = y
    if experiment.dataset == "curated" and experiment.input != "qcm":
        pinned = _pinned(experiment, materials, dataset.targets(True)[np.ix_(rows, columns)], skeletons)
    pinned = pinned if np.isfinite(pinned).any() else y  # with no published data, it is scored on the inbox's
    return Prepared(problem, molecules, skeletons, descriptors, pinned, channels, through_teacher)


def _learnable(cohort: str, y: np.ndarray, minimum: int) -> np.ndarray:
    """The descriptors that `minimum` of these molecules have."""
    if len(y) < MIN_MOLECULES:
        raise OdorError(f"{cohort} covers {len(y)} labelled molecules, and a model needs {MIN_MOLECULES}")
    columns = np.flatnonzero((y == 1).sum(0) >= minimum)
    if len(columns) < min(2, y.shape[1]):
        raise OdorError(f"{cohort} has too few descriptors with {minimum} molecules")
    return columns


def _pinned(experiment: ModelExperiment, materials: Materials, y: np.ndarray, skeletons: np.ndarray) -> np.ndarray:
    """Mask the molecules and descriptors that only the inbox brought in, so that retrainings are scored alike."""
    minimum = curated_minimum(materials.dataset.provenance.source)
    if experiment.input == "spectrum":
        y[~pd.Index(skeletons).isin(materials.table("spectrum_records").skeleton)] = np.nan
        minimum = MIN_SPECTRUM_POSITIVES
    y[:, (y == 1).sum(0) < minimum] = np.nan
    return y


def _split(experiment: ModelExperiment, molecules: pd.DataFrame, skeletons: np.ndarray, y: np.ndarray) -> splits.Split:
    folds = experiment.folds
    if experiment.split == "published":
        split = splits.fixed_test(molecules.test.to_numpy(), y, skeletons, folds)
    else:
        assign = {
            "skeleton": lambda: splits.stratified_groups(y, skeletons, folds),
            "hash": lambda: splits.by_hash(skeletons, folds),
            "stratified": lambda: splits.stratified(y, folds),
            "scaffold": lambda: splits.balanced_groups(molecules.smiles.map(scaffold).to_numpy(str), folds),
        }
        split = splits.cross_validation(assign[experiment.split](), folds)
    return splits.holdout(split, skeletons) if experiment.holdout else split


def _groups(
    dataset: Dataset, records: pd.DataFrame, training: pd.Series, descriptors: list[str], count: int
) -> np.ndarray:
    """Descriptor groups from the training molecules' descriptions alone, since a description gives away its labels."""
    own = dataset.provenance[dataset.provenance.smiles.isin(training)].merge(records, on=["source", "record"])
    found = vectors.descriptor_vectors(
        descriptors, vectors.trained_lookup(vectors.train(vectors.sentences(own.description), seeds=1))
    )
    grouped = dict(zip(found, groups.cut(groups.tree(np.array(list(found.values()))), count)))
    return np.array([grouped.get(descriptor, 0) for descriptor in descriptors])
