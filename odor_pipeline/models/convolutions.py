"""torch-geometric's layers, with their own parameters and outputs, computed in ways that suit small molecules."""

import warnings
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from odor_pipeline.models.graph_batches import BOND_TYPES
from odor_pipeline.models.neighbourhoods import Batch

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # it calls torch.jit.script, for other layers
    from torch_geometric.nn import GCNConv, GINEConv, NNConv, SAGEConv


def _through(weight: Tensor, basis: Tensor | None) -> Tensor:
    return weight if basis is None else weight @ basis


class Gcn(GCNConv):
    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def forward(self, x: Tensor, batch: Batch, basis: Tensor | None = None) -> Tensor:
        return linear(batch.normalised(x), _through(self.lin.weight, basis), self.bias)


class Sage(SAGEConv):
    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def forward(self, x: Tensor, batch: Batch, basis: Tensor | None = None) -> Tensor:
        theirs = linear(batch.neighbour_mean(x), _through(self.lin_l.weight, basis), self.lin_l.bias)
        return theirs.addmm_(x, _through(self.lin_r.weight, basis).T)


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


FACTORED = (Gcn, Sage)  # these can take their input as the factors of `x @ basis.T`, which is cheaper if `x` is narrow
CONVOLUTIONS: dict[str, Callable[[int], nn.Module]] = {"gcn": Gcn, "sage": Sage, "mpnn": Mpnn, "gine": Gine}
