"""The files that `odor predict` reads."""

from filelock import BaseFileLock

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.serving.model_file import card_in
from odor_pipeline.warehouse.connection import step_lock
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.models import is_starter, names_version, stored_model
from odor_pipeline.warehouse.store import Warehouse

SERVING_ASSETS = {"structure": "served_model", "spectrum": "served_spectrum", "qcm": "served_qcm"}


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


def write_served(home: Home, name: str, version: str) -> None:
    card, warehouse = card_in(home.served(name)), Warehouse(home)
    names = names_version(warehouse.current()) if name == "structure" else ""
    if not card or (card.model_version, card.names_version) != (version, names):
        home.folder("served")
        stored_model(warehouse, warehouse.resolve(version)).save(home.served(name))
