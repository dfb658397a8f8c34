"""Graph networks: any atom encoding, convolution and loss."""

import numpy as np
import torch
from torch import Tensor, nn

from odor_pipeline.models import scaling, training
from odor_pipeline.models.convolutions import CONVOLUTIONS, FACTORED
from odor_pipeline.models.encodings import EIGENVECTORS, ENCODINGS
from odor_pipeline.models.graph_batches import ATOM_FEATURES, Graphs
from odor_pipeline.models.inputs import Inputs, Task, prefixed, scoped
from odor_pipeline.models.losses import LOSSES
from odor_pipeline.models.neighbourhoods import Batch
from odor_pipeline.models.settings import Graph
from odor_pipeline.models.target import Arrays, Objective


class GraphNetwork(nn.Module):
    """Residual convolutions with batch norm, sum and max pooling, and one hidden layer."""

    def __init__(self, settings: Graph, outputs: int) -> None:
        super().__init__()
        width = settings.width
        self.encoding = encoding = ENCODINGS[settings.encoding](ATOM_FEATURES, settings.sigma)
        self.embed = nn.Linear(encoding.width, width)
        self.convolutions = nn.ModuleList(CONVOLUTIONS[settings.network](width) for _ in range(settings.layers))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(settings.layers))
        self.head = nn.Sequential(
            nn.BatchNorm1d(2 * width),
            nn.Linear(2 * width, settings.head),
            nn.BatchNorm1d(settings.head),
            nn.SiLU(),
            nn.Dropout(settings.dropout),
        )
        self.output = nn.Linear(settings.head, outputs)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits (molecules, descriptors), and the hidden layer before them."""
        encoded = nn.functional.pad(self.encoding(batch.x), (0, 1), value=1)
        basis = torch.column_stack([self.embed.weight, self.embed.bias])
        x = encoded @ basis.T
        for layer, (convolution, norm) in enumerate(zip(self.convolutions, self.norms)):
            factored = layer == 0 and isinstance(convolution, FACTORED)
            x = x + norm(convolution(encoded, batch, basis) if factored else convolution(x, batch)).relu_()
        hidden = self.head(batch.pooled(x))
        return self.output(hidden), hidden

    @torch.no_grad()
    def infer(self, graphs: Graphs) -> tuple[np.ndarray, np.ndarray]:
        logits, hidden = self(Batch(graphs, self.output.weight.device))
        return logits.cpu().numpy(), hidden.cpu().numpy()


def fit(settings: Graph, task: Task) -> Arrays:
    device, graphs = training.start(task.seed), _graphs(settings, task.inputs)
    network, criterion = GraphNetwork(settings, task.y.shape[1]), LOSSES[settings.loss](settings, task)
    training.start_at_baseline(network.output, task)
    y = torch.from_numpy(task.target.training_values(task.y, settings.soften)).to(device)
    modules = nn.ModuleList([network, criterion])
    if settings.side_task:
        descriptors = torch.from_numpy(scaling.dense(scaling.fit(task.inputs, 1), task.inputs)).to(device)
        modules.append(nn.Linear(settings.head, descriptors.shape[1]))

    def loss(rows: np.ndarray) -> dict[str, Tensor]:
        logits, hidden = network(Batch(graphs[rows], device))
        terms = criterion(logits, y[rows], rows)
        if settings.side_task:
            terms["side"] = settings.side_task * y.shape[1] * (modules[2](hidden) - descriptors[rows]).square().mean()
        return terms

    validate = None
    if task.validation:
        held, score = _graphs(settings, task.validation[0]), task.validation[1]

        def validate() -> float:
            return score(network.infer(held)[0])

    curves = training.train(modules.to(device), loss, len(y), settings, np.random.default_rng(task.seed), validate)
    return curves | prefixed({name: value.cpu().numpy() for name, value in network.state_dict().items()}, "state")


class Model:
    def __init__(self, settings: Graph, arrays: Arrays, target: Objective) -> None:
        state = {name: torch.tensor(value) for name, value in scoped(arrays, "state").items()}
        self.settings = settings
        self.network = GraphNetwork(self.settings, len(state["output.bias"])).eval()
        self.network.load_state_dict(state)

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        return self.network.infer(_graphs(self.settings, inputs))


def _graphs(settings: Graph, inputs: Inputs) -> Graphs:
    assert inputs.graphs is not None
    return inputs.graphs.with_eigenvectors(EIGENVECTORS) if settings.encoding == "lee" else inputs.graphs
