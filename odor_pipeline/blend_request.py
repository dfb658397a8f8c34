"""What `odor blend` and `odor_pipeline.blend` share: from their arguments to a blender and its blends."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from odor_pipeline.errors import OdorError
from odor_pipeline.model_choice import open_model
from odor_pipeline.names.compositions import Composition
from odor_pipeline.serving.blend_files import by_spectrum, read_blends
from odor_pipeline.serving.blending import Blender
from odor_pipeline.serving.perceived import Request


@dataclass(frozen=True)
class Opened:
    blender: Blender
    blends: list[Composition]
    against: list[Composition]

    def tables(self, ingredients: bool) -> Iterator[pa.Table]:
        if self.against and ingredients:
            raise OdorError("ask for the ingredients or for the distance, not both")
        if self.against:
            return self.blender.distances(self.blends, self.against)
        return self.blender.ingredients(self.blends) if ingredients else self.blender.blends(self.blends)


def open_blends(
    given: Any, against: Any, spectra: Path | None, dilution: float, column: str | None, model: str | Path | None
) -> Opened:
    """`spectra` and `column` are of the first file."""
    predictor, dilution = open_model(model), Request(dilution).dilution
    peaks = by_spectrum(spectra, open_model(None, "spectrum"), predictor) if spectra else None
    blends = read_blends(given, predictor, dilution, column, peaks)
    others = [] if against is None else read_blends(against, predictor, dilution)
    return Opened(Blender(predictor, blends + others), blends, others)
