"""Steps that bring data in."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import pandas as pd
from pydantic import BaseModel

from odor_pipeline.curation import recipes
from odor_pipeline.curation.dataset import INBOX, Dataset
from odor_pipeline.curation.records import REJECT, with_structures
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.features import measurements
from odor_pipeline.models.packing import pack, unpack
from odor_pipeline.names import building
from odor_pipeline.names.directory import Directory
from odor_pipeline.names.own import with_own_names
from odor_pipeline.sources import inbox as inbox_folder
from odor_pipeline.sources import published, qcm, receptors, spectrum_records
from odor_pipeline.sources.download import SOURCES, fetch
from odor_pipeline.steps.inbox_files import Reader
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Check, Given, NoConfig, step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.decisions import Files, marks_on_files
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.summary import Figures, Summary

SET_ASIDE_REASON = "set aside: the model trained with it was refused or rolled back; `odor accept` overrules this"
NOTHING_REJECTED = Check("nothing_rejected", "Every file and row in the inbox was read.")

_HOLDS = {
    "records": "labels",
    "spectrum_records": "spectra",
    "qcm_runs": "qcm",
    "own_names": "names",
    "observed_records": "ratings",
    "ingredient_records": "blends",
    "blend_records": "blends",
}


class Pinned(BaseModel):
    source: str
    files: Files
    reached: bool  # false if it is out of reach, or not among the settings' `sources`
    chosen: bool


class Starter(BaseModel):
    may_stand_in: bool


class InboxListing(BaseModel):
    files: Files
    set_aside: list[str]
    passed_over: dict[str, str] = {}  # why


def dataset_artifact(name: str, dataset: Dataset, **more: pd.DataFrame) -> Artifact:
    sizes: Figures = {
        "molecules": len(dataset.molecules),
        "descriptors": len(dataset.descriptors),
        "labels": len(dataset.labels),
        "rejects": len(dataset.rejects),
    }
    return Artifact(dataset.tables(name) | more, Summary(sizes))


def pinned_records(given: Given[BaseModel]) -> pd.DataFrame:
    """The published sources' records or, in their absence, the starter set's; never both."""
    records = given.table("records", *published.LABEL_ASSETS)
    return records if len(records) else given.table("records", "starter")


def pinned(source: str) -> Callable[[State], Pinned]:
    def config(state: State) -> Pinned:
        chosen = not state.options.left_out([source])
        return Pinned(source=source, files=SOURCES[source].files, reached=chosen and state.online, chosen=chosen)

    return config


def left_out(given: Given[Pinned]) -> Artifact:
    why = "out of reach; `starter` stands in" if given.config.chosen else "not among the `sources` in settings.yaml"
    return Artifact(summary=Summary({"records": 0}, why))


def _label_records(given: Given[Pinned], read: Callable[[published.Files], pd.DataFrame]) -> Artifact:
    if not given.config.reached:
        return left_out(given)
    records = with_structures(read(fetch(SOURCES[given.config.source], given.home)))
    return Artifact({"records": records}, Summary({"records": len(records)}))


@step("records", pinned("goodscents"), downloads=True)
def raw_goodscents(given: Given[Pinned]) -> Artifact:
    return _label_records(given, published.goodscents)


@step("records", pinned("leffingwell"), downloads=True)
def raw_leffingwell(given: Given[Pinned]) -> Artifact:
    return _label_records(given, published.leffingwell)


@step("records", pinned("arctander"), downloads=True)
def raw_arctander(given: Given[Pinned]) -> Artifact:
    return _label_records(given, published.arctander)


@step("records", pinned("openpom"), downloads=True)
def raw_openpom(given: Given[Pinned]) -> Artifact:
    return _label_records(given, published.openpom)


@step("spectrum_records", pinned("massbank"), published=True, downloads=True)
def raw_massbank(given: Given[Pinned]) -> Artifact:
    if not given.config.reached:
        return left_out(given)
    files = fetch(SOURCES["massbank"], given.home).values()
    found = (each for content in files for each in spectrum_records.parse_records(content.decode().splitlines()))
    kept, rejects = measurements.spectrum_records("massbank", found, Directory({}), published=True)
    figures: Figures = {"spectra": len(kept), "rejects": len(rejects)}
    figures |= {f"rejected: {reason}": count for reason, count in rejects.reason.value_counts().head(8).items()}
    return Artifact({"spectrum_records": kept, "rejects": rejects.assign(dataset="spectra")}, Summary(figures))


@step("qcm_runs", pinned("qcm"), published=True, downloads=True)
def raw_qcm(given: Given[Pinned]) -> Artifact:
    if not given.config.reached:
        return left_out(given)
    kept, rejects = measurements.run_records("qcm", qcm.published(fetch(SOURCES["qcm"], given.home)), Directory({}))
    return Artifact({"qcm_runs": kept, "rejects": rejects.assign(dataset="qcm")}, Summary({"runs": len(kept)}))


@step("receptor_responses", pinned("receptors"), published=True, downloads=True)
def raw_receptors(given: Given[Pinned]) -> Artifact:
    if not given.config.reached:
        return left_out(given)
    rows = with_structures(receptors.responses(fetch(SOURCES["receptors"], given.home)))
    kept, rejects = rows[rows.reason == ""], rows[rows.reason != ""].assign(dataset="receptors")
    tables = {"receptor_responses": kept.assign(skeleton=kept.inchikey.map(skeleton)), "rejects": rejects}
    return Artifact(tables, Summary({"records": len(kept), "rejects": len(rejects)}))


@step("molecules", lambda state: Starter(may_stand_in=state.options.sources is None))
def starter(given: Given[Starter]) -> Artifact:
    if len(given.table("records")) or not given.config.may_stand_in:
        return Artifact(summary=Summary({"molecules": 0}))
    records = with_structures(published.starter())
    return dataset_artifact("starter", recipes.starter(records), records=records)


@step("names")
def names(given: Given[NoConfig]) -> Artifact:
    records = pinned_records(given)
    directory, entries = building.build(records)
    rows = [(entry.written, smiles, entry.sources) for entry in entries for smiles in entry.smiles]
    figures: Figures = {
        "identifiers": len(entries),
        "in doubt": sum(len(entry.smiles) > 1 for entry in entries),
        "in the library": len(directory.arrays["library/hashes"]),
        "sources": ", ".join(records.source.unique()),
    }
    return Artifact(
        {"names": pd.DataFrame(rows, columns=["name", "smiles", "sources"])}, Summary(figures), pack(directory.arrays)
    )


def _listing(state: State) -> InboxListing:
    found = inbox_folder.settled(state.home.inbox)
    last = state.current.get(Key("inbox"))
    if last and found.changing & last.config["files"].keys():
        return InboxListing.model_validate(last.config)  # a file that is being rewritten is not a deleted one
    aside = marks_on_files(state.warehouse).set_aside if state.current else {}
    set_aside = [name for name, digest in found.files.items() if digest in aside]
    return InboxListing(files=found.files, set_aside=set_aside, passed_over=found.passed_over)


@step("inbox_files", _listing, checks=[NOTHING_REJECTED])
def inbox(given: Given[InboxListing]) -> Artifact:
    folder, files = given.home.inbox, given.config.files
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list, rejects=[pd.DataFrame(columns=REJECT)])
    listed: list[tuple[str, str | None, str, int, int, str | None]] = []
    reader = Reader(Directory({}), ())
    if files:
        reader = Reader(Directory(unpack(given.blob(Key("names")))), known_words(given))
    directory = reader.directory
    for name, digest in sorted(files.items(), key=lambda file: not _is_of_names(file[0])):
        if "own_names" in parts and reader.directory is directory and not _is_of_names(name):
            reader = replace(reader, directory=with_own_names(directory, pd.concat(parts["own_names"])))
        try:
            if name in given.config.set_aside:
                raise OdorError(SET_ASIDE_REASON)
            found = reader.read(folder, name)
        except (OdorError, PermissionError, FileNotFoundError, UnicodeError) as error:
            parts["rejects"].append(pd.DataFrame([(INBOX + name, "the file", name, str(error))], columns=REJECT))
            listed.append((name, digest, "", 0, 1, str(error)))
            continue
        for table, (kept, rejects) in found.items():
            parts[table].append(kept)
            parts["rejects"].append(rejects)
        holds = ", ".join(dict.fromkeys(_HOLDS[table] for table in found))
        accepted, rejected = (sum(map(len, frames)) for frames in zip(*found.values()))
        listed.append((name, digest, holds, accepted, rejected, None))
    if any(inbox_folder.digest(folder / name) != digest for name, digest in files.items()):
        raise OdorError("a file in the inbox changed while it was being read; run again")
    listed += [(name, None, "", 0, 0, f"passed over: {why}") for name, why in given.config.passed_over.items()]

    tables = {table: pd.concat(rows) for table, rows in parts.items()}
    tables["inbox_files"] = pd.DataFrame(listed, columns=["file", "digest", "holds", "accepted", "rejected", "reason"])
    rejects = tables["rejects"] = tables["rejects"].assign(dataset="inbox")
    if "records" in tables:
        tables["record_negatives"] = tables["records"].dropna(subset="absent")
    summary = Summary({"files": len(listed), "accepted": sum(row[3] for row in listed), "rejects": len(rejects)})
    if len(rejects):
        first = "; ".join(f"{row.source}, {row.record}: {row.reason}" for row in rejects.head(5).itertuples())
        summary.faults[NOTHING_REJECTED.name] = f"{len(rejects)} in `rejects`: {first}"
    return Artifact(tables, summary)


def _is_of_names(file: str) -> bool:
    """These are read first, so that the other files can use their names."""
    return file.lower().startswith("names/")


def known_words(given: Given[BaseModel]) -> set[str]:
    """The catalogues' descriptors and, for a home with no catalogue, the starter set's."""
    known = [*pinned_records(given).terms, *published.starter().terms]
    return {trade_term(term) for terms in known for term in terms} - {""}
