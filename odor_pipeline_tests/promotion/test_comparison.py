import numpy as np
import pandas as pd

from odor_pipeline.promotion.comparison import harms
from odor_pipeline.targets.logistic import sigmoid

RNG = np.random.default_rng(0)
TRUTH = RNG.normal(-3, 2, (3000, 40))
LABELS = pd.DataFrame(RNG.random(TRUTH.shape) < sigmoid(TRUTH), dtype=float)


def retrained(seed):
    return pd.DataFrame(sigmoid(TRUTH + np.random.default_rng(seed).normal(0, 0.3, TRUTH.shape)))


def counted(candidate):
    return [harm.what for harm in harms(LABELS, np.arange(len(LABELS)), retrained(0), candidate) if harm.counts]


def test_the_noise_of_retraining_is_no_harm():
    assert [counted(retrained(seed)) for seed in (1, 2, 3)] == [[], [], []]


def test_one_spoiled_descriptor_is_named():
    candidate = retrained(1)
    candidate.loc[:150, 7] = 0.63
    assert {"the log loss of `7`", "the AUROC of `7`"} <= set(counted(candidate))


def test_the_same_ranking_with_inflated_probabilities_harms_calibration():
    assert "the calibration error" in counted(retrained(0) ** 0.85)
