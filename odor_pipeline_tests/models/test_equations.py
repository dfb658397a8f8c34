"""Xie et al.'s equations against small examples worked with scalar arithmetic."""

from math import cos, exp, log, pi, sin, sqrt
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from pytest import approx
from scipy import sparse

from odor_pipeline.models import losses
from odor_pipeline.models.encodings import Harmonic
from odor_pipeline.models.settings import Graph
from odor_pipeline.targets.presence import Presence

P = torch.tensor([[0.8, 0.1], [0.4, 0.02]])
Y = torch.tensor([[1.0, 0.0], [1.0, 1.0]])
TASK = SimpleNamespace(
    target=Presence(),
    y=Y.numpy(),
    inputs=SimpleNamespace(counts=sparse.csr_array(np.ones((2, 3), "f4"))),
    groups=np.ones(2),
)
BCE = [-(log(0.8) + log(0.4)) / 2, -(log(0.9) + log(0.02)) / 2]


def terms(name, logits=None):
    found = losses.LOSSES[name](Graph(), TASK)(P.logit() if logits is None else logits, Y, np.arange(2))
    return found if logits is not None else {name: value.item() for name, value in found.items()}


def test_1_to_6_harmonic_mapping():
    layer = Harmonic(2, sigma=0.5)
    for linear in (layer.importance[0], layer.modulation[0]):
        linear.weight.data, linear.bias.data = torch.eye(2), torch.zeros(2)
    weighted = [1 / (1 + exp(1)), 3 / (1 + exp(-1))]  # layer norm takes (1, 3) to (-1, 1)
    angles = [2 * pi * 0.5 * j / 2 / (1 + exp(-x)) * x for j, x in enumerate(weighted, 1)]
    assert layer(torch.tensor([[1.0, 3.0]]))[0].tolist() == approx([*map(cos, angles), *map(sin, angles)], abs=1e-4)


def test_7_weights():
    y = np.zeros((24, 3))
    y[:1, 0] = y[:6, 1] = y[:23, 2] = 1
    assert losses.class_weights(y).tolist() == approx([10, 3, 0.1])


def test_8_basis():
    weights = torch.tensor([2.0, 3.0])
    assert losses.basis_loss(P.logit(), Y, weights, "both").item() == approx(2 * BCE[0] + 3 * BCE[1])
    assert losses.basis_loss(P.logit(), Y, weights, "positive").item() == approx(
        2 * BCE[0] - (log(0.9) + 3 * log(0.02)) / 2
    )


def test_9_and_10_structure():
    features = torch.tensor([[1.0, 0.0], [1.0, 1.0]])  # cosine 0.707; over the squared Frobenius norm, 1/3
    assert losses.similar_pairs(features, 0.7, "cosine").all()
    assert losses.similar_pairs(features, 0.5, "frobenius").tolist() == [[False, False], [False, True]]
    assert losses.structure_loss(P, torch.ones(2, 2, dtype=bool)).item() == approx(2 * sqrt(0.4**2 + 0.08**2) / 4)


def test_11_to_14_class_energy():
    m_in, m_out = losses.energy_targets(Y, 0.2)
    assert (m_in.tolist(), m_out.tolist()) == (approx([1.2, 1.1]), approx([0, 0.1]))
    assert losses.class_loss(P, Y, 0.2, "sum").item() == approx((0.1 - 0.06) ** 2, rel=1e-5)
    assert losses.class_loss(P, Y, 0.2, "mean").item() == approx((0.1 - 0.06) ** 2 / 2, rel=1e-5)


def test_15_and_16_sample():
    assert losses.sample_loss(P, Y, 1, 1).item() == approx(((2 - 0.9) ** 2 + (3 - 0.42) ** 2) / 2)


def test_17_correlation():
    assert losses.correlation_loss(P, Y).item() == approx((0.4 - 1) ** 2 + 2 * (0.044 - 0.5) ** 2 + (0.0052 - 0.5) ** 2)


def test_18_total():
    assert terms("cil") == approx(
        {
            "basis": 0.1 * BCE[0] + BCE[1],
            "structure": 0.3 * 0.203961,
            "class": 0.3 * 0.0008,
            "sample": 0.5 * 3.9332,
            "correlation": 0.3 * 1.020699,
        },
        rel=1e-4,
    )


def test_the_baseline_losses():
    assert terms("bce") == approx({"bce": sum(BCE)})
    assert terms("hil") == approx({"bce": sum(BCE), "group": BCE[0]})
    assert terms("mtl") == approx({"bce": sum(BCE), "uncertainty": 0})


def test_an_unknown_label_counts_for_nothing():
    assert losses.masked_bce(P.logit(), Y * torch.tensor([1, torch.nan])).tolist() == approx([BCE[0], 0])


@pytest.mark.parametrize("name", losses.LOSSES)
@pytest.mark.parametrize("value", [0.0, 200.0, -200.0])
def test_gradients_are_finite_for_equal_and_saturated_predictions(name, value):
    logits = torch.full((2, 2), value, requires_grad=True)
    sum(terms(name, logits).values()).backward()
    assert logits.grad.isfinite().all()
