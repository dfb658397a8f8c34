"""A page of blends: each one's profile, and who contributes what."""

from collections.abc import Sequence
from pathlib import Path

from odor_pipeline.errors import OdorError
from odor_pipeline.names.compositions import Composition
from odor_pipeline.reports.pages import write_page
from odor_pipeline.serving.blending import Blender
from odor_pipeline.serving.perceived import NOTES
from odor_pipeline.serving.wording import blend_views

MAX_BLENDS = 500


def write_blends(blender: Blender, blends: Sequence[Composition], target: Path) -> None:
    if len(blends) > MAX_BLENDS:
        raise OdorError(f"a page holds at most {MAX_BLENDS} blends; write a table")
    card = blender.predictor.card
    write_page(
        "blends.html", target, title="Predicted blends", blends=blend_views(blender, blends), notes=NOTES, card=card
    )
