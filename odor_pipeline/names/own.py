"""The user's own codes and names."""

from collections import defaultdict

import pandas as pd

from odor_pipeline.curation.dataset import INBOX
from odor_pipeline.curation.records import REJECT
from odor_pipeline.curation.structures import is_structure
from odor_pipeline.errors import OdorError
from odor_pipeline.names.directory import Directory, Entry, key_for
from odor_pipeline.names.molecule_column import molecule_column
from odor_pipeline.sources import columns
from odor_pipeline.tables.table import Table, key, text

OWN_NAME = ["source", "record", "name", "smiles"]
_NAMING = columns.NAME | {"code", "id", "alias", "synonym", "itemcode", "productcode"}


def read_names(table: Table, source: str, directory: Directory) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table of names beside the molecules that they stand for. Returns the names, and the rejects."""
    molecule = molecule_column(table, directory)
    naming = [
        i for i, name in enumerate(table.columns) if key(name).rstrip("0123456789") in _NAMING and i != molecule.index
    ]
    if not naming:
        raise OdorError("it needs a column `name` or `code`, and another for the molecule, such as `smiles` or `cas`")
    kept, rejects = [], []
    for row in table.rows:
        names = [name for index in naming if (name := text(row.cells[index]))]
        try:
            if row.problem or not names:
                raise OdorError(row.problem or "no name")
            if confusable := next(filter(is_structure, names), None):
                raise OdorError(f"{confusable!r} is a valid SMILES, and would be read as one")
            smiles = directory.resolve(molecule.of(row))
            kept += [(source, f"row {row.line}", name, smiles) for name in names]
        except OdorError as error:
            rejects.append((source, f"row {row.line}", molecule.of(row), str(error)))
    return pd.DataFrame(kept, columns=OWN_NAME), pd.DataFrame(rejects, columns=REJECT)


def with_own_names(directory: Directory, declared: pd.DataFrame, records: pd.DataFrame | None = None) -> Directory:
    """Names from `inbox/names/` overrule all others. Those in the user's label records only fill gaps."""
    labelled = []
    if records is not None:
        for source, name, aliases, smiles in zip(records.source, records["name"], records.aliases, records.smiles):
            labelled += [(source, each, smiles) for each in (name, *aliases) if each and source.startswith(INBOX)]
    own = list(zip(declared.source, declared["name"], declared.smiles))
    return directory.with_entries(_entries(own), _entries(labelled))


def _entries(rows: list[tuple[str, str, str]]) -> list[Entry]:
    """A name that is given to several structures is in doubt."""
    by_key = defaultdict(list)
    for row in rows:
        by_key[key_for(row[1])].append(row)
    by_key.pop("", None)
    entries = []
    for group in by_key.values():
        sources, names, structures = (list(dict.fromkeys(column)) for column in zip(*group))
        entries.append(Entry(names[0], structures, ", ".join(sources)))
    return entries
