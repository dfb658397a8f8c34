"""A step's result, and the hash of its content."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from odor_pipeline.warehouse import schema
from odor_pipeline.warehouse.summary import Summary


@dataclass
class Artifact:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by their names in `schema.TABLES`
    summary: Summary = field(default_factory=Summary)  # not part of the version
    blob: bytes | None = None
    ends_run: bool = False  # making it changed the pipeline's inputs, so the rest of the run would be out of date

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


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
