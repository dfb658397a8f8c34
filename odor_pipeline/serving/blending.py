"""Blends as tables, from one model file: a row for each blend, each ingredient or each pair."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

import numpy as np
import pyarrow as pa

from odor_pipeline.blends import distance
from odor_pipeline.blends.mixing import Mixed, Mixer, Molecules, Recipes
from odor_pipeline.blends.profile import Profile
from odor_pipeline.curation.structures import parsed
from odor_pipeline.errors import OdorError
from odor_pipeline.models.inputs import scoped
from odor_pipeline.names.compositions import Composition
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.quantities import ODOROUS, RATINGS, SUBSTANTIVITY, VAPOR_PRESSURE
from odor_pipeline.serving import perceived
from odor_pipeline.serving.predictor import Predictor, matrices_of
from odor_pipeline.serving.screening import BATCH
from odor_pipeline.serving.tables import rounded_columns, scattered

MOST_RATED = 10  # ingredients of a rated blend
LEAST_LIKENESS = 0.5  # to a rated ingredient, on fragments
FEWEST_WORDS = 3  # the mean of many ingredients may pass no word's threshold
BLENDS_AT_ONCE, PAIRS_AT_ONCE, MAX_PAIRS = 500, 5000, 1_000_000

_INGREDIENT_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("blend", "ingredient", "canonical_smiles", "status", "reason", "taken_for")]
    + [(name, pa.float64()) for name in ("share", "concentration", "contribution", "odor_activity", "intensity")]
    + [("note", pa.string()), ("odors", pa.string())]
)


def _molecules(predictor: Predictor, smiles: list[str]) -> tuple[Molecules, np.ndarray]:
    """And the probabilities of all the model's descriptors, of which the perception model reads most."""
    assert predictor.perception
    matrices = matrices_of([parsed(each) for each in smiles], predictor.features)
    prediction = predictor.predicted(matrices)
    return Molecules.of(predictor.perception, *predictor.perception_inputs(matrices, prediction)), prediction.values


