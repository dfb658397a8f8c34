"""Read one of the user's files: labels, spectra or QCM measurements, told apart by content."""

from pathlib import Path

import pandas as pd

from odor_pipeline.curation.identifiers import Directory
from odor_pipeline.curation.records import REJECT, with_structures
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.features import measurements
from odor_pipeline.sources import columns, labels, published, qcm, spectra
from odor_pipeline.sources.inbox import MAX_BYTES
from odor_pipeline.tables.files import lines, unpacked
from odor_pipeline.tables.read import read_table
from odor_pipeline.tables.table import Table, key, text

MIN_CHANNELS_BESIDE_LABELS = 8  # fewer numbers in a label table are taken for doses, weights and the like

Found = dict[str, measurements.Kept]  # by the warehouse table that the rows go to


def read_file(path: Path, source: str, directory: Directory) -> Found:
    with unpacked(path, MAX_BYTES) as plain:
        if spectra.holds_records(plain):
            return {
                "spectrum_records": measurements.spectrum_records(
                    source, spectra.parse_records(lines(plain)), directory
                )
            }
        with read_table(plain, directory.expected, MAX_BYTES) as table:
            if spectra.is_spectra_table(table):
                return {"spectrum_records": measurements.spectrum_records(source, spectra.from_table(table), directory)}
            return _labels_and_runs(table, source, directory)


def _labels_and_runs(table: Table, source: str, directory: Directory) -> Found:
    identity, found = directory.column(table), {}
    channels, flags = set(qcm.channel_columns(table)), set(labels.flag_columns(table))
    traces = any(table.find(names) is not None for names in (columns.TIME, columns.CHANNEL))
    least = 1 if table.find(columns.INSTRUMENT) is not None else MIN_CHANNELS_BESIDE_LABELS
    # A quiet channel may read only 0 and 1, so flags mean labels only where they outnumber the other numbers.
    terms = labels.term_reader(table, flags=not traces and len(flags) >= len(channels - flags))
    if terms and not traces:
        found["records"] = _label_records(table, identity, terms, source, directory)
    if traces or len(channels - flags) >= (least if terms else 2):
        found["qcm_runs"] = measurements.run_records(source, qcm.from_table(table, identity), directory)
    if not found:
        listed = ", ".join(table.columns)[:300]
        raise OdorError(f"no column of descriptors (call it `odor`), 0/1 columns, peaks or readings among {listed}")
    return found


def _label_records(
    table: Table, identity: int, terms: labels.TermReader, source: str, directory: Directory
) -> measurements.Kept:
    rows = table.sample(None)
    listed, problems = [], []
    for row in rows:
        try:
            listed.append(terms(row))
            problems.append(row.problem or ("" if any(map(trade_term, listed[-1])) else "no descriptors"))
        except OdorError as error:
            listed.append([])
            problems.append(row.problem or str(error))
    naming = [i for i, name in enumerate(table.columns) if key(name) in columns.NAME]
    numbers = [i for i, name in enumerate(table.columns) if key(name) in columns.CAS]
    records = published.records(
        source=source,
        record=[f"row {row.line}" for row in rows],
        input=[text(row.cells[identity]) for row in rows],
        name=[text(row.cells[naming[0]]) if naming else "" for row in rows],
        aliases=[[text(row.cells[index]) for index in numbers] for row in rows],
        terms=listed,
    )
    records = with_structures(records, directory)
    records["reason"] = pd.Series(problems).where(lambda problem: problem != "", records.reason)
    return records[records.reason == ""], records.loc[records.reason != "", REJECT]
