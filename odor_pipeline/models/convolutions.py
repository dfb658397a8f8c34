"""torch-geometric's layers, with their own parameters and outputs, computed in ways that suit small molecules."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch_geometric.nn import GCNConv, GINEConv, NNConv, SAGEConv

from odor_pipeline.models.graph_batches import BOND_TYPES, Graphs


class Batch:
    """Graphs on a device. What the layers need is built once a batch, not once a layer."""

    def __init__(self, graphs: Graphs, device: torch.device) -> None:
        self.device, self._edges = device, graphs.edges()
        self.x, edges, self.sizes = map(self._tensor, (graphs.atoms, self._edges, graphs.atom_counts))
        self.edge_index, self.bond_type = edges[:2], edges[2]
        self.type_counts = np.bincount(self._edges[2], minlength=BOND_TYPES).tolist()
        self._degree = np.bincount(self._edges[0], minlength=len(self.x))

    @cached_property
    def normalised(self) -> tuple[Tensor, Tensor]:
        """D^-½ (A + I) D^-½."""
        atoms = np.arange(len(self.x))
        source, target = np.r_[self._edges[0], atoms], np.r_[self._edges[1], atoms]
        return self._operator(((self._degree[source] + 1) * (self._degree[target] + 1)) ** -0.5, target, source)

    @cached_property
    def neighbour_mean(self) -> tuple[Tensor, Tensor]:
        return self._operator(1 / self._degree[self._edges[1]], self._edges[1], self._edges[0])

    @cached_property
    def molecule_sum(self) -> tuple[Tensor, Tensor]:
        molecule = np.repeat(np.arange(len(self.sizes)), self.sizes.cpu().numpy())
        return self._operator(np.ones(len(molecule)), molecule, np.arange(len(molecule)), len(self.sizes))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _operator(
        self, values: np.ndarray, row: np.ndarray, column: np.ndarray, rows: int = 0
    ) -> tuple[Tensor, Tensor]:
        """A sparse matrix over the atoms, and its transpose."""
        matrix = sparse.csr_array((values.astype(np.float32), (row, column)), shape=(rows or len(self.x), len(self.x)))

        def converted(csr: sparse.csr_array) -> Tensor:
            with warnings.catch_warnings(action="ignore"):  # torch calls CSR a beta feature
                parts = map(self._tensor, (csr.indptr, csr.indices, csr.data))
                return torch.sparse_csr_tensor(next(parts), next(parts), next(parts), csr.shape, check_invariants=False)

        return converted(matrix), converted(matrix.T.tocsr())


class _Product(torch.autograd.Function):
    """A sparse product whose backward pass has the transpose at hand."""

    @staticmethod
    def forward(context: Any, operator: tuple[Tensor, Tensor], x: Tensor) -> Tensor:
        context.transposed = operator[1]
        return operator[0] @ x

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, context.transposed @ gradient.contiguous()


product = _Product.apply


class Gcn(GCNConv):
    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        return product(batch.normalised, self.lin(x)) + self.bias


class Sage(SAGEConv):
    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        return self.lin_l(product(batch.neighbour_mean, x)) + self.lin_r(x)


class Mpnn(NNConv):
    """Edge-conditioned. The edge network runs once for each bond type, not once for each bond."""

    def __init__(self, width: int) -> None:
        edge_network = nn.Sequential(nn.Linear(BOND_TYPES, 8), nn.Tanh(), nn.Linear(8, width * width))
        super().__init__(width, width, edge_network)
        for parameter in edge_network[-1].parameters():
            parameter.data /= width**0.5  # as if it were a layer with `width` inputs

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        matrices = self.nn(torch.eye(BOND_TYPES, device=x.device)).view(BOND_TYPES, x.shape[1], -1)
        sources = x.index_select(0, batch.edge_index[0]).split(batch.type_counts)
        messages = torch.cat([source @ matrix for source, matrix in zip(sources, matrices)])
        return (self.lin(x) + self.bias).index_add(0, batch.edge_index[1], messages)


class Gine(GINEConv):
    def __init__(self, width: int) -> None:
        super().__init__(
            nn.Sequential(nn.Linear(width, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, width))
        )
        self.bonds = nn.Embedding(BOND_TYPES, width)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        messages = x.index_select(0, batch.edge_index[0]) + self.bonds.weight.index_select(0, batch.bond_type)
        return self.nn(x.index_add(0, batch.edge_index[1], messages.relu()))


CONVOLUTIONS: dict[str, Callable[[int], nn.Module]] = {"gcn": Gcn, "sage": Sage, "mpnn": Mpnn, "gine": Gine}
