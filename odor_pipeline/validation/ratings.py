"""Score a model against the user's ratings and measurements.

Panels use their scales differently, so ratings are scored by correlation alone, and need no scale.
"""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from odor_pipeline.curation.records import REJECT, with_structures
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.evaluation import agreement, metrics
from odor_pipeline.names.molecule_column import molecule_column
from odor_pipeline.quantities import BY_COLUMN, NAMESAKES, ODOROUS, RATED_WORDS, SUBSTANTIVITY, share_of_scale
from odor_pipeline.serving.perceived import Request
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.sources import columns, qcm, ratings
from odor_pipeline.sources.dilutions import dilution_reader
from odor_pipeline.tables.table import Row, Table, decimal_mark, is_number, key, number
from odor_pipeline.validation.tested import Scores, Subset, Tested, predictions, with_interval

MIN_SAMPLES = 3  # for a correlation
_WORDS = ("r_", "p_")  # how the output's columns for words begin
_RATED_AS = {trade_term(NAMESAKES.get(word, word)): f"r_{word}" for word in RATED_WORDS.split()}
_RATED_AS |= {trade_term(word): f"r_{word}" for word in RATED_WORDS.split()}


class Rated(Tested):
    """Its columns are named as the output's that they are compared with."""

    def overall(self, subset: Subset) -> list[Scores]:
        """A row for the words together, and one for each other quantity."""
        words = [column for column in subset.recorded if column.startswith(_WORDS)]
        others = [column for column in subset.recorded if column not in words]
        rows: list[Scores] = []
        if words:
            each = np.array([_pearson(subset, word) for word in words])
            counts = {"molecules": _molecules(subset, words), "descriptors": int(np.isfinite(each[:, 0]).sum())}
            rows.append({"quantity": "words", **counts, **with_interval("pearson", metrics.mean(each))})
        return rows + [{"quantity": column, **_scores(subset, column)} for column in others]

    def by_descriptor(self, subset: Subset) -> list[Scores]:
        return [{"descriptor": column, **_scores(subset, column)} for column in subset.recorded]


def _molecules(subset: Subset, chosen: list[str]) -> int:
    return int(subset.recorded[chosen].dropna(how="all").index.nunique())


