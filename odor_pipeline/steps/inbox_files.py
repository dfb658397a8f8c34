"""Read one of the user's files as the kind that its folder declares: labels, ratings, measurements or names."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from odor_pipeline.curation.dataset import INBOX
from odor_pipeline.curation.observations import checked, rejects_of
from odor_pipeline.curation.records import REJECT, with_structures
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.features import measurements
from odor_pipeline.names.directory import Directory
from odor_pipeline.names.molecule_column import expected, molecule_column
from odor_pipeline.names.own import read_names
from odor_pipeline.sources import columns, labels, published, qcm, ratings, spectrum_records, spectrum_tables
from odor_pipeline.sources.inbox import MAX_BYTES
from odor_pipeline.steps import inbox_blends
from odor_pipeline.tables.files import lines, unpacked
from odor_pipeline.tables.read import read_table
from odor_pipeline.tables.table import Row, Table, key, text

FOLDERS = ("labels", "ratings", "blends", "spectra", "qcm", "names")
_DECLARE = "move it into labels/, ratings/, blends/, spectra/, qcm/ or names/ in the inbox, to say what it holds"
_OUR_COLUMNS = {
    "modelversion",
    "indomain",
    "nearestsimilarity",
    "nearestodors",
    "otherneighbours",
    "intensitylow",
    "blendversion",
}

Found = dict[str, measurements.Kept]  # by the warehouse table that the rows go to


@dataclass(frozen=True)
class Reader:
    directory: Directory
    words: Collection[str]  # the descriptors that the pinned sources use

    def read(self, inbox: Path, name: str) -> Found:
        folder, _, inner = name.partition("/")
        declared = folder.lower() if inner and folder.lower() in FOLDERS else None
        with unpacked(inbox / name, MAX_BYTES) as plain:
            if spectrum_records.holds_records(plain):
                if declared not in (None, "spectra"):
                    raise OdorError(f"it holds mass spectra, and is in {folder}/; move it into spectra/")
                found = spectrum_records.parse_records(lines(plain))
                return {"spectrum_records": measurements.spectrum_records(INBOX + name, found, self.directory)}
            with read_table(plain, expected(self.directory), MAX_BYTES) as table:
                table.name = inner if declared else name  # an unnamed instrument is called after it
                self.refuse_unfit(table)
                return self.of_table(table, INBOX + name, declared or self._unmistakable_kind(table))

    def refuse_unfit(self, table: Table) -> None:
        if not table.has_header:
            raise OdorError(f"{qcm.NO_HEADER}; any other table needs its columns named too")
        for column in table.columns:
            name = column.lower().removeprefix("odor_")
            if key(name) in _OUR_COLUMNS or (name.startswith("p_") and trade_term(name[2:]) in self.words):
                raise OdorError(f"column {column!r} shows that these are our own predictions, which are not data")

    def _unmistakable_kind(self, table: Table) -> str:
        """For a file in no folder of ours."""
        keys = set(map(key, table.columns))
        if (keys & (columns.MZ - {"mass"}) and keys & columns.INTENSITY) or spectrum_tables.has_mass_columns(table):
            return "spectra"
        numbered = [i for i in qcm.channel_columns(table) if table.columns[i][-1].isdigit()]
        is_long = keys & columns.TIME and keys & columns.CHANNEL
        if is_long or (len(numbered) > 1 and keys & (columns.TIME | columns.INSTRUMENT)):
            return "qcm"
        may_be_measured = len(numbered) > 1 or keys & (columns.TIME | columns.CHANNEL | columns.INSTRUMENT)
        if may_be_measured or (keys & columns.MZ and keys & columns.INTENSITY):
            raise OdorError(f"its numbers could be several things; {_DECLARE}")
        if any(key(table.columns[index]) != "label" for index in labels.word_columns(table)):
            return "labels"
        flagged = [table.columns[index] for index in labels.flag_columns(table)]
        if strange := [name for name in flagged if trade_term(name) not in self.words]:
            raise OdorError(f"column {strange[0]!r} is not a known descriptor; if it is one, {_DECLARE}")
        if not flagged:
            raise OdorError(f"its columns are {', '.join(table.columns)[:200]}; {_DECLARE}")
        return "labels"

    def of_table(self, table: Table, source: str, kind: str) -> Found:
        if kind == "names":
            return {"own_names": read_names(table, source, self.directory)}
        if kind == "blends":
            return inbox_blends.read(table, source, self.directory)
        if kind == "ratings":
            return {"observed_records": self._observed_records(table, source)}
        rows, worded = table.sample(None), labels.word_columns(table)
        if kind == "labels":
            labels.refuse_value_for_each_word(table, molecule_column(table, self.directory).of)
            terms = labels.listed_terms(worded) if worded else self._flagged_terms(table)
            return {"records": self._label_records(table, source, rows, terms)}
        found: Found = {}
        if kind == "spectra":
            found["spectrum_records"] = measurements.spectrum_records(
                source, spectrum_tables.from_table(table), self.directory
            )
        else:
            runs = qcm.from_table(table, molecule_column(table, self.directory).of)
            found["qcm_runs"] = measurements.run_records(source, runs, self.directory)
        # Measurements may come with descriptors, on any of a molecule's rows.
        terms = labels.listed_terms([index for index in worded if key(table.columns[index]) != "label"])
        if labelled := [row for row in rows if terms(row).present]:
            found["records"] = self._label_records(table, source, labelled, terms)
        return found

    def _observed_records(self, table: Table, source: str) -> measurements.Kept:
        records = ratings.from_table(table, source, molecule_column(table, self.directory).of, self.words)
        records = with_structures(records, self.directory.resolve)
        records["reason"] = records.problem.where(records.problem != "", records.reason)
        records = checked(records)
        return records[records.reason == ""], rejects_of(records)

    def _flagged_terms(self, table: Table) -> labels.TermReader:
        flagged = labels.flag_columns(table)
        for index in qcm.channel_columns(table):
            if index not in flagged and trade_term(table.columns[index]) in self.words:
                raise OdorError(f"column {table.columns[index]!r} holds ratings; give 1 or 0, or move it into ratings/")
        if not flagged:
            listed = ", ".join(table.columns)[:300]
            raise OdorError(f"no column of descriptors (call it `odor`), and no 0/1 columns, among {listed}")
        return labels.flagged_terms(table, flagged)

    def _separated(self, term: str) -> list[str]:
        """`fruity green waxy` is three descriptors, and `black currant` one."""
        parts = list(filter(None, map(trade_term, term.split())))
        return parts if trade_term(term) not in self.words and all(part in self.words for part in parts) else [term]

    def _label_records(self, table: Table, source: str, rows: list[Row], read: labels.TermReader) -> measurements.Kept:
        """The records have one more column than the warehouse's: `absent`."""
        found, problems = [], []
        for row in rows:
            try:
                terms = read(row)
                says_anything = any(map(trade_term, terms.present + (terms.absent or [])))
                problem = "" if says_anything else "no descriptors"
            except OdorError as error:
                terms, problem = labels.Terms([]), str(error)
            found.append(terms)
            problems.append(row.problem or problem)
        identity, flags = molecule_column(table, self.directory), labels.flag_columns(table)
        naming = [i for i, name in enumerate(table.columns) if key(name) in columns.NAME and i not in flags]
        numbers = [i for i, name in enumerate(table.columns) if key(name) in columns.CAS]
        records = published.records(
            source=source,
            record=[f"row {row.line}" for row in rows],
            input=[identity.of(row) for row in rows],
            name=[text(row.cells[naming[0]]) if naming else "" for row in rows],
            aliases=[[text(row.cells[index]) for index in numbers] for row in rows],
            terms=[[part for term in terms.present for part in self._separated(term)] for terms in found],
        )
        records = with_structures(records, self.directory.resolve)
        records["absent"] = pd.Series([terms.absent for terms in found], dtype=object)
        records["reason"] = [problem or reason for problem, reason in zip(problems, records.reason)]
        return records[records.reason == ""], records.loc[records.reason != "", REJECT]
