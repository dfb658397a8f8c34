"""Ratings and measurements in a user's table: a column for each quantity, or a row for each value."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import pandas as pd

from odor_pipeline import quantities
from odor_pipeline.errors import OdorError
from odor_pipeline.quantities import BY_COLUMN, Quantity
from odor_pipeline.sources import columns
from odor_pipeline.sources.dilutions import dilution_reader
from odor_pipeline.sources.labels import flag, refuse_value_for_each_word
from odor_pipeline.sources.observed import OBSERVATION
from odor_pipeline.tables.table import Row, Table, decimal_mark, key, number, text

_QUANTITY = {"quantity", "attribute", "descriptor", "property"}
_VALUE = {"value", "rating", "score", "mean"}
_UNIT = {"scale", "unit", "units"}
NO_VALUES = "no values"
_SPREADS = {"sd", "std", "stdev", "se", "sem", "ci", "n", "min", "max"}
_RANGE = re.compile(r"\d\s*(-|–|to)\s*\+?\d")
MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null"}

# Headings that say what their numbers are, since they are those of our own output: the column, and its unit.
_OURS = {key(column): (column, each.unit) for column, each in BY_COLUMN.items() if column.startswith(("log_", "r_"))}
_OURS |= {"odorous": ("odorous", quantities.ODOROUS.unit), "substantivityhours": ("log_substantivity", "h")}
# Headings that need a unit or a scale, and the column of each.
_PLAIN = {key(column.removeprefix("r_")): column for column in quantities.RATINGS.columns} | {
    "intensity": "intensity",
    "pleasantness": "pleasantness",
    "vaporpressure": "log_vapor_pressure",
    "vapourpressure": "log_vapor_pressure",
    "thresholdair": "log_threshold_air",
    "thresholdinair": "log_threshold_air",
    "thresholdwater": "log_threshold_water",
    "thresholdinwater": "log_threshold_water",
    "substantivity": "log_substantivity",
}
_EXAMPLES = "`intensity (0-10)`, `pleasantness (1-9)`, `green (0-5)`, `threshold_air (ppb)` or `vapor_pressure (Pa)`"


class Cell(NamedTuple):
    heading: str
    unit: str  # from the row's own column of scales or units, if it has one
    content: object

    @property
    def scale(self) -> str:
        """Or its unit. The heading's comes before the row's."""
        return _bracketed(self.heading) or self.unit

    @property
    def has_range(self) -> bool:
        return bool(_RANGE.search(self.scale))


def column_named(heading: str) -> str | None:
    """Among the quantities' columns."""
    name = key(heading)
    return _OURS[name][0] if name in _OURS else _PLAIN.get(name)


def is_long(table: Table) -> bool:
    """Whether it has a row for each value."""
    return table.find(_QUANTITY) is not None and table.find(_VALUE) is not None


def from_table(
    table: Table,
    source: str,
    molecule: Callable[[Row], str],
    words: Collection[str],
    dilution: Callable[[Row], float] | None = None,
) -> pd.DataFrame:
    """A record for each value, with the `problem` that rejects it, if any.

    `words` are the catalogues' descriptors. Without `dilution`, that is read from its column.
    """
    rows, cells = table.sample(None), cells_by_line(table, molecule, words)
    found = [cell for each in cells.values() for cell in each]
    if not any(column_named(cell.heading) for cell in found):
        listed = ", ".join(table.columns)[:200]
        raise OdorError(f"no ratings or measurements among {listed}; name columns like {_EXAMPLES}")
    _refuse_undeclared(table, found)
    if not dilution:
        _require_dilutions(table, found)
    mark, dilution = decimal_mark([cell.content for cell in found]), dilution or dilution_reader(table)

    records = []
    for row in rows:
        shared = OBSERVATION | {"source": source, "record": f"row {row.line}", "input": molecule(row)}
        if not cells[row.line]:
            records.append(shared | {"problem": row.problem or NO_VALUES})
        for cell in cells[row.line]:
            try:
                column, unit = meaning_of(cell)
                record = {"quantity": column, "unit": unit, "value": value_of(cell, BY_COLUMN[column], mark)}
                if BY_COLUMN[column].rated:
                    record["concentration"] = dilution(row)
                records.append(shared | record | {"problem": row.problem})
            except OdorError as error:
                records.append(shared | {"problem": row.problem or f"{cell.heading}: {error}"})
    return pd.DataFrame(records)


