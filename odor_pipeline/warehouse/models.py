"""Stored models."""

import pandas as pd

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments import differences
from odor_pipeline.experiments.scoring import credits_for
from odor_pipeline.experiments.training import Trained
from odor_pipeline.models.inputs import prefixed
from odor_pipeline.models.packing import from_array, unpack
from odor_pipeline.names.directory import Directory
from odor_pipeline.names.own import with_own_names
from odor_pipeline.options import read_options
from odor_pipeline.serving.card import Card, Origin, PartCard, StudentCard
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.warehouse.decisions import PARTS, served_version
from odor_pipeline.warehouse.keys import EVALUATION, STUDENT, TRAINING, Key
from odor_pipeline.warehouse.store import Current, Entry, Warehouse


def training_version(evaluation: Entry) -> str:
    return evaluation.inputs[str(Key(TRAINING, evaluation.partition_key))]


def trained_of(warehouse: Warehouse, evaluation: Entry) -> Trained:
    return Trained.from_bytes(warehouse.blob(training_version(evaluation)))


def estimates_of(warehouse: Warehouse, version: str) -> pd.DataFrame:
    """Of a perception or blend model."""
    return warehouse.table("estimates", training_version(warehouse.resolve(version)))


def is_model(entry: Entry) -> bool:
    return entry.asset == EVALUATION and entry.config["kind"] == "model"


def names_version(current: Current) -> str:
    """Names are no part of a model. Any model is given the present ones as it leaves the warehouse."""
    made_from = [current.get(Key(asset)) for asset in ("names", "inbox")]
    return "+".join(entry.version for entry in made_from if entry) if all(made_from) else ""


def part_card(warehouse: Warehouse, version: str) -> PartCard:
    return PartCard.model_validate_json(warehouse.blob(version)).model_copy(update={"version": version})


def sources_left_out(warehouse: Warehouse, version: str) -> list[str]:
    """Those that a model learned from, and that the home's settings now leave out."""
    options = read_options(warehouse.home)
    if options.sources is None:
        return []
    if is_model(warehouse.resolve(version)):
        return options.left_out(ModelFile.from_bytes(warehouse.blob(version)).card.credits)
    return options.left_out(part_card(warehouse, version).credits)


def parts_for(warehouse: Warehouse, card: Card) -> dict[str, PartCard]:
    """The served ones go with any structure model of real data that has the descriptors that they read."""
    if card.starter or card.settings.input != "structure":
        return {}
    parts: dict[str, PartCard] = {}
    for kind in PARTS:
        version = served_version(warehouse, kind)
        part = part_card(warehouse, version) if version else None
        if not part or not set(part.words) <= set(card.descriptors) or sources_left_out(warehouse, version):
            break
        if any((part.words, part.featurizers) != (beneath.words, beneath.featurizers) for beneath in parts.values()):
            break
        parts[kind] = part
    return parts


def student_version(warehouse: Warehouse, card: Card) -> str:
    """Of the newest that learned from just these models, and agreed with them. Nothing if there is none."""
    students = warehouse.entries("asset = ? AND (summary->>'teacher') = ?", STUDENT, card.as_teacher)
    return next((each.version for each in reversed(students) if not each.summary.faults), "")


def stored_model(warehouse: Warehouse, entry: Entry) -> ModelFile:
    """An evaluation's card and its training's arrays, with the versions and digests of all that they were made from."""
    if not is_model(entry):
        raise OdorError(f"{entry.partition_key or entry.asset} is not a model that predicts descriptors")
    model = ModelFile.from_bytes(warehouse.blob(entry.version))
    model.card.model_version = entry.version
    model.card.lineage = {
        each.asset if each.asset in (TRAINING, EVALUATION) else str(each.key): Origin(
            version=each.version, files=each.config.get("files", {})
        )
        for each in warehouse.ancestry(entry)
        if each.config.get("reached", True)  # a source that was left out gave it nothing
    }
    if training_version(entry) != entry.version:  # a model of format 1 is one blob
        trained = unpack(warehouse.blob(training_version(entry)))
        model.arrays = {name: array for name, array in trained.items() if not name.startswith("held_out/")}
    current = warehouse.current()
    if model.card.settings.input == "structure" and (version := names_version(current)):
        names, inbox = current[Key("names")].version, current[Key("inbox")].version
        own = warehouse.table("own_names", inbox), warehouse.table("records", inbox)
        model.arrays |= prefixed(with_own_names(Directory(unpack(warehouse.blob(names))), *own).arrays, "names")
        model.card.names_version = version
        catalogues = str(current[Key("names")].summary.figures.get("sources", "")).split(", ")
        model.card.credits = credits_for(catalogues) | model.card.credits
    model.card.parts = parts_for(warehouse, model.card)
    for kind, part in model.card.parts.items():
        model.arrays |= prefixed(unpack(warehouse.blob(part.training_version)), kind)
    if version := student_version(warehouse, model.card):
        arrays = unpack(warehouse.blob(version))
        model.card.student = StudentCard.model_validate(from_array(arrays.pop("card")) | {"version": version})
        model.arrays |= prefixed(arrays, "student")
    return model


def paired_differences(warehouse: Warehouse, old: Entry, new: Entry) -> list[differences.Difference]:
    """Between two evaluations. If there are none, the error says why."""
    kinds = {old.config["kind"], new.config["kind"]}
    if kinds == {"model"}:
        return differences.between_models(trained_of(warehouse, old), trained_of(warehouse, new))
    if kinds <= set(PARTS):
        return differences.between_estimates(estimates_of(warehouse, old.version), estimates_of(warehouse, new.version))
    raise OdorError(
        "a study's own paired tests are in the view `svm_tests`" if "study" in kinds else "their kinds differ"
    )


def is_starter(warehouse: Warehouse, entry: Entry) -> bool:
    return is_model(entry) and ModelFile.from_bytes(warehouse.blob(entry.version)).card.starter
