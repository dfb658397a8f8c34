import numpy as np
import pytest
from sklearn.metrics import r2_score

from odor_pipeline.evaluation import agreement, metrics


def test_a_resample_scores_as_its_repeated_rows_do():
    y, noise = np.random.default_rng(0).normal(size=(2, 40))
    predicted, weights = y + noise + 0.3, metrics.bootstrap_weights(np.arange(40) // 2, resamples=2)
    for column, counts in enumerate(weights.T.astype(int)):
        pair = y.repeat(counts), predicted.repeat(counts)
        assert agreement.r_squared(y, predicted, weights)[column] == pytest.approx(r2_score(*pair))
        assert agreement.pearson(y, predicted, weights)[column] == pytest.approx(np.corrcoef(*pair)[0, 1])
