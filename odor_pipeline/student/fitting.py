"""Fit the student's two networks to a teacher's answers, and measure how well they agree with it."""

import numpy as np

from odor_pipeline.evaluation import metrics
from odor_pipeline.models import mlp
from odor_pipeline.models.inputs import Inputs, Task, prefixed
from odor_pipeline.models.packing import as_array
from odor_pipeline.models.settings import Mlp
from odor_pipeline.models.target import Arrays
from odor_pipeline.quantities import ODOROUS, RATINGS
from odor_pipeline.student.model import FIGURES, PLACE, SPREAD, Figures, Imitation
from odor_pipeline.targets import TARGETS
from odor_pipeline.targets.logistic import logit

SIDE_WEIGHT = 0.2  # of the spread and the place on the map, where each quantity has 1


def fit_words(settings: Mlp, inputs: Inputs, probabilities: np.ndarray, calibration: Arrays, seed: int) -> Arrays:
    """An `Ensemble`'s arrays. It learns calibrated probabilities, and so keeps its teacher's thresholds."""
    network = mlp.fit(settings, Task(TARGETS["presence"], inputs, probabilities, seed))
    width = probabilities.shape[1]
    unchanged = {"blend": np.ones(1, "f4"), "slope": np.ones(width, "f4"), "intercept": np.zeros(width, "f4")}
    return prefixed(network, "fits/0/0") | prefixed(calibration | unchanged, "calibration")


def words_agreement(teacher: np.ndarray, student: np.ndarray, thresholds: np.ndarray) -> dict[str, float]:
    """Of probabilities for molecules that the student has not trained on."""
    likeliest = teacher.argmax(1)[:, None]
    return {
        "called_auroc": metrics.macro_auroc((teacher >= thresholds).astype(float), student),
        "probability_pearson": float(np.corrcoef(teacher.ravel(), student.ravel())[0, 1]),
        "likeliest_in_top_3": float((np.argsort(-student, axis=1)[:, :3] == likeliest).any(1).mean()),
        "calibration_gap_above_0.1": metrics.calibration_error(metrics.reliability(teacher, student), 0.1),
    }


def fit_figures(inputs: Inputs, figures: Arrays, train: np.ndarray, held: np.ndarray) -> Arrays:
    """A `Figures`' arrays. What the teacher has no figure for is NaN, and stays so."""
    names = sorted(figures, key=lambda name: name == RATINGS.name)
    parts = [_flattened(name, figures[name]) for name in names]
    weights = [
        np.full(part.shape[1], (SIDE_WEIGHT if name in (SPREAD, PLACE) else 1) / max(np.isfinite(part[0]).sum(), 1))
        for name, part in zip(names, parts)
    ]
    standard, unseen = (np.hstack([part[rows] for part in parts]) for rows in (train, held))
    del parts  # this and what follows are in place, since each copy is hundreds of megabytes
    centre, scale = standard.mean(0), standard.std(0).clip(1e-6)
    standard -= centre
    standard /= scale
    np.nan_to_num(standard, copy=False)
    task = Task(Imitation(np.concatenate(weights) * np.isfinite(centre)), inputs[train], standard, seed=0)
    shapes = [(name, figures[name][:, 0].shape) for name in names]
    arrays = prefixed(mlp.fit(FIGURES, task), "network") | {
        "centre": centre,
        "scale": scale,
        "shapes": as_array(shapes),
    }
    errors = Figures(arrays, with_ratings=True).outputs(inputs[held]) - unseen
    return arrays | {"error": np.sqrt((errors**2).mean(0))}


def _flattened(name: str, figure: np.ndarray) -> np.ndarray:
    values = logit(figure.clip(0.002, 0.998)) if name == ODOROUS.name else figure
    return values.swapaxes(0, 1).reshape(figure.shape[1], -1).astype(np.float32, copy=False)


def figures_agreement(teacher: Arrays, student: Arrays) -> dict[str, float]:
    """The share of the variance in each of the teacher's quantities, at each dilution, that the student gives."""
    found = {}
    for name in teacher.keys() - {SPREAD, PLACE}:
        if variance := np.nansum(teacher[name][0].var(0)):
            found[f"{name}_r2"] = float(1 - np.nansum(((teacher[name][0] - student[name][0]) ** 2).mean(0)) / variance)
    return dict(sorted(found.items()))
