"""The kinds of thing that a model predicts."""

from odor_pipeline.models.target import Target
from odor_pipeline.targets.presence import Presence

TARGETS: dict[str, Target] = {"presence": Presence()}
