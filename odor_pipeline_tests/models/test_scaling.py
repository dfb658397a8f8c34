import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from odor_pipeline.models import scaling
from odor_pipeline.models.inputs import Inputs

VALUES = st.sampled_from([0, 1, 2.5, np.nan, np.inf, -np.inf]) | st.integers(-1000, 1000).map(lambda n: n / 8)


@given(arrays("f4", (40, 3), elements=VALUES))
def test_any_scalers_give_together_what_each_gives_alone(x):
    scalers = [scaling.fit(Inputs.of([rows]), 1) for rows in (x[:10], x[5:30])]
    for scaler, together in zip(scalers, scaling.Tabulated(scalers, 3)(Inputs.of([x]))):
        np.testing.assert_allclose(together, scaling.dense(scaler, Inputs.of([x])), atol=1e-5)
