"""A model as one safetensors file: arrays and JSON, and nothing that runs on load."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from odor_pipeline.errors import OdorError
from odor_pipeline.home import replacing
from odor_pipeline.models.inputs import Arrays

FORMAT = 1


@dataclass
class ModelFile:
    card: dict[str, Any]  # settings, descriptors, metrics, credits and, once it is stored, version and lineage
    arrays: Arrays

    def to_bytes(self) -> bytes:
        arrays = {name: np.array(array, order="C", copy=None) for name, array in self.arrays.items()}
        return safetensors.numpy.save(arrays | {"card": as_array(self.card | {"format": FORMAT})})

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            partial.write_bytes(self.to_bytes())

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "the model") -> "ModelFile":
        try:
            arrays = safetensors.numpy.load(content)
            card = from_array(arrays.pop("card"))
            newer = card["format"] > FORMAT
        except (safetensors.SafetensorError, KeyError, zlib.error, ValueError) as error:
            raise OdorError(f"{name} is damaged, or is not a model file that `odor export` wrote") from error
        if newer:
            raise OdorError(f"{name} has format {card['format']}, and this odor-pipeline reads up to {FORMAT}; upgrade")
        return cls(card, arrays)

    @classmethod
    def load(cls, path: Path) -> "ModelFile":
        return cls.from_bytes(path.read_bytes(), str(path))


def as_array(value: Any) -> np.ndarray:
    return np.frombuffer(zlib.compress(json.dumps(value, sort_keys=True).encode()), np.uint8)


def from_array(array: np.ndarray) -> Any:
    return json.loads(zlib.decompress(array.tobytes()))


def version_in(path: Path) -> str | None:
    """The version of the model in a file, or None if it is absent or damaged."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return str(from_array(file.get_tensor("card"))["model_version"])
    except (OSError, safetensors.SafetensorError, KeyError, zlib.error):
        return None