def cells_by_line(table: Table, molecule: Callable[[Row], str], words: Collection[str]) -> dict[int, list[Cell]]:
    """Each row's values, less any spread of them."""
    if not is_long(table):
        refuse_value_for_each_word(table, molecule)
    return {row.line: list(_cells(table, row, words)) for row in table.sample(None)}


def _cells(table: Table, row: Row, words: Collection[str]) -> Iterator[Cell]:
    units, names = table.find(_UNIT), table.find(_QUANTITY)
    unit = "" if units is None else text(row.cells[units])
    if names is not None and (values := table.find(_VALUE)) is not None:
        found = [Cell(text(row.cells[names]), _bracketed(table.columns[values]) or unit, row.cells[values])]
    else:
        found = [Cell(name, unit, cell) for name, cell in zip(table.columns, row.cells) if _holds_values(name, words)]
    filled = [cell for cell in found if text(cell.content).lower() not in MISSING]
    return (cell for cell in filled if key(_after_brackets(cell.heading)) not in _SPREADS)


def _holds_values(heading: str, words: Collection[str]) -> bool:
    """Also if it is plainly meant to, so that it is rejected aloud. Other columns, such as a rater's, are left."""
    name = key(heading)
    if name in columns.IDENTITY | columns.DILUTION:
        return False
    has_scale = _RANGE.search(_bracketed(heading))
    return name in _OURS or name in _PLAIN or name in words or "threshold" in name or bool(has_scale)


def _bracketed(heading: str) -> str:
    found = re.search(r"[(\[]([^)\]]*)", heading)
    return found[1].strip() if found else ""


def _after_brackets(heading: str) -> str:
    return re.sub(r"^[^)\]]*[)\]]?", "", heading).strip()


def refuse_qualified(cell: Cell) -> None:
    if key(more := _after_brackets(cell.heading)) not in ("", "mean", "average", "avg", "at25c", "25c"):
        raise OdorError(f"{more!r} may change what it means; end the heading with its scale or unit")


def meaning_of(cell: Cell) -> tuple[str, str]:
    """The cell's column among the quantities', and its unit or scale."""
    name = key(cell.heading)
    refuse_qualified(cell)
    if name in _OURS:
        column, unit = _OURS[name]
        declared = cell.scale
        if BY_COLUMN[column].rated:
            return column, declared or unit
        states_a_unit = BY_COLUMN[column].units and declared and not _RANGE.search(declared)
        if states_a_unit and BY_COLUMN[column].size_of(re.sub(r"^log\d*", "", declared)) != 1:
            raise OdorError(f"it must be in {unit}; give values in another unit under a heading like {_EXAMPLES}")
        return column, unit
    if name not in _PLAIN:
        raise OdorError(f"it is no quantity, nor one of the 51 rated words; headings are like {_EXAMPLES}")
    if not cell.scale:
        raise OdorError("it has no scale or unit")
    return _PLAIN[name], cell.scale


def _refuse_undeclared(table: Table, cells: list[Cell]) -> None:
    if table.find(_UNIT) is None:
        for cell in cells:
            if key(cell.heading) in _PLAIN and not cell.scale:
                advice = f"give it in the heading, as in {_EXAMPLES}, or in a column `scale`"
                raise OdorError(f"the scale or unit of {cell.heading!r} is not known; {advice}")


def _require_dilutions(table: Table, cells: list[Cell]) -> None:
    named = filter(None, map(column_named, {cell.heading for cell in cells}))
    is_rated = any(BY_COLUMN[column].rated for column in named)
    if is_rated and table.find(columns.DILUTION) is None:
        raise OdorError("ratings depend on the dilution; give it in a column `dilution`, as 0.01, 1% or 1/100")


def value_of(cell: Cell, quantity: Quantity, mark: str) -> float:
    if quantity is not quantities.ODOROUS:
        return number(cell.content, mark)
    if (answer := flag(text(cell.content))) is None:
        raise OdorError(f"{text(cell.content)[:20]!r} is neither 1 nor 0")
    return float(answer)