def _paired(subset: Subset, column: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    known = subset.recorded[column].notna().to_numpy()
    return subset.recorded[column].to_numpy()[known], subset.predicted[column].to_numpy()[known], subset.weights[known]


def _pearson(subset: Subset, column: str) -> np.ndarray:
    """Across samples. It is undefined if all were rated alike."""
    y, predicted, weights = _paired(subset, column)
    if len(y) < MIN_SAMPLES or not np.ptp(y):
        return np.full(weights.shape[1], np.nan)
    return agreement.pearson(y, predicted, weights)


def _scores(subset: Subset, column: str) -> Scores:
    row: Scores = {"molecules": _molecules(subset, [column])}
    y, predicted, weights = _paired(subset, column)
    with np.errstate(invalid="ignore"):  # a resample may draw none of them
        if column == ODOROUS.name:
            return row | with_interval(
                "macro_auroc", metrics.ranking(y.round()[:, None], predicted[:, None], weights)[0]
            )
        row |= with_interval("pearson", _pearson(subset, column))
        if column.startswith("log_"):
            row |= with_interval("rmse", np.sqrt(agreement.mean((y - predicted) ** 2, weights)))
    return row


def read(table: Table, predictor: Predictor, dilution: float) -> Rated:
    """`dilution` is for a table with no column of them."""
    if predictor.kind.measurement:
        raise OdorError("only a model of structures can be scored on ratings")
    dilution_of = dilution_reader(table) if table.find(columns.DILUTION) is not None else lambda row: dilution
    records, unmatched = _records(table, predictor, dilution_of)
    if records.empty:
        raise OdorError(f"the model predicts none of what {table.name} holds: {', '.join(unmatched or table.columns)}")
    records = with_structures(records, predictor.directory.resolve)
    records["reason"] = records.problem.where(records.problem != "", records.reason)
    kept, rejects = records[records.reason == ""], records.loc[records.reason != "", REJECT].drop_duplicates()
    if kept.empty:
        raise OdorError(f"{table.name} has no usable row; {rejects.record.iloc[0]}: {rejects.reason.iloc[0]}")
    recorded = kept.pivot_table("value", ["dilution", "smiles", "inchikey"], "column")
    samples = recorded.index.to_frame(index=False)
    predicted = pd.concat(
        predictions(predictor, rows.smiles.tolist(), Request(each, ratings=True))
        for each, rows in samples.groupby("dilution")
    )
    predicted[SUBSTANTIVITY.name] = np.log10(predicted.substantivity_hours.clip(lower=0.05))
    skeletons = samples.inchikey.map(skeleton).to_numpy(str)
    trained_on = predictor.trained_on(with_ratings=True)
    return Rated(
        recorded.set_axis(predicted.index), predicted[recorded.columns], skeletons, trained_on, unmatched, rejects
    )


def _records(table: Table, predictor: Predictor, dilution_of: Callable[[Row], float]) -> tuple[pd.DataFrame, list[str]]:
    """A record for each value that the model has a column for, and the headings of the others."""
    rows, molecule = table.sample(None), molecule_column(table, predictor.directory).of
    numeric = {key(table.columns[index]) for index in qcm.channel_columns(table)}
    cells = ratings.cells_by_line(table, molecule, numeric)
    headings = dict.fromkeys(cell.heading for each in cells.values() for cell in each)
    meant = {heading: _column_for(heading, predictor) for heading in headings}
    _refuse_unscaled_synonyms([cell for each in cells.values() for cell in each], meant)
    mark = decimal_mark([cell.content for each in cells.values() for cell in each])
    records = []
    for row in rows:
        shared = {"source": table.name, "record": f"row {row.line}", "input": molecule(row)}
        for cell in cells[row.line]:
            if column := meant[cell.heading]:
                try:
                    is_rated = column not in BY_COLUMN or BY_COLUMN[column].rated
                    found = {"value": _value(cell, column, mark), "dilution": dilution_of(row) if is_rated else 1.0}
                    records.append({**shared, **found, "column": column, "problem": row.problem})
                except OdorError as error:
                    records.append(shared | {"problem": row.problem or f"{cell.heading}: {error}"})
    unmatched = [heading for heading, column in meant.items() if not column]
    # `chemical` is a smell, but is taken for the heading of a column of names.
    unmatched += [
        name for index, name in enumerate(table.columns) if key(name) == "chemical" and is_number(rows[0].cells[index])
    ]
    return pd.DataFrame(records), unmatched


def _refuse_unscaled_synonyms(cells: list[ratings.Cell], meant: dict[str, str | None]) -> None:
    for heading in {cell.heading for cell in cells if meant[cell.heading] and not cell.scale}:
        if others := [each for each in meant if meant[each] == meant[heading] and key(each) != key(heading)]:
            raise OdorError(f"{heading!r} and {others[0]!r} are one word; to merge them, give each its scale, as (0-5)")


def _column_for(heading: str, predictor: Predictor) -> str | None:
    """A word is compared with a panel's predicted rating or, failing that, with the descriptor's probability."""
    word = trade_term(re.sub(r"^r_|[(\[].*", "", heading))
    column = ratings.column_named(heading) or _RATED_AS.get(word)
    if predictor.perception and column in predictor.perception.columns:
        return column
    descriptor = predictor.descriptor_for(word) or predictor.descriptor_for(NAMESAKES.get(word, ""))
    return f"p_{descriptor}" if descriptor else None


def _value(cell: ratings.Cell, column: str, mark: str) -> float:
    """A rating with a scale becomes a share of it, so that rows on different scales agree."""
    quantity = BY_COLUMN.get(column)
    if quantity and not quantity.rated:
        return quantity.standard(ratings.value_of(cell, quantity, mark), ratings.meaning_of(cell)[1])
    ratings.refuse_qualified(cell)
    value = number(cell.content, mark)
    return share_of_scale(value, cell.scale) if cell.has_range else value
