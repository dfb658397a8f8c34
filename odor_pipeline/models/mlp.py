"""A multilayer perceptron on descriptors and count fingerprints. It trains with torch and infers with NumPy."""

from itertools import pairwise
from typing import Any

import numpy as np

from odor_pipeline.models import scaling
from odor_pipeline.models.inputs import Inputs, Task, prefixed, scoped
from odor_pipeline.models.settings import Mlp
from odor_pipeline.models.target import Arrays, Objective


def fit(settings: Mlp, task: Task) -> Arrays:
    import torch

    from odor_pipeline.models import training

    device, rng = training.start(task.seed), np.random.default_rng(task.seed)
    scaler = scaling.fit(task.inputs, settings.min_molecules)
    dense, counts = scaling.dense(scaler, task.inputs), scaling.counts(scaler, task.inputs)
    y = torch.from_numpy(task.target.training_values(task.y, settings.soften)).to(device)
    layers = network(dense.shape[1] + counts.shape[1], y.shape[1], settings)
    training.start_at_baseline(layers[-1], task)
    layers.to(device)

    def loss(rows: np.ndarray) -> dict[str, torch.Tensor]:
        x = scaling.joined(dense[rows], counts[rows])  # a batch at a time: the student's would take a gigabyte
        batch = [torch.from_numpy(x).to(device), y[rows]]
        if settings.mixup:
            share = torch.rand(len(rows), 1, device=device)
            batch = [each.lerp(each.roll(1, 0), share) for each in batch]
        outputs = layers(training.dropped(batch[0], settings.input_dropout))
        return {task.target.loss_name: task.target.loss(outputs, batch[1]).sum()}

    def exported() -> Arrays:
        return prefixed(scaler, "scaler") | folded(layers)

    validate = None
    if task.validation:
        held, score = task.validation

        def validate() -> float:
            return score(Model(settings, exported(), task.target)(held)[0])

    return training.train(layers, loss, len(y), settings, rng, validate) | exported()


def network(inputs: int, outputs: int, settings: Mlp) -> Any:
    from torch import nn

    layers: list[nn.Module] = []
    for before, after in pairwise([inputs, *settings.hidden]):
        layers += [nn.Linear(before, after), nn.BatchNorm1d(after), nn.SiLU(), nn.Dropout(settings.dropout)]
    return nn.Sequential(*layers, nn.Linear(settings.hidden[-1], outputs))


def folded(layers: Any) -> Arrays:
    """Half-precision weights (inputs, outputs), and biases, with each batch norm folded into the layer before it."""
    from copy import deepcopy

    from torch.nn.utils.fusion import fuse_linear_bn_eval

    layers = deepcopy(layers).cpu().eval()
    linears = [*map(fuse_linear_bn_eval, layers[:-1:4], layers[1::4]), layers[-1]]
    weights = {str(index): each.weight.detach().numpy().T.astype(np.float16, "C") for index, each in enumerate(linears)}
    biases = {str(index): each.bias.detach().numpy() for index, each in enumerate(linears)}
    return prefixed(weights, "weight") | prefixed(biases, "bias")


class Model:
    def __init__(self, settings: Mlp, arrays: Arrays, target: Objective) -> None:
        self.scaler = scoped(arrays, "scaler")
        depth = len(scoped(arrays, "weight"))
        self.layers = [(arrays[f"weight/{i}"].astype(np.float32), arrays[f"bias/{i}"]) for i in range(depth)]

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """Outputs, and the last hidden layer."""
        (weight, bias), split = self.layers[0], len(self.scaler["columns"])
        z = scaling.dense(self.scaler, inputs) @ weight[:split]
        z += scaling.counts(self.scaler, inputs) @ weight[split:]  # sparse: a molecule sets few positions
        z += bias
        for weight, bias in self.layers[1:]:
            z *= 0.5
            hidden = z + z * np.tanh(z)  # SiLU
            z = hidden @ weight + bias
        return z, hidden
