"""The student in a model file."""

from functools import cached_property

import numpy as np

from odor_pipeline.models.ensemble import Ensemble, Prediction
from odor_pipeline.models.inputs import Inputs, scoped
from odor_pipeline.models.target import Arrays
from odor_pipeline.perception.model import Responses
from odor_pipeline.perception.process import LOG_DILUTIONS
from odor_pipeline.serving.perceived import Answers, Perceived, Request
from odor_pipeline.student.model import PLACE, SPREAD, WORDS, Figures
from odor_pipeline.targets import TARGETS


class Student:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._figures: dict[bool, Figures] = {}

    @cached_property
    def words(self) -> Ensemble:
        return Ensemble([WORDS], scoped(self.arrays, "words"), TARGETS["presence"])

    def __call__(self, inputs: Inputs, request: Request) -> Answers:
        if request.ratings not in self._figures:
            self._figures[request.ratings] = Figures(scoped(self.arrays, "figures"), request.ratings)
        rows, said = len(inputs), self.words(inputs)
        figures = {name: each[:, :rows] for name, each in self._figures[request.ratings](inputs.padded()).items()}
        spread, place = figures.pop(SPREAD)[0, :, 0].clip(0), figures.pop(PLACE)[0, :, 0]
        estimates = Responses(LOG_DILUTIONS, figures).at(np.arange(rows), np.full(rows, request.dilution))
        prediction = Prediction(said.values, np.broadcast_to(spread, said.values.shape), said.embeddings)
        return Answers(prediction, Perceived(estimates, rows), place)
