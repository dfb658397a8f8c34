"""A model as one safetensors file: arrays and JSON, and nothing that runs on load."""

import hashlib
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from odor_pipeline.errors import OdorError
from odor_pipeline.home import replacing, stamp
from odor_pipeline.models.packing import as_array, from_array, pack, unpack
from odor_pipeline.models.target import Arrays
from odor_pipeline.serving.card import Card
from odor_pipeline.serving.file_migrations import FORMAT, migrate


@dataclass
class ModelFile:
    card: Card
    arrays: Arrays

    def to_bytes(self) -> bytes:
        arrays = self.arrays | {"card": as_array(self.card.model_dump(mode="json") | {"format": FORMAT})}
        return pack(arrays | {"checksum": _checksum(arrays)})

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            partial.write_bytes(self.to_bytes())

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "the model") -> ModelFile:
        try:
            arrays = unpack(content)
            card = from_array(arrays["card"])
            found = card["format"]
            if found > FORMAT:
                raise OdorError(f"{name} has format {found}, and this odor-pipeline reads up to {FORMAT}; upgrade")
            # Format 1 had no checksum.
            if found > 1 and not np.array_equal(arrays.pop("checksum"), _checksum(arrays)):
                raise OdorError(f"{name} is damaged: its content does not match its checksum")
            del arrays["card"]
            migrate(card, arrays)
            return cls(Card.model_validate(card), arrays)
        except (SafetensorError, KeyError, TypeError, zlib.error, ValueError) as error:
            raise OdorError(f"{name} is damaged, or is not a model file that `odor export` wrote") from error

    @classmethod
    def load(cls, path: Path) -> ModelFile:
        return cls.from_bytes(path.read_bytes(), str(path))


def card_in(path: Path) -> Card | None:
    """None if the file is absent or damaged."""
    return _card_in(path, stamp(path))


@lru_cache(64)
def _card_in(path: Path, as_of: object) -> Card | None:
    try:
        return ModelFile.load(path).card
    except OSError, OdorError:
        return None


def version_in(path: Path) -> str | None:
    card = card_in(path)
    return card.model_version if card else None


def _checksum(arrays: Arrays) -> np.ndarray:
    """The SHA-256 of every array's name, type, shape and bytes."""
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return np.frombuffer(digest.digest(), np.uint8)
