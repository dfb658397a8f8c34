"""A molecule as a graph of category codes.

The flat vector is the number of atoms; then, for each atom, one code per entry of `ATOM_CATEGORIES`; then, for each
bond, its two atoms and its type.
"""

from typing import Any

import numpy as np
from rdkit import Chem

from odor_pipeline.models.graph_batches import ATOM_CATEGORIES

_ELEMENTS = {6: 0, 8: 1, 7: 2, 16: 3, 9: 4, 17: 4, 35: 4, 53: 4, 15: 5}  # C, O, N, S, halogens, P; any other is 6
_HYBRIDS = {Chem.HybridizationType.SP: 0, Chem.HybridizationType.SP2: 1, Chem.HybridizationType.SP3: 2}
_BONDS = {Chem.BondType.DOUBLE: 1, Chem.BondType.TRIPLE: 2, Chem.BondType.AROMATIC: 3}  # any other is single, 0
_GEOMETRY = {Chem.BondStereo.STEREOZ: 4, Chem.BondStereo.STEREOE: 5}
_RING_SIZES = {0: 0, 3: 1, 4: 1, 5: 2, 6: 3, 7: 4, 8: 4, 9: 4, 10: 4, 11: 4}  # a macrocycle is 5


def encode(molecule: Any) -> np.ndarray:
    rings = molecule.GetRingInfo()
    atoms = [
        (
            _ELEMENTS.get(atom.GetAtomicNum(), 6),
            atom.GetDegree(),
            atom.GetTotalNumHs(),
            _HYBRIDS.get(atom.GetHybridization(), 3),
            _RING_SIZES.get(rings.MinAtomRingSize(index), 5),
            rings.NumAtomRings(index),
            atom.GetIsAromatic(),
            atom.GetFormalCharge() != 0,
        )
        for index, atom in enumerate(molecule.GetAtoms())
    ]
    bonds = [
        (
            bond.GetBeginAtomIdx(),
            bond.GetEndAtomIdx(),
            _GEOMETRY.get(bond.GetStereo(), _BONDS.get(bond.GetBondType(), 0)),
        )
        for bond in molecule.GetBonds()
    ]
    codes = np.minimum(atoms, np.array(list(ATOM_CATEGORIES.values())) - 1)
    return np.r_[len(atoms), codes.ravel(), np.ravel(bonds)].astype(float)
