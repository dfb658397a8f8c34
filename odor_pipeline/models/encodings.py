"""Atom encodings: Xie et al.'s harmonic modulated feature mapping, and those that they compare it with.

Each maps (atoms, A) to (atoms, `width`).
"""

from collections.abc import Callable
from math import pi
from typing import Any

import torch
from torch import Tensor, nn

EIGENVECTORS = 8


class Plain(nn.Module):
    def __init__(self, features: int, sigma: float) -> None:
        super().__init__()
        self.width = features

    def forward(self, x: Tensor) -> Tensor:
        return x


class Harmonic(nn.Module):
    """HMFM, equations 1 to 6, with D = A and j counted from 1."""

    base: Tensor

    def __init__(self, features: int, sigma: float) -> None:
        super().__init__()
        self.importance = nn.Sequential(nn.Linear(features, features), nn.LayerNorm(features), nn.Sigmoid())  # Eq. 1
        self.modulation = nn.Sequential(nn.Linear(features, features), nn.Sigmoid())  # Eq. 3
        self.register_buffer("base", 2 * pi * sigma * torch.arange(1, features + 1) / features)
        self.width = 2 * features

    def forward(self, x: Tensor) -> Tensor:
        weighted = x * self.importance(x)  # Eq. 2
        frequencies = self.base * self.modulation(weighted)  # Eq. 4
        return _waves(frequencies * weighted)  # Eq. 5 and 6


class GaussianFourier(nn.Module):
    """GRFF: the cosine and sine of fixed Gaussian projections."""

    projection: Tensor

    def __init__(self, features: int, sigma: float) -> None:
        super().__init__()
        self.register_buffer("projection", 2 * pi * sigma * torch.randn(features, features) / features**0.5)
        self.width = 2 * features

    def forward(self, x: Tensor) -> Tensor:
        return _waves(x @ self.projection)


class RandomFourier(nn.Module):
    """RFF: cosines of fixed projections with random phases, whose inner products approach an RBF kernel."""

    projection: Tensor
    phase: Tensor

    def __init__(self, features: int, sigma: float) -> None:
        super().__init__()
        self.width = 2 * features
        self.register_buffer("projection", sigma * torch.randn(features, self.width))
        self.register_buffer("phase", 2 * pi * torch.rand(self.width))

    def forward(self, x: Tensor) -> Tensor:
        return (2 / self.width) ** 0.5 * torch.cos(x @ self.projection + self.phase)


class Sinusoidal(nn.Module):
    """PE: each feature at a fixed frequency of its own, in a geometric series from π/2 down to π/20."""

    frequencies: Tensor

    def __init__(self, features: int, sigma: float) -> None:
        super().__init__()
        self.register_buffer("frequencies", pi / 2 * torch.logspace(0, -1, features))
        self.width = 2 * features

    def forward(self, x: Tensor) -> Tensor:
        return _waves(x * self.frequencies)


class Laplacian(nn.Module):
    """LEE: the atoms come with Laplacian eigenvectors appended. Their signs are arbitrary, so training flips them."""

    def __init__(self, features: int, sigma: float) -> None:
        super().__init__()
        self.width = features + EIGENVECTORS

    def forward(self, x: Tensor) -> Tensor:
        signs = x.new_ones(self.width)
        if self.training:
            signs[-EIGENVECTORS:] = torch.randint(2, (EIGENVECTORS,)) * 2 - 1
        return x * signs


def _waves(angles: Tensor) -> Tensor:
    return torch.cat([angles.cos(), angles.sin()], dim=-1)


ENCODINGS: dict[str, Callable[[int, float], Any]] = {
    "none": Plain,
    "hmfm": Harmonic,
    "grff": GaussianFourier,
    "rff": RandomFourier,
    "pe": Sinusoidal,
    "lee": Laplacian,
}
