"""The files that `odor predict` reads."""

from filelock import BaseFileLock

from odor_pipeline.home import Home
from odor_pipeline.serving.model_file import version_in
from odor_pipeline.warehouse.connection import step_lock
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.models import stored_model
from odor_pipeline.warehouse.store import Warehouse

SERVING_ASSETS = {"structure": "served_model", "spectrum": "served_spectrum", "qcm": "served_qcm"}


def serving_lock(home: Home, kind: str) -> BaseFileLock:
    """Held by whoever decides what is served for this kind of input."""
    return step_lock(home, Key(SERVING_ASSETS[kind]))


def write_served(home: Home, name: str, version: str) -> None:
    if version_in(home.served(name)) != version:
        home.folder("served")
        warehouse = Warehouse(home)
        stored_model(warehouse, warehouse.resolve(version)).save(home.served(name))