class Blender:
    """Each distinct molecule of the blends is predicted once."""

    def __init__(self, predictor: Predictor, blends: Sequence[Composition]) -> None:
        if "blend" not in predictor.card.parts:
            raise OdorError("this model has no figures for blends; `odor run` says what it lacks to learn them")
        self.predictor, self.profile = predictor, Profile(scoped(predictor.model.arrays, "blend/profile"))
        smiles = sorted({each for blend in blends for part in blend.parts for each in part.identity.structures})
        smiles = smiles or ["C"]  # with every blend rejected, a stand-in gives the columns their types
        found = list(parallel_map(partial(_molecules, predictor), batched(smiles, BATCH), local=True))
        self.molecules, self.words = (
            Molecules.joined([each[0] for each in found]),
            np.vstack([each[1] for each in found]),
        )
        self.rows = {each: row for row, each in enumerate(smiles)}
        self._described: dict[tuple[str, ...], dict[str, str | None]] = {}

    def _mixed(self, blends: Sequence[Composition]) -> Mixed:
        """Of those that are not rejected."""
        entries = [
            (number, self.rows[smiles], part.concentration, blend.equally_intense, 1 / len(part.identity.structures))
            for number, blend in enumerate(each for each in blends if not each.problem)
            for part in blend.smelled
            for smiles in part.identity.structures
        ]
        recipes = Recipes(*map(np.array, zip(*(entries or [(0, 0, 1.0, True, 1.0)]))))
        return Mixer(self.molecules, recipes).mixed(self.profile.exponents)

    def _of_molecules(self, name: str) -> np.ndarray:
        """An unrated quantity."""
        return self.molecules.responses.estimates[name][0, :, 0, 0]

    def blends(self, blends: Sequence[Composition]) -> Iterator[pa.Table]:
        return map(self._blends, batched(blends, BLENDS_AT_ONCE))

    def _blends(self, blends: list[Composition]) -> pa.Table:
        mixed, card = self._mixed(blends), self.predictor.card
        profile, words, shares = self.profile(mixed), mixed.shares @ self.words, mixed.shares
        intensity, pleasantness = mixed.intensity.round(1), profile[:, -1].round(1)
        odorous = shares @ self._of_molecules(ODOROUS.name)
        fewest = np.where(mixed.mixedness > 1e-9, FEWEST_WORDS, 0)
        characters = map(", ".join, zip(perceived.strength_of(intensity), perceived.pleasantness_of(pleasantness)))
        used = np.unique(mixed.recipes.molecule)
        unlike = shares[:, used] @ (self.profile.likeness_to_rated(self.molecules.fragments[used]) < LEAST_LIKENESS)
        predicted = {
            "odors": list(map(perceived.odors, self.predictor.called(words, fewest), odorous)),
            "character": np.where(odorous < 0.5, perceived.ODORLESS, list(characters)).tolist(),
            "intensity": intensity,
            "pleasantness": pleasantness,
            "flags": pa.array(
                list(map(_flags, [b for b in blends if not b.problem] or blends[:1], unlike)), pa.string()
            ),
        }
        numbers = dict(zip(RATINGS.columns, np.ascontiguousarray(profile[:, :-1].T).round(3)))
        numbers |= dict(zip((f"p_{name}" for name in card.descriptors), rounded_columns(words)))
        reasons = [blend.problem for blend in blends]
        before, after = scattered(pa.table(predicted), reasons), scattered(pa.table(numbers), reasons)
        about = {
            "coverage": pa.array([round(float(blend.coverage), 4) for blend in blends]),
            "unresolved": pa.array([blend.unresolved or None for blend in blends], pa.string()),
            "model_version": [card.model_version] * len(blends),
            "blend_version": [card.parts["blend"].version] * len(blends),
        }
        first = {"blend": [blend.name for blend in blends]} | _status(reasons)
        return pa.table(first | _by_name(before) | about | _by_name(after))

    def ingredients(self, blends: Sequence[Composition]) -> Iterator[pa.Table]:
        return map(self._ingredients, batched(blends, BLENDS_AT_ONCE))

    def _ingredients(self, blends: list[Composition]) -> pa.Table:
        mixed = self._mixed(blends)
        log_activity, intensity, weight = (
            mixed.log_activity.tolist(),
            mixed.own_intensity.tolist(),
            mixed.weight.tolist(),
        )
        rows, start = [], 0
        for blend in blends:
            smelled, own = [] if blend.problem else blend.smelled, []
            for part in blend.parts:
                status, structures, taken_for, reason, from_spectrum = part.identity
                row = {"blend": blend.name, "ingredient": part.written, "taken_for": taken_for, "share": part.share}
                row |= {"status": "rejected" if blend.problem else status, "reason": reason or blend.problem or None}
                row["canonical_smiles"] = structures[0] if structures and not from_spectrum else None
                if not blend.problem and status != "unresolved":
                    row |= {"concentration": part.concentration, "contribution": 0.0, "odor_activity": 0.0}
                if any(part is each for each in smelled):
                    entries, start = slice(start, start + len(structures)), start + len(structures)
                    if structures not in self._described:
                        self._described[structures] = self._describe(structures)
                    row |= self._described[structures] | {
                        "contribution": round(sum(weight[entries]), 4),
                        "odor_activity": float(f"{10 ** fmean(log_activity[entries]):.3g}"),
                        "intensity": round(fmean(intensity[entries]), 1),
                    }
                own.append(row)
            rows += own or [{"blend": blend.name, "status": "rejected", "reason": blend.problem}]
        return pa.Table.from_pylist(rows, _INGREDIENT_SCHEMA)

    def _describe(self, structures: tuple[str, ...]) -> dict[str, str | None]:
        """The note and the words of a molecule, or of the mean of those that stand in for a peak."""
        rows = [self.rows[each] for each in structures]
        pressure, log_hours, odorous = (
            self._of_molecules(each.name)[rows].mean() for each in (VAPOR_PRESSURE, SUBSTANTIVITY, ODOROUS)
        )
        (called,) = self.predictor.called(self.words[rows].mean(0, keepdims=True))
        note = perceived.note_of(pressure.round(2), (10**log_hours).round(1))
        return {"note": note.item(), "odors": perceived.odors(called, odorous)}

    def distances(self, first: Sequence[Composition], second: Sequence[Composition]) -> Iterator[pa.Table]:
        """Each of the first against each of the second."""
        if len(first) * len(second) > MAX_PAIRS:
            raise OdorError(f"that is {len(first) * len(second):,} pairs, over the limit of {MAX_PAIRS:,}")
        blends, arrays = [*first, *second], scoped(self.predictor.model.arrays, "blend/distance")
        if not arrays:
            raise OdorError("this model was built without the source `pommix`, and so has no figures for distances")
        pairs = distance.Pairs(self._mixed(blends))
        number = (np.cumsum([not blend.problem for blend in blends]) - 1).clip(0)
        for some in batched(range(len(first) * len(second)), PAIRS_AT_ONCE):
            a, b = np.divmod(some, len(second))
            b += len(first)
            found = distance.distances(arrays, pairs, number[a], number[b]).round(3)
            reasons = [
                next((f"{x.name}: {x.problem}" for x in (blends[i], blends[j]) if x.problem), "") for i, j in zip(a, b)
            ]
            columns = {
                "blend": [blends[i].name for i in a],
                "against": [blends[j].name for j in b],
                "distance": pa.array(found, mask=np.array(list(map(bool, reasons)))),
            }
            coverage = np.array([blend.coverage for blend in blends], float)
            yield pa.table(columns | _status(reasons) | {"coverage": np.minimum(coverage[a], coverage[b]).round(4)})


def _status(reasons: list[str]) -> dict[str, pa.Array]:
    return {
        "status": pa.array(["rejected" if reason else "ok" for reason in reasons]),
        "reason": pa.array([reason or None for reason in reasons], pa.string()),
    }


def _by_name(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    return dict(zip(table.column_names, table.columns))


def _flags(blend: Composition, unlike: float) -> str | None:
    """`unlike` is the share of the smell that comes from molecules unlike any in the rated blends."""
    smelled = blend.smelled
    tests = {
        "from spectra alone, and so less sure": any(part.identity.from_spectrum for part in smelled),
        f"more ingredients than the {MOST_RATED} of the rated blends": len(smelled) > MOST_RATED,
        "ingredients unlike the rated ones": unlike > 1 / 3,
    }
    return "; ".join([*(flag for flag, holds in tests.items() if holds), *blend.remarks]) or None
