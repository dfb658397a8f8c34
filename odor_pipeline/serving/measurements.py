"""Predict from a mass spectrum or a QCM response, for an unknown or a mixture."""

import numpy as np
import pyarrow as pa

from odor_pipeline.errors import OdorError
from odor_pipeline.input_kinds import Measured, Sample
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.tables import of_prediction


def from_samples(predictor: Predictor, samples: list[Sample]) -> pa.Table:
    """One row for each sample."""
    kind, channels = predictor.kind, predictor.card.channels
    if not isinstance(kind, Measured):
        raise OdorError("this model predicts from structures")
    other_channels = f"the model is for the channels {', '.join(channels)[:200]}"
    reasons = [sample.problem or ("" if sample.channels == channels else other_channels) for sample in samples]
    vectors = [sample.vector for sample, reason in zip(samples, reasons) if not reason]
    if not vectors:  # with every row rejected, a stand-in still gives the columns their types
        vectors = [np.ones(len(channels)) if channels else kind.probe()]
    prediction = predictor.ensemble(Inputs.of([kind.features(np.array(vectors))]))
    table = of_prediction(predictor, prediction, reasons, {}, {}, odorous=np.full(len(vectors), np.nan))
    return table.add_column(0, "sample", pa.array([sample.name for sample in samples]))
