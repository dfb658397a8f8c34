"""Steps that bring in rated blends and clean them, and the work of training a blend experiment."""

import pandas as pd

from odor_pipeline.blends.profile import COLUMNS
from odor_pipeline.curation.blends import BLEND, Blends, cleaned
from odor_pipeline.curation.records import with_structures
from odor_pipeline.experiments.definition import BlendExperiment, PerceptionExperiment
from odor_pipeline.experiments.scoring import credits_for
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.models.ensemble import Ensemble
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.models.packing import unpack
from odor_pipeline.sources import rated_blends
from odor_pipeline.sources.download import SOURCES, fetch
from odor_pipeline.steps import perception
from odor_pipeline.steps.sources import Pinned, left_out, pinned
from odor_pipeline.steps.step import Given, NoConfig, step
from odor_pipeline.targets import TARGETS
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.decisions import JUDGED
from odor_pipeline.warehouse.keys import TRAINING, Key
from odor_pipeline.warehouse.summary import Figures, Summary

_TABLES = ("blend_ingredients", "blend_ratings", "blend_pairs")


def _records(ingredients: pd.DataFrame, **more: pd.DataFrame) -> Artifact:
    records = with_structures(ingredients.reset_index(drop=True))
    return Artifact({"ingredient_records": records} | more, Summary({"records": len(records)}))


@step("ingredient_records", pinned("dream2025"), published=True, downloads=True)
def raw_dream_blends(given: Given[Pinned]) -> Artifact:
    if not given.config.reached:
        return left_out(given)
    ingredients, ratings = rated_blends.dream2025(fetch(SOURCES["dream2025"], given.home))
    return _records(ingredients, blend_records=ratings)


@step("ingredient_records", pinned("pommix"), published=True, downloads=True)
def raw_pommix(given: Given[Pinned]) -> Artifact:
    if not given.config.reached:
        return left_out(given)
    ingredients, pairs = rated_blends.pommix(fetch(SOURCES["pommix"], given.home))
    return _records(ingredients, pair_records=pairs)


@step("blend_ingredients", published=True)
def blends(given: Given[NoConfig]) -> Artifact:
    found, rejects = cleaned(*map(given.table, ("ingredient_records", "blend_records", "pair_records")))
    counts = found.ratings[found.ratings.quantity.isin(COLUMNS)].groupby(BLEND).size()
    figures: Figures = {
        "rated blends": len(found.ratings[["source", "blend"]].drop_duplicates()),
        "fully rated": int((counts == len(COLUMNS)).sum()),
        "pairs": len(found.pairs),
        "molecules": found.ingredients.smiles.nunique(),
        "rejects": len(rejects),
    }
    tables = dict(zip(_TABLES, (found.ingredients, found.ratings, found.pairs)))
    return Artifact(tables | {"rejects": rejects.assign(dataset="blends")}, Summary(figures))


def train(given: Given[BlendExperiment]) -> Artifact:
    """Its ingredients go through the structure and perception models just as a user's will."""
    from odor_pipeline.experiments import blends as experiment

    data = Blends(*map(given.table, _TABLES))
    smiles = sorted(set(data.ingredients.smiles))
    data.ingredients["molecule"] = pd.Index(smiles).get_indexer(data.ingredients.smiles)
    (settings, structure), beneath = perception.structure_model(given), Key(TRAINING, JUDGED["perception"])
    arrays = unpack(given.blob(beneath))
    card = perception.card_in(arrays)
    matrices = {name: matrix_of(name, smiles) for name in {*settings.features, *card.featurizers}}
    ensemble = Ensemble(settings.members, structure.model, TARGETS[structure.data.target])
    probabilities = ensemble(Inputs.of([matrices[name] for name in settings.features])).values
    words = probabilities[:, [structure.data.descriptors.index(word) for word in card.words]]
    inputs = Inputs.of([matrices[name] for name in card.featurizers])

    problem = experiment.Problem(given.config, data, inputs, words, arrays)
    of_ratings = PerceptionExperiment.model_validate(perception.config_of(given, beneath))
    model, estimates = experiment.train(given.key.partition, problem, lambda: perception.problem_of(given, of_ratings))
    own = {"experiment": given.key.partition, "molecules": len(smiles)}
    card = card.model_copy(update=own | {"credits": card.credits | credits_for(sorted(set(data.ingredients.source)))})
    return perception.trained(model, card, estimates)
