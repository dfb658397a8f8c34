"""A stored model as promotion sees it."""

from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.sources.published import LABEL_ASSETS
from odor_pipeline.targets import TARGETS
from odor_pipeline.warehouse.artifact import fingerprint
from odor_pipeline.warehouse.decisions import PROMOTED, Decision
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.store import Entry, Warehouse


def as_candidate(warehouse: Warehouse, entry: Entry) -> Decision:
    """A model's score, the pinned data behind that score, and the inbox files that could be to blame for it."""
    kind = INPUT_KINDS[entry.config["input"]]
    ancestry = {each.asset: each for each in warehouse.ancestry(entry)}
    dataset = ancestry[entry.config["dataset"]]
    data = ancestry.get("curated_spectra", dataset) if kind.name == "spectrum" else dataset
    # The same data may have come from several inboxes, so the files are read from the present one if it can be.
    present = warehouse.current()[Key(data.asset)]
    if present.version == data.version:
        data = present
    files = warehouse.table("inbox_files", data.inputs.get("inbox", ""))
    files = files[files.holds.str.contains(kind.holds) & (files.accepted > 0)]
    pinned = [dataset.inputs.get(name) for name in LABEL_ASSETS]
    if kind.name == "spectrum":
        pinned.append(data.inputs.get("raw_massbank"))
    scores = warehouse.table("metrics", entry.version).set_index("metric").value
    return Decision(
        decision=PROMOTED,
        experiment=entry.partition_key,
        model_version=entry.version,
        score=float(scores[f"pinned_{TARGETS['presence'].promotion_metric}"]),
        best_before=None,
        basis=fingerprint([dataset.asset, *pinned]),
        files=dict(zip(files.file, files.digest)),
        reason="",
        newest=warehouse.resolve(entry.partition_key).version,
    )
