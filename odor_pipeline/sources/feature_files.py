"""A user's own representation of molecules: a table with columns of numbers, or an array."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.sources.ratings import MISSING
from odor_pipeline.tables.table import Row, Table, decimal_mark, is_number, key, number, text

ARRAYS = (".npy", ".npz")
_NOT_FEATURES = columns.IDENTITY | columns.NUMBERING | columns.SAMPLE | columns.REPLICATE | columns.DESCRIPTORS
_NUMBERING = re.compile(r"(?i)(^|[\W_])(id|idx|index|fold|split)$")


@dataclass(frozen=True)
class Vectors:
    names: list[str]  # of the columns
    records: list[str]  # this and the rest have an entry for each row
    molecules: list[str] | None  # as written; None for an array that names none
    values: np.ndarray  # NaN where missing
    problems: list[str]
    passed_over: Sequence[str] = ()  # a table's other columns


def from_array(path: Path) -> Vectors:
    """A .npy is one matrix. A .npz has `smiles`, and one matrix of any name."""
    try:
        loaded = np.load(path, allow_pickle=False)
        arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, EOFError, BadZipFile) as error:
        raise OdorError("it is damaged, or holds Python objects; save plain arrays, and text with dtype=str") from error
    smiles = arrays.pop("smiles", None)
    if smiles is None and "" not in arrays:
        raise OdorError("a .npz needs an array `smiles`, with a structure or a name for each row")
    matrices = [each for each in arrays.values() if each.ndim == 2 and each.size and each.dtype.kind in "biuf"]
    if len(matrices) != 1:
        raise OdorError(f"it must hold one matrix of numbers, with a row for each molecule, and has {len(matrices)}")
    rows, width = matrices[0].shape
    if smiles is not None and smiles.shape != (rows,):
        raise OdorError(f"`smiles` has {smiles.size:,} entries, and the matrix {rows:,} rows")
    molecules = None if smiles is None else smiles.astype(str).tolist()
    values = np.where(np.isfinite(matrices[0]), matrices[0], np.nan).astype(float)
    return Vectors(list(map(str, range(width))), [f"row {n + 1}" for n in range(rows)], molecules, values, [""] * rows)


def from_table(table: Table, molecule: Callable[[Row], str]) -> Vectors:
    """Every column of numbers, or of lists of them, that is no identifier."""
    rows = table.sample(None)
    cells: dict[str, list[object]] = {}
    passed_over = []
    for index, name in enumerate(table.columns):
        if key(name) not in _NOT_FEATURES and not _NUMBERING.search(name):
            spread = _spread(name, [_cell(row.cells[index]) for row in rows])
            if any(map(_is_numeric, spread.values())):
                cells |= spread
                continue
        passed_over.append(name)
    if not cells:
        raise OdorError(f"it has no column of numbers among {', '.join(table.columns)[:200]}")
    mark = decimal_mark([cell for column in cells.values() for cell in column[:100]])
    values, problems = np.full((len(rows), len(cells)), np.nan), [row.problem for row in rows]
    for position, (name, column) in enumerate(cells.items()):
        for row, cell in enumerate(column):
            try:
                if text(cell).lower() not in MISSING:
                    values[row, position] = number(cell, mark)
            except OdorError as error:
                problems[row] = problems[row] or f"{name}: {error}"
    records = [f"row {row.line}" for row in rows]
    return Vectors(list(cells), records, list(map(molecule, rows)), values, problems, passed_over)


def _cell(cell: object) -> object:
    """True and false are 1 and 0, and text in square brackets, as pandas saves a list in CSV, is a list."""
    written = text(cell).lower()
    if isinstance(cell, str) and written.startswith("[") and written.endswith("]"):
        return written[1:-1].replace(",", " ").split()
    return {"true": 1, "false": 0}.get(written, cell)


def _spread(name: str, column: list[object]) -> dict[str, list[object]]:
    """A column of lists, as Parquet and JSON hold embeddings, becomes a column for each position."""
    widths = {len(cell) for cell in column if isinstance(cell, list)}
    if not widths:
        return {name: column}
    if len(widths) > 1:
        raise OdorError(f"the lists in column {name!r} have from {min(widths)} to {max(widths)} entries")
    return {
        f"{name}_{position}": [cell[position] if isinstance(cell, list) else None for cell in column]
        for position in range(widths.pop())
    }


def _is_numeric(column: list[object]) -> bool:
    filled = [cell for cell in column[:1000] if text(cell).lower() not in MISSING]
    return 0 < 2 * sum(map(is_number, filled)) >= len(filled)
