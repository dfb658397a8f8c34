import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingRegressor
from sklearn.gaussian_process.kernels import Matern

from odor_pipeline.models import likelihood, trees
from odor_pipeline.perception import kernels, process_fitting
from odor_pipeline.perception.blocks import Blocks
from odor_pipeline.perception.process import Process
from odor_pipeline.perception.process_fitting import Context, Readings

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 4)).astype("f4")
BLOCKS = Blocks(X, X, X, sparse.csr_array(np.abs(X)), X, X)


def test_the_kernel_is_scikit_learns():
    oracle = Matern(length_scale=np.sqrt(2 * X.var(0).sum()), nu=1.5)
    np.testing.assert_allclose(kernels.Matern("shape", X)(BLOCKS), oracle(X), atol=1e-5)


def test_the_closed_form_leaves_a_skeleton_out_as_refitting_does():
    covariance, y, skeleton = Matern()(X) + 0.1 * np.eye(60), X[:, :2].astype(float), np.arange(60) % 20
    _, errors = likelihood.solved(covariance, y, skeleton)
    own = skeleton == 7
    refitted = covariance[np.ix_(own, ~own)] @ np.linalg.solve(covariance[np.ix_(~own, ~own)], y[~own])
    np.testing.assert_allclose(errors[own], y[own] - refitted, atol=1e-8)


def test_stored_trees_answer_as_scikit_learns_do():
    y = X[:, 0] * X[:, 1] + 5
    boosting = GradientBoostingRegressor(n_estimators=20, random_state=0).fit(X, y)
    np.testing.assert_allclose(trees.mean_value(trees.boosted(boosting), X), boosting.predict(X), rtol=1e-5)
    forest = ExtraTreesClassifier(5, min_samples_leaf=4, random_state=0).fit(X, y > 5)
    np.testing.assert_allclose(trees.mean_value(trees.with_values(forest), X), forest.predict_proba(X)[:, 1], atol=1e-6)


def test_another_panels_level_does_not_move_the_scale():
    panel = np.arange(60) % 2
    readings = Readings(
        np.arange(60), np.arange(60), Context(panel, np.zeros(60)), X[:, :1] + 3.0 * panel[:, None], np.ones(60)
    )
    arrays, _ = process_fitting.fit(BLOCKS, readings, ["shape"], rated=False, seed=0)
    np.testing.assert_allclose(Process(arrays).curves(BLOCKS).values.ravel(), X[:, 0], atol=0.2)
