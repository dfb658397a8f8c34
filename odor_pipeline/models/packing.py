"""Arrays and JSON as safetensors bytes."""

import json
import zlib
from typing import Any

import numpy as np
import safetensors.numpy

from odor_pipeline.models.target import Arrays


def pack(arrays: Arrays) -> bytes:
    return safetensors.numpy.save({name: np.array(array, order="C", copy=None) for name, array in arrays.items()})


def unpack(content: bytes) -> Arrays:
    return safetensors.numpy.load(content)


def as_array(value: object) -> np.ndarray:
    """Anything that JSON can hold."""
    return np.frombuffer(zlib.compress(json.dumps(value, sort_keys=True).encode()), np.uint8)


def from_array(array: np.ndarray) -> Any:
    return json.loads(zlib.decompress(array.tobytes()))
