"""A step's result, and the hash of its content."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from odor_pipeline.warehouse import schema


@dataclass
class Artifact:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by their names in `schema.TABLES`
    summary: dict[str, Any] = field(default_factory=dict)  # key figures; not part of the version
    blob: bytes | None = None

    def __post_init__(self) -> None:
        self.tables = {
            name: rows[list(schema.columns(name))].reset_index(drop=True)
            for name, rows in sorted(self.tables.items())
            if len(rows)
        }

    @cached_property
    def version(self) -> str:
        digest = hashlib.sha256(self.blob or b"")
        for name, rows in self.tables.items():
            digest.update(f"{name} {len(rows)}".encode())
            for column, kind in schema.columns(name).items():
                if kind in ("DOUBLE[]", "FLOAT[]"):
                    for vector in rows[column]:
                        digest.update(np.asarray([] if vector is None else vector, float).tobytes() + b"|")
                else:
                    digest.update(json.dumps(rows[column].tolist(), default=list).encode())
        return digest.hexdigest()[:16]


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
