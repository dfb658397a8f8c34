"""The nearest known odorants, and whether a molecule is like those that the model learned from."""

from typing import Any

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from odor_pipeline.models.similarity import Tanimoto

MIN_SIMILARITY = 0.35
MAX_HEAVY_ATOMS = 30  # larger molecules, and those with more hydrogens on N and O, barely evaporate
MAX_DONORS = 3

_OTHER_ELEMENT = Chem.MolFromSmarts("[!#1;!#6;!#7;!#8;!#16;!#9;!#17;!#35;!#53]")


def nearest(tanimoto: Tanimoto, counts: Any, count: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The positions and similarities (rows, count) of each row's nearest reference molecules, nearest first."""
    positions, similarities = np.zeros((counts.shape[0], count), int), np.zeros((counts.shape[0], count))
    for row, similarity in enumerate(tanimoto.rows(counts)):
        for rank in range(count):
            best = positions[row, rank] = similarity.argmax()
            similarities[row, rank], similarity[best] = similarity[best], 0
    return positions, similarities


def doubts(molecule: Any, similarity: float) -> list[str]:
    """Why a molecule is outside the model's domain; nothing if it is inside."""
    tests = {
        "unlike any known odorant": similarity < MIN_SIMILARITY,
        "too large": molecule.GetNumHeavyAtoms() > MAX_HEAVY_ATOMS,
        "too polar": rdMolDescriptors.CalcNumLipinskiHBD(molecule) > MAX_DONORS,
        "metal or unusual element": molecule.HasSubstructMatch(_OTHER_ELEMENT),
    }
    return [doubt for doubt, holds in tests.items() if holds]


def composition(smiles: str, molecule: Any) -> list[str]:
    """`salt` or `mixture`, for a structure of several parts."""
    if "." not in smiles:
        return []
    charged = any(Chem.GetFormalCharge(part) for part in Chem.GetMolFrags(molecule, asMols=True, sanitizeFrags=False))
    return ["salt" if charged else "mixture"]
