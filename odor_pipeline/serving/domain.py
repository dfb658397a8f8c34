"""Whether a molecule is like those that the model learned from."""

import re
from typing import Any

from rdkit import Chem

MIN_SIMILARITY = 0.35

_UNUSUAL_LETTER = re.compile(r"[\[BbPp]")  # without one, a SMILES has no such element
_OTHER_ELEMENT = Chem.MolFromSmarts("[!#1;!#6;!#7;!#8;!#16;!#9;!#17;!#35;!#53]")


def is_inside(found: list[str]) -> bool:
    """A salt is one substance, and is judged as any other."""
    return found in ([], ["salt"])


def flags(smiles: str, molecule: Any, similarity: float) -> list[str]:
    found = _composition(smiles, molecule)
    if similarity < MIN_SIMILARITY:
        found.append("unlike any known odorant")
    if _UNUSUAL_LETTER.search(smiles) and molecule.HasSubstructMatch(_OTHER_ELEMENT):
        found.append("metal or unusual element")
    return found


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
