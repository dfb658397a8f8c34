"""The columns of a formula that hold shares of the whole: parts, weights, percentages or peak areas."""

import re

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.tables.table import Row, Table, decimal_mark, key, number, text

_WITH_UNIT = re.compile(r"(.*\d)\s*(kg|g|mg|%)", re.IGNORECASE)
_GRAMS = {"kg": 1000, "g": 1, "mg": 1e-3}
_TRACE = re.compile(r"|-|–|t|tr\.?|traces?|n\.?d\.?|<.*", re.IGNORECASE)
_OF_A_SAMPLE = re.compile(r"(.+\.\w+) peak area", re.IGNORECASE)  # as MZmine heads them
_OF_A_STOCK = re.compile(r"dil|stock|strength|solution|verd", re.IGNORECASE)
_QUANTITY = re.compile(r"[\d.,/: ]*\d([eE][-+]?\d+)?\s*(%.*|[^\W\d]{0,6})")  # a number, and perhaps a unit
TOLERANCE = 0.01  # between two columns' shares, which are rounded


class Amounts:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.by_sample = {
            found[1]: i for i, name in enumerate(table.columns) if (found := _OF_A_SAMPLE.fullmatch(name))
        }
        named = [i for i, name in enumerate(table.columns) if key(name) in columns.AMOUNT or name.strip() == "%"]
        rows = table.sample(None)
        self.columns = list(self.by_sample.values()) or [i for i in named if any(text(row.cells[i]) for row in rows)]
        self.are_areas = any("area" in key(table.columns[index]) for index in self.columns)
        self._marks = {}
        if self.columns:
            self._refuse_what_would_change_them()
        for index in self.columns:
            parts = [_split(cell) for cell in {row.cells[index] for row in rows}]
            units = {unit for value, unit in parts if not _TRACE.fullmatch(text(value))}
            if len(units) > 1 and not units <= set(_GRAMS):
                raise OdorError(f"column {table.columns[index]!r} mixes units; give every amount in the same one")
            self._marks[index] = decimal_mark([value for value, _ in parts])

    def _refuse_what_would_change_them(self) -> None:
        for index, name in enumerate(self.table.columns):
            if key(name) in ("unit", "units", "uom"):
                if len({text(row.cells[index]).lower() for row in self.table.sample(None)} - {""}) > 1:
                    raise OdorError(f"column {name!r} mixes units; give every amount in the same one")
            elif key(name) not in columns.DILUTION and _OF_A_STOCK.search(name) and self._holds_numbers(index):
                raise OdorError(f"if column {name!r} holds stocks' strengths, call it `dilution %`; if not, remove it")

    def _holds_numbers(self, index: int) -> bool:
        cells = [text(row.cells[index]) for row in self.table.sample() if text(row.cells[index])]
        return 2 * sum(bool(_QUANTITY.fullmatch(cell)) for cell in cells) > len(cells)

    def samples(self, blend: str) -> list[tuple[str, int | None]]:
        """The name of each blend that a group of rows holds, and the column of its amounts."""
        return list(self.by_sample.items()) or [(blend, self.columns[0] if self.columns else None)]

    def of(self, row: Row, index: int) -> float | None:
        value, unit = _split(row.cells[index])
        if _TRACE.fullmatch(text(value)):
            return None
        if (amount := number(value, self._marks[index])) < 0:
            raise OdorError(f"the amount {amount:g} is negative")
        return amount * _GRAMS.get(unit, 1)

    def disagreement(self, rows: list[Row]) -> str:
        """Several columns, such as grams and percentages, must give the same shares."""
        if self.by_sample or len(self.columns) < 2:
            return ""
        try:
            amounts = [[self.of(row, index) or 0 for row in rows] for index in self.columns]
        except OdorError as error:
            return str(error)
        first, *others = ([each / (sum(column) or 1) for each in column] for column in amounts)
        if any(abs(a - b) > TOLERANCE for other in others for a, b in zip(first, other)):
            both = " and ".join(repr(self.table.columns[index]) for index in self.columns)
            return f"columns {both} give different shares; remove one, or call a stock's strength `dilution %`"
        return ""

    def refuse_unnamed(self, grouping: int | None) -> None:
        """With no amounts the ingredients are equally intense, which must not befall a column of another name."""
        harmless = columns.IDENTITY | columns.NUMBERING | columns.SAMPLE | {""}
        for index, name in enumerate(self.table.columns):
            if index != grouping and key(name) not in harmless and self._holds_numbers(index):
                advice = "if they are amounts, call it `parts`, `grams`, `percent` or `area`, and if not, remove it"
                raise OdorError(f"column {name!r} holds numbers; {advice}")


def _split(cell: object) -> tuple[object, str]:
    """A number, and the unit after it if there is one."""
    found = _WITH_UNIT.fullmatch(cell.strip()) if isinstance(cell, str) else None
    return (found[1], found[2].lower()) if found else (cell, "")
