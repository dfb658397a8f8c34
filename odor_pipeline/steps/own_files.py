"""Steps that read the data sets and features that experiments name. Each file is a result of its own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.curation import recipes
from odor_pipeline.curation.records import REJECT, with_structures
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.definition import MIN_MOLECULES, ModelExperiment, is_file
from odor_pipeline.models.packing import unpack
from odor_pipeline.names.directory import Directory
from odor_pipeline.names.molecule_column import expected, molecule_column
from odor_pipeline.names.own import with_own_names
from odor_pipeline.sources import feature_files, inbox
from odor_pipeline.steps.inbox_files import Reader
from odor_pipeline.steps.sources import dataset_artifact, known_words
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Check, Compute, Given, Plan, Step
from odor_pipeline.tables.read import read_table
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.keys import OWN_DATASETS, OWN_FEATURES, Key
from odor_pipeline.warehouse.summary import Summary

ALL_READ = Check("all_read", "Every file and row was read.")


class OwnFile(BaseModel):
    files: dict[str, str]  # its path from the home, and its SHA-256


def _path(home_root: Path, name: str) -> Path:
    return home_root / Path(name).expanduser()


def _read(given: Given[OwnFile], read: Callable[[Path, str, Directory], Artifact]) -> Artifact:
    """A bad file is a result too, so that it stops only the experiments that name it."""
    ((name, digest),) = given.config.files.items()
    path = _path(given.home.root, name)
    directory = with_own_names(Directory(unpack(given.blob(Key("names")))), given.table("own_names"))
    try:
        if not path.is_file():
            raise OdorError(f"there is no file {path}")
        if path.resolve().is_relative_to(given.home.inbox.resolve()):
            raise OdorError("the inbox trains the served model; keep this file outside it")
        artifact = read(path, name, directory)
    except (OdorError, PermissionError, UnicodeError) as error:
        rejects = pd.DataFrame([(name, "the file", name, str(error))], columns=REJECT).assign(dataset=name)
        return Artifact({"rejects": rejects}, Summary({"molecules": 0}, faults={ALL_READ.name: f"{name}: {error}"}))
    if inbox.digest(path) != digest:
        raise OdorError(f"{name} changed while it was being read; run again")
    if len(rejects := artifact.tables.get("rejects", pd.DataFrame())):
        first = "; ".join(f"{row.record}: {row.reason}" for row in rejects.head(3).itertuples())
        artifact.summary.faults[ALL_READ.name] = f"{name} has {len(rejects)} in `rejects`: {first}"
    return artifact


def _dataset(words: set[str], path: Path, name: str, directory: Directory) -> Artifact:
    reader = Reader(directory, words)
    with read_table(path, expected(directory), inbox.MAX_BYTES) as table:
        reader.refuse_unfit(table)
        records, rejects = reader.of_table(table, name, "labels")["records"]
    dataset = recipes.own(records)
    if len(dataset.molecules) < MIN_MOLECULES:
        raise OdorError(
            f"a data set needs {MIN_MOLECULES} molecules with descriptors that {recipes.SMALL_MINIMUM} of them have, "
            f"and it has {len(dataset.molecules)}"
        )
    dataset.rejects = pd.concat([rejects, dataset.rejects])
    return dataset_artifact(name, dataset)


def _features(path: Path, name: str, directory: Directory) -> Artifact:
    if path.suffix.lower() in feature_files.ARRAYS:
        found = feature_files.from_array(path)
    else:
        with read_table(path, expected(directory), inbox.MAX_BYTES) as table:
            found = feature_files.from_table(table, molecule_column(table, directory).of)
    rows = pd.DataFrame({"source": name, "record": found.records, "vector": list(found.values)})
    if found.molecules is None:
        rows = rows.assign(input="", smiles=None, skeleton=None, reason="")
    else:
        rows = with_structures(rows.assign(input=found.molecules), directory.resolve)
        rows["skeleton"] = rows.inchikey.map(skeleton)
        is_blank = np.isnan(found.values).all(1)
        rows["reason"] = [
            problem or reason or ("no values" if blank else "")
            for problem, reason, blank in zip(found.problems, rows.reason, is_blank)
        ]
    kept = rows[rows.reason == ""]
    tables = {
        "own_vectors": kept,
        "own_columns": pd.DataFrame({"source": name, "name": found.names}),
        "rejects": rows[rows.reason != ""].assign(dataset=name),
    }
    note = f"{len(found.names):,} features, from {found.names[0]} to {found.names[-1]}"
    if found.passed_over:
        note += f"; not taken as features: {', '.join(found.passed_over)[:300]}"
    return Artifact(tables, Summary({"vectors": len(kept), "columns": len(found.names)}, note))


def _read_dataset(given: Given[OwnFile]) -> Artifact:
    return _read(given, partial(_dataset, known_words(given)))


def _read_features(given: Given[OwnFile]) -> Artifact:
    return _read(given, _features)


def _plans(asset: str, compute: Compute, named: Callable[[ModelExperiment], list[str]]) -> Callable[..., list[Plan]]:
    def plans(state: State, partition: str) -> list[Plan]:
        models = [each for each in state.catalogue.experiments.values() if isinstance(each, ModelExperiment)]
        names = sorted({name for each in models for name in named(each) if is_file(name)})
        configs = {name: OwnFile(files={name: inbox.digest(_path(state.home.root, name))}) for name in names}
        return [Plan(Key(asset, name), compute, config, Code.of(compute)) for name, config in configs.items()]

    return plans


own_datasets = Step(
    OWN_DATASETS,
    _plans(OWN_DATASETS, _read_dataset, lambda experiment: [experiment.dataset]),
    [Code.of(_read_dataset)],
    "molecules",
    [ALL_READ],
)
own_features = Step(
    OWN_FEATURES,
    _plans(OWN_FEATURES, _read_features, lambda experiment: experiment.feature_files),
    [Code.of(_read_features)],
    "own_vectors",
    [ALL_READ],
)
