"""Every representation that is computed from a structure, behind one interface."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator as generators
from scipy import sparse

from odor_pipeline.features import graphs
from odor_pipeline.models.graph_batches import Graphs
from odor_pipeline.models.inputs import Matrix

Vectors = Sequence[np.ndarray]

# Four of Mordred's modules walk every path, which in a cage takes minutes or for ever. Mordred gives up by the clock;
# leaving them empty past this many rings in one fused system gives the same values on every run.
MAX_FUSED_RINGS = 12
# Of mol-hume: indices of a graph's topology, which are a fifth of its columns and over a third of its time.
SLOW_FAMILIES = ["spectral", "infocontent", "chi", "misc"]


@dataclass(frozen=True)
class Featurizer:
    """`compute` turns RDKit molecules into one flat vector each, which is what the warehouse caches.

    A `dense` vector is the columns' values, NaN where undefined. A `sparse` one is the positions of the non-zero
    columns, then their values. A `graph` is laid out as `features.graphs` describes.
    """

    compute: Callable[[list[Any]], Vectors]
    names: Callable[[], list[str]]
    layout: Literal["dense", "sparse", "graph"]
    batch: int = 2000  # molecules a task
    in_any_order: bool = False  # whether it is the same however the atoms are numbered

    def matrix(self, vectors: Vectors) -> Any:
        """An array, a CSR array or `Graphs`, with one row a molecule."""
        if self.layout == "graph":
            return Graphs.from_vectors(vectors)
        if self.layout == "dense":
            with np.errstate(over="ignore"):
                return np.array(vectors, np.float32)
        sizes, flat = np.array(list(map(len, vectors))) // 2, np.concatenate(vectors)
        is_position = np.tile([True, False], len(sizes)).repeat(sizes.repeat(2))
        positions, values = flat[is_position], flat[~is_position]
        parts = values.astype(np.float32), positions.astype(np.int32), np.r_[0, sizes.cumsum()].astype(np.int32)
        return sparse.csr_array(parts, shape=(len(vectors), len(self.names())))


def featurize(name: str, smiles: list[str]) -> Vectors:
    """Vectors for canonical SMILES. Canonical matters: some of mol-hume's columns vary with the order of atoms."""
    with rdBase.BlockLogs():
        return FEATURIZERS[name].compute([Chem.MolFromSmiles(each) for each in smiles])


def matrix_of(name: str, smiles: list[str]) -> Matrix:
    return FEATURIZERS[name].matrix(featurize(name, smiles))


@cache
def _calculators() -> tuple[Any, Any]:
    from mordred import Calculator, descriptors

    full = Calculator(descriptors, ignore_3D=True, config={"timeout": float("inf")})
    exhaustive = [f"mordred.{module}" for module in ("Chi", "DetourMatrix", "MolecularId", "PathCount")]
    return full, Calculator([each for each in full.descriptors if type(each).__module__ not in exhaustive])


def _mordred_names() -> list[str]:
    return [str(each) for each in _calculators()[0].descriptors]


def _mordred(molecules: list[Any]) -> Vectors:
    import networkx

    full, bounded = _calculators()
    names, vectors = _mordred_names(), []
    for molecule in molecules:
        bonds = networkx.Graph((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds())
        systems = (bonds.subgraph(atoms) for atoms in networkx.biconnected_components(bonds))
        cage = any(system.size() - len(system) + 1 > MAX_FUSED_RINGS for system in systems)
        with warnings.catch_warnings(action="ignore"):
            values = (bounded if cage else full)(molecule).fill_missing().asdict()
        vectors.append(np.array([values.get(name, np.nan) for name in names], float))
    return vectors


@cache
def _hume_names() -> list[str]:
    import molhume

    return list(molhume.feature_names(columns="default-v2", fingerprint=False))


@cache
def _quick_hume_names() -> list[str]:
    import molhume

    slow = {name for family in SLOW_FAMILIES for name in molhume.ALL_COLUMNS[slice(*molhume.FAMILY_OFFSETS[family])]}
    return [name for name in _hume_names() if name not in slow and not name.startswith("EState_VSA")]


def _hume(molecules: list[Any], columns: Callable[[], list[str]] = _hume_names) -> Vectors:
    import molhume

    with warnings.catch_warnings(action="ignore"):  # it warns of the columns that it leaves as NaN
        return list(molhume.featurize(molecules, columns=columns(), standardize="none", threads=1, fingerprint=False))


def _quick_hume(molecules: list[Any]) -> Vectors:
    """The order of the atoms changes the last bits of some sums, which rounding hides. It can also move an atom
    between the bins of the EState_VSA columns, which is why those are left out.
    """
    with np.errstate(over="ignore"):
        single = np.array(_hume(molecules, _quick_hume_names), np.float32)  # or a decimal tie could fall either way
    return list(single.astype(float).round(6))


def _fingerprint(generator: Callable[..., Any], size: int, counts: bool = True, stereo: bool = False) -> Featurizer:
    """With `stereo`, only the features that appear once chirality and double-bond geometry are read."""

    def compute(molecules: list[Any]) -> Vectors:
        plain = generator(fpSize=size)
        chiral = generator(fpSize=size, includeChirality=True) if stereo else None
        flat: list[int] = []
        ends = [0]
        for molecule in molecules:
            found = plain.GetCountFingerprint(molecule).GetNonzeroElements()
            if chiral:
                spatial = chiral.GetCountFingerprint(molecule).GetNonzeroElements()
                found = {position: count for position, count in spatial.items() if position not in found}
            flat += found
            flat += found.values() if counts else [1] * len(found)
            ends.append(len(flat))
        values = np.fromiter(flat, np.int64).astype(float)
        return [values[start:end] for start, end in pairwise(ends)]

    return Featurizer(compute, cache(lambda: [str(position) for position in range(size)]), "sparse", in_any_order=True)


FEATURIZERS = {
    "mordred": Featurizer(_mordred, _mordred_names, "dense", batch=50),
    "hume": Featurizer(_hume, _hume_names, "dense"),
    "hume_quick": Featurizer(_quick_hume, _quick_hume_names, "dense", in_any_order=True),
    "morgan": _fingerprint(partial(generators.GetMorganGenerator, radius=2), 2048),
    "atom_pairs": _fingerprint(generators.GetAtomPairGenerator, 2048),
    "stereo": _fingerprint(partial(generators.GetMorganGenerator, radius=2), 2048, stereo=True),
    "ecfp6_bits": _fingerprint(partial(generators.GetMorganGenerator, radius=3), 1024, counts=False),
    "ecfp6_counts": _fingerprint(partial(generators.GetMorganGenerator, radius=3), 1024),
    "path_bits": _fingerprint(generators.GetRDKitFPGenerator, 1024, counts=False),
    "graph": Featurizer(lambda molecules: [graphs.encode(each) for each in molecules], list, "graph"),
}
