"""Steps that bring data in."""

from functools import partial
from typing import Any

import pandas as pd

from odor_pipeline.curation import recipes
from odor_pipeline.curation.dataset import INBOX, Dataset
from odor_pipeline.curation.identifiers import Directory
from odor_pipeline.curation.records import REJECT, directory_of, with_structures
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.features import measurements
from odor_pipeline.home import Home
from odor_pipeline.sources import inbox, published, qcm, spectra
from odor_pipeline.sources.download import SOURCES, fetch
from odor_pipeline.steps.inbox_files import Reader
from odor_pipeline.steps.step import Check, Code, Context, Current, Step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.store import Warehouse

LABEL_STEPS = tuple(f"{name}_records" for name in published.LABEL_SOURCES)
SET_ASIDE = "set aside: the model trained with it was refused; `odor accept` overrules this"

_RECORDS = Code(("sources/published.py", "curation/structures.py", "curation/records.py"), ("rdkit",))
_MEASUREMENTS = ("features/measurements.py", "features/spectra.py", "sources/spectra.py", "sources/qcm.py")
_HOLDS = {"records": "labels", "spectrum_records": "spectra", "qcm_runs": "qcm"}


def has_published(current: Current) -> bool:
    return any((name, "") in current for name in LABEL_STEPS)


def dataset_artifact(name: str, dataset: Dataset, **more: pd.DataFrame) -> Artifact:
    tables = {table: getattr(dataset, table).assign(dataset=name) for table in Dataset.table_names()}
    sizes = {
        "molecules": len(dataset.molecules),
        "descriptors": len(dataset.descriptors),
        "labels": len(dataset.labels),
    }
    return Artifact(tables | more, sizes | {"rejects": len(dataset.rejects)})


def pinned_records(context: Context) -> pd.DataFrame:
    """The published sources' records or, in their absence, the starter set's; never both."""
    return context.table("records", *([name for name in LABEL_STEPS if name in context.inputs] or ["starter"]))


def _label_records(name: str, context: Context) -> Artifact:
    records = with_structures(published.LABEL_SOURCES[name](fetch(SOURCES[name], context.home)))
    return Artifact({"records": records}, {"records": len(records)})


def _massbank(context: Context) -> Artifact:
    files = fetch(SOURCES["massbank"], context.home).values()
    found = (each for content in files for each in spectra.parse_records(content.decode().splitlines()))
    kept, rejects = measurements.spectrum_records("massbank", found, Directory({}), published=True)
    reasons = {f"rejected: {reason}": count for reason, count in rejects.reason.value_counts().head(8).items()}
    tables = {"spectrum_records": kept, "rejects": rejects.assign(dataset="spectra")}
    return Artifact(tables, {"spectra": len(kept), "rejects": len(rejects)} | reasons)


def _qcm_traces(context: Context) -> Artifact:
    kept, rejects = measurements.run_records("qcm", qcm.published(fetch(SOURCES["qcm"], context.home)), Directory({}))
    return Artifact({"qcm_runs": kept, "rejects": rejects.assign(dataset="qcm")}, {"runs": len(kept)})


def _starter(context: Context) -> Artifact:
    if not context.config["stands_in"]:
        return Artifact(summary={"molecules": 0})
    records = with_structures(published.starter())
    return dataset_artifact("starter", recipes.starter(records), records=records)


def _inbox_config(home: Home) -> dict[str, Any]:
    warehouse, (files, changing) = Warehouse(home), inbox.settled(home.inbox)
    last = warehouse.current().get(("inbox", ""))
    if last and changing & last.config["files"].keys():
        return last.config  # a file that is being rewritten is not a deleted one
    aside = warehouse.rows("SELECT file, digest FROM inbox_decisions WHERE decision = 'set aside'")
    return {
        "files": files,
        "set_aside": sorted(row["file"] for row in aside if files.get(row["file"]) == row["digest"]),
    }


def _inbox(context: Context) -> Artifact:
    files = context.config["files"]
    pinned = pinned_records(context) if files else context.table("records", "starter").head(0)
    reader = Reader(directory_of(pinned), {trade_term(term) for terms in pinned.terms for term in terms})
    parts: dict[str, list[pd.DataFrame]] = {"rejects": [pd.DataFrame(columns=REJECT)]}
    listed = []
    for name, digest in files.items():
        try:
            if name in context.config["set_aside"]:
                raise OdorError(SET_ASIDE)
            found = reader.read(context.home.inbox, name)
            rejected = [rejects for _, rejects in found.values()]
        except (OdorError, PermissionError, FileNotFoundError, UnicodeError) as error:
            found, rejected = {}, [pd.DataFrame([(INBOX + name, "the file", name, str(error))], columns=REJECT)]
        for table, (kept, _) in found.items():
            parts.setdefault(table, []).append(kept)
        parts["rejects"] += rejected
        accepted = sum(len(kept) for kept, _ in found.values())
        listed.append((name, digest, ", ".join(_HOLDS[table] for table in found), accepted, sum(map(len, rejected))))
    if any(inbox.digest(context.home.inbox / name) != digest for name, digest in files.items()):
        raise OdorError("a file in the inbox changed while it was being read; run again")
    tables = {table: pd.concat(rows) for table, rows in parts.items()}
    tables["rejects"]["dataset"] = "inbox"
    tables["inbox_files"] = pd.DataFrame(listed, columns=["file", "digest", "holds", "accepted", "rejected"])
    faults = [f"{row.source}, {row.record}: {row.reason}" for row in tables["rejects"].head(5).itertuples()]
    counts = {"files": len(files), "accepted": sum(row[3] for row in listed), "rejects": len(tables["rejects"])}
    return Artifact(tables, counts | {"first_rejects": faults})


def _source(name: str, source: str, description: str, table: str, compute: Any, code: Code) -> Step:
    entry = SOURCES[source]
    text = f"{description} Credit: {entry.credit}. Licence: {entry.licence}."
    return Step(name, "sources", text, table, compute, code, config=lambda home: {"files": entry.files}, published=True)


STEPS = [
    *(
        _source(
            step,
            name,
            "One row is an entry as the source wrote it.",
            "records",
            partial(_label_records, name),
            _RECORDS,
        )
        for step, name in zip(LABEL_STEPS, published.LABEL_SOURCES)
    ),
    _source(
        "massbank_records",
        "massbank",
        "One row is a 70 eV electron-ionisation spectrum.",
        "spectrum_records",
        _massbank,
        Code(_MEASUREMENTS),
    ),
    _source("qcm_traces", "qcm", "One row is a run of a sensor array.", "qcm_runs", _qcm_traces, Code(_MEASUREMENTS)),
    Step(
        "starter",
        "sources",
        "One row is a well-known odorant, model-labelled. Empty once the published sources have been read.",
        "molecules",
        _starter,
        Code(("sources/starter.csv", "sources/published.py", "curation/*.*"), ("rdkit",)),
        config=lambda home: {"stands_in": not has_published(Warehouse(home).current())},
    ),
    Step(
        "inbox",
        "sources",
        "One row is a file of the user's labels, spectra or QCM measurements.",
        "inbox_files",
        _inbox,
        Code(("steps/inbox_files.py", "tables/*.py", "sources/*.py", "curation/*.*", *_MEASUREMENTS), ("rdkit",)),
        deps=(*LABEL_STEPS, "starter"),
        config=_inbox_config,
        checks=(
            Check(
                "nothing_rejected",
                "Every file and row in the inbox was read.",
                lambda found: (
                    f"{found['rejects']} in `rejects`: {'; '.join(found['first_rejects'])}" * bool(found["rejects"])
                ),
            ),
        ),
    ),
]
