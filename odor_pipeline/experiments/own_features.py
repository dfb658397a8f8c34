"""Match the rows of a user's file of features to the molecules of a data set."""

import re

import numpy as np
import pandas as pd

from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError


def own_representation(name: str, vectors: pd.DataFrame, columns: list[str], dataset: Dataset) -> pd.DataFrame:
    """By SMILES, for each molecule that the file has: the mean of its own rows, or else of its skeleton's."""
    words = set(map(trade_term, dataset.descriptors))
    if labels := [column for column in columns if trade_term(re.sub(r"(?i)^(odou?r|label)[\W_]", "", column)) in words]:
        raise OdorError(
            f"{name}: column {labels[0]!r} is named as a descriptor, and may give it away; rename or drop it"
        )
    matched = _matched(name, vectors, len(columns), dataset)
    y = pd.DataFrame(dataset.targets(), dataset.smiles).loc[matched.index].fillna(0).to_numpy()
    by_content = {each.tobytes(): word for word, each in zip(dataset.descriptors, y.T) if each.any()}
    for column, each in zip(columns, matched.fillna(0).to_numpy(np.float32).T):
        if word := by_content.get(each.tobytes()):
            raise OdorError(f"{name}: column {column!r} repeats the labels for `{word}`; drop it")
    return matched


def _matched(name: str, vectors: pd.DataFrame, width: int, dataset: Dataset) -> pd.DataFrame:
    values = pd.DataFrame(np.array(vectors.vector.tolist()).reshape(-1, width))
    if vectors.smiles.isna().any():
        return values.groupby(_smiles_by_row(name, len(values), dataset)).mean()
    of_molecule = values.groupby(vectors.smiles).mean().reindex(dataset.smiles).dropna(how="all")
    of_skeleton = values.groupby(vectors.skeleton).mean().reindex(dataset.skeletons).set_axis(dataset.smiles)
    return pd.concat([of_molecule, of_skeleton.drop(index=of_molecule.index).dropna(how="all")])


def _smiles_by_row(name: str, count: int, dataset: Dataset) -> np.ndarray:
    """For each row of the user's table, in order; missing for a row that was rejected."""
    rows = pd.concat([dataset.provenance, dataset.rejects])
    if len(rows) != count:
        raise OdorError(f"{name} has {count:,} rows, and {rows.source.iloc[0]} has {len(rows):,}")
    lines = rows.record.str.removeprefix("row ").astype(int).to_numpy()
    return rows.smiles.to_numpy()[lines.argsort()]
