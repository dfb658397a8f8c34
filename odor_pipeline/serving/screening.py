"""Stream a table of molecules through a model."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from odor_pipeline.errors import OdorError
from odor_pipeline.names.molecule_column import MoleculeColumn, expected, molecule_column
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.serving.perceived import Request
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.tables import of_molecules
from odor_pipeline.tables.read import as_written, from_frame, read_table
from odor_pipeline.tables.table import Row, Table
from odor_pipeline.tables.write import as_text

BATCH = 1024  # rows a task
_FILE_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xls", ".parquet", ".json", ".jsonl"),
    *(".smi", ".smiles", ".cxsmiles", ".sdf", ".mol"),
}


@contextmanager
def open_molecules(molecules: Any, predictor: Predictor) -> Iterator[Table]:
    """A file, a DataFrame, one molecule or several, as a table."""
    if isinstance(molecules, str) and Path(molecules[-50:]).suffix.lower() in _FILE_SUFFIXES:
        molecules = Path(molecules)
    if isinstance(molecules, Path):
        with read_table(molecules, expected(predictor.directory)) as table:
            yield table
    elif hasattr(molecules, "columns"):
        yield from_frame(molecules)
    else:
        listed = map(
            as_written, molecules if isinstance(molecules, Iterable) and not isinstance(molecules, str) else [molecules]
        )
        rows = [Row(line, [each if isinstance(each, str) else None]) for line, each in enumerate(listed, 1)]
        if not rows:
            raise OdorError("no molecules given")
        yield Table("the list", ["input"], iter(rows), structure="input")


def screen(predictor: Predictor, table: Table, column: str | None, request: Request) -> Iterator[pa.Table]:
    """One row for each row of the table, in order: its own columns, then the prediction's."""
    return screen_rows(predictor, table, molecule_column(table, predictor.directory, column), request)


def screen_rows(predictor: Predictor, table: Table, structures: MoleculeColumn, request: Request) -> Iterator[pa.Table]:
    schema = pa.schema([(name, table.types.get(name, pa.string())) for name in table.columns])
    small = len(table.sample(BATCH + 1)) <= BATCH
    task = partial(_screen_batch, predictor, schema, structures, request)
    return parallel_map(task, batched(table.rows, BATCH), local=small)


def own_name(name: str, taken: Iterable[str]) -> str:
    """What one of our columns is called beside the user's: theirs keep their names, and ours make way."""
    lower = {each.casefold() for each in taken}
    while name.casefold() in lower:
        name = f"odor_{name}"
    return name


def separated(results: Iterable[pa.Table], theirs: list[str]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each row as the user's cells and ours, ours under their usual names."""
    for table in results:
        ours = [re.sub("^(odor_)+", "", name) for name in table.column_names[len(theirs) :]]
        for row in zip(*(column.to_pylist() for column in table.columns)):
            yield dict(zip(theirs, row)), dict(zip(ours, row[len(theirs) :]))


def profile(ours: dict[str, Any], descriptors: list[str], count: int = 8) -> list[tuple[str, float, bool]]:
    """A row's likeliest descriptors, each with its probability and whether that passes its threshold."""
    top = sorted(descriptors, key=lambda name: -ours[f"p_{name}"])[:count]
    return [(name, ours[f"p_{name}"], name in ours["odors"].split("; ")) for name in top]


def _screen_batch(
    predictor: Predictor, schema: pa.Schema, structures: MoleculeColumn, request: Request, rows: list[Row]
) -> pa.Table:
    ours = of_molecules(predictor, [structures.of(row) for row in rows], [row.problem for row in rows], request)
    theirs = [
        pa.array(map(as_text, cells) if field.type == pa.string() else cells, field.type)
        for field, cells in zip(schema, zip(*(row.cells for row in rows)))
    ]
    return pa.table(theirs + ours.columns, schema.names + [own_name(name, schema.names) for name in ours.column_names])
