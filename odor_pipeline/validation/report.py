"""What `odor evaluate` and `odor_pipeline.evaluate` share: from their arguments to tables of scores."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.model_choice import open_model
from odor_pipeline.names.molecule_column import molecule_column
from odor_pipeline.serving.perceived import Request
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.screening import open_molecules
from odor_pipeline.sources import labels, ratings
from odor_pipeline.steps.inbox_files import Reader
from odor_pipeline.tables.table import Table, is_number, text
from odor_pipeline.validation import labels as of_labels
from odor_pipeline.validation import ratings as of_ratings
from odor_pipeline.validation.tested import Scores, Tested


@dataclass(frozen=True)
class Report:
    predictor: Predictor
    tested: Tested

    def table(self, by_descriptor: bool) -> pa.Table:
        scored = self.tested.by_descriptor if by_descriptor else self.tested.overall
        rows = [{"subset": name, **row} for name, subset in self.tested.subsets() for row in scored(subset)]
        about: Scores = {"model_version": self.predictor.card.model_version}
        if not by_descriptor:
            about["unmatched_words"] = "; ".join(self.tested.unmatched)
            about["rejected_rows"] = int(self.tested.rejects.record.nunique())
        names = dict.fromkeys(name for row in rows for name in row)
        return pa.Table.from_pylist([{name: row.get(name) for name in names} | about for row in rows])


def evaluated(given: Any, model: str | Path | None, holds: str | None, column: str | None, dilution: float) -> Report:
    if holds not in (None, "labels", "ratings"):
        raise OdorError(f"a file holds labels or ratings; not {holds!r}")
    predictor = open_model(model, None)
    reader = Reader(predictor.directory, set(map(trade_term, predictor.descriptors)))
    with open_molecules(Path(given) if isinstance(given, str) else given, predictor) as table:
        table.structure = column or table.structure
        reader.refuse_unfit(table)
        if (holds or _what_it_holds(table, predictor)) == "ratings":
            return Report(predictor, of_ratings.read(table, predictor, Request(dilution).dilution))
        return Report(predictor, of_labels.read(table, predictor, reader))


def _what_it_holds(table: Table, predictor: Predictor) -> str:
    """Among many rated words, one that was seldom rated may hold only 0 and 1."""
    if predictor.kind.measurement:
        return "labels"
    if ratings.is_long(table):
        return "ratings"
    words = {index for index, name in enumerate(table.columns) if predictor.descriptor_for(name.partition("(")[0])}
    quantities = {index for index, name in enumerate(table.columns) if ratings.column_named(name)} - words
    rows, flags = table.sample(None), set(labels.flag_columns(table))
    cells = {index: {text(row.cells[index]) for row in rows} for index in words | quantities}
    rated = {index for index in cells if any(is_number(cell) and labels.flag(cell) is None for cell in cells[index])}
    rated |= quantities & flags
    if not rated:
        return "labels"
    if labels.word_columns(table) or len((words & flags) - rated) > len(rated):
        labels.refuse_value_for_each_word(table, molecule_column(table, predictor.directory).of)
        raise OdorError(f"{table.name} seems to hold both labels and ratings; say which to score, as in --holds labels")
    return "ratings"
