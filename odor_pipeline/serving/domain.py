"""The nearest known odorants, and whether a molecule is like those that the model learned from."""

from typing import Any

import numpy as np
from rdkit import Chem

from odor_pipeline.models.similarity import Tanimoto

MIN_SIMILARITY = 0.35

_OTHER_ELEMENT = Chem.MolFromSmarts("[!#1;!#6;!#7;!#8;!#16;!#9;!#17;!#35;!#53]")


def nearest(tanimoto: Tanimoto, counts: Any, count: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The positions and similarities (rows, count) of each row's nearest reference molecules, nearest first."""
    positions, similarities = np.zeros((counts.shape[0], count), int), np.zeros((counts.shape[0], count))
    for row, similarity in enumerate(tanimoto.rows(counts)):
        for rank in range(count):
            best = positions[row, rank] = similarity.argmax()
            similarities[row, rank], similarity[best] = similarity[best], 0
    return positions, similarities


def is_inside(found: list[str]) -> bool:
    """A salt is one substance, and is judged as any other."""
    return found in ([], ["salt"])


def flags(smiles: str, molecule: Any, similarity: float) -> list[str]:
    tests = {
        "unlike any known odorant": similarity < MIN_SIMILARITY,
        "metal or unusual element": molecule.HasSubstructMatch(_OTHER_ELEMENT),
    }
    return _composition(smiles, molecule) + [flag for flag, holds in tests.items() if holds]


def _composition(smiles: str, molecule: Any) -> list[str]:
    """`salt` or `mixture`, for a structure of several parts."""
    if "." not in smiles:
        return []
    parts = Chem.GetMolFrags(molecule, asMols=True, sanitizeFrags=False)
    neutral = [part for part in parts if not Chem.GetFormalCharge(part)]
    if len(neutral) == len(parts):
        return ["mixture"]
    has_another_substance = any(part.GetNumHeavyAtoms() > 1 for part in neutral)  # water of hydration is none
    return ["salt", "mixture"] if has_another_substance else ["salt"]
