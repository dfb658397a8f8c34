"""What a search looks for, and what it rules out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rdkit import Chem, rdBase

from odor_pipeline.curation.structures import parsed, without_stereo
from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.serving import perceived
from odor_pipeline.serving.predictor import Predictor

CERTAIN = 0.99  # any higher chance counts as this
DECIMALS = 6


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


class Smell:
    """Descriptors to have and to lack, and a molecule to smell like. Each `p` is (molecules, descriptors)."""

    def __init__(self, predictor: Predictor, wanted: Sequence[str], unwanted: Sequence[str], like: str | None) -> None:
        self.wanted, self.unwanted = ([_descriptor(predictor, term) for term in terms] for terms in (wanted, unwanted))
        if not self.wanted and like is None:
            raise OdorError("name at least one descriptor, or a molecule to smell like")
        if both := set(self.wanted) & set(self.unwanted):
            raise OdorError(f"{', '.join(sorted(both))} cannot be both wanted and unwanted")
        self._to_have = [predictor.descriptors.index(word) for word in self.wanted]
        self._to_lack = [predictor.descriptors.index(word) for word in self.unwanted]
        self.like = None if like is None else structure_of(predictor, like)
        self._profile = predictor.probabilities([self.like])[0] if self.like else None

    def score(self, p: np.ndarray) -> np.ndarray:
        """The chance of all the wanted and none of the unwanted, taken as independent; times the likeness."""
        p = p.astype(float)
        score = p[:, self._to_have].prod(1) * (1 - p[:, self._to_lack]).prod(1)
        if self.wanted:
            score = score.clip(max=CERTAIN)
        if self._profile is not None:
            score *= likeness(p, self._profile)
        return score.round(DECIMALS)

    def merit(self, p: np.ndarray) -> np.ndarray:
        """In the order of the scores. Of equal ones, that with less besides the wanted descriptors comes first."""
        share = p[:, self._to_have].sum(1, float) / p.sum(1, float)
        return self.score(p) + share * 10.0 ** -(DECIMALS + 1)


def likeness(p: np.ndarray, profile: np.ndarray) -> np.ndarray:
    """The cosine between each row and the profile, from 0 to 1."""
    return p @ profile / (np.linalg.norm(p, axis=1) * np.linalg.norm(profile))


class Exclusions:
    """Substructures, the training molecules if it must be `novel`, and these molecules with their stereoisomers."""

    def __init__(self, patterns: Sequence[str], novel: bool, molecules: Sequence[str]) -> None:
        self.patterns, self.novel = list(map(_pattern, patterns)), novel
        self.molecules = set(map(without_stereo, molecules))

    def matches(self, molecule: Any) -> bool:
        return any(molecule.HasSubstructMatch(pattern) for pattern in self.patterns)

    def rules_out(self, smiles: str, is_known: bool) -> bool:
        if self.novel and is_known:
            return True
        if self.molecules and without_stereo(smiles) in self.molecules:
            return True
        return bool(self.patterns) and self.matches(parsed(smiles))


def structure_of(predictor: Predictor, written: str) -> str:
    try:
        return predictor.directory.resolve(written)
    except OdorError as error:
        raise OdorError(f"{written[:60]!r}: {error}") from error


def _pattern(smarts: str) -> Any:
    with rdBase.BlockLogs():
        pattern = Chem.MolFromSmarts(smarts) if len(smarts.split()) == 1 else None
    if pattern is None:
        raise OdorError(f"{smarts[:60]!r} is not a valid SMARTS; an aldehyde, say, is [CH]=O")
    return pattern


def _descriptor(predictor: Predictor, term: str) -> str:
    if found := predictor.descriptor_for(term):
        return found
    raise unknown("descriptor", term, predictor.descriptors)
