"""Several fits of several learners, blended and calibrated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from odor_pipeline.models import forest, kernel, mlp
from odor_pipeline.models.inputs import Inputs, Task, scoped
from odor_pipeline.models.scaling import Tabulated
from odor_pipeline.models.settings import Graph, Member
from odor_pipeline.models.target import Arrays, Objective, Target

# From inputs to outputs (rows, columns) and a hidden layer (rows, width), which has no columns if there is none.
Fitted = Callable[[Inputs], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Family:
    """A kind of learner. Both functions take its own class of settings first."""

    fit: Callable[[Any, Task], Arrays]
    load: Callable[[Any, Arrays, Objective], Fitted]
    varies: bool  # enough between fits to gain from also averaging those made on the inner folds


def _fit_graph(settings: Graph, task: Task) -> Arrays:
    from odor_pipeline.models import graph  # a model with no graph network never loads torch

    return graph.fit(settings, task)


def _load_graph(settings: Graph, arrays: Arrays, target: Objective) -> Fitted:
    from odor_pipeline.models import graph

    return graph.Model(settings, arrays, target)


FAMILIES = {
    "mlp": Family(mlp.fit, mlp.Model, varies=True),
    "graph": Family(_fit_graph, _load_graph, varies=True),
    "forest": Family(forest.fit, forest.Model, varies=False),
    "kernel": Family(kernel.fit, kernel.Model, varies=False),
}


def blended(calibration: Arrays, outputs: np.ndarray) -> np.ndarray:
    """One calibrated output (rows, columns) from the members' (members, rows, columns)."""
    blend = sum(weight * member for weight, member in zip(calibration["blend"], outputs))
    return calibration["slope"] * blend + calibration["intercept"]


class Prediction(NamedTuple):
    values: np.ndarray  # (rows, columns); for descriptors, probabilities
    spread: np.ndarray  # the same shape: the standard deviation between the fits' values
    embeddings: np.ndarray  # (rows, width): the first network's last hidden layer; no columns if there is no network

    def likeliest_spread(self) -> np.ndarray:
        """The mean over each row's five likeliest columns."""
        likeliest = np.argsort(-self.values, axis=1)[:, :5]
        return np.take_along_axis(self.spread, likeliest, 1).mean(1, float)


class Ensemble:
    """`arrays` holds `calibration/...`, and `fits/<member>/<number>/...` for each fit."""

    def __init__(self, members: Sequence[Member], arrays: Arrays, target: Target) -> None:
        self.target = target
        self.calibration = scoped(arrays, "calibration")
        self.fits = []
        self.scalers: dict[Fitted, Arrays] = {}  # of the fits that read descriptors
        self.tabulated: Tabulated | None = None
        for index, settings in enumerate(members):
            fits = scoped(arrays, f"fits/{index}")
            numbers = sorted({name.partition("/")[0] for name in fits})
            self.fits.append([FAMILIES[settings.family].load(settings, scoped(fits, n), target) for n in numbers])
            for number, fit in zip(numbers, self.fits[-1]):
                if len(fits.get(f"{number}/scaler/columns", [])):
                    self.scalers[fit] = scoped(fits, f"{number}/scaler")

    def __call__(self, inputs: Inputs) -> Prediction:
        rows, padded = len(inputs), inputs.padded()
        scaled = self._scaled(padded)
        results = [[fit(replace(padded, scaled=scaled.get(fit))) for fit in member] for member in self.fits]
        outputs = [np.stack([output[:rows] for output, _ in member]) for member in results]
        values = self.target.inverse_link(blended(self.calibration, np.stack([member.mean(0) for member in outputs])))
        each_fit = self.calibration["slope"] * np.concatenate(outputs) + self.calibration["intercept"]
        hidden_layers = [member[0][1] for member in results]
        embeddings = next((layer for layer in hidden_layers if layer.shape[1]), hidden_layers[0])
        return Prediction(values, self.target.inverse_link(each_fit).std(0), embeddings[:rows])

    def _scaled(self, inputs: Inputs) -> dict[Fitted, np.ndarray]:
        if not self.scalers:
            return {}
        self.tabulated = self.tabulated or Tabulated(list(self.scalers.values()), inputs.dense.shape[1])
        return dict(zip(self.scalers, self.tabulated(inputs)))
