import numpy as np
import pytest
import torch
from torch_geometric import nn as stock

from odor_pipeline.features.molecular import FEATURIZERS, featurize
from odor_pipeline.models import graph
from odor_pipeline.models.convolutions import CONVOLUTIONS
from odor_pipeline.models.encodings import ENCODINGS
from odor_pipeline.models.graph_batches import BOND_TYPES
from odor_pipeline.models.inputs import Inputs, Task
from odor_pipeline.models.neighbourhoods import Batch
from odor_pipeline.models.settings import Graph
from odor_pipeline.targets.presence import Presence

SMILES = ["S", "[Na+].[Cl-]", "CC/C=C\\CCO", "N#Cc1ccccc1", "CC(=O)[O-].[Na+]", "CSC", "C/C=C/C", "CCS"]
INPUTS = Inputs.of([FEATURIZERS[name].matrix(featurize(name, SMILES)) for name in ("graph", "morgan")])
Y = np.array([["S" in each, "O" in each] for each in SMILES], np.float32)


@pytest.mark.parametrize("name", CONVOLUTIONS)
@pytest.mark.parametrize("rows", [range(8), range(2)], ids=["mixed", "bondless"])
def test_outputs_and_gradients_equal_torch_geometric(name, rows):
    torch.manual_seed(0)
    batch, ours = Batch(INPUTS.graphs[np.array(rows)], torch.device("cpu")), CONVOLUTIONS[name](8)
    x, bonds = torch.randn(len(batch.x), 8, requires_grad=True), torch.eye(BOND_TYPES)[batch.bond_type]
    layer, extra = {
        "gcn": lambda: (stock.GCNConv(8, 8), []),
        "sage": lambda: (stock.SAGEConv(8, 8), []),
        "mpnn": lambda: (stock.NNConv(8, 8, ours.nn), [bonds]),
        "gine": lambda: (stock.GINEConv(ours.nn), [ours.bonds(batch.bond_type)]),
    }[name]()
    layer.load_state_dict(ours.state_dict(), strict=False)
    fast, slow = ours(x, batch), layer(x, batch.edge_index, *extra)
    torch.testing.assert_close(fast, slow)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), x)[0] for each in (fast, slow)))


@pytest.mark.parametrize("name", ["gcn", "sage"])
def test_an_input_in_factors_gives_the_same_output(name):
    torch.manual_seed(0)
    batch, layer = Batch(INPUTS.graphs, torch.device("cpu")), CONVOLUTIONS[name](8)
    x, basis = torch.randn(len(batch.x), 3), torch.randn(8, 3)
    torch.testing.assert_close(layer(x, batch, basis), layer(x @ basis.T, batch))


def test_pooling_and_its_gradient_equal_torch_geometric():
    torch.manual_seed(0)
    batch = Batch(INPUTS.graphs, torch.device("cpu"))
    x = torch.randn(len(batch.x), 8, requires_grad=True)
    molecule = torch.repeat_interleave(torch.from_numpy(INPUTS.graphs.atom_counts))
    fast, slow = batch.pooled(x), torch.cat([stock.global_add_pool(x, molecule), stock.global_max_pool(x, molecule)], 1)
    torch.testing.assert_close(fast, slow)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), x)[0] for each in (fast, slow)))


@pytest.mark.parametrize(
    ("encoding", "network", "loss"),
    list(zip(ENCODINGS, ["gcn", "sage", "mpnn", "gine", "gcn", "mpnn"], ["bce", "cil", "hil", "mtl", "bce", "cil"])),
)
def test_learns_repeatably_and_predicts_alone_as_in_a_batch(encoding, network, loss):
    settings = Graph(
        network=network,
        encoding=encoding,
        loss=loss,
        side_task=0,
        width=16,
        head=16,
        epochs=8,
        learning_rate=0.02,
        weight_decay=0,
    )
    rows = np.tile(np.arange(8), 16)
    first, second = (
        graph.fit(settings, Task(Presence(), INPUTS[rows], Y[rows], 0, groups=np.arange(2))) for _ in range(2)
    )
    np.testing.assert_equal(first, second)
    model = graph.Model(settings, first, Presence())
    logits = model(INPUTS)[0]
    assert logits[Y == 1].mean() > logits[Y == 0].mean() + 1
    np.testing.assert_allclose(model(INPUTS[np.array([0])])[0][0], logits[0], atol=1e-4)


def test_early_stopping_keeps_the_best_epoch():
    seen = []

    def score(logits):
        seen.append(logits)
        return -abs(len(seen) - 3)

    settings = Graph(side_task=0, width=8, head=8, patience=2, epochs=10)
    arrays = graph.fit(settings, Task(Presence(), INPUTS, Y, 0, validation=(INPUTS, score)))
    assert len(arrays["curve/bce"]) == 5 + 2 + 1
    np.testing.assert_array_equal(graph.Model(settings, arrays, Presence())(INPUTS)[0], seen[2])
