"""Feature vectors, kept once for each featurizer version and structure."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from odor_pipeline.home import Home
from odor_pipeline.warehouse.connection import connect


def missing(home: Home, featurizer: str, smiles: list[str]) -> list[str]:
    with connect(home) as connection:
        found = connection.execute("SELECT smiles FROM store.feature_cache WHERE featurizer = ?", [featurizer])
        cached = {row[0] for row in found.fetchall()}
    return [each for each in smiles if each not in cached]


def add(home: Home, rows: Sequence[tuple[str, str, np.ndarray]]) -> None:
    """Rows of featurizer, SMILES and vector. Any that another process has added meanwhile are passed over."""
    with connect(home, write=True) as connection:
        connection.register("new", pa.table(list(map(pa.array, zip(*rows))), ["featurizer", "smiles", "vector"]))
        connection.execute(
            "INSERT INTO store.feature_cache FROM new ANTI JOIN store.feature_cache USING (featurizer, smiles)"
        )


def load(home: Home, featurizer: str, smiles: list[str]) -> list[np.ndarray]:
    with connect(home) as connection:
        connection.register("wanted", pa.table({"smiles": smiles}))
        query = "SELECT smiles, vector FROM store.feature_cache SEMI JOIN wanted USING (smiles) WHERE featurizer = ?"
        vectors: dict[str, np.ndarray] = {}
        for batch in connection.sql(query, params=[featurizer]).to_arrow_reader(4096):
            vectors.update(zip(batch["smiles"].to_pylist(), batch["vector"].to_numpy(zero_copy_only=False)))
    return [vectors[each] for each in smiles]
