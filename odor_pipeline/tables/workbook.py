"""Stream tables to xlsx.

XlsxWriter makes the workbook and its header. It takes 5 µs a cell, longer than predicting does, so the other rows' XML
is made by Arrow, a column at a time.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain
from typing import Any, BinaryIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from odor_pipeline.errors import OdorError

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767
UNIX_EPOCH = 25_569  # in Excel's days
_SHEET, _END_OF_ROWS = "xl/worksheets/sheet1.xml", b"</sheetData>"
_TOO_MUCH = "exceeds what a worksheet holds; write CSV or Parquet instead"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")  # the last looks like an escape


def write_workbook(tables: Iterator[pa.Table], file: BinaryIO) -> None:
    """No column may be nested."""
    first = next(tables)
    empty, styles = _with_header(first.schema)
    with ZipFile(empty) as parts, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in parts.namelist():
            if name != _SHEET:
                book.writestr(name, parts.read(name))
        before, _, after = re.sub(rb"<dimension [^>]*>", b"", parts.read(_SHEET)).partition(_END_OF_ROWS)
        with book.open(_SHEET, "w", force_zip64=True) as sheet:
            sheet.write(before)
            rows = 1
            for table in chain([first], tables):
                if (rows := rows + len(table)) > MAX_ROWS:
                    raise OdorError(f"row {MAX_ROWS:,} {_TOO_MUCH}")
                for batch in table.to_batches(1024):
                    cells = map(_cells, batch.columns, styles)
                    lines = pc.binary_join_element_wise("<row>", *cells, "</row>", "")
                    sheet.write("".join(lines.to_pylist()).encode())
            sheet.write(_END_OF_ROWS + after)


def _with_header(schema: pa.Schema) -> tuple[BytesIO, list[int]]:
    """And each column's style, which only dates and times have."""
    if len(schema) > MAX_COLUMNS:
        raise OdorError(f"column {MAX_COLUMNS + 1:,} {_TOO_MUCH}")
    content, formats = BytesIO(), []
    with Workbook(content, {"in_memory": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
        for position, field in enumerate(schema):
            sheet.write_string(0, position, field.name)
            formats.append(
                day if pa.types.is_date(field.type) else moment if pa.types.is_timestamp(field.type) else None
            )
            if formats[-1]:
                sheet.set_column(position, position, 19, formats[-1])
    return content, [each.xf_index if each else 0 for each in formats]


def _cells(column: Any, style: int) -> Any:
    """Text is always written as text, and so never runs as a formula. What is missing or not finite is left empty."""
    kind = column.type
    if style:
        local = pc.local_timestamp(column) if pa.types.is_timestamp(kind) else column
        milliseconds = local.cast(pa.timestamp("ms"), safe=False).cast(pa.int64()).cast(pa.float64())
        start, values, end = f'<c s="{style}"><v>', pc.add(pc.divide(milliseconds, 86_400_000), UNIX_EPOCH), "</v></c>"
    elif pa.types.is_boolean(kind):
        start, values, end = '<c t="b"><v>', column.cast(pa.int8()), "</v></c>"
    elif pa.types.is_floating(kind):
        start, values, end = "<c><v>", pc.if_else(pc.is_finite(column), column, None), "</v></c>"
    elif pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        start, values, end = "<c><v>", column, "</v></c>"
    else:
        start, values, end = '<c t="inlineStr"><is><t xml:space="preserve">', _escaped(column), "</t></is></c>"
    return pc.binary_join_element_wise(start, values.cast(pa.string()), end, "").fill_null("<c/>")


def _escaped(column: Any) -> Any:
    texts = [None if cell is None else str(cell) for cell in column.to_pylist()]
    if any(len(text) > MAX_CHARACTERS for text in filter(None, texts)):
        raise OdorError(f"a cell of over {MAX_CHARACTERS:,} characters {_TOO_MUCH}")
    return pa.array([text and _NOT_IN_XML.sub(_as_escape, escape(text)) for text in texts], pa.string())


def _as_escape(found: re.Match[str]) -> str:
    return f"_x{ord(found[0]):04X}_"
