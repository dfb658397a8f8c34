import numpy as np

from benchmarks.svm_speed import plain_predict
from odor_pipeline.experiments.study import inner_splits
from odor_pipeline.models import svm


def test_shared_kernels_answer_as_a_plain_pipeline_for_each_descriptor():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(120, 8)) * rng.uniform(1, 50, 8)
    y = (x[:, :3] / x[:, :3].std(0) + rng.normal(0, 0.5, (120, 3)) > [0.8, 0.3, -0.7]).astype(float)
    arguments = x[:90], y[:90], x[90:], True, inner_splits(90, 0)
    np.testing.assert_equal(svm.predict(*arguments), plain_predict(*arguments))
