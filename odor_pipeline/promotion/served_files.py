"""The files that `odor predict` reads."""

from filelock import BaseFileLock

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.serving.model_file import card_in
from odor_pipeline.warehouse.connection import lock, step_lock
from odor_pipeline.warehouse.decisions import PARTS, served_version
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.models import (
    is_starter,
    names_version,
    parts_for,
    sources_left_out,
    stored_model,
    student_version,
)
from odor_pipeline.warehouse.store import Warehouse

SERVING_ASSETS = {
    "structure": "served_model",
    "spectrum": "served_spectrum",
    "qcm": "served_qcm",
    "perception": "served_perception",
    "blend": "served_blend",
}


def serving_lock(home: Home, kind: str) -> BaseFileLock:
    """Held by whoever decides what is served for this kind of input."""
    return step_lock(home, Key(SERVING_ASSETS[kind]))


def serves_real_data(home: Home) -> bool:
    card = card_in(home.served())
    return card is not None and not card.starter


def refuse_starter_over_real(home: Home, version: str) -> None:
    warehouse = Warehouse(home)
    if is_starter(warehouse, warehouse.resolve(version)) and serves_real_data(home):
        raise OdorError(f"{version} was trained on the starter set, and never replaces a model of real data")


def refuse_other_sources(home: Home, version: str) -> None:
    if left_out := sources_left_out(Warehouse(home), version):
        raise OdorError(f"{version} learned from {', '.join(left_out)}, which `sources` in settings.yaml leaves out")


def write_served(home: Home, name: str, version: str) -> None:
    """Several steps write the structure model's file, which holds its parts too, and so they take turns.

    A model of sources that are now left out is withdrawn.
    """
    warehouse = Warehouse(home)
    with lock(home.lock("served_files")):
        if name in PARTS:
            name, version = "structure", served_version(warehouse, "structure")
        if version and sources_left_out(warehouse, version):
            home.served(name).unlink(missing_ok=True)
        elif version and not _is_written(home, name, version):
            home.folder("served")
            stored_model(warehouse, warehouse.resolve(version)).save(home.served(name))


def _is_written(home: Home, name: str, version: str) -> bool:
    card, warehouse = card_in(home.served(name)), Warehouse(home)
    if not card or card.model_version != version:
        return False
    if name != "structure":
        return True
    if (card.names_version, card.parts) != (names_version(warehouse.current()), parts_for(warehouse, card)):
        return False
    return (card.student.version if card.student else "") == student_version(warehouse, card)
