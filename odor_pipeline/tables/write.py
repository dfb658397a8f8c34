"""Stream tables to CSV, Parquet, JSON or xlsx."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from odor_pipeline.outputs import writing

_FORMULA = r"^[\s]*[=@]|^[\t\r]|^\s*[-+]."
_SIGNED_NUMBER = r"^\s*[-+][\d.,]+([eE][-+]?\d+)?\s*%?$"


def write_tables(tables: Iterable[pa.Table], target: Path) -> None:
    """Write tables of one schema as one file, which appears only when it is complete. `-` is CSV on standard output."""
    if str(target) == "-":
        return _csv(iter(tables), sys.stdout.buffer)
    with writing(target, WRITERS) as partial, partial.open("wb") as file:
        return WRITERS[target.suffix.lower()](iter(tables), file)


def _csv(tables: Iterator[pa.Table], file: BinaryIO, delimiter: str = ",") -> None:
    from pyarrow import csv

    for index, table in enumerate(tables):
        names = _inert(pa.array(table.column_names)).to_pylist()
        flat = pa.table([_inert(column) for column in table.columns], names)
        csv.write_csv(flat, file, csv.WriteOptions(include_header=index == 0, delimiter=delimiter))


def _inert(column: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    import pyarrow.compute as pc

    column = _flat(column)
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    live = pc.and_not(pc.match_substring_regex(column, _FORMULA), pc.match_substring_regex(column, _SIGNED_NUMBER))
    return pc.if_else(live, pc.replace_substring_regex(column, "^", "'", max_replacements=1), column)


def _flat(column: Any) -> Any:
    """Nested values become JSON."""
    if pa.types.is_nested(column.type) or pa.types.is_dictionary(column.type):
        return pa.array([as_text(cell) for cell in column.to_pylist()], pa.string())
    return column


def as_text(cell: Any) -> str | None:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return None if cell is None else str(cell)


def _parquet(tables: Iterator[pa.Table], file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        group: list[pa.Table] = []
        for table in chain([first], tables):
            if sum(map(len, group)) >= 20_000:  # the writer keeps every row group's metadata until it closes
                writer.write_table(pa.concat_tables(group))
                group = []
            group.append(table)
        writer.write_table(pa.concat_tables(group))


def _objects(tables: Iterator[pa.Table]) -> Iterator[bytes]:
    for table in tables:
        for row in table.to_pylist():
            finite = {name: None if isinstance(v, float) and not isfinite(v) else v for name, v in row.items()}
            yield json.dumps(finite, ensure_ascii=False, default=_json_value).encode()


def _json_value(value: Any) -> float | str:
    return float(value) if isinstance(value, Decimal) else str(value)


def _json(tables: Iterator[pa.Table], file: BinaryIO) -> None:
    file.write(b"[")
    file.writelines((b",\n" if index else b"\n") + row for index, row in enumerate(_objects(tables)))
    file.write(b"\n]\n")


def _xlsx(tables: Iterator[pa.Table], file: BinaryIO) -> None:
    from odor_pipeline.tables.workbook import write_workbook

    write_workbook((pa.table(list(map(_flat, table.columns)), table.column_names) for table in tables), file)


WRITERS: dict[str, Callable[[Iterator[pa.Table], BinaryIO], None]] = {
    ".csv": _csv,
    ".tsv": lambda tables, file: _csv(tables, file, "\t"),
    ".parquet": _parquet,
    ".json": _json,
    ".jsonl": lambda tables, file: file.writelines(row + b"\n" for row in _objects(tables)),
    ".xlsx": _xlsx,
}
