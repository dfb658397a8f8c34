"""Odor labels in a user's table: one column of descriptors, or one 0/1 column each."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.tables.table import Row, Table, is_number, key, number, text

TermReader = Callable[[Row], list[str]]

_WORDS = dict.fromkeys(["true", "yes", "y", "x", "wahr", "vrai", "ja"], True)
_WORDS |= dict.fromkeys(["", "false", "no", "n", "falsch", "faux", "nein"], False)


@lru_cache(1024)
def _flag(written: str) -> bool | None:
    """None for a cell that says neither yes nor no."""
    if is_number(written):
        with suppress(OdorError):
            return {0.0: False, 1.0: True}.get(number(written.replace(",", ".")))
    return _WORDS.get(written.lower())


def flag_columns(table: Table) -> list[int]:
    rows, claimed = table.sample(1000), columns.ALL - {"chemical"} | columns.NUMBERING  # `chemical` is also a smell

    def flags(index: int) -> bool:
        """A few bad cells reject their rows; they must not hide the column."""
        cells = [cell for row in rows if (cell := text(row.cells[index]))]
        others = [cell for cell in cells if _flag(cell) is None]
        return len(others) <= len(cells) * (0.25 if any(map(is_number, others)) else 0.5)

    return [i for i, name in enumerate(table.columns) if key(name) not in claimed and flags(i)]


def listed_terms(table: Table) -> TermReader | None:
    """How to read a row's terms from columns of descriptors, if the table has any."""
    rows = table.sample()
    named = {
        i: name
        for i, column in enumerate(table.columns)
        if (name := key(column).rstrip("0123456789")) in columns.DESCRIPTORS
    }
    worded = [
        i
        for i in named
        if not any(is_number(row.cells[i]) for row in rows) or any(text(row.cells[i]).isalpha() for row in rows)
    ]
    # A `label` may also be what is written on the bottle.
    listed = [i for i in worded if named[i] != "label"] or ([] if flagged_terms(table) else worded)
    return (lambda row: [term for index in listed for term in split_terms(row.cells[index])]) if listed else None


def flagged_terms(table: Table) -> TermReader | None:
    """How to read them from 0/1 columns, if it has those."""
    flagged = flag_columns(table)
    if not any(text(row.cells[index]) for row in table.sample(1000) for index in flagged):
        return None

    def terms(row: Row) -> list[str]:
        cells = {table.columns[index]: text(row.cells[index]) for index in flagged}
        for name, cell in cells.items():
            if _flag(cell) is None:
                raise OdorError(f"column {name!r} holds {cell[:20]!r}, which is neither 0 nor 1")
        return [name for name, cell in cells.items() if _flag(cell)]

    return terms


def split_terms(cell: object) -> list[str]:
    terms = (term.strip(" \t\xa0'\"[]{}.") for term in re.split(r"[,;|/\n\r&]| and ", text(cell)))
    return [term for term in terms if term.lower() not in {"", "-", "n", "a", "na", "nan", "null", "none", "?", "#n"}]
