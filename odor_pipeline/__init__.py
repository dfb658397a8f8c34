"""Predict how a molecule smells."""

from odor_pipeline.api import blend, evaluate, find, predict, predict_qcm, predict_spectrum, query, snapshot
from odor_pipeline.errors import OdorError

__all__ = ["OdorError", "blend", "evaluate", "find", "predict", "predict_qcm", "predict_spectrum", "query", "snapshot"]
