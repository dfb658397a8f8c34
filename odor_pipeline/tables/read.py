"""The one way that users' tables are read, whatever their format."""

import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
from rdkit import Chem

from odor_pipeline.errors import OdorError
from odor_pipeline.tables import chemical
from odor_pipeline.tables.files import check_size, lines, magic, unpacked
from odor_pipeline.tables.layout import Expected, delimited, under_header, unique_names
from odor_pipeline.tables.table import Row, Table, key, text

MAX_WORKBOOK = 500 * 10**6  # bytes once unzipped: a workbook cannot be streamed
MAX_COLUMNS = 16_384  # as in a spreadsheet
WORKBOOK, PARQUET = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), b"PAR1"


@contextmanager
def read_table(path: Path, expected: Expected, limit: int | None = None) -> Iterator[Table]:
    with unpacked(path, limit) as plain:
        table = _open(plain, expected, limit)
        if len(table.columns) > MAX_COLUMNS:
            raise OdorError(f"{table.name} has {len(table.columns):,} columns, over the limit of {MAX_COLUMNS:,}")
        if not table.sample(1):
            raise OdorError(f"{table.name} is empty below its header ({', '.join(table.columns)[:200]})")
        yield table


def as_written(cell: Any) -> Any:
    """An RDKit molecule becomes its SMILES."""
    return Chem.MolToSmiles(cell) if isinstance(cell, Chem.Mol) else cell


def from_frame(frame: Any) -> Table:
    if frame.empty:
        raise OdorError("the DataFrame is empty")
    cells = (map(as_written, row) for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False))
    return Table(
        "the DataFrame", unique_names(frame.columns), (Row(line, list(row)) for line, row in enumerate(cells, 1))
    )


def _open(path: Path, expected: Expected, limit: int | None) -> Table:
    if magic(path).startswith(WORKBOOK):
        return _workbook(path, expected, limit or MAX_WORKBOOK)
    if magic(path).startswith(PARQUET):
        return _parquet(path, limit)
    head = [line.strip() for _, line in zip(range(5), lines(path))]
    first, suffix = next(filter(None, head), ""), path.suffix.lower()
    if suffix in {".sdf", ".sd", ".mol"} or any(line.endswith(("V2000", "V3000")) for line in head):
        return chemical.sdf(path)
    if re.match(r"\[?\s*\{", "".join(head)):
        return _json(path, whole=first.startswith("[") or first == "{" or len(list(filter(None, head))) == 1)
    token, _, rest = first.partition(" ")
    if suffix in {".smi", ".smiles", ".ism", ".cxsmiles", ".cxsmi"} or (
        not suffix and rest and expected.is_structure(token)
    ):
        return chemical.smi(path)
    return delimited(path.name, lines(path), expected)


def _workbook(path: Path, expected: Expected, limit: int) -> Table:
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    def value(cell: Any) -> Any:
        return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(path.name, sum(member.file_size for member in archive.infolist()), limit)
        with path.open("rb") as file:
            book = load_workbook(file)
            visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
            sheets = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in loaded}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise OdorError(f"{path.name} is not a readable workbook: {error}") from error
    filled = [name for name, rows in sheets.items() if rows]
    known = [name for name in filled if any(key(cell) in expected.names for row in sheets[name][:20] for cell in row)]
    if len(chosen := known or filled) > 1:
        raise OdorError(f"{path.name} has data on several sheets ({', '.join(chosen)}); save each as its own file")
    grid = sheets[chosen[0]] if chosen else []
    margin = min((next((i for i, cell in enumerate(row) if text(cell)), len(row)) for row in grid), default=0)
    cells = (Row(line, [None if c == "" else value(c) for c in row[margin:]]) for line, row in enumerate(grid, 1))
    table = under_header(path.name, cells, expected)
    rows = list(table.rows)
    table.rows, table.types = iter(rows), _types(dict(zip(table.columns, row.cells)) for row in rows)
    return table


def _parquet(path: Path, limit: int | None) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(path)
    except (pa.ArrowException, OSError) as error:
        raise OdorError(f"{path.name} is not a readable Parquet file: {error}") from error
    packed = sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups))
    check_size(path.name, max(packed, 8 * file.metadata.num_rows * file.metadata.num_columns), limit)

    def cells() -> Iterator[tuple[Any, ...]]:
        size = 0  # a value that repeats is stored once, so only reading tells the whole size
        try:
            for batch in file.iter_batches(256):
                check_size(path.name, size := size + batch.nbytes, limit)
                yield from zip(*(column.to_pylist() for column in batch.columns))
        except (pa.ArrowException, OSError) as error:
            raise OdorError(f"{path.name} is damaged: {error}") from error

    columns, rows = unique_names(file.schema_arrow.names), (Row(line, list(row)) for line, row in enumerate(cells(), 1))
    return Table(path.name, columns, rows, dict(zip(columns, file.schema_arrow.types)))


def _json(path: Path, whole: bool) -> Table:
    """JSON Lines, which is streamed, or one `whole` value."""
    try:
        items = [json.dumps(item) for item in _records_in(json.loads("".join(lines(path))))] if whole else None
    except (ValueError, RecursionError) as error:
        raise OdorError(f"{path.name} is not valid JSON: {error}") from error

    def objects() -> Iterator[tuple[int, dict[str, Any], str]]:
        for number, line in enumerate(items or lines(path), 1):
            if line.strip():
                try:
                    record = {**json.loads(line)}
                    if "\\ud" in line.lower():  # half of a surrogate pair is valid JSON, but not text
                        json.dumps(record, ensure_ascii=False).encode()
                    yield number, record, ""
                except ValueError, TypeError, RecursionError:
                    yield number, {}, f"line {number} is not a JSON object: {line.strip()[:80]}"

    if not (types := _types(record for _, record, _ in objects())):
        raise OdorError(f"{path.name} holds no JSON object; JSON Lines has one object on each line")
    rows = (Row(line, [record.get(column) for column in types], problem) for line, record, problem in objects())
    return Table(path.name, list(types), rows, types)


def _records_in(value: Any) -> list[Any]:
    """An array of objects, which a web service such as PubChem wraps in objects of one key; or one object."""
    inner = value
    while isinstance(inner, dict) and len(inner) == 1:
        (inner,) = inner.values()
    is_table = isinstance(inner, list) and (inner is value or all(isinstance(each, dict) for each in inner))
    return inner if is_table else [value]


def _types(records: Iterable[dict[str, Any]]) -> dict[str, pa.DataType]:
    """Each column's Arrow type: text, unless all its values are of one other kind."""
    seen: dict[str, set[type]] = defaultdict(set)
    for record in records:
        for column, cell in record.items():
            if cell is not None:
                seen[column].add(str if isinstance(cell, int) and abs(cell) >= 2**53 else type(cell))
            else:
                seen.setdefault(column, set())
    kinds: list[tuple[set[type], pa.DataType]] = [
        (set(), pa.string()),
        ({bool}, pa.bool_()),
        ({int}, pa.int64()),
        ({int, float}, pa.float64()),
        ({date}, pa.date32()),
    ]
    return {name: next((kind for fits, kind in kinds if found <= fits), pa.string()) for name, found in seen.items()}
