"""Kernel regression on descriptors (RBF) and fingerprints (Tanimoto), with correlated outputs."""

import numpy as np

from odor_pipeline.models import scaling
from odor_pipeline.models.inputs import Inputs, Task, packed, prefixed, scoped, unpacked
from odor_pipeline.models.settings import Kernel
from odor_pipeline.models.similarity import Tanimoto
from odor_pipeline.models.target import Arrays, Objective

CURVATURE = 0.03  # about p(1 - p) for a typical descriptor; only conditions the optimiser


def fit(settings: Kernel, task: Task) -> Arrays:
    from scipy.optimize import minimize

    target, scaler = task.target, scaling.fit(task.inputs, 1)
    landmarks = task.inputs[np.random.default_rng(task.seed).permutation(len(task.y))[: settings.landmarks]]
    points, counts, baseline = scaling.dense(scaler, landmarks), landmarks.counts, target.baseline(task.y)
    arrays = prefixed(scaler, "scaler") | prefixed(packed(counts), "counts")
    arrays |= {"points": points.astype(np.float16), "bias": target.link(baseline)}
    model = Model(settings, arrays, target)

    values, vectors = np.linalg.eigh(model.kernel(landmarks))
    values, vectors = values[values > 1e-3], vectors[:, values > 1e-3]
    step = (CURVATURE * values * len(task.y) / len(landmarks) + settings.penalty) ** -0.5
    basis = vectors * (step / np.sqrt(values))
    features = model.kernel(task.inputs) @ basis

    standard = np.nan_to_num(task.y - baseline) / np.sqrt(target.variance(task.y) * len(task.y))
    correlation = settings.label_coupling * (standard.T @ standard)
    np.fill_diagonal(correlation, 1)
    mixing = np.linalg.cholesky(correlation + 1e-3 * np.eye(len(baseline), dtype=np.float32)).T
    known, y = np.isfinite(task.y), np.nan_to_num(target.training_values(task.y, settings.soften))
    ridge = settings.penalty * step[:, None] ** 2

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(step), -1).astype(np.float32)
        z = features @ (weights @ mixing) + arrays["bias"]
        loss = (known * target.deviance(z, y)).sum(dtype=float) + 0.5 * (ridge * weights**2).sum(dtype=float)
        gradient = features.T @ (known * (target.inverse_link(z) - y)) @ mixing.T + ridge * weights
        return loss, gradient.ravel().astype(float)

    found = minimize(objective, np.zeros(len(step) * len(baseline)), jac=True, method="L-BFGS-B", options=_OPTIONS)
    return arrays | {"dual": basis @ (found.x.reshape(len(step), -1).astype(np.float32) @ mixing)}


_OPTIONS = {"maxiter": 50, "maxcor": 5}


class Model:
    def __init__(self, settings: Kernel, arrays: Arrays, target: Objective) -> None:
        self.arrays, self.scaler, self.share = arrays, scoped(arrays, "scaler"), settings.rbf_share
        self.points = arrays["points"].astype(np.float32)
        self.gamma = settings.gamma / max(2 * float(self.points.var(0).sum()), 1e-9)
        self.tanimoto = Tanimoto(unpacked(scoped(arrays, "counts")))

    def kernel(self, inputs: Inputs) -> np.ndarray:
        x = scaling.dense(self.scaler, inputs)
        distances = (x**2).sum(1)[:, None] + (self.points**2).sum(1) - 2 * x @ self.points.T
        similarities = np.stack(list(self.tanimoto.rows(inputs.counts)))
        return self.share * np.exp(-self.gamma * distances) + (1 - self.share) * similarities

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        return self.kernel(inputs) @ self.arrays["dual"] + self.arrays["bias"], inputs.dense[:, :0]
