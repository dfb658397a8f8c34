"""A batch of graphs on a device, and the sums and maxima over its neighbourhoods and molecules.

They use `embedding_bag`, which is torch's fastest reduction over ragged groups of rows.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from odor_pipeline.models.graph_batches import BOND_TYPES, Graphs

Operator = Callable[[Tensor], Tensor]  # on (atoms, width)
_MAX_MODE = 2


class Batch:
    """What the layers need is built once a batch, not once a layer."""

    def __init__(self, graphs: Graphs, device: torch.device) -> None:
        self.device, self._edges, self._sizes = device, graphs.edges(), graphs.atom_counts
        self.x, edges = self._tensor(graphs.atoms), self._tensor(self._edges)
        self.edge_index, self.bond_type = edges[:2], edges[2]
        self.type_counts = np.bincount(self._edges[2], minlength=BOND_TYPES).tolist()
        self._atoms, self._degree = np.arange(len(self.x)), np.bincount(self._edges[0], minlength=len(self.x))

    @cached_property
    def normalised(self) -> Operator:
        """D^-½ (A + I) D^-½."""
        source, target = (np.concatenate([ends, self._atoms]) for ends in self._edges[:2])
        return self._operator(((self._degree[source] + 1) * (self._degree[target] + 1)) ** -0.5, target, source)

    @cached_property
    def neighbour_mean(self) -> Operator:
        """Zero for an atom with no bond."""
        return self._operator(1 / self._degree[self._edges[1]], self._edges[1], self._edges[0])

    def pooled(self, x: Tensor) -> Tensor:
        """(molecules, 2 × width): the sum and the maximum over each molecule's atoms."""
        molecule = np.repeat(np.arange(len(self._sizes)), self._sizes)
        total = self._operator(np.ones(len(molecule)), molecule, self._atoms, len(self._sizes))(x)
        atoms, starts = self._tensor(self._atoms), self._tensor(self._sizes.cumsum() - self._sizes)
        *_, largest = torch.embedding_bag(x.detach(), atoms, starts, mode=_MAX_MODE)  # its own gradient is slow
        return torch.cat([total, x.gather(0, largest)], 1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _operator(self, values: np.ndarray, row: np.ndarray, column: np.ndarray, rows: int = 0) -> Operator:
        """The product with a sparse matrix that has a column for each atom."""

        def product(row: np.ndarray, column: np.ndarray, rows: int) -> Operator:
            order, counts = np.argsort(row, kind="stable"), np.bincount(row, minlength=rows)
            indices, starts = self._tensor(column[order]), self._tensor(counts.cumsum() - counts)
            weights = self._tensor(values[order].astype(np.float32))
            return partial(embedding_bag, indices, offsets=starts, mode="sum", per_sample_weights=weights)

        return partial(_Linear.apply, product(row, column, rows or len(self.x)), product(column, row, len(self.x)))


class _Linear(torch.autograd.Function):
    """A linear map whose transpose is at hand for the backward pass."""

    @staticmethod
    def forward(context: Any, product: Operator, transposed: Operator, x: Tensor) -> Tensor:
        context.transposed = transposed
        return product(x.detach())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.transposed(gradient.contiguous())
