"""A stored model as promotion sees it."""

from odor_pipeline.experiments.perception_scoring import MEAN_SCORE
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.options import read_options
from odor_pipeline.sources.published import LABEL_ASSETS
from odor_pipeline.targets import TARGETS
from odor_pipeline.warehouse.artifact import fingerprint
from odor_pipeline.warehouse.decisions import PARTS, PROMOTED, Decision, Files, judged_as
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.models import part_card, training_version
from odor_pipeline.warehouse.store import Entry, Warehouse

# The data set of each, and what its inbox files hold.
_DATA_OF_PARTS = {"perception": ("observations", "ratings"), "blend": ("blends", "blends")}


def as_candidate(warehouse: Warehouse, entry: Entry) -> Decision:
    """A model's score, the pinned data behind that score, and the inbox files that could be to blame for it."""
    ancestry = warehouse.ancestry(entry)
    by_asset = {each.asset: each for each in ancestry}
    if entry.config["kind"] in PARTS:
        asset, holds = _DATA_OF_PARTS[entry.config["kind"]]
        data, metric = by_asset[asset], MEAN_SCORE
        training = next(each for each in ancestry if each.version == training_version(entry))
        pinned = {name: version for name, version in data.inputs.items() if name != "inbox"}
        basis = fingerprint([pinned, sorted(training.inputs), part_card(warehouse, entry.version).words])
    else:
        kind, dataset = INPUT_KINDS[entry.config["input"]], by_asset[entry.config["dataset"]]
        data = by_asset.get("curated_spectra", dataset) if kind.name == "spectrum" else dataset
        holds, metric = kind.holds, f"pinned_{TARGETS['presence'].promotion_metric}"
        sources = [dataset.inputs.get(name) for name in LABEL_ASSETS]
        if kind.name == "spectrum":
            sources.append(data.inputs.get("raw_massbank"))
        basis = fingerprint([dataset.asset, *sources])
    if read_options(warehouse.home).scores_on_inbox(judged_as(entry.partition_key)):
        basis = fingerprint([basis, data.version])
    return Decision(
        decision=PROMOTED,
        experiment=entry.partition_key,
        model_version=entry.version,
        score=float(warehouse.table("metrics", entry.version).set_index("metric").value[metric]),
        best_before=None,
        basis=basis,
        files=_inbox_files(warehouse, data, holds),
        reason="",
        newest=warehouse.resolve(entry.partition_key).version,
    )


def _inbox_files(warehouse: Warehouse, data: Entry, holds: str) -> Files:
    """The same data may have come from several inboxes, so the files are read from the present one if it can be."""
    present = warehouse.current()[Key(data.asset)]
    if present.version == data.version:
        data = present
    files = warehouse.table("inbox_files", data.inputs.get("inbox", ""))
    files = files[files.holds.str.contains(holds) & (files.accepted > 0)]
    return dict(zip(files.file, files.digest))
