"""A molecule's close analogues, by the small changes that a fragrance chemist would try first."""

import random
from collections.abc import Iterator
from functools import cache
from typing import Any

from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions

from odor_pipeline.curation.structures import parsed, without_chirality, without_stereo
from odor_pipeline.errors import OdorError

MOST = 1000  # analogues; those with two changes are sampled to fill it
MOST_ATOMS = 40

CHANGES = {
    "methyl added": "[CX4,CX3$(C=C);!H0:1]>>[C:1]C",
    "methyl added to the ring": "[cH:1]>>[c:1]C",
    "methyl removed": "[#6;!D1:1]-[CH3]>>[*:1]",
    "one carbon longer": "[CX4;!H3:1]-[#6:2]>>[C:1]C[*:2]",
    "one carbon shorter": "[#6:1]-[CH2X4;!r3;!r4;!r5]-[#6,#8,#16:2]>>[*:1]-[*:2]",
    "double bond saturated": "[C:1]=[C:2]>>[C:1]-[C:2]",
    "double bond added": "[CX4;!H0;!H3:1]-[CX4;!H0:2]>>[C:1]=[C:2]",
    "double bond to cyclopropane": "[C:1]=[C:2]>>[C:1]1-[C:2]C1",
    "benzene ring saturated": "[c:1]1[c:2][c:3][c:4][c:5][c:6]1>>[C:1]1-[C:2]-[C:3]-[C:4]-[C:5]-[C:6]-1",
    "substituent moved round the ring": "[*;!R:3]-[c:1]:[cH:2]>>[c:1]:[c:2]-[*:3]",
    "methoxy added to the ring": "[cH:1]>>[c:1]OC",
    "hydroxyl to acetate": "[#6;!$(C=O):1][OH:2]>>[*:1][O:2]C(C)=O",
    "hydroxyl to methyl ether": "[#6;!$(C=O):1][OH:2]>>[*:1][O:2]C",
    "methyl ether to hydroxyl": "[#6;!$(C=O):1][O:2][CH3]>>[*:1][O:2]",
    "alcohol oxidised": "[CX4;!H0:1][OH:2]>>[C:1]=[O:2]",
    "carbonyl reduced": "[CX3;$([CH]),$(C([#6])[#6]):1]=[O:2]>>[C:1]-[O:2]",
    "aldehyde to nitrile": "[CH:1]=O>>[C:1]#N",
    "aldehyde to methyl ketone": "[CH:1]=[O:2]>>C[C:1]=[O:2]",
    "aldehyde to methyl ester": "[CH;$(C[#6]):1]=[O:2]>>CO[C:1]=[O:2]",
    "acid to ethyl ester": "[C:1](=[O:2])[OH:3]>>[C:1](=[O:2])[O:3]CC",
    "ester to its alcohol": "[#6:1][O:2]-!@C(=O)>>[*:1][O:2]",
    "oxygen to sulfur": "[OX2;!$(OC=O):1]>>[S:1]",
    "sulfur to oxygen": "[SX2:1]>>[O:1]",
    "CH2 to ether oxygen": "[#6:1][CH2X4:2][#6:3]>>[*:1][O:2][*:3]",
}
# An analogue may have no more of any of these than its parent has.
UNSTABLE = [
    "[#8]-[#8,#16]",  # peroxides and their kin
    "[OH,SH]-C=C",  # enols
    "[OH,SH]-[CX4]-[#7,#8,#16]",  # hemiacetals
    "*=[#6]=*",  # allenes and ketenes
    "C(=O)O[CX3]=O",  # anhydrides
    "[#8]C(=O)[OH]",
    "[C;r3,r4]=[C;r3,r4]",
    "[CX3;x3;$(C=C);!$(C@[R;x3])]",  # a double bond at a bridgehead
    "[OH]-C#*",
]


def variations(smiles: str) -> dict[str, str]:
    """Canonical SMILES, each with what was changed, those with one change first. No two are stereoisomers."""
    parent = parsed(smiles)
    if "." in smiles or parent.GetNumHeavyAtoms() > MOST_ATOMS:
        raise OdorError(f"analogues are made of one molecule, of at most {MOST_ATOMS} heavy atoms")
    allowed, seen = _unstable_groups(parent), {without_stereo(smiles)}

    def new_from(start: str) -> Iterator[tuple[str, str]]:
        for analogue, change in _changed(start):
            if (flat := without_stereo(analogue)) not in seen:
                seen.add(flat)
                if all(own <= most for own, most in zip(_unstable_groups(parsed(analogue)), allowed)):
                    yield analogue, change

    found = dict(new_from(without_chirality(smiles)))  # a reaction keeps the hydrogens of a marked centre as they are
    for start, first in random.Random(0).sample(list(found.items()), len(found)):
        if len(found) >= MOST:
            break
        for analogue, second in new_from(start):
            found[analogue] = f"{first}, twice" if first == second else f"{first}; {second}"
    return dict(list(found.items())[:MOST])


def _changed(smiles: str) -> list[tuple[str, str]]:
    molecule, found = parsed(smiles), []
    with rdBase.BlockLogs():
        for change, reaction in _reactions().items():
            for (product,) in reaction.RunReactants((molecule,)):
                if Chem.SanitizeMol(product, catchErrors=True) != Chem.SANITIZE_NONE:
                    continue
                again = Chem.MolFromSmiles(Chem.MolToSmiles(product))
                if again and not any(atom.GetNumRadicalElectrons() for atom in again.GetAtoms()):
                    found.append((Chem.MolToSmiles(again), change))
    return [(each, change) for each, change in dict.fromkeys(found) if "." not in each]


def _unstable_groups(molecule: Any) -> list[int]:
    return [len(molecule.GetSubstructMatches(pattern)) for pattern in _unstable_patterns()]


@cache
def _reactions() -> dict[str, Any]:
    return {change: rdChemReactions.ReactionFromSmarts(smarts) for change, smarts in CHANGES.items()}


@cache
def _unstable_patterns() -> list[Any]:
    return list(map(Chem.MolFromSmarts, UNSTABLE))
