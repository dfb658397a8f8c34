import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import ttest_rel
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from odor_pipeline.evaluation import metrics
from odor_pipeline.evaluation.significance import holm, paired_tests


@given(st.integers(0, 10**6))
def test_estimates_and_resamples_equal_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y, p = rng.choice([0, 0, 1, np.nan], (80, 2)), rng.random((80, 2)).round(1)
    weights = metrics.bootstrap_weights(np.arange(80) // 2, resamples=1, seed=seed)
    found, _ = metrics.score_fold(y, p, np.array([0.3, 0.6]), np.array([0.4]), weights)
    known = np.isfinite(y)
    for column, weight in enumerate(weights.T):
        each = [(y[k, j], p[k, j], weight[k]) for j, k in enumerate(known.T)]
        pooled = np.c_[weight, weight][known]
        expected = {
            "macro_auroc": np.mean([roc_auc_score(a, b, sample_weight=w) for a, b, w in each]),
            "macro_auprc": np.mean([average_precision_score(a, b, sample_weight=w) for a, b, w in each]),
            "macro_f1": np.mean([f1_score(a, b >= t, sample_weight=w) for (a, b, w), t in zip(each, (0.3, 0.6))]),
            "micro_auroc": roc_auc_score(y[known], p[known], sample_weight=pooled),
            "micro_f1": f1_score(y[known], p[known] >= 0.4, sample_weight=pooled),
        }
        assert {name: found[name][column] for name in expected} == approx(expected)


def test_a_descriptor_with_no_positive_is_left_out_not_scored_zero():
    assert metrics.macro_auroc(np.array([[1.0, 0], [0, 0]]), np.array([[0.9, 0.5], [0.1, 0.5]])) == 1


def test_calibration_error():
    curve = metrics.reliability(np.array([0, 0, 1, 0.0]), np.array([0.05, 0.05, 0.8, 0.8]))
    assert (metrics.calibration_error(curve), metrics.calibration_error(curve, 0.1)) == approx((0.175, 0.3))


def test_paired_tests():
    scores = pd.DataFrame({"a": [0.5, 0.6, 0.9], "b": [0.4, 0.4, 0.6]})
    (row,) = paired_tests(scores, [tuple(scores)]).itertuples()
    assert (row.difference, row.effect_size, row.p) == approx((0.2, 2, ttest_rel(scores.a, scores.b).pvalue))
    assert holm(np.array([0.04, 0.01, 0.03])).tolist() == approx([0.06, 0.03, 0.06])


def test_false_alarms_count_in_a_fold_with_no_positive():
    each, _ = metrics.f1(np.zeros((2, 2)), np.array([[True, False], [False, False]]), np.ones((2, 1)))
    np.testing.assert_array_equal(each[:, 0], [0, np.nan])
