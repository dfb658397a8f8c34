"""A featurizer's identity, taken from what it computes: a few numbers that sum up its output for fixed inputs.

It outlasts a tidying of the code or a new release of a library, and changes when the features do. Stored models hold
these numbers, so the probes and the sums are part of the model file's format.
"""

import numpy as np
from scipy import sparse

from odor_pipeline.models.graph_batches import Graphs
from odor_pipeline.models.inputs import Matrix

Signature = list[float]

TOLERANCE = 0.01  # processors round differently, by far less; one changed count moves a sum by about 0.5
PROBE_MOLECULES = [
    "COc1cc(C=O)ccc1O",
    "C=C(C)[C@@H]1CC=C(C)C(=O)C1",
    "CC/C=C\\C/C=C/COC(C)=O",
    "CC1CCCCCCCCCCCCC(=O)C1",
    "CC12CCC(CC1=O)C2(C)C",
    "C#CCSSCC1CC1",
    "N#Cc1nccnc1Cl",
    "Cc1c([N+](=O)[O-])cc2[nH]ccc2c1F",
    "CCOP(=O)(O)CC(Br)CN",
    "CC(=O)[O-].[Na+]",
    "S",
]


def signature(matrix: Matrix) -> Signature:
    """The shape, and three sums in which each cell has another weight."""
    if isinstance(matrix, Graphs):
        shape, cells = matrix.atoms.shape, np.concatenate([matrix.atoms.ravel(), matrix.bonds.ravel()])
    else:
        shape, cells = matrix.shape, (matrix.toarray() if isinstance(matrix, sparse.csr_array) else matrix).ravel()
    values = np.arcsinh(np.where(np.isfinite(cells), cells, -7).astype(float))
    weights = np.cos(np.outer(np.sqrt([2, 3, 5]), np.arange(len(values))))
    return [*map(float, shape), *(weights * values).sum(1).round(3).tolist()]


def agree(stored: Signature, computed: Signature) -> bool:
    return bool(np.allclose(stored, computed, rtol=0, atol=TOLERANCE))
