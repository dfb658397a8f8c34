"""A step's inputs, as the objects that experiments work on."""

from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.definition import ModelExperiment, Study, is_file
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.experiments.own_features import own_representation
from odor_pipeline.features.molecular import FEATURIZERS, featurize, matrix_of
from odor_pipeline.models.inputs import Matrix
from odor_pipeline.steps.step import Given
from odor_pipeline.warehouse import feature_cache
from odor_pipeline.warehouse.keys import OWN_DATASETS, OWN_FEATURES, Key


def cache_key(representation: str) -> str:
    """Vectors are cached under the version of the code that computes them."""
    return f"{representation}@{Code.of(featurize, FEATURIZERS=[representation]).version}"


def dataset_key(name: str) -> Key:
    return Key(OWN_DATASETS, name) if is_file(name) else Key(name)


def dataset_in(given: Given[BaseModel], name: str) -> Dataset:
    return Dataset(*(given.table(table, str(dataset_key(name))) for table in Dataset.table_names()))


def measured_asset(experiment: ModelExperiment | Study) -> str | None:
    """For an experiment on the measured molecules of `curated`: the asset that has those, and their labels."""
    if experiment.dataset != "curated" or not experiment.measurement:
        return None
    return "qcm_vectors" if experiment.measurement == "qcm" else "curated_spectra"


def experiment_materials(given: Given[ModelExperiment | Study]) -> Materials:
    """The measured molecules are few, so any features of theirs but Mordred's are computed at once."""
    if not (asset := measured_asset(given.config)):
        return materials_for(given, given.config.dataset)

    def features(representation: str, smiles: list[str]) -> Matrix:
        if representation == "mordred":
            return features_of(given, representation, smiles)
        return matrix_of(representation, smiles)

    return replace(materials_for(given, asset), features=features)


def materials_for(given: Given[BaseModel], name: str) -> Materials:
    dataset = dataset_in(given, name)
    if dataset.molecules.empty:
        raise OdorError(f"the data set {name} is empty; `starter` is dropped once the published sources are read")
    return Materials(dataset, partial(features_of, given), given.table, lambda asset: given.blob(Key(asset)))


def own_materials(given: Given[ModelExperiment]) -> Materials:
    """For an experiment that names files of the user's."""
    for row in given.table("rejects").query("record == 'the file'").itertuples():
        raise OdorError(f"{row.source}: {row.reason}")
    materials, own = materials_for(given, given.config.dataset), {}
    for name in given.config.feature_files:
        vectors, columns = (
            given.table(table, str(Key(OWN_FEATURES, name))) for table in ("own_vectors", "own_columns")
        )
        own[name] = own_representation(name, vectors, columns["name"].tolist(), materials.dataset)
    return replace(materials, features=matrix_of, own=own)


def features_of(given: Given[BaseModel], representation: str, smiles: list[str]) -> Matrix:
    key = cache_key(representation)
    if key not in set(given.table("feature_sets").featurizer):
        raise OdorError(f"{given.key} needs its {representation} features up to date; run `odor run`")
    return FEATURIZERS[representation].matrix(feature_cache.load(given.home, key, smiles))
