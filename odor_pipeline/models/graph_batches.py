"""All the graphs of a data set in a few arrays, from which a batch is sliced with no Python loop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

# How many values each atom code takes. The last value of a count also stands for all larger ones.
ATOM_CATEGORIES = {
    "element": 7,
    "degree": 5,
    "hydrogens": 4,
    "hybridisation": 4,
    "smallest_ring": 6,
    "rings": 3,
    "aromatic": 2,
    "charged": 2,
}
ATOM_FEATURES = sum(ATOM_CATEGORIES.values())
BOND_TYPES = 6  # single, double, triple, aromatic, Z double, E double


@dataclass(frozen=True)
class Graphs:
    """A bondless molecule has no rows in `bonds`, and a salt is one graph of several components."""

    atoms: np.ndarray  # (atoms, features), one-hot
    bonds: np.ndarray  # (bonds, 3): the two atoms, numbered within their molecule, and the type
    atom_counts: np.ndarray  # (molecules,)
    bond_counts: np.ndarray  # (molecules,)

    @classmethod
    def from_vectors(cls, vectors: Sequence[np.ndarray]) -> Graphs:
        width = len(ATOM_CATEGORIES)
        counts = np.array([int(vector[0]) for vector in vectors])
        codes = np.concatenate([v[1 : 1 + n * width] for v, n in zip(vectors, counts)]).astype(int).reshape(-1, width)
        bonds = [v[1 + n * width :].astype(int).reshape(-1, 3) for v, n in zip(vectors, counts)]
        atoms = np.zeros((len(codes), ATOM_FEATURES), np.float32)
        np.put_along_axis(atoms, codes + _starts(np.array(list(ATOM_CATEGORIES.values()))), 1, axis=1)
        return cls(atoms, np.concatenate(bonds), counts, np.array([len(each) for each in bonds]))

    def __len__(self) -> int:
        return len(self.atom_counts)

    def __getitem__(self, rows: np.ndarray) -> Graphs:
        atoms, bonds = self.atoms[_spans(self.atom_counts, rows)], self.bonds[_spans(self.bond_counts, rows)]
        return Graphs(atoms, bonds, self.atom_counts[rows], self.bond_counts[rows])

    def edges(self) -> np.ndarray:
        """(3, 2 × bonds): source, target and type of each bond in both directions, sorted by type."""
        ends = self.bonds[:, :2] + np.repeat(_starts(self.atom_counts), self.bond_counts)[:, None]
        edges = np.vstack([np.r_[ends, ends[:, ::-1]].T, np.tile(self.bonds[:, 2], 2)])
        return np.ascontiguousarray(edges[:, np.argsort(edges[2], kind="stable")])

    def with_eigenvectors(self, count: int) -> Graphs:
        """Append to each atom its entries in the first non-trivial eigenvectors of the normalised Laplacian."""
        entries = np.zeros((len(self.atoms), count), np.float32)
        for start, size, bonds in zip(
            _starts(self.atom_counts), self.atom_counts, np.split(self.bonds, self.bond_counts.cumsum())
        ):
            adjacency = np.zeros((size, size))
            adjacency[bonds[:, 0], bonds[:, 1]] = adjacency[bonds[:, 1], bonds[:, 0]] = 1
            scale = np.maximum(adjacency.sum(1), 1) ** -0.5
            vectors = np.linalg.eigh(np.eye(size) - scale[:, None] * adjacency * scale).eigenvectors[:, 1 : count + 1]
            entries[start : start + size, : vectors.shape[1]] = vectors
        return replace(self, atoms=np.hstack([self.atoms, entries]))


def _starts(counts: np.ndarray) -> np.ndarray:
    return counts.cumsum() - counts


def _spans(counts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The positions of all the atoms, or bonds, of these molecules."""
    return np.repeat(_starts(counts)[rows] - _starts(counts[rows]), counts[rows]) + np.arange(counts[rows].sum())
