"""What a model file says of its model."""

from typing import NamedTuple

from pydantic import BaseModel

from odor_pipeline.features.signatures import Signature
from odor_pipeline.models.settings import ModelSettings

STARTER_NOTICE = "trained on the model-labelled starter set, not on measured data"


class Estimate(NamedTuple):
    """A held-out metric, and its 95% interval if it has one."""

    value: float
    low: float | None
    high: float | None


class Origin(BaseModel):
    """An asset that the model was made from."""

    version: str
    files: dict[str, str]  # of a source or the inbox: name to SHA-256


class PerceptionCard(BaseModel):
    experiment: str
    words: list[str]  # the structure model's descriptors that it reads
    molecules: int
    credits: dict[str, str]
    featurizers: dict[str, Signature]
    metrics: dict[str, Estimate] = {}  # these two are known once it is scored
    training_version: str = ""
    version: str = ""  # and this once it is stored


class Card(BaseModel):
    experiment: str
    settings: ModelSettings
    target: str
    descriptors: list[str]
    channels: list[str]  # of a QCM input
    molecules: int
    starter: bool
    credits: dict[str, str]  # by source
    metrics: dict[str, Estimate]
    featurizers: dict[str, Signature]
    model_version: str = ""  # these four are known once it is stored
    names_version: str = ""
    lineage: dict[str, Origin] = {}
    perception: PerceptionCard | None = None

    @property
    def all_credits(self) -> dict[str, str]:
        return self.credits | (self.perception.credits if self.perception else {})
