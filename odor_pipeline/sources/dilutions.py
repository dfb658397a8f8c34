"""Dilutions as chemists write them: 0.01, 1%, 1/100 or `neat`."""

import re
from collections.abc import Callable

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.tables.table import Row, Table, decimal_mark, is_number, number, text

_RATIO = re.compile(r"1\s*(?:/|:|in)\s*(\d{1,3}(?:[,. ]\d{3})+|\d+)")
_UNITS = {"": 1, "fraction": 1, "v/v": 1, "w/w": 1, "%": 1e-2, "%v/v": 1e-2, "%w/w": 1e-2, "ppm": 1e-6}


def dilution_reader(table: Table) -> Callable[[Row], float]:
    """The fraction in a row's column of dilutions. A bare number is a fraction, unless the heading has a unit."""
    index = table.find(columns.DILUTION)
    if index is None:
        return lambda row: fraction("")
    heading, cells = table.columns[index], [row.cells[index] for row in table.sample(None)]
    unit = re.sub(r"^[A-Za-z_.]+|[()\[\] ]", "", heading).lower()
    if unit not in _UNITS:
        raise OdorError(f"column {heading!r} must hold fractions, or be headed with (%) or (ppm)")
    mark = decimal_mark([text(cell).rstrip("% ") if isinstance(cell, str) else cell for cell in cells])
    if _UNITS[unit] == 1 and (over := [cell for cell in cells if is_number(cell) and number(cell, mark) > 1]):
        advice = f"head it `{heading} (%)` if it holds percentages, or write 1/100"
        raise OdorError(f"column {heading!r} holds {text(over[0])}, which is no fraction; {advice}")
    return lambda row: fraction(row.cells[index], mark, _UNITS[unit])


def fraction(cell: object, mark: str = ".", unit: float = 1) -> float:
    written = text(cell).lower()
    if not written:
        raise OdorError("no dilution is given")
    if written in ("neat", "pure", "undiluted"):
        return 1
    if ratio := _RATIO.fullmatch(written):
        parts = int(re.sub(r"\D", "", ratio[1]))
        value = 1 / parts if parts else 0
    elif written.endswith("%"):
        value = number(written.rstrip("% "), mark) / 100
    else:
        value = number(cell, mark) * unit
    if not 0 < value <= 1:
        raise OdorError(f"the dilution {written[:20]!r} is not above 0 and at most 1 (100%)")
    return value
