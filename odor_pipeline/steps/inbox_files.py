"""Read one of the user's files: labels, spectra or QCM measurements, told apart by content."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from odor_pipeline.curation.dataset import INBOX
from odor_pipeline.curation.identifiers import Directory
from odor_pipeline.curation.records import REJECT, with_structures
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.features import measurements
from odor_pipeline.sources import columns, labels, published, qcm, spectra
from odor_pipeline.sources.inbox import MAX_BYTES
from odor_pipeline.tables.files import lines, unpacked
from odor_pipeline.tables.read import read_table
from odor_pipeline.tables.table import Row, Table, key, text

MIN_UNNAMED_CHANNELS = 8  # fewer numbers, unless numbered or beside an instrument, are taken for doses and the like

Found = dict[str, measurements.Kept]  # by the warehouse table that the rows go to


@dataclass(frozen=True)
class Reader:
    directory: Directory
    words: Collection[str]  # the descriptors that the pinned sources use

    def read(self, inbox: Path, name: str) -> Found:
        with unpacked(inbox / name, MAX_BYTES) as plain:
            if spectra.holds_records(plain):
                found = spectra.parse_records(lines(plain))
                return {"spectrum_records": measurements.spectrum_records(INBOX + name, found, self.directory)}
            with read_table(plain, self.directory.expected, MAX_BYTES) as table:
                table.name = name
                return self._table(table)

    def _table(self, table: Table) -> Found:
        source, found, rows = INBOX + table.name, {}, table.sample(None)
        terms, keys = labels.listed_terms(table), set(map(key, table.columns))
        peaks = bool(keys & columns.MZ and keys & columns.INTENSITY)
        traces = bool(keys & (columns.TIME | columns.CHANNEL))
        if terms and (peaks or traces):  # beside descriptors, one mass or time for each molecule is only a note
            molecule = self.directory.column(table)
            repeated = 2 * len({text(row.cells[molecule]) for row in rows} - {""}) <= len(rows)
            peaks, traces = peaks and repeated, traces and repeated
        if peaks or spectra.has_mass_columns(table):
            found["spectrum_records"] = measurements.spectrum_records(source, spectra.from_table(table), self.directory)
        elif traces or self._has_vectors(table, labelled=bool(terms)):
            runs = qcm.from_table(table, self.directory.column(table))
            found["qcm_runs"] = measurements.run_records(source, runs, self.directory)
        if terms and (peaks or traces):
            rows = [row for row in rows if terms(row)]
        if rows and (terms := terms or (None if found else labels.flagged_terms(table))):
            found["records"] = self._label_records(table, rows, terms)
        if not found:
            listed = ", ".join(table.columns)[:300]
            raise OdorError(f"no column of descriptors (call it `odor`), 0/1 columns, peaks or readings among {listed}")
        return found

    def _has_vectors(self, table: Table, labelled: bool) -> bool:
        flags = labels.flag_columns(table)
        names = [table.columns[index] for index in qcm.channel_columns(table) if index not in flags]
        rated = [name for name in names if trade_term(name) in self.words]
        if rated and not labelled:
            raise OdorError(f"column {rated[0]!r} holds ratings; give each descriptor as 1 or 0")
        # A quiet channel may read only 0 and 1, so flags mean labels only where they outnumber the other numbers.
        if rated or not names or (len(flags) >= len(names) and not labelled):
            return False
        numbered = len(names) > 1 and all(name[-1].isdigit() for name in names)
        return numbered or len(names) >= MIN_UNNAMED_CHANNELS or table.find(columns.INSTRUMENT) is not None

    def _separated(self, term: str) -> list[str]:
        """`fruity green waxy` is three descriptors, and `black currant` one."""
        parts = list(filter(None, map(trade_term, term.split())))
        return parts if trade_term(term) not in self.words and all(part in self.words for part in parts) else [term]

    def _label_records(self, table: Table, rows: list[Row], terms: labels.TermReader) -> measurements.Kept:
        listed, problems = [], []
        for row in rows:
            try:
                listed.append([part for term in terms(row) for part in self._separated(term)])
                problems.append(row.problem or ("" if any(map(trade_term, listed[-1])) else "no descriptors"))
            except OdorError as error:
                listed.append([])
                problems.append(row.problem or str(error))
        identity, flags = self.directory.column(table), labels.flag_columns(table)
        naming = [i for i, name in enumerate(table.columns) if key(name) in columns.NAME and i not in flags]
        numbers = [i for i, name in enumerate(table.columns) if key(name) in columns.CAS]
        records = published.records(
            source=INBOX + table.name,
            record=[f"row {row.line}" for row in rows],
            input=[text(row.cells[identity]) for row in rows],
            name=[text(row.cells[naming[0]]) if naming else "" for row in rows],
            aliases=[[text(row.cells[index]) for index in numbers] for row in rows],
            terms=listed,
        )
        records = with_structures(records, self.directory)
        records["reason"] = [problem or reason for problem, reason in zip(problems, records.reason)]
        return records[records.reason == ""], records.loc[records.reason != "", REJECT]
