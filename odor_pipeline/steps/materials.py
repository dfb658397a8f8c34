"""A step's inputs, as the objects that experiments work on."""

from functools import partial

from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.features.molecular import FEATURIZERS, featurize
from odor_pipeline.models.inputs import Matrix
from odor_pipeline.steps.step import Given
from odor_pipeline.warehouse import feature_cache


def cache_key(representation: str) -> str:
    """Vectors are cached under the version of the code that computes them."""
    return f"{representation}@{Code.of(featurize, FEATURIZERS=[representation]).version}"


def materials_for(given: Given[BaseModel], name: str) -> Materials:
    dataset = Dataset(*(given.table(table, name) for table in Dataset.table_names()))
    if dataset.molecules.empty:
        raise OdorError(f"the data set {name} is empty; `starter` is dropped once the published sources are read")
    return Materials(dataset, partial(features_of, given), given.table)


def features_of(given: Given[BaseModel], representation: str, smiles: list[str]) -> Matrix:
    key = cache_key(representation)
    if key not in set(given.table("feature_sets").featurizer):
        raise OdorError(f"{given.key} needs its {representation} features up to date; run `odor run`")
    return FEATURIZERS[representation].matrix(feature_cache.load(given.home, key, smiles))
