"""What a model file says of its model."""

from typing import NamedTuple

from pydantic import BaseModel

from odor_pipeline.features.signatures import Signature
from odor_pipeline.models.settings import ModelSettings
from odor_pipeline.sources.download import SOURCES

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


class PartCard(BaseModel):
    """A model that is served on top of a structure model, in its file."""

    experiment: str
    words: list[str]  # the structure model's descriptors that it reads
    molecules: int
    credits: dict[str, str]
    featurizers: dict[str, Signature]
    metrics: dict[str, Estimate] = {}  # these two are known once it is scored
    training_version: str = ""
    version: str = ""  # and this once it is stored


class StudentCard(BaseModel):
    """A model that imitates a structure model and its perception model, in their file."""

    molecules: int  # real and generated, that it learned from
    agreement: dict[str, float]  # with its teacher, on generated molecules that it did not
    featurizers: dict[str, Signature]
    version: str = ""  # known once it is stored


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
    parts: dict[str, PartCard] = {}  # `perception` and `blend`, if the file has them
    student: StudentCard | None = None

    @property
    def as_teacher(self) -> str:
        """Names the models that a student must have learned from."""
        return "+".join([self.model_version, *([self.perception.version] if self.perception else [])])

    @property
    def perception(self) -> PartCard | None:
        return self.parts.get("perception")

    @property
    def terms(self) -> str:
        """What follows from the licences of the data that are in the file."""
        if restricted := [name for name in self.all_credits if name in SOURCES and not SOURCES[name].commercial]:
            return f"These data are not licensed for commercial use: {', '.join(restricted)}."
        return "This model holds no published data that bar commercial use, or that state no licence."

    @property
    def all_credits(self) -> dict[str, str]:
        return self.credits | {name: credit for part in self.parts.values() for name, credit in part.credits.items()}
