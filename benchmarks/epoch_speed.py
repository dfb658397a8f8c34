"""A training epoch on gslf, beside stock torch-geometric with the same sizes and weights, both on one core.

python -m benchmarks.epoch_speed
"""

import time
from collections.abc import Iterable

import numpy as np
import torch
from torch_geometric import nn as stock
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from benchmarks.measure import stored
from odor_pipeline.models.graph import GraphNetwork
from odor_pipeline.models.graph_batches import BOND_TYPES
from odor_pipeline.models.neighbourhoods import Batch
from odor_pipeline.models.settings import Graph

CPU = torch.device("cpu")
STOCK_MPNN_BATCHES = 6  # NNConv is so slow that part of an epoch is timed, and scaled up


class Stock(torch.nn.Module):
    def __init__(self, ours: GraphNetwork, settings: Graph) -> None:
        super().__init__()
        self.ours, self.settings = ours, settings
        layer = {"gcn": stock.GCNConv, "sage": stock.SAGEConv, "mpnn": stock.NNConv}[settings.network]
        edge_networks = [[each.nn] if settings.network == "mpnn" else [] for each in ours.convolutions]
        self.layers = torch.nn.ModuleList(layer(settings.width, settings.width, *each) for each in edge_networks)
        self.layers.load_state_dict(ours.convolutions.state_dict())

    def forward(self, batch: Data) -> tuple[torch.Tensor]:
        x, bonds = self.ours.embed(batch.x), [batch.edge_attr] * (self.settings.network == "mpnn")
        for layer, norm in zip(self.layers, self.ours.norms):
            x = x + norm(layer(x, batch.edge_index, *bonds)).relu()
        pooled = [pool(x, batch.batch) for pool in (stock.global_add_pool, stock.global_max_pool)]
        return (self.ours.output(self.ours.head(torch.cat(pooled, 1))),)


def seconds_a_batch(network: torch.nn.Module, batches: Iterable, targets: list[torch.Tensor]) -> float:
    optimiser, began = torch.optim.AdamW(network.train().parameters(), fused=True), time.process_time()
    for y, batch in zip(targets, batches):
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(network(batch)[0], y).backward()
        optimiser.step()
    return (time.process_time() - began) / len(targets)


def main() -> None:
    torch.set_num_threads(1)
    materials = stored("gslf", "benchmark_graphs")
    order = np.random.default_rng(0).permutation(len(materials.dataset.smiles))
    graphs, y = materials.features("graph", materials.dataset.smiles)[order], materials.dataset.targets()[order]
    singles = (Batch(graphs[np.array([row])], CPU) for row in range(len(y)))
    data = [Data(each.x, each.edge_index, torch.eye(BOND_TYPES)[each.bond_type]) for each in singles]
    for name in ("gcn", "sage", "mpnn"):
        settings = Graph(network=name)
        rows = torch.arange(len(y)).split(settings.batch_size)
        loader, targets = DataLoader(data, settings.batch_size), [torch.from_numpy(y[each]) for each in rows]
        ours = GraphNetwork(settings, y.shape[1])
        theirs = Stock(ours, settings).eval()
        gap = (ours(Batch(graphs[rows[0].numpy()], CPU))[0] - theirs(next(iter(loader)))[0]).abs().max()
        some = targets[: STOCK_MPNN_BATCHES if name == "mpnn" else None]
        fast = min(
            seconds_a_batch(ours, (Batch(graphs[each.numpy()], CPU) for each in rows), targets) for _ in range(2)
        )
        slow = min(seconds_a_batch(theirs, loader, some) for _ in range(2))
        epochs = f"{fast * len(rows):.2f} s an epoch, stock {slow * len(rows):.2f} s"
        print(f"{name:<5} {epochs}, {slow / fast:.1f}x; logits differ by at most {gap:.0e}", flush=True)


if __name__ == "__main__":
    main()
