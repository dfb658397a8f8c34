"""Stored models."""

from odor_pipeline.errors import OdorError
from odor_pipeline.models.packing import unpack
from odor_pipeline.serving.card import Origin
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.warehouse.keys import EVALUATION, TRAINING, Key
from odor_pipeline.warehouse.store import Entry, Warehouse


def training_version(evaluation: Entry) -> str:
    return evaluation.inputs[str(Key(TRAINING, evaluation.partition_key))]


def is_model(entry: Entry) -> bool:
    return entry.asset == EVALUATION and entry.config["kind"] == "model"


def stored_model(warehouse: Warehouse, entry: Entry) -> ModelFile:
    """An evaluation's card and its training's arrays, with the versions and digests of all that they were made from."""
    if not is_model(entry):
        raise OdorError(f"{entry.partition_key or entry.asset} is not a model")
    model = ModelFile.from_bytes(warehouse.blob(entry.version))
    model.card.model_version = entry.version
    model.card.lineage = {
        each.asset: Origin(version=each.version, files=each.config.get("files", {}))
        for each in warehouse.ancestry(entry)
    }
    if training_version(entry) != entry.version:  # a model of format 1 is one blob
        trained = unpack(warehouse.blob(training_version(entry)))
        model.arrays = {name: array for name, array in trained.items() if not name.startswith("held_out/")}
    return model


def is_starter(warehouse: Warehouse, entry: Entry) -> bool:
    return ModelFile.from_bytes(warehouse.blob(entry.version)).card.starter
