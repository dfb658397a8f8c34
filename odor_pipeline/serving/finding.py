"""Rank molecules by a wanted odor."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from typing import Any

import numpy as np
import pyarrow as pa

from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.names.molecule_column import MoleculeColumn, molecule_column
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.serving import perceived
from odor_pipeline.serving.perceived import Request
from odor_pipeline.serving.predictor import Predictor, matrices_of, molecules_of
from odor_pipeline.serving.screening import BATCH, open_molecules, own_name, screen, screen_rows
from odor_pipeline.serving.tables import identified
from odor_pipeline.student.model import FEATURES
from odor_pipeline.tables.table import Row, Table

_KNOWN_COLUMNS = ["name", "smiles", "recorded_odors"]
SHORTLIST, SHORTLIST_FOR_EACH = 2000, 20  # rows that the full model rescores: at least, and for each that is asked for


@dataclass(frozen=True)
class Character:
    """The notes, strengths and pleasantnesses that will do. With none named, any will."""

    notes: Sequence[str] = ()
    strengths: Sequence[str] = ()
    pleasantnesses: Sequence[str] = ()

    def __post_init__(self) -> None:
        for what, words, allowed in [
            ("note", self.notes, perceived.NOTES),
            ("strength", self.strengths, perceived.STRENGTHS),
            ("pleasantness", self.pleasantnesses, perceived.PLEASANTNESSES),
        ]:
            if strange := [word for word in words if word not in allowed]:
                raise OdorError(f"a {what} is one of {', '.join(allowed)}; not {strange[0]!r}")

    def __bool__(self) -> bool:
        return bool(self.notes or self.strengths or self.pleasantnesses)

    @property
    def columns(self) -> set[str]:
        """The quantities that it goes by."""
        asked = {"log_vapor_pressure": self.notes, "intensity": self.strengths, "pleasantness": self.pleasantnesses}
        return {column for column, words in asked.items() if words}

    def allows(self, character: str | None) -> bool:
        """`character` is a cell of that column."""
        words = set((character or "").removesuffix(" note").split(", "))
        return all(words & set(chosen) for chosen in (self.notes, self.strengths, self.pleasantnesses) if chosen)


class Wish:
    """An odor to look for. A molecule's score is the probability of having all of `wanted` and none of `unwanted`,
    taking the descriptors as independent."""

    def __init__(
        self,
        predictor: Predictor,
        wanted: Sequence[str],
        unwanted: Sequence[str],
        character: Character,
        request: Request,
    ) -> None:
        self.predictor, self.character, self.request = predictor, character, request
        if lacking := character.columns - set(predictor.perception.columns if predictor.perception else []):
            raise OdorError(
                f"this model has no figures for {' or '.join(sorted(lacking))}, and so cannot filter by them"
            )
        self.wanted, self.unwanted = ([self._descriptor(term) for term in terms] for terms in (wanted, unwanted))
        if not self.wanted:
            raise OdorError("name at least one descriptor")
        if both := set(self.wanted) & set(self.unwanted):
            raise OdorError(f"{', '.join(sorted(both))} cannot be both wanted and unwanted")

    def ranked(
        self, library: Any, column: str | None, top: int, exhaustive: bool = False
    ) -> tuple[pa.Table, list[str]]:
        """The best rows of a library or, with none, of the known molecules, and which columns are the library's own."""
        if library is None:
            return self._best(self._among_known(top), _KNOWN_COLUMNS, top), _KNOWN_COLUMNS
        with open_molecules(library, self.predictor) as table:
            listed = max(SHORTLIST, SHORTLIST_FOR_EACH * top)
            structures = molecule_column(table, self.predictor.directory, column)
            if self.predictor.student and not exhaustive and len(table.sample(2 * listed + 1)) > 2 * listed:
                table.rows = iter(self._shortlist(table.rows, structures, listed))
            screened = screen_rows(self.predictor, table, structures, self.request)
            return self._best(screened, table.columns, top), table.columns

    def _shortlist(self, rows: Iterable[Row], structures: MoleculeColumn, count: int) -> list[Row]:
        """In order: the student's best rows with the character and, since it may misjudge that, its best of all."""
        batches, to_score = tee(batched(rows, BATCH))
        written = ([(structures.of(row), row.problem) for row in batch] for batch in to_score)
        kept: list[Row] = []
        scores = np.empty((0, 2))
        for batch, own in zip(batches, parallel_map(self._student_scores, written), strict=True):
            kept, scores = kept + batch, np.vstack([scores, own])
            best = np.unique(np.argsort(-scores, axis=0, kind="stable")[:count])
            kept, scores = [kept[row] for row in best.tolist()], scores[best]
        return kept

    def _student_scores(self, batch: list[tuple[str, str]]) -> np.ndarray:
        """(rows, 2): each row's score, and that again if it has the character. Otherwise, or if rejected, it is -1."""
        student = self.predictor.student
        assert student
        resolved, reasons = identified(self.predictor, *zip(*batch))
        inputs = Inputs.of(list(matrices_of(molecules_of(resolved, FEATURES), FEATURES).values()))
        if self.character:
            prediction, smelled, _ = student(inputs, Request(self.request.dilution))
            allowed = list(map(self.character.allows, smelled.columns()["character"].to_pylist()))
        else:
            prediction, allowed = student.words(inputs), [True] * len(resolved)
        own = self._score(dict(zip(self.predictor.descriptors, prediction.values.T.astype(float))))
        scores, usable = np.full((len(batch), 2), -1.0), [row for row, reason in enumerate(reasons) if not reason]
        scores[usable] = np.column_stack([own, np.where(allowed, own, -1)])[: len(usable)]
        return scores

    def _among_known(self, count: int) -> Iterator[pa.Table]:
        """The best training molecules, until enough have the character. None has an unwanted word on record."""
        known, stored = self.predictor.known, self.predictor.model.arrays["known/probabilities"]
        order = np.argsort(-self._score(dict(zip(self.predictor.descriptors, stored.T.astype(float)))), kind="stable")
        allowed = [i for i in order if not set(known["odors"][i].split("; ")) & set(self.unwanted)]
        for some in batched(allowed, max(count, BATCH // 4) if self.character else count):
            rows = (Row(i, [known["name"][i], known["smiles"][i], known["odors"][i]]) for i in some)
            for table in screen(self.predictor, Table("known", _KNOWN_COLUMNS, rows), "smiles", self.request):
                count -= int(self._allowed(table, _KNOWN_COLUMNS).sum())
                yield table
            if count <= 0:
                return

    def _best(self, results: Iterable[pa.Table], theirs: list[str], count: int) -> pa.Table:
        """The top rows of a screening, with `score` after the user's columns. Only that many are ever held."""
        kept, score = [], own_name("score", theirs)
        for table in results:
            p = {name: table[own_name(f"p_{name}", theirs)].to_numpy() for name in self.wanted + self.unwanted}
            scores = self._score(p)
            scored = table.add_column(len(theirs), score, pa.array(scores.round(6)))
            kept.append(scored.filter(np.isfinite(scores) & self._allowed(table, theirs)))
            merged = pa.concat_tables(kept)
            kept = [merged.take(np.argsort(-merged[score].to_numpy(), kind="stable")[:count])]
        return kept[0]

    def _allowed(self, table: pa.Table, theirs: list[str]) -> np.ndarray:
        return np.array(
            [self.character.allows(each) for each in table[own_name("character", theirs)].to_pylist()], bool
        )

    def _score(self, p: dict[str, np.ndarray]) -> np.ndarray:
        return np.prod([p[name] for name in self.wanted] + [1 - p[name] for name in self.unwanted], axis=0)

    def _descriptor(self, term: str) -> str:
        if found := self.predictor.descriptor_for(term):
            return found
        raise unknown("descriptor", term, self.predictor.descriptors)
