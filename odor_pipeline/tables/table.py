"""A table as read from a file: named columns and a stream of rows."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from math import isfinite
from typing import Any, NamedTuple
from unicodedata import normalize

from odor_pipeline.errors import OdorError


class Row(NamedTuple):
    line: int  # as an editor or spreadsheet numbers it
    cells: list[Any]
    problem: str = ""  # why the row cannot be trusted, if it cannot


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: Iterator[Row]
    types: dict[str, Any] = field(default_factory=dict)  # Arrow types of the columns that are not text
    structure: str | None = None  # the structure column, where the format itself says which it is
    has_header: bool = True
    titles: list[str] = field(default_factory=list)  # the lines above the header

    def sample(self, size: int | None = 100) -> list[Row]:
        """The first rows, or with None all of them, which stay in the stream."""
        head = list(islice(self.rows, size))
        self.rows = chain(head, self.rows)
        return head

    def find(self, names: Collection[str]) -> int | None:
        """The position of the column that has one of these names, if there is one."""
        found = [index for index, column in enumerate(self.columns) if key(column) in names]
        if len(found) > 1:
            both = " and ".join(repr(self.columns[index]) for index in found)
            raise OdorError(f"{self.name}: columns {both} mean the same thing; rename or remove one")
        return found[0] if found else None


def key(name: Any) -> str:
    """A column name without case, punctuation or a unit in brackets: `Time (s)` gives `time`."""
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w)\s*[(\[].*", "", text(name).casefold()))


def text(cell: Any) -> str:
    return "" if cell is None or (isinstance(cell, float) and cell != cell) else str(cell).strip()


def is_number(cell: Any) -> bool:
    return bool(re.fullmatch(r"[-+−]?[\d.,]*\d[\d.,\s']*([eE][-+]?\d+)?", normalize("NFKC", text(cell)[:100])))


def decimal_mark(cells: Collection[Any]) -> str:
    """Whether these numbers, all from one file, are written with a decimal point or a decimal comma."""
    written = [normalize("NFKC", cell).strip() for cell in cells if isinstance(cell, str) and is_number(cell)]
    unclear = []
    for number in written:
        marks = re.findall(r"[.,]", number)
        if len(set(marks)) == 2:
            return marks[-1]
        if len(marks) > 1:  # 10,000,000
            return "." if marks[0] == "," else ","
        if marks and not re.fullmatch(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}", number):
            return marks[0]
        if marks == [","]:
            unclear.append(number)
    if unclear:
        raise OdorError(f"the comma in {unclear[0]!r} could mark decimals or thousands; save numbers without grouping")
    return "."


def number(cell: Any, mark: str = ".") -> float:
    """The finite number in a cell, given the file's decimal mark."""
    written = normalize("NFKC", text(cell)).replace("−", "-")
    if isinstance(cell, str):
        grouping = rf"(?<=\d)[\s'{',' if mark == '.' else '.'}](?=\d{{3}}(?!\d))"
        written = re.sub(grouping, "", written).replace(mark, ".")
    try:
        value = float(written)
    except ValueError:
        value = float("nan")
    if not isfinite(value):
        raise OdorError(f"{text(cell)[:40]!r} is not a number")
    return value
