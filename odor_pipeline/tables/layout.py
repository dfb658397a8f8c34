"""Find the separator and the header in the first rows of a table."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from odor_pipeline.errors import OdorError
from odor_pipeline.tables.table import Row, Table, is_number, key, text

SAMPLE = 60  # rows


@dataclass(frozen=True)
class Expected:
    """What the caller knows of the table, which tells a header from a title and from data."""

    names: Collection[str]  # keys of columns that it would recognise
    sure: Collection[str]  # those among them that a cell of data is never called
    is_structure: Callable[[str], bool] = lambda cell: False
    is_identifier: Callable[[str], bool] = lambda cell: False

    def is_data(self, cells: list[Any]) -> bool:
        return any(self.is_identifier(text(cell)) or self.is_structure(text(cell)) for cell in cells)


def delimited(name: str, lines: Iterator[str], expected: Expected) -> Table:
    head = list(islice(lines, SAMPLE))
    if all(re.fullmatch(r"\s*(\S*\d +\d\S*\s*)?", line) and all(map(is_number, line.split())) for line in head):
        # Pairs of numbers between spaces, as a peak list is pasted.
        return under_header(name, (Row(n, line.split()) for n, line in enumerate(chain(head, lines), 1)), expected, " ")
    separator = max("\t;,|\x1f", key=lambda candidate: _fit(head, candidate, expected))  # \x1f: a single column
    # People type `a, "b"`. The header shows whether they did; in other files, spaces are part of the cells.
    header = next((line for line in head if any(key(cell) in expected.names for cell in line.split(separator))), "")
    typed = f"{separator} " in header
    reader = csv.reader(chain(head, lines), delimiter=separator, strict=True, skipinitialspace=typed)

    def rows() -> Iterator[Row]:
        line = 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise OdorError(f"{name}, line {line}: {error}; look for a stray quotation mark") from error

    return under_header(name, rows(), expected, separator)


def under_header(name: str, rows: Iterable[Row], expected: Expected, separator: str = ",") -> Table:
    """The rows below the header, each as wide as it is. Titles above it and empty rows are passed over."""
    filled = (row for row in rows if _width(row.cells) and not text(row.cells[0]).startswith("```"))
    head = list(islice(filled, SAMPLE))
    if not head:
        raise OdorError(f"{name} is empty")
    start, named = _header([row.cells for row in head], expected)
    header = head[start].cells
    titles = [" ".join(map(text, row.cells)) for row in head[:start]]
    has_header = named or not (expected.is_data(header) or all(map(is_number, header)))
    if has_header:
        start += 1
    else:
        header = [""] * len(header)
    used = max(_width(row.cells) for row in head[max(start - 1, 0) :])
    columns = unique_names(header[:used])
    body = (row for row in chain(head[start:], filled) if row.cells != header)  # files joined end to end
    rows = (fitted(row, len(columns), separator) for row in body)
    return Table(name, columns, rows, has_header=has_header, titles=titles)


def unique_names(names: Iterable[Any]) -> list[str]:
    columns: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        column = text(name) or f"column_{position}"
        while column in columns:
            column = f"{column}_{position}"
        columns[column] = None
    return list(columns)


def _width(cells: list[Any]) -> int:
    """The position of the last cell that holds anything."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if text(cell)), 0)


def _named_rows(rows: list[list[Any]], expected: Expected) -> list[int]:
    """The rows above the data that have a known column's name."""
    named = []
    for index, (cells, below) in enumerate(zip(rows, [*rows[1:], []])):
        known = [position for position, cell in enumerate(cells) if key(cell) in expected.names]
        if not expected.is_data(cells):
            named += [index] if known else []
            continue
        # A heading such as `camphor` is also a molecule. It is a header if molecules stand under a known name.
        heads_molecules = expected.is_data([below[position] for position in known if position < len(below)])
        return [*named, index] if heads_molecules else named
    return named


def _header(rows: list[list[Any]], expected: Expected) -> tuple[int, bool]:
    """Which row is the header, and whether it names a column that the caller knows."""
    counts = [sum(bool(text(cell)) for cell in cells) for cells in rows]
    usual = sorted(counts)[len(counts) // 2]
    sure = [index for index, cells in enumerate(rows) if any(key(cell) in expected.sure for cell in cells)]
    named = sure or _named_rows(rows, expected)
    if named:
        return next((index for index in named if counts[index] >= usual - (usual > 2)), named[0]), True
    return next(i for i, cells in enumerate(rows) if counts[i] > usual / 2 or expected.is_data(cells)), False


def _fit(head: list[str], separator: str, expected: Expected) -> tuple[bool, bool, float, int]:
    """How well a separator explains the first lines; more is better."""
    try:
        rows = [cells for cells in csv.reader(head, delimiter=separator) if _width(cells)]
    except csv.Error:
        rows = []
    if not rows or (separator in ",;" and rows[0][0].startswith("InChI=")):  # an InChI holds both
        return False, False, 0, 0
    start, named = _header(rows, expected)
    width = len(rows[start])
    even = sum(len(cells) == width for cells in rows[start:]) / len(rows[start:])
    return named, width > 1 and (named or even > 0.8), even, width


def fitted(row: Row, width: int, separator: str) -> Row:
    cells = row.cells
    if len(cells) == width:
        return row
    if _width(cells) <= width:
        return Row(row.line, [*cells, *[None] * width][:width])
    joined = [*cells[: width - 1], separator.join("" if cell is None else str(cell) for cell in cells[width - 1 :])]
    problem = f"the row has {len(cells)} cells but the header has {width}; put quotes around text with {separator!r}"
    return Row(row.line, joined, problem if width > 1 else "")
