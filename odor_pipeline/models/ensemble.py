"""Several fits of several learners, blended and calibrated."""

from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from odor_pipeline.models.inputs import Arrays, Inputs, scoped
from odor_pipeline.models.targets import sigmoid

# Each family is the module of that name, with `fit(settings, task)` and `Model(settings, arrays)`. The value says
# whether it varies enough between fits to gain from also averaging those made on the inner folds.
FAMILIES = {"mlp": True, "graph": True, "forest": False, "kernel": False}


def family(name: str) -> ModuleType:
    """Imported when first used, so that a model with no graph network never loads torch."""
    return import_module(f"odor_pipeline.models.{name}")


def calibrated(calibration: Arrays, logits: np.ndarray) -> np.ndarray:
    """Probabilities from each member's logits (members, rows, descriptors)."""
    blend = sum(weight * member for weight, member in zip(calibration["blend"], logits))
    return sigmoid(calibration["slope"] * blend + calibration["intercept"])


class Prediction(NamedTuple):
    probabilities: np.ndarray  # (rows, descriptors)
    spread: np.ndarray  # the same shape: the standard deviation between the fits' probabilities
    embeddings: np.ndarray  # (rows, width): the first network's last hidden layer; no columns if there is no network


class Ensemble:
    """`arrays` holds `calibration/...`, and `fits/<member>/<number>/...` for each fit."""

    def __init__(self, members: list[dict[str, Any]], arrays: Arrays) -> None:
        self.calibration = scoped(arrays, "calibration")
        self.fits = []
        for index, settings in enumerate(members):
            fits = scoped(arrays, f"fits/{index}")
            numbers = sorted({name.partition("/")[0] for name in fits})
            self.fits.append([family(settings["family"]).Model(settings, scoped(fits, n)) for n in numbers])

    def __call__(self, inputs: Inputs) -> Prediction:
        # BLAS rounds the rows left over from its tiles differently. Whole tiles give a row one result in any batch.
        rows = len(inputs)
        padded = inputs[np.arange(rows + -rows % 32) % rows] if rows % 32 else inputs
        outputs = [[fit(padded) for fit in member] for member in self.fits]
        logits = [np.stack([output[0][:rows] for output in member]) for member in outputs]
        probabilities = calibrated(self.calibration, np.stack([member.mean(0) for member in logits]))
        each = sigmoid(self.calibration["slope"] * np.concatenate(logits) + self.calibration["intercept"])
        hidden = next((member[0][1] for member in outputs if member[0][1].shape[1]), outputs[0][0][1])
        return Prediction(probabilities, each.std(0), hidden[:rows])
