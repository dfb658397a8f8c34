from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.evaluation import splits
from odor_pipeline.evaluation.crossval import Problem, cross_validate
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.models.settings import Forest, Kernel, Mlp
from odor_pipeline.models.target import Target
from odor_pipeline.targets.presence import Presence

RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 6)).astype("f4")
Y = (X[:, :3] + RNG.normal(0, 0.5, (150, 3)) > 0.5).astype("f4")
GROUPS = (np.arange(150) // 2).astype(str)
SPLIT = splits.cross_validation(splits.by_hash(GROUPS, 3), 3)
PROBLEM = Problem(
    Presence(), Inputs.of([X]), Y, SPLIT, [Mlp(hidden=[8], epochs=3, mixup=True), Forest(trees=5), Kernel()]
)


@pytest.mark.parametrize("split", [SPLIT, splits.holdout(SPLIT, GROUPS)], ids=["folds", "holdout"])
def test_nothing_about_a_fold_reaches_its_predictions_or_thresholds(split):
    watched, *others = np.flatnonzero(split.fold == 0)
    x, y = X.copy(), Y.copy()
    x[others], y[split.fold == 0] = 100 * X[others], 1 - Y[split.fold == 0]
    before = cross_validate(replace(PROBLEM, split=split))
    after = cross_validate(replace(PROBLEM, split=split, inputs=Inputs.of([x]), y=y))
    np.testing.assert_array_equal(before.predicted[watched], after.predicted[watched])
    np.testing.assert_equal(before.calibrations[0], after.calibrations[0])


def test_worker_processes_give_the_same_bits(monkeypatch):
    alone = cross_validate(PROBLEM)
    monkeypatch.setenv("ODOR_JOBS", "2")
    np.testing.assert_equal(cross_validate(PROBLEM).model, alone.model)


def test_fits_on_a_gpu_start_no_workers(monkeypatch):
    for name, value in {"ODOR_JOBS": "2", "ODOR_DEVICE": "cuda"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("odor_pipeline.parallel._processes", None)
    assert np.isfinite(cross_validate(replace(PROBLEM, members=[Forest(trees=2)])).predicted).all()


@given(st.lists(st.sampled_from("abcdefghij"), max_size=40))
def test_groups_stay_together_and_hash_folds_hold_as_data_grow(names):
    groups = np.array([*"abc", *names])
    y = Y[: len(groups)]
    for fold in (splits.by_hash(groups, 3), splits.stratified_groups(y, groups, 3), splits.balanced_groups(groups, 3)):
        assert len(set(zip(groups, fold))) == len(set(groups))
    np.testing.assert_array_equal(splits.by_hash(groups, 3)[:3], splits.by_hash(groups[:3], 3))


class Quantity(Target):
    loss_name = "squared error"
    link = inverse_link = staticmethod(lambda values: values)
    baseline = staticmethod(lambda y: y.mean(0))
    variance = staticmethod(lambda y: y.var(0))
    loss = staticmethod(lambda outputs, y: (outputs - y).square().mean(0))
    deviance = staticmethod(lambda outputs, y: (outputs - y) ** 2 / 2)
    scores = validation_score = promotion_score = None

    def calibration(self, outputs, y, calibrate):
        return {"blend": np.full(len(outputs), 1 / len(outputs)), "slope": np.ones(1), "intercept": np.zeros(1)}


@pytest.mark.parametrize(
    "member", [Mlp(hidden=[32], input_dropout=0, dropout=0, learning_rate=0.02), Forest(feature_share=1), Kernel()]
)
def test_the_learners_fit_a_target_that_is_no_probability(member):
    y = 50 + 3 * X[:, :2]
    predicted = cross_validate(replace(PROBLEM, target=Quantity(), y=y, members=[member])).predicted
    assert ((predicted - y) ** 2).mean() < y.var() / 3
