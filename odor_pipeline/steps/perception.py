"""The work of training a perception experiment, and of evaluating one or a blend experiment."""

from typing import TYPE_CHECKING

import pandas as pd
from pydantic import BaseModel

from odor_pipeline.curation.dataset import INBOX
from odor_pipeline.experiments import perception_scoring
from odor_pipeline.experiments.catalogue_inputs import catalogue_inputs, without_catalogues
from odor_pipeline.experiments.definition import BlendExperiment, PerceptionExperiment
from odor_pipeline.experiments.scoring import credits_for, estimates_in, metrics_table
from odor_pipeline.experiments.training import Trained
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.models.packing import as_array, from_array, pack, unpack
from odor_pipeline.models.settings import ModelSettings
from odor_pipeline.models.target import Arrays
from odor_pipeline.perception.blocks import FEATURES
from odor_pipeline.perception.learnable import learnable
from odor_pipeline.serving.card import PartCard
from odor_pipeline.steps.materials import features_of
from odor_pipeline.steps.step import Given
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.decisions import judged_as
from odor_pipeline.warehouse.keys import TRAINING, Key
from odor_pipeline.warehouse.store import Warehouse
from odor_pipeline.warehouse.summary import Figures, Summary

if TYPE_CHECKING:
    from odor_pipeline.experiments.perception import Problem


def structure_model(given: Given[BaseModel]) -> tuple[ModelSettings, Trained]:
    (key,) = (key for key in given.versions if key.asset == TRAINING and judged_as(key.partition) == "structure")
    return ModelSettings.model_validate(config_of(given, key)), Trained.from_bytes(given.blob(key))


def config_of(given: Given[BaseModel], key: Key) -> object:
    """What an input was trained with."""
    return Warehouse(given.home).entries("asset = ? AND version = ?", key.asset, given.version(key))[-1].config


def card_in(arrays: Arrays) -> PartCard:
    return PartCard.model_validate(from_array(arrays["card"]))


def trained(model: Arrays, unscored: PartCard, estimates: pd.DataFrame) -> Artifact:
    figures: Figures = {"molecules": unscored.molecules, "estimates": len(estimates)}
    return Artifact({"estimates": estimates}, Summary(figures), pack(model | {"card": as_array(unscored.model_dump())}))


def problem_of(given: Given[BaseModel], experiment: PerceptionExperiment) -> Problem:
    from odor_pipeline.experiments.perception import Problem

    observations = learnable(given.table("observations"), INBOX)
    molecules = observations[["smiles", "skeleton"]].drop_duplicates().sort_values("smiles")
    smiles = molecules.smiles.tolist()
    observations["molecule"] = pd.Index(smiles).get_indexer(observations.smiles)
    inputs = Inputs.of([features_of(given, representation, smiles) for representation in FEATURES])
    if not experiment.catalogues:
        return Problem(experiment, observations, inputs, without_catalogues(molecules))
    return Problem(experiment, observations, inputs, catalogue_inputs(*structure_model(given), molecules))


def train(given: Given[PerceptionExperiment]) -> Artifact:
    from odor_pipeline.experiments import perception

    problem = problem_of(given, given.config)
    model, estimates = perception.train(given.key.partition, problem)
    unscored = PartCard(
        experiment=given.key.partition,
        words=problem.catalogue.words,
        molecules=len(problem.inputs),
        credits=credits_for(sorted({*problem.observations.source, *problem.catalogue.sources})),
        featurizers=INPUT_KINDS["structure"].signatures(FEATURES),
    )
    model["skeletons"] = as_array(sorted(set(problem.observations.skeleton)))
    model["molecules"] = as_array(sorted(set(problem.observations.smiles)))
    return trained(model, unscored, estimates)


def evaluate(given: Given[PerceptionExperiment | BlendExperiment]) -> Artifact:
    """The blob is the model's card. Its arrays stay with the training."""
    name, estimates = given.key.partition, given.table("estimates")
    card = card_in(unpack(given.blob(Key(TRAINING, name))))
    overall = {perception_scoring.MEAN_SCORE: perception_scoring.mean_score(estimates)}
    scores = metrics_table(perception_scoring.scores(estimates), overall)
    card.metrics = estimates_in(scores)
    card.training_version = given.version(Key(TRAINING, name))
    about = {"kind": given.config.kind, "dataset": given.config.dataset, "split": given.config.split}
    experiments = pd.DataFrame([about]).assign(experiment=name, molecules=estimates["item"].nunique())
    figures: Figures = {metric: estimate.value for metric, estimate in card.metrics.items()}
    tables = {"experiments": experiments, "metrics": scores.assign(experiment=name)}
    return Artifact(tables, Summary(figures | {"molecules": card.molecules}), card.model_dump_json().encode())
