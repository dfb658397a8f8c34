"""Stored models."""

from odor_pipeline.errors import OdorError
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.warehouse.store import Entry, Warehouse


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
