"""Dilutions as chemists write them: 0.01, 1%, 1/100 or `neat`."""

import re
from collections.abc import Callable, Collection

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.tables.table import Row, Table, decimal_mark, is_number, key, number, text

_RATIO = re.compile(r"1\s*(?:/|:|in)\s*(\d{1,3}(?:[,. ]\d{3})+|\d+)")
_UNITS = {"": 1, "fraction": 1, "v/v": 1, "w/w": 1, "%": 1e-2, "%v/v": 1e-2, "%w/w": 1e-2, "ppm": 1e-6}


def dilution_reader(table: Table, names: Collection[str] = columns.DILUTION) -> Callable[[Row], float]:
    """The fraction in a row's column of dilutions. A bare number is a fraction, unless the heading has a unit."""
    index = table.find(names)
    if index is None:
        return lambda row: fraction("")
    heading, cells = table.columns[index], list(dict.fromkeys(row.cells[index] for row in table.sample(None)))
    unit = re.sub(r"^[A-Za-z_.]+( at\b)?|[()\[\] ]", "", heading).lower()
    if unit not in _UNITS:
        raise OdorError(f"column {heading!r} must hold fractions, or be headed with (%) or (ppm)")
    mark = decimal_mark([cell.partition("%")[0] for cell in cells if isinstance(cell, str)])
    bare = [number(cell, mark) for cell in cells if is_number(cell)]
    if bare and not unit:
        _refuse_units_apart(table, index)
    if bare and _UNITS[unit] == 1 and max(bare) > 1:
        advice = f"head it `{heading} (%)` if it holds percentages, or write 1/100"
        raise OdorError(f"column {heading!r} holds {max(bare):g}, which is no fraction; {advice}")
    if bare and "%" in unit and max(bare) <= 1 and table.name.lower().endswith((".xlsx", ".xls", ".xlsm")):
        raise OdorError(  # a cell that is formatted to show 10% holds 0.1
            f"{max(bare):g} under {heading!r} could be {max(bare):g}% or {100 * max(bare):g}%; take the % out of the "
            "heading, and give fractions or cells formatted as percentages"
        )
    return lambda row: fraction(row.cells[index], mark, _UNITS[unit])


def _refuse_units_apart(table: Table, index: int) -> None:
    """A column of units just after the dilutions, or with percentages, is theirs."""
    for other, heading in enumerate(table.columns):
        if key(heading).endswith(("unit", "units")):
            units = {text(row.cells[other]).lower() for row in table.sample(None)}
            if "%" in units or (other == index + 1 and units & {"ppm", "ppb", "mm", "m", "mg/l"}):
                raise OdorError(f"write each dilution with its unit, as in 1%, and not with {heading!r} beside it")


def fraction(cell: object, mark: str = ".", unit: float = 1) -> float:
    written = text(cell).lower()
    if not written:
        raise OdorError("no dilution is given")
    if written in ("neat", "pure", "undiluted"):
        return 1
    if ratio := _RATIO.fullmatch(written):
        parts = int(re.sub(r"\D", "", ratio[1]))
        value = 1 / parts if parts else 0
    elif "%" in written:  # the solvent may follow
        value = number(written.partition("%")[0], mark) / 100
    else:
        value = number(cell, mark) * unit
    if not 0 < value <= 1:
        raise OdorError(f"the dilution {written[:20]!r} is not above 0 and at most 1 (100%)")
    return value
