"""The work of training and of evaluating a perception experiment."""

import pandas as pd

from odor_pipeline.experiments import perception_scoring
from odor_pipeline.experiments.catalogue_inputs import catalogue_inputs, without_catalogues
from odor_pipeline.experiments.definition import PerceptionExperiment
from odor_pipeline.experiments.scoring import credits_for, estimates_in, metrics_table
from odor_pipeline.experiments.training import Trained
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.models.packing import as_array, from_array, pack, unpack
from odor_pipeline.models.settings import ModelSettings
from odor_pipeline.perception.blocks import FEATURES
from odor_pipeline.serving.card import PerceptionCard
from odor_pipeline.steps.materials import features_of
from odor_pipeline.steps.step import Given
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.keys import TRAINING, Key
from odor_pipeline.warehouse.store import Warehouse
from odor_pipeline.warehouse.summary import Figures, Summary


def train(given: Given[PerceptionExperiment]) -> Artifact:
    from odor_pipeline.experiments import perception

    name, observations = given.key.partition, given.table("observations")
    molecules = observations[["smiles", "skeleton"]].drop_duplicates().sort_values("smiles")
    smiles = molecules.smiles.tolist()
    observations["molecule"] = pd.Index(smiles).get_indexer(observations.smiles)
    inputs = Inputs.of([features_of(given, representation, smiles) for representation in FEATURES])
    if given.config.catalogues:
        (structure,) = (key for key in given.versions if key.asset == TRAINING)
        made = Warehouse(given.home).entries("asset = ? AND version = ?", TRAINING, given.version(structure))
        settings = ModelSettings.model_validate(made[-1].config)
        catalogue = catalogue_inputs(settings, Trained.from_bytes(given.blob(structure)), molecules)
    else:
        catalogue = without_catalogues(molecules)

    model, estimates = perception.train(name, perception.Problem(given.config, observations, inputs, catalogue))
    unscored = PerceptionCard(
        experiment=name,
        words=catalogue.words,
        molecules=len(smiles),
        credits=credits_for(sorted(set(observations.source))),
        featurizers=INPUT_KINDS["structure"].signatures(FEATURES),
    )
    figures: Figures = {"molecules": len(smiles), "estimates": len(estimates)}
    return Artifact({"estimates": estimates}, Summary(figures), pack(model | {"card": as_array(unscored.model_dump())}))


def evaluate(given: Given[PerceptionExperiment]) -> Artifact:
    """The blob is the model's card. Its arrays stay with the training."""
    name, estimates = given.key.partition, given.table("estimates")
    card = PerceptionCard.model_validate(from_array(unpack(given.blob(Key(TRAINING, name)))["card"]))
    overall = {perception_scoring.MEAN_SCORE: perception_scoring.mean_score(estimates)}
    scores = metrics_table(perception_scoring.scores(estimates), overall)
    card.metrics = estimates_in(scores)
    card.training_version = given.version(Key(TRAINING, name))
    about = {"kind": "perception", "dataset": "observations", "split": given.config.split}
    experiments = pd.DataFrame([about]).assign(experiment=name, molecules=estimates["item"].nunique())
    figures: Figures = {metric: estimate.value for metric, estimate in card.metrics.items()}
    tables = {"experiments": experiments, "metrics": scores.assign(experiment=name)}
    return Artifact(tables, Summary(figures | {"molecules": card.molecules}), card.model_dump_json().encode())
