"""Rank molecules by a wanted odor."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import pyarrow as pa

from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.screening import open_molecules, own_name, screen
from odor_pipeline.tables.table import Row, Table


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

    def ranked(self, library: Any, column: str | None, top: int) -> tuple[pa.Table, list[str]]:
        """The best rows of a library or, with none, of the known molecules, and which columns are the library's own."""
        opened = nullcontext(self._among_known(top)) if library is None else open_molecules(library, self.predictor)
        with opened as table:
            return self._best(screen(self.predictor, table, column), table.columns, top), table.columns

    def _among_known(self, count: int) -> Table:
        """The best training molecules. One that is recorded with an unwanted descriptor is left out."""
        known, stored = self.predictor.known, self.predictor.model.arrays["known/probabilities"]
        order = np.argsort(-self._score(dict(zip(self.predictor.descriptors, stored.T.astype(float)))), kind="stable")
        allowed = [i for i in order if not set(known["odors"][i].split("; ")) & set(self.unwanted)][:count]
        rows = (Row(i, [known["name"][i], known["smiles"][i], known["odors"][i]]) for i in allowed)
        return Table("known", ["name", "smiles", "recorded_odors"], rows, structure="smiles")

    def _best(self, results: Iterable[pa.Table], theirs: list[str], count: int) -> pa.Table:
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
