"""Made-up molecules that are like some real ones: halves of two, joined by a kind of bond that both had."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from rdkit import Chem, rdBase

from odor_pipeline.curation.structures import parsed

CUTS = 4  # bonds of each molecule, at most
FEWEST_ATOMS, MOST_ATOMS = 4, 26
ATTEMPTS = 5  # for each analogue that is asked for

_CUTTABLE = Chem.MolFromSmarts("*-!@*")
_AT_THE_CUT = re.compile(r"\*[/\\]?(\[[^]]+]|Cl|Br|[A-Za-z])")  # the dummy atom, and the atom that it is on


class Half(NamedTuple):
    smiles: str  # with ring bond 99 open where it was cut
    atoms: int


def analogues(parents: Sequence[str], count: int, seed: int = 0) -> list[str]:
    """Distinct canonical SMILES, none of them a parent's. There are fewer than `count` if the parents are few."""
    rng = random.Random(seed)
    halves: dict[tuple[str, str], list[Half]] = defaultdict(list)  # by the kinds of its own atom and of the other
    bonds = []
    for smiles in parents:
        for kinds, half in _halves(smiles, rng):
            halves[kinds].append(half)
            bonds.append(kinds)
    found, known = dict[str, None](), set(parents)
    with rdBase.BlockLogs():
        for own, other in rng.choices(bonds, k=ATTEMPTS * count) if bonds else []:
            first, second = rng.choice(halves[own, other]), rng.choice(halves[other, own])
            if not FEWEST_ATOMS <= first.atoms + second.atoms <= MOST_ATOMS:
                continue
            molecule = Chem.MolFromSmiles(f"{first.smiles}.{second.smiles}")
            if molecule and (smiles := Chem.MolToSmiles(molecule)) not in known:
                found[smiles] = None
            if len(found) == count:
                break
    return list(found)


def _halves(smiles: str, rng: random.Random) -> list[tuple[tuple[str, str], Half]]:
    molecule = parsed(smiles)
    pairs = [] if "." in smiles else molecule.GetSubstructMatches(_CUTTABLE)
    found = []
    for ends in rng.sample(pairs, min(len(pairs), CUTS)):
        bond = molecule.GetBondBetweenAtoms(*ends)
        cut = Chem.FragmentOnBonds(molecule, [bond.GetIdx()], dummyLabels=[(0, 0)])
        kinds = {end: _kind(molecule.GetAtomWithIdx(end)) for end in ends}
        origins: list[tuple[int, ...]] = []
        parts = Chem.GetMolFrags(cut, asMols=True, sanitizeFrags=False, fragsMolAtomMapping=origins)
        for part, atoms in zip(parts, origins):
            own, other = ends if ends[0] in atoms else ends[::-1]
            rooted = Chem.MolToSmiles(part, rootedAtAtom=len(atoms) - 1, canonical=False)  # the dummy comes last
            found.append(((kinds[own], kinds[other]), Half(_AT_THE_CUT.sub(r"\1%99", rooted, count=1), len(atoms) - 1)))
    return found


def _kind(atom: Any) -> str:
    """So that an ester's carbon, say, is joined only to what an ester's was."""
    has_oxo = any(
        bond.GetBondType() == Chem.BondType.DOUBLE and bond.GetOtherAtom(atom).GetAtomicNum() != 6
        for bond in atom.GetBonds()
    )
    return f"{atom.GetSymbol()} {atom.GetHybridization()} {atom.GetIsAromatic()} {has_oxo}"
