"""Find the column that identifies a table's molecules."""

from collections.abc import Callable
from dataclasses import dataclass

from odor_pipeline.curation.structures import is_structure
from odor_pipeline.errors import OdorError
from odor_pipeline.names import spelling
from odor_pipeline.names.directory import Directory
from odor_pipeline.sources import columns
from odor_pipeline.tables.layout import Expected
from odor_pipeline.tables.table import Row, Table, key, text


@dataclass(frozen=True)
class MoleculeColumn:
    index: int
    names: int | None = None  # beside a column of CAS numbers: for rows where that is empty, or has become a date

    def of(self, row: Row) -> str:
        written = text(row.cells[self.index])
        if self.names is None or spelling.cas_number(written):
            return written
        return text(row.cells[self.names]) or written


def expected(directory: Directory | None = None) -> Expected:
    return Expected(columns.ALL, columns.HEADER, is_structure, (directory or Directory({})).knows)


def molecule_column(table: Table, directory: Directory, chosen: str | None = None) -> MoleculeColumn:
    """The column of structures, by name and then by content; failing that, of CAS numbers or names."""
    listed = ", ".join(table.columns)[:400]
    if chosen := chosen or table.structure:
        exact = [i for i, name in enumerate(table.columns) if name == chosen]
        found = exact or [i for i, name in enumerate(table.columns) if name.casefold() == chosen.casefold()]
        if not found:
            raise OdorError(f"{table.name} has no column {chosen!r}; its columns are {listed}")
        return MoleculeColumn(found[0])

    sample = zip(*(row.cells for row in table.sample()))
    filled = {i: cells for i, column in enumerate(sample) if (cells := list(filter(None, map(text, column))))}
    keys = [key(name) for name in table.columns]

    def mostly(test: Callable[[str], bool]) -> list[int]:
        # Columns of single letters, such as Y and N or the grades B and C, are valid SMILES too.
        telling = (i for i, cells in filled.items() if len(keys) == 1 or max(map(len, cells)) > 2)
        return [i for i in telling if 2 * sum(map(test, filled[i])) >= len(filled[i])]

    def of_structures() -> list[int]:
        return (
            [i for i in filled if keys[i] in columns.SMILES]
            or [i for i in filled if "smiles" in keys[i]]
            or [i for i in filled if keys[i] in columns.STRUCTURE]
            or mostly(is_structure)
        )

    def of_numbers() -> list[int]:
        named = [i for i in filled if keys[i] in columns.CAS]
        return named or mostly(lambda cell: bool(spelling.cas_number(cell)) and directory.knows(cell))

    def of_names() -> list[int]:
        named = [i for i in filled if keys[i] in columns.NAME]
        return [i for i in named if any(map(directory.knows, filled[i]))] or mostly(directory.knows) or named

    found, names = of_structures(), []
    if not found:
        names = of_names()
        found = of_numbers()
    if not found:
        found, names = names or [i for i, name in enumerate(keys) if name in columns.STRUCTURE], []
    if not found:
        raise OdorError(f"{table.name} has no recognisable structure column; its columns are {listed}")
    if len(found) > 1:
        both = " and ".join(repr(table.columns[i]) for i in found)
        raise OdorError(f"{table.name}: {both} could each hold the molecules; pass --column, or call one `smiles`")
    return MoleculeColumn(found[0], next((i for i in names if i != found[0]), None))
