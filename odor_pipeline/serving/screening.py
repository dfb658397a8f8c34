"""Stream a table of molecules through a model, and rank molecules by a wanted odor."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.tables.table import Row, Table, text
from odor_pipeline.tables.write import as_text

BATCH = 1024  # rows a task


def screen(
    predictor: Predictor, table: Table, column: str | None = None, embeddings: bool = False
) -> Iterator[pa.Table]:
    """One row for each row of the table, in order: its own columns, then the prediction's."""
    structures = predictor.directory.column(table, column)
    schema = pa.schema([(name, table.types.get(name, pa.string())) for name in table.columns])
    small = len(table.sample(BATCH + 1)) <= BATCH
    task = partial(_screen_batch, predictor, schema, structures, embeddings)
    return parallel_map(task, batched(table.rows, BATCH), local=small)


def listed(molecules: Iterable[Any]) -> Table:
    rows = [Row(line, [each if isinstance(each, str) else None]) for line, each in enumerate(molecules, 1)]
    if not rows:
        raise OdorError("no molecules given")
    return Table("the list", ["input"], iter(rows), structure="input")


def own_name(name: str, taken: Iterable[str]) -> str:
    """What one of our columns is called beside the user's: theirs keep their names, and ours make way."""
    lower = {each.casefold() for each in taken}
    while name.casefold() in lower:
        name = f"odor_{name}"
    return name


def separated(results: Iterable[pa.Table], theirs: list[str]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each row as the user's cells and ours, ours under their usual names."""
    for table in results:
        ours = [re.sub("^(odor_)+", "", name) for name in table.column_names[len(theirs) :]]
        for row in zip(*(column.to_pylist() for column in table.columns)):
            yield dict(zip(theirs, row)), dict(zip(ours, row[len(theirs) :]))


def profile(ours: dict[str, Any], descriptors: list[str], count: int = 8) -> list[tuple[str, float, bool]]:
    """A row's likeliest descriptors, each with its probability and whether that passes its threshold."""
    top = sorted(descriptors, key=lambda name: -ours[f"p_{name}"])[:count]
    return [(name, ours[f"p_{name}"], name in ours["odors"].split("; ")) for name in top]


def _screen_batch(
    predictor: Predictor, schema: pa.Schema, structures: int, embeddings: bool, rows: list[Row]
) -> pa.Table:
    ours = predictor.molecules([text(row.cells[structures]) for row in rows], [row.problem for row in rows], embeddings)
    theirs = [
        pa.array(map(as_text, cells) if field.type == pa.string() else cells, field.type)
        for field, cells in zip(schema, zip(*(row.cells for row in rows)))
    ]
    return pa.table(theirs + ours.columns, schema.names + [own_name(name, schema.names) for name in ours.column_names])


class Wish:
    """An odor to look for. A molecule's score is the probability of having all of `wanted` and none of `unwanted`,
    taking the descriptors as independent."""

    def __init__(self, predictor: Predictor, wanted: Sequence[str], unwanted: Sequence[str]) -> None:
        self.predictor = predictor
        self.wanted, self.unwanted = ([self._descriptor(term) for term in terms] for terms in (wanted, unwanted))
        if not self.wanted:
            raise OdorError("name at least one descriptor")
        if both := set(self.wanted) & set(self.unwanted):
            raise OdorError(f"{', '.join(sorted(both))} cannot be both wanted and unwanted")

    def among_known(self, count: int) -> Table:
        """The best training molecules. One that is recorded with an unwanted descriptor is left out."""
        known, stored = self.predictor.known, self.predictor.model.arrays["known/probabilities"]
        order = np.argsort(-self._score(dict(zip(self.predictor.descriptors, stored.T.astype(float)))), kind="stable")
        allowed = [i for i in order if not set(known["odors"][i].split("; ")) & set(self.unwanted)][:count]
        rows = (Row(i, [known["name"][i], known["smiles"][i], known["odors"][i]]) for i in allowed)
        return Table("known", ["name", "smiles", "recorded_odors"], rows, structure="smiles")

    def best(self, results: Iterable[pa.Table], theirs: list[str], count: int) -> pa.Table:
        """The top rows of a screening, with `score` after the user's columns. Only that many are ever held."""
        kept, score = [], own_name("score", theirs)
        for table in results:
            p = {name: table[own_name(f"p_{name}", theirs)].to_numpy() for name in self.wanted + self.unwanted}
            scores = self._score(p)
            kept.append(table.add_column(len(theirs), score, pa.array(scores.round(6))).filter(np.isfinite(scores)))
            merged = pa.concat_tables(kept)
            kept = [merged.take(np.argsort(-merged[score].to_numpy(), kind="stable")[:count])]
        return kept[0]

    def _score(self, p: dict[str, np.ndarray]) -> np.ndarray:
        return np.prod([p[name] for name in self.wanted] + [1 - p[name] for name in self.unwanted], axis=0)

    def _descriptor(self, term: str) -> str:
        names = self.predictor.descriptors
        meant = {trade_term(name): name for name in names} | {name: name for name in names}
        if found := meant.get(term.casefold()) or meant.get(trade_term(term)):
            return found
        raise unknown("descriptor", term, names)
