"""Losses, with the equation numbers of Xie et al. 2025.

Logits, probabilities `p` and labels `y` are (N molecules, M descriptors). A loss module returns its terms by name,
already weighted, so that their sum is the loss and each can be logged.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from odor_pipeline.models.inputs import Task
from odor_pipeline.models.settings import Graph


def masked_bce(logits: Tensor, y: Tensor, weight: Tensor | None = None, positive: Tensor | None = None) -> Tensor:
    """Cross-entropy for each descriptor (M,), averaged over the batch. A label of NaN counts for nothing."""
    each = functional.binary_cross_entropy_with_logits(
        logits, y.nan_to_num(), weight, pos_weight=positive, reduction="none"
    )
    return (each * ~y.isnan()).mean(0)


def class_weights(y: np.ndarray) -> np.ndarray:
    """Eq. 7."""
    return np.clip((y == 0).sum(0) / np.maximum((y == 1).sum(0), 1), 0.1, 10).astype(np.float32)


def basis_loss(logits: Tensor, y: Tensor, weights: Tensor, weighting: str) -> Tensor:
    """Eq. 8."""
    return (masked_bce(logits, y, weights) if weighting == "both" else masked_bce(logits, y, positive=weights)).sum()


def similar_pairs(features: Tensor, tau: float, similarity: str) -> Tensor:
    """Eq. 9."""
    unit = functional.normalize(features, dim=1) if similarity == "cosine" else features / features.norm()
    return unit @ unit.T > tau


def structure_loss(p: Tensor, similar: Tensor) -> Tensor:
    """Eq. 10. torch gives the norm a zero gradient at distance zero."""
    first, second = similar.nonzero().T
    return (p[first] - p[second]).norm(dim=1).sum() / len(p) ** 2


def energy_targets(y: Tensor, c: float) -> tuple[Tensor, Tensor]:
    """Eq. 12 and 13: m_in and m_out, from the diagonals of the co-occurrence matrices."""
    return 1 + c * (y * y).mean(0), c * ((1 - y) * (1 - y)).mean(0)


def class_loss(p: Tensor, y: Tensor, c: float, class_term: str) -> Tensor:
    """Eq. 11 and 14."""
    energy, (m_in, m_out) = p.mean(0), energy_targets(y, c)
    total = (y.sum(0) * (energy - m_in).relu() ** 2 + (1 - y).sum(0) * (m_out - energy).relu() ** 2).sum()
    return total / len(p) if class_term == "mean" else total


def sample_loss(p: Tensor, y: Tensor, e1: float, e2: float) -> Tensor:
    """Eq. 15 and 16."""
    return ((e1 + e2 * y.sum(1) - p.sum(1)).relu() ** 2).mean()


def correlation_loss(p: Tensor, y: Tensor) -> Tensor:
    """Eq. 17, on the M × M co-occurrence matrices."""
    return (((p.T @ p - y.T @ y) / len(p)) ** 2).sum()


class Plain(nn.Module):
    """The target's own loss: for descriptors, cross-entropy."""

    def __init__(self, settings: Graph, task: Task) -> None:
        super().__init__()
        self.target = task.target

    def forward(self, logits: Tensor, y: Tensor, rows: np.ndarray) -> dict[str, Tensor]:
        return {self.target.loss_name: self.target.loss(logits, y).sum()}


class Hierarchical(nn.Module):
    """HIL: cross-entropy on descriptors and on their groups. A group is as likely as its likeliest descriptor."""

    member: Tensor

    def __init__(self, settings: Graph, task: Task) -> None:
        super().__init__()
        assert task.groups is not None
        self.register_buffer("member", torch.from_numpy(np.unique(task.groups)[:, None] == task.groups))

    def forward(self, logits: Tensor, y: Tensor, rows: np.ndarray) -> dict[str, Tensor]:
        group_logits = logits[:, None].masked_fill(~self.member, -torch.inf).amax(2)
        group_y = (y.nan_to_num()[:, None] * self.member).amax(2)
        return {"bce": masked_bce(logits, y).sum(), "group": masked_bce(group_logits, group_y).sum()}


class MultiTask(nn.Module):
    """MTL: each descriptor's cross-entropy over a learned variance, and the log of that variance's root."""

    def __init__(self, settings: Graph, task: Task) -> None:
        super().__init__()
        self.log_variance = nn.Parameter(torch.zeros(task.y.shape[1]))

    def forward(self, logits: Tensor, y: Tensor, rows: np.ndarray) -> dict[str, Tensor]:
        weighted = masked_bce(logits, y) * (-self.log_variance).exp()
        return {"bce": weighted.sum(), "uncertainty": self.log_variance.sum() / 2}


class ChemicallyInformed(nn.Module):
    """CIL, Eq. 18."""

    weights: Tensor

    def __init__(self, settings: Graph, task: Task) -> None:
        super().__init__()
        self.cil, self.fingerprints = settings.cil, task.inputs.counts.sign()
        self.register_buffer("weights", torch.from_numpy(class_weights(task.y)))

    def forward(self, logits: Tensor, y: Tensor, rows: np.ndarray) -> dict[str, Tensor]:
        cil, p, recorded = self.cil, logits.sigmoid() * ~y.isnan(), y.nan_to_num()
        fingerprints = torch.from_numpy(self.fingerprints[rows].toarray()).to(logits.device)
        return {
            "basis": basis_loss(logits, y, self.weights, cil.weighting),
            "structure": cil.lambdas[0] * structure_loss(p, similar_pairs(fingerprints, cil.tau, cil.similarity)),
            "class": cil.lambdas[1] * class_loss(p, recorded, cil.c, cil.class_term),
            "sample": cil.lambdas[2] * sample_loss(p, recorded, cil.e1, cil.e2),
            "correlation": cil.lambdas[3] * correlation_loss(p, recorded),
        }


LOSSES = {"bce": Plain, "hil": Hierarchical, "mtl": MultiTask, "cil": ChemicallyInformed}
