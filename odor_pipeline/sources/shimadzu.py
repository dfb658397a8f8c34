"""Shimadzu's text export: sections under names in brackets, for one run or several."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from odor_pipeline.errors import OdorError
from odor_pipeline.tables.files import lines, magic
from odor_pipeline.tables.layout import Expected, delimited
from odor_pipeline.tables.read import PARQUET, WORKBOOK
from odor_pipeline.tables.table import Table

_SECTION = re.compile(r"\[([^\]]+)\][\s,;]*")
_PEAK_TABLES = re.compile(r"(MC )?Peak Table.*")
_SAMPLE_NAME = re.compile(r"Sample Name[\t,;](.*)")


def is_export(path: Path) -> bool:
    if magic(path).startswith((*WORKBOOK, PARQUET)):
        return False
    return any(line.startswith(("[Header]", "[MC Peak Table]")) for line in islice(lines(path), 3))


def peak_tables(path: Path, expected: Expected) -> dict[str, Table]:
    """By the name of the sample."""
    tables: dict[str, Table] = {}
    sample = path.stem
    for title, body in _sections(lines(path)):
        for found in filter(None, map(_SAMPLE_NAME.match, body)):
            sample = found[1].strip() or sample
        start = next((i for i, line in enumerate(body) if line.startswith("Peak#")), None)
        if _PEAK_TABLES.fullmatch(title) and start is not None:
            name = f"{sample} ({len(tables) + 1})" if sample in tables else sample
            tables[name] = delimited(path.name, iter(body[start:]), expected)
    if not tables:
        raise OdorError(f"{path.name} has no peak table; export the qualitative peak table, with its areas")
    return tables


def _sections(text_lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    title, body = "", list[str]()
    for line in text_lines:
        if found := _SECTION.fullmatch(line):
            yield title, body
            title, body = found[1], []
        else:
            body.append(line)
    yield title, body
