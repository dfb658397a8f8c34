"""Rank molecules by a wanted odor."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import tee
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from odor_pipeline.curation.structures import without_stereo
from odor_pipeline.curation.variations import variations
from odor_pipeline.errors import OdorError
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.names.molecule_column import MoleculeColumn, molecule_column
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.serving.perceived import Request
from odor_pipeline.serving.predictor import Predictor, matrices_of, molecules_of
from odor_pipeline.serving.screening import BATCH, open_molecules, own_name, screen, screen_rows
from odor_pipeline.serving.tables import identified
from odor_pipeline.serving.wishes import Character, Exclusions, Smell, structure_of
from odor_pipeline.student.model import FEATURES
from odor_pipeline.tables.table import Row, Table

SHORTLIST, SHORTLIST_FOR_EACH = 2000, 20  # rows that the full model rescores: at least, and for each that is asked for
UNTRIED = "nothing is known here of its safety or synthesis"
_KNOWN_COLUMNS = ["name", "smiles", "recorded_odors"]
_GENERATED_COLUMNS = ["smiles", "change", "caution"]


@dataclass(frozen=True)
class Query:
    """As the user gives it. With `around` and nothing else to look for, it is for what smells like that molecule."""

    wanted: Sequence[str] = ()
    unwanted: Sequence[str] = ()
    like: str | None = None
    around: str | None = None
    exclude: Sequence[str] = ()
    novel: bool = False
    character: Character = field(default_factory=Character)


class Found(NamedTuple):
    table: pa.Table  # the best first
    theirs: list[str]  # its first columns, which are the library's own; `score` follows them


class Search:
    def __init__(self, predictor: Predictor, query: Query, request: Request) -> None:
        self.predictor, self.character, self.request = predictor, query.character, request
        if lacking := self.character.columns - set(predictor.perception.columns if predictor.perception else []):
            raise OdorError(
                f"this model has no figures for {' or '.join(sorted(lacking))}, and so cannot filter by them"
            )
        self.around = None if query.around is None else structure_of(predictor, query.around)
        like = self.around if query.like is None and not query.wanted else query.like
        self.smell = Smell(predictor, query.wanted, query.unwanted, like)
        self.exclusions = Exclusions(query.exclude, query.novel, [self.smell.like] if self.smell.like else [])

    def ranked(self, library: Any, column: str | None, top: int, exhaustive: bool = False) -> Found:
        """The best rows of a library or, with none, of the analogues or of the known molecules."""
        if top < 1:
            raise OdorError(f"the number to list must be at least 1; not {top}")
        if self.around and library is not None:
            raise OdorError("give a library, or a molecule to search around, but not both")
        if self.around:
            return self._among(_analogues(self.around), None, top, exhaustive=True)
        if library is None:
            return self._among_known(top)
        with open_molecules(library, self.predictor) as table:
            return self._among(table, column, top, exhaustive)

    def _among(self, table: Table, column: str | None, top: int, exhaustive: bool) -> Found:
        listed = max(SHORTLIST, SHORTLIST_FOR_EACH * top)
        structures = molecule_column(table, self.predictor.directory, column)
        if self.predictor.student and not exhaustive and len(table.sample(2 * listed + 1)) > 2 * listed:
            table.rows = iter(self._shortlist(table.rows, structures, listed))
        kept: list[pa.Table] = []
        for screened in screen_rows(self.predictor, table, structures, self.request):
            kept = [self._best([*kept, screened], table.columns, top)]
        return self._scored(kept[0], table.columns)

    def _among_known(self, top: int) -> Found:
        """The best training molecules, until there are enough. None has an unwanted word on record."""
        if self.exclusions.novel:
            raise OdorError("no known molecule is novel; give a library, or a molecule to search around")
        known, stored = self.predictor.known, self.predictor.model.arrays["known/probabilities"]
        order = np.argsort(-self.smell.merit(stored), kind="stable").tolist()
        allowed = (
            i
            for i in order
            if not set(known["odors"][i].split("; ")) & set(self.smell.unwanted)
            and not self.exclusions.rules_out(known["smiles"][i], is_known=True)
        )
        kept: list[pa.Table] = []
        for some in batched(allowed, max(2 * top, BATCH // 4 if self.character else 64)):
            rows = (Row(i, [known["name"][i], known["smiles"][i], known["odors"][i]]) for i in some)
            screened = screen(self.predictor, Table("known", _KNOWN_COLUMNS, rows), "smiles", self.request)
            kept = [self._best([*kept, *screened], _KNOWN_COLUMNS, top)]
            if len(kept[0]) == top:
                break
        if not kept:
            raise OdorError("every known molecule is ruled out")
        return self._scored(kept[0], _KNOWN_COLUMNS)

    def _shortlist(self, rows: Iterable[Row], structures: MoleculeColumn, count: int) -> list[Row]:
        """In order: the student's best rows with the character and, since it may misjudge that, its best of all."""
        batches, to_score = tee(batched(rows, BATCH))
        written = ([(structures.of(row), row.problem) for row in batch] for batch in to_score)
        kept: dict[str, Row] = {}  # by structure, so that one that a library repeats takes one place
        merits = np.empty((0, 2))
        for batch, (smiles, own) in zip(batches, parallel_map(self._by_student, written), strict=True):
            new = []
            for position, each in enumerate(smiles):
                if each not in kept:
                    kept[each] = batch[position]
                    new.append(position)
            pairs, merits = list(kept.items()), np.vstack([merits, own[new]])
            best = np.unique(np.argsort(-merits, axis=0, kind="stable")[:count])
            kept, merits = dict(pairs[row] for row in best.tolist()), merits[best]
        return list(kept.values())

    def _by_student(self, batch: list[tuple[str, str]]) -> tuple[list[str], np.ndarray]:
        """Each row's SMILES; and (rows, 2): its merit, and that again if it has the character. Otherwise it is -1."""
        student = self.predictor.student
        assert student
        resolved, reasons = identified(self.predictor, *zip(*batch))
        molecules = molecules_of(resolved, FEATURES)
        inputs = Inputs.of(list(matrices_of(molecules, FEATURES).values()))
        if self.character:
            prediction, smelled, _ = student(inputs, Request(self.request.dilution))
            allowed = list(map(self.character.allows, smelled.columns()["character"].to_pylist()))
        else:
            prediction, allowed = student.words(inputs), [True] * len(resolved)
        known = self.predictor.neighbours.positions if self.exclusions.novel else {}
        smiles, merits = [""] * len(batch), np.full((len(batch), 2), -1.0)
        usable = (row for row, reason in enumerate(reasons) if not reason)
        for row, each, molecule, merit, is_allowed in zip(
            usable, resolved, molecules, self.smell.merit(prediction.values).tolist(), allowed
        ):
            smiles[row] = each.smiles
            if each.smiles not in known and not self.exclusions.matches(molecule):
                merits[row] = merit, merit if is_allowed else -1
        return smiles, merits

    def _best(self, screened: Sequence[pa.Table], theirs: list[str], count: int) -> pa.Table:
        """The top rows that are allowed, with only the best of any stereoisomers."""
        table = pa.concat_tables(screened)
        smiles, characters, known = (
            table[own_name(name, theirs)].to_pylist() for name in ("canonical_smiles", "character", "known")
        )
        chosen: dict[str, int] = {}
        for row in np.argsort(-self.smell.merit(self._probabilities(table, theirs)), kind="stable").tolist():
            if len(chosen) == count:
                break
            is_allowed = smiles[row] and self.character.allows(characters[row])
            if is_allowed and not self.exclusions.rules_out(smiles[row], known[row]):
                chosen.setdefault(without_stereo(smiles[row]), row)
        return table.take(np.array(list(chosen.values()), int))

    def _scored(self, table: pa.Table, theirs: list[str]) -> Found:
        scores = pa.array(self.smell.score(self._probabilities(table, theirs)))
        return Found(table.add_column(len(theirs), own_name("score", theirs), scores), theirs)

    def _probabilities(self, table: pa.Table, theirs: list[str]) -> np.ndarray:
        """NaN for a rejected row."""
        names = [own_name(f"p_{word}", theirs) for word in self.predictor.descriptors]
        return np.column_stack([table[name].to_numpy() for name in names])


def _analogues(smiles: str) -> Table:
    rows = [Row(line, [each, change, UNTRIED]) for line, (each, change) in enumerate(variations(smiles).items(), 1)]
    if not rows:
        raise OdorError(f"none of our changes applies to {smiles}")
    return Table("the analogues", _GENERATED_COLUMNS, iter(rows), structure="smiles")
