"""Odor labels in a user's table: columns of descriptors, or one 0/1 column each."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.tables.table import Row, Table, is_number, key, number, text


class Terms(NamedTuple):
    present: list[str]
    absent: list[str] | None = None  # if it is given, a word in neither list is unknown


TermReader = Callable[[Row], Terms]

_VALUES = {"value", "rating", "score", "mean", "intensity", "present", "presence", "applies", "label", "y"}
_WORDS = dict.fromkeys(["true", "yes", "y", "x", "wahr", "vrai", "ja"], True)
_WORDS |= dict.fromkeys(["false", "no", "n", "falsch", "faux", "nein"], False)


@lru_cache(1024)
def flag(written: str) -> bool | None:
    """None for a cell that says neither yes nor no."""
    if is_number(written):
        with suppress(OdorError):
            return {0.0: False, 1.0: True}.get(number(written.replace(",", ".")))
    return _WORDS.get(written.lower())


def flag_columns(table: Table) -> list[int]:
    """Those that hold yes and no. A few bad cells reject their rows; they must not hide the column."""
    rows, claimed = table.sample(None), columns.ALL - {"chemical"} | columns.NUMBERING  # `chemical` is also a smell

    def holds_flags(index: int) -> bool:
        cells = [cell for row in rows if (cell := text(row.cells[index]))]
        others = [cell for cell in cells if flag(cell) is None]
        return bool(cells) and len(others) <= len(cells) * (0.25 if any(map(is_number, others)) else 0.5)

    return [i for i, name in enumerate(table.columns) if key(name) not in claimed and holds_flags(i)]


def word_columns(table: Table) -> list[int]:
    """Those that list descriptors. A `label` may also be what is written on the bottle, so it is the last resort."""
    rows = table.sample(None)

    def holds_words(index: int) -> bool:
        cells = [cell for row in rows if (cell := text(row.cells[index]))]
        return bool(cells) and (not any(map(is_number, cells)) or any(map(str.isalpha, cells)))

    names = [key(column).rstrip("0123456789") for column in table.columns]
    worded = [i for i, name in enumerate(names) if name in columns.DESCRIPTORS and holds_words(i)]
    return [i for i in worded if names[i] != "label"] or ([] if worded and flag_columns(table) else worded)


def refuse_value_for_each_word(table: Table, molecule: Callable[[Row], str]) -> None:
    """In a table with a row for each molecule and word, and a value beside it, some of those words are absent."""
    rows, worded = table.sample(None), word_columns(table)
    named = [index for index, name in enumerate(table.columns) if key(name) in _VALUES and index not in worded]
    valued = [i for i in named if any(is_number(row.cells[i]) or flag(text(row.cells[i])) is not None for row in rows)]
    if len(worded) != 1 or not valued:
        return
    terms = [split_terms(row.cells[worded[0]]) for row in rows]
    pairs = {(molecule(row), *own) for row, own in zip(rows, terms)}
    if max(map(len, terms)) == 1 and len(pairs) > len({pair[0] for pair in pairs}):
        raise OdorError(
            f"column {table.columns[valued[0]]!r} seems to give each word a value; for labels, give each word a column "
            "of 1 and 0, and for ratings, call the two columns `attribute` and `value`"
        )


def listed_terms(indices: list[int]) -> TermReader:
    return lambda row: Terms([term for index in indices for term in split_terms(row.cells[index])])


def flagged_terms(table: Table, indices: list[int]) -> TermReader:
    """Beside a 0 anywhere in the table, a blank is unknown. With only marks and blanks, it is a no."""
    says_no = any(flag(text(row.cells[index])) is False for row in table.sample(None) for index in indices)

    def terms(row: Row) -> Terms:
        cells = {table.columns[index]: cell for index in indices if (cell := text(row.cells[index]))}
        for name, cell in cells.items():
            if flag(cell) is None:
                raise OdorError(f"column {name!r} holds {cell[:20]!r}, which is neither 0 nor 1")
        present = [name for name, cell in cells.items() if flag(cell)]
        return Terms(present, [name for name, cell in cells.items() if not flag(cell)] if says_no else None)

    return terms


def split_terms(cell: object) -> list[str]:
    terms = (term.strip(" \t\xa0'\"[]{}.") for term in re.split(r"[,;|/\n\r&]| and ", text(cell)))
    return [term for term in terms if term.lower() not in {"", "-", "n", "a", "na", "nan", "null", "none", "?", "#n"}]
