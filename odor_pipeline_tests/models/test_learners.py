import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import f1_score, roc_auc_score

from odor_pipeline.errors import OdorError
from odor_pipeline.models import forest, kernel, mlp, scaling, training
from odor_pipeline.models.ensemble import blended
from odor_pipeline.models.inputs import Inputs, Task, prefixed
from odor_pipeline.models.settings import Forest, Kernel, Mlp
from odor_pipeline.models.similarity import Tanimoto
from odor_pipeline.targets import calibration
from odor_pipeline.targets.logistic import sigmoid, softened
from odor_pipeline.targets.presence import Presence

PRESENCE = Presence()
RNG = np.random.default_rng(0)
INPUTS = Inputs.of([RNG.normal(size=(300, 5)).astype("f4"), sparse.csr_array(RNG.poisson(0.3, (300, 9)).astype("f4"))])
Y = (INPUTS.dense[:, :3] > 0.5).astype("f4")
SCALER = scaling.fit(INPUTS, 1)
X = scaling.matrix(SCALER, INPUTS)


def test_numpy_inference_agrees_with_torch():
    torch.manual_seed(0)
    network = mlp.network(X.shape[1], 3, Mlp(hidden=[16, 8]))
    network(torch.from_numpy(X))  # moves the batch norms' statistics
    logits, _ = mlp.Model(Mlp(), prefixed(SCALER, "scaler") | mlp.folded(network), PRESENCE)(INPUTS)
    np.testing.assert_allclose(logits, network.eval()(torch.from_numpy(X)).detach(), atol=1e-3)


def test_the_stored_forest_agrees_with_scikit_learn():
    trees = ExtraTreesRegressor(20, min_samples_leaf=3, random_state=0).fit(X[:200], Y[:200])
    stored = prefixed(SCALER, "scaler") | forest.flattened(trees, X[:200]) | {"targets": Y[:200]}
    model = forest.Model(Forest(), stored, PRESENCE)
    np.testing.assert_allclose(sigmoid(model(INPUTS)[0]), trees.predict(X), atol=0.01)


def test_a_forest_on_many_rows_grows_small_trees_that_hold_every_row(monkeypatch):
    monkeypatch.setattr(forest, "MAX_ROWS", 80)
    fitted = forest.fit(Forest(trees=30, feature_share=0.5), Task(PRESENCE, INPUTS[np.arange(200)], Y[:200], 0))
    assert (len(fitted["feature"]) < 30 * 80, fitted["leaf_sizes"].sum()) == (True, 30 * 200)
    assert roc_auc_score(Y[200:], forest.Model(Forest(), fitted, PRESENCE)(INPUTS[np.arange(200, 300)])[0]) > 0.9


def test_the_kernel_model_learns_from_few_landmarks_and_masked_labels():
    settings, y = Kernel(landmarks=80), np.where(RNG.random(Y.shape) < 0.2, np.nan, Y)
    fitted = kernel.fit(settings, Task(PRESENCE, INPUTS[np.arange(200)], y[:200], 0))
    assert roc_auc_score(Y[200:], kernel.Model(settings, fitted, PRESENCE)(INPUTS[np.arange(200, 300)])[0]) > 0.9


@given(arrays("f4", (4, 6), elements=st.integers(0, 70)))
def test_tanimoto_is_minima_over_maxima(counts):
    pairs = counts[:, None], counts[None]
    found = list(Tanimoto(sparse.csr_array(counts[:3])).rows(sparse.csr_array(counts)))
    expected = np.minimum(*pairs).sum(2) / np.maximum(np.maximum(*pairs).sum(2), 1)
    np.testing.assert_allclose(found, expected[:, :3], rtol=1e-6)


@given(arrays("f4", 12, elements=st.floats(width=32)))
def test_scaling_is_bounded_and_keeps_order(values):
    scaled = scaling.dense(SCALER, Inputs.of([np.tile(np.sort(values)[:, None], 5)]))
    assert (np.abs(scaled) <= 1).all()
    assert (np.diff(scaled[: (~np.isnan(values)).sum()], axis=0) >= 0).all()


def test_softening_raises_only_companions_and_keeps_the_mask():
    y = np.array([[1, 1, 0]] * 5 + [[1, 0, 0], [1, np.nan, 0]], "f4")
    np.testing.assert_allclose(softened(y, 0.5)[5:], [[1, 0.5 * 5 / 11, 0], [1, np.nan, 0]])


def test_calibration_recovers_probabilities_and_ignores_a_useless_member():
    truth = RNG.normal(-2, 1.5, (6000, 3))
    y = (RNG.random(truth.shape) < sigmoid(truth)).astype("f4")
    logits = np.stack([2 * truth + 3, RNG.normal(size=truth.shape)]).astype("f4")
    fitted = calibration.fit(logits, y, calibrate=True)
    assert fitted["blend"][0] > 0.9
    assert np.abs(sigmoid(blended(fitted, logits)) - sigmoid(truth)).mean() < 0.01


@given(
    st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1, max_size=12).filter(
        lambda r: any(y for _, y in r)
    )
)
def test_the_threshold_has_the_best_f1(rows):
    p, y = np.array(rows, float).T
    assert f1_score(y, p >= calibration.best_threshold(p, y)) >= max(f1_score(y, p >= cut) for cut in set(p)) - 1e-9


def test_training_is_on_the_cpu_unless_asked_and_a_card_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert training.start(0).type == "cpu"
    monkeypatch.undo()
    monkeypatch.setenv("ODOR_DEVICE", "cuda:99")
    with pytest.raises(OdorError, match="cuda:99, which this torch cannot use"):
        training.start(0)
