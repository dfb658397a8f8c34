"""QCM sensor runs, from the published workbooks and from users' tables."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from unicodedata import normalize

import numpy as np

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.tables.table import Row, Table, decimal_mark, is_number, key, number, text

SOLVENTS = {
    "acetaldehyde": "CC=O",
    "acetone": "CC(C)=O",
    "butanol-1": "CCCCO",
    "butanol-2": "CCC(C)O",
    "ethanol": "CCO",
    "MEK": "CCC(C)=O",
    "propanol-1": "CCCO",
    "propanol-2": "CC(C)O",
    "toluene": "Cc1ccccc1",
}
NO_HEADER = "it has no header row: a sensor trace needs a column `time`, one for the molecule, and one for each channel"
MAX_SHIFT = 10**6  # Hz
_NOT_CHANNELS = columns.ALL | columns.NUMBERING | {"date", "concentration", "temperature", "humidity"}


@dataclass
class Run:
    record: str
    sample: str  # a SMILES, CAS number or name
    instrument: str
    channels: list[str]
    times: np.ndarray = field(default_factory=lambda: np.empty(0))  # empty for a ready-made vector
    readings: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # (times or 1, channels), in Hz
    problem: str = ""
    names_instrument: bool = True  # if not, `instrument` is the name of its file


def published(files: dict[str, bytes]) -> list[Run]:
    """Workbooks with no header: coatings run down column 3, time is column 5, and the shifts follow it."""
    from python_calamine import load_workbook

    runs = []
    for path, content in files.items():
        grid = load_workbook(BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False).to_python()
        coatings = [text(row[3]) for row in grid if text(row[3])]
        values = np.array([row[5:] for row in grid], dtype=float)
        record = "/".join(Path(path).parts[-3:])
        instrument = f"kuznetsov-{len(coatings)}"
        runs.append(Run(record, SOLVENTS[Path(path).parent.name], instrument, coatings, values[:, 0], values[:, 1:]))
    return runs


def channel_columns(table: Table) -> list[int]:
    """The columns of numbers that no other meaning claims."""
    rows = table.sample()

    def numeric(index: int) -> bool:
        filled = [row.cells[index] for row in rows if text(row.cells[index])]
        return 0 < 2 * sum(map(is_number, filled)) >= len(filled)

    return [i for i, name in enumerate(table.columns) if key(name) not in _NOT_CHANNELS and numeric(i)]


def from_table(table: Table, sample: Callable[[Row], str] | None) -> list[Run]:
    """Runs from long or wide traces, or from one ready-made vector a row. `sample` reads a row's name."""
    if not table.has_header:
        raise OdorError(NO_HEADER)
    time, channel = table.find(columns.TIME), table.find(columns.CHANNEL)
    replicate, instrument = table.find(columns.REPLICATE), table.find(columns.INSTRUMENT)
    measured = channel_columns(table) if channel is None else [table.find(columns.VALUE) or 0]
    if not measured or (channel is not None and table.find(columns.VALUE) is None):
        raise OdorError(f"{table.name} has no sensor readings; its columns are {', '.join(table.columns)[:200]}")
    rows = table.sample(None)
    mark = decimal_mark([row.cells[i] for row in rows for i in (*measured, time) if i is not None])

    groups: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    name = device = repeat = ""
    for row in rows:
        cells = ["" if index is None else text(row.cells[index]) for index in (instrument, replicate)]
        given = [normalize("NFC", cell) for cell in (sample(row) if sample else "", *cells)]
        if time is None and channel is None:
            name, device, repeat = given[0], given[1], str(row.line)
        else:  # people name only the first reading of a run
            name, device, repeat = (new or old for new, old in zip(given, (name, device, repeat)))
        groups[name, device, repeat].append(row)

    if time is None:
        _refuse_unnamed_time(table, rows, sample, measured)
    runs = []
    for (name, device, _), group in groups.items():
        run = Run(
            f"row {group[0].line}",
            name,
            device or re.sub(r"(\.[A-Za-z]\w*)?(\.gz)?$", "", table.name, count=1),
            [],
            names_instrument=bool(device),
        )
        try:
            readings = _readings(table, group, time, channel, measured, mark)
        except OdorError as error:
            run.problem = str(error)
        else:
            run.channels = sorted(readings, key=_natural)
            times = sorted(readings[run.channels[0]])
            if any(readings[each].keys() != set(times) for each in run.channels):
                run.problem = "the channels were not all read at the same times"
            elif time is not None and len(times) < 2:
                raise OdorError(
                    f"{table.name}, {run.record}: a trace of one reading; is its name or replicate mistyped?"
                )
            else:
                run.readings = np.array([[readings[each][moment] for each in run.channels] for moment in times])
                run.times = np.array([] if time is None else times)
                if time is None and np.abs(run.readings).max() > MAX_SHIFT:
                    run.problem = "these are frequencies, not responses; a trace needs a column called `time`"
        runs.append(run)
    return runs


def _refuse_unnamed_time(
    table: Table, rows: list[Row], sample: Callable[[Row], str] | None, measured: list[int]
) -> None:
    """Four rows of one sample with a column that counts up evenly are a trace, not four vectors."""
    if len(head := rows[:4]) == 4 and (sample is None or len(set(map(sample, head)) - {""}) == 1):
        for index in measured:
            with suppress(OdorError):
                steps = np.diff([number(text(row.cells[index]).replace(",", ".")) for row in head])
                if steps[0] > 0 and np.allclose(steps, steps[0]):
                    break
        else:
            return
        raise OdorError(f"{table.name}: column {table.columns[index]!r} looks like the time of a trace; call it `time`")


def _readings(
    table: Table, rows: list[Row], time: int | None, channel: int | None, measured: list[int], mark: str
) -> dict[str, dict[float, float]]:
    """Channel to time to reading."""
    readings: dict[str, dict[float, float]] = defaultdict(dict)
    # In a file of several instruments, each leaves the others' columns empty.
    used = [index for index in measured if any(text(row.cells[index]) for row in rows)] or measured
    names = {index: table.columns[index].casefold() for index in used}
    for row in rows:
        try:
            if row.problem:
                raise OdorError(row.problem)
            moment = 0.0 if time is None else number(row.cells[time], mark)
            for index in used:
                name = names[index] if channel is None else text(row.cells[channel]).casefold()
                if moment in readings[name]:
                    raise OdorError(f"a second reading at time {moment:g}; number the runs in a `replicate` column")
                readings[name][moment] = number(row.cells[index], mark)
        except OdorError as error:
            raise OdorError(f"row {row.line}: {error}") from error
    return readings


def _natural(name: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
