"""The student's second network, which gives every figure of its teacher's other than the probabilities."""

from typing import TYPE_CHECKING

import numpy as np

from odor_pipeline.models import mlp
from odor_pipeline.models.inputs import Inputs, scoped
from odor_pipeline.models.packing import from_array
from odor_pipeline.models.settings import Mlp
from odor_pipeline.models.target import Arrays, Objective
from odor_pipeline.quantities import INTENSITY, ODOROUS, QUANTITIES, RATINGS
from odor_pipeline.targets.logistic import sigmoid

if TYPE_CHECKING:
    from torch import Tensor

FEATURES = ["morgan", "atom_pairs"]
WORDS = Mlp(soften=0, epochs=10, batch_size=256, input_dropout=0.05, dropout=0.05, learning_rate=3e-3)
FIGURES = WORDS.model_copy(update={"input_dropout": 0, "dropout": 0})
SPREAD, PLACE = "spread", "place"  # figures beside the perception model's: between the teacher's fits, and on the map
HALF_INTERVAL = 1.645  # standard deviations, for 90%


class Imitation(Objective):
    """Standardised numbers, by their squared errors. `weights` has one for each column."""

    loss_name = "squared error"

    def __init__(self, weights: np.ndarray) -> None:
        self.weights = weights

    def link(self, values: np.ndarray) -> np.ndarray:
        return values

    def inverse_link(self, outputs: np.ndarray) -> np.ndarray:
        return outputs

    def baseline(self, y: np.ndarray) -> np.ndarray:
        return y.mean(0)

    def variance(self, y: np.ndarray) -> np.ndarray:
        return y.var(0)

    def loss(self, outputs: Tensor, y: Tensor) -> Tensor:
        return (outputs - y).square().mean(0) * outputs.new_tensor(self.weights) / 2

    def deviance(self, outputs: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (outputs - y) ** 2 * self.weights / 2


class Figures:
    """Each figure is (value or bound, molecules, dilutions, columns), as the perception model's responses are.

    `arrays` holds the `network`, the `shapes` of the figures in the order of its outputs, and each output's `centre`,
    `scale` and held-out `error`. The 51 ratings come last, since they are most of the outputs and seldom wanted.
    """

    def __init__(self, arrays: Arrays, with_ratings: bool) -> None:
        self.arrays = arrays
        self.shapes = {
            name: shape for name, shape in from_array(arrays["shapes"]) if with_ratings or name != RATINGS.name
        }
        self.width = sum(int(np.prod(shape)) for shape in self.shapes.values())
        network, last = scoped(arrays, "network"), len(FIGURES.hidden)
        network |= {name: network[name][..., : self.width] for name in (f"weight/{last}", f"bias/{last}")}
        self.network = mlp.Model(FIGURES, network, Imitation(np.ones(self.width)))

    def outputs(self, inputs: Inputs) -> np.ndarray:
        """(molecules, outputs), as the teacher's were flattened."""
        return self.arrays["centre"][: self.width] + self.arrays["scale"][: self.width] * self.network(inputs)[0]

    def __call__(self, inputs: Inputs) -> Arrays:
        found, errors = self._parted(self.outputs(inputs)), self._parted(self.arrays["error"][None, : self.width])
        for quantity in QUANTITIES:
            if quantity is ODOROUS and quantity.name in found:
                found[quantity.name] = sigmoid(found[quantity.name])
            elif quantity.name in found:
                value, low, high = found[quantity.name]
                if quantity is INTENSITY:
                    value = np.maximum.accumulate(value, axis=1)
                own = HALF_INTERVAL * errors[quantity.name][0]  # the student's error adds to the teacher's
                bounds = value - np.hypot(value - low, own), value + np.hypot(high - value, own)
                found[quantity.name] = np.array([value, *bounds]).clip(*quantity.bounds)
        return found

    def _parted(self, outputs: np.ndarray) -> Arrays:
        ends = np.cumsum([np.prod(shape) for shape in self.shapes.values()])
        parts = zip(self.shapes.items(), np.split(outputs.astype(float), ends[:-1], axis=1))
        return {name: part.reshape(-1, *shape).swapaxes(0, 1) for (name, shape), part in parts}
