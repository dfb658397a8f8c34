"""Stored models, and the log of which has been served."""

import json
from dataclasses import astuple, dataclass
from typing import Any

from odor_pipeline.errors import OdorError
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.warehouse.schema import SPECTRUM_EXPERIMENT
from odor_pipeline.warehouse.store import Entry, Warehouse

PROMOTED, REFUSED, CHOSEN, ROLLED_BACK = "promoted", "refused", "chosen", "rolled back"


@dataclass(frozen=True)
class Decision:
    decision: str
    experiment: str
    model_version: str
    score: float
    best_before: float | None
    basis: str  # scores compare only where this, a hash of the labels that they were scored on, is the same
    files: dict[str, str]  # the inbox's files of labels, or of spectra, that it was trained with, and their digests
    reason: str
    newest: str  # the experiment's current version then, which differs if the user chose an older one

    @property
    def input(self) -> str:
        return "spectrum" if self.experiment == SPECTRUM_EXPERIMENT else "structure"

    def row(self) -> tuple[str, list[Any]]:
        return "promotions", [json.dumps(value) if isinstance(value, dict) else value for value in astuple(self)]


def decisions(warehouse: Warehouse, kind: str = "structure") -> list[Decision]:
    """The decisions on the models of one input, oldest first."""
    rows = warehouse.rows("SELECT * EXCLUDE (turn, decided_at) FROM promotions ORDER BY turn")
    log = [Decision(**row | {"files": json.loads(row["files"])}) for row in rows]
    return [each for each in log if each.input == kind]


def stored_model(warehouse: Warehouse, entry: Entry) -> ModelFile:
    """An experiment's model, with its version and the versions and digests of all that it was made from."""
    blob = warehouse.blob(entry.version) if entry.partition_key else None
    if blob is None:
        raise OdorError(f"{entry.partition_key or entry.asset} is not a model")
    model = ModelFile.from_bytes(blob)
    lineage = {
        each.asset: {"version": each.version, "files": each.config.get("files", {})}
        for each in warehouse.ancestry(entry)
    }
    model.card |= {"model_version": entry.version, "lineage": lineage}
    return model
