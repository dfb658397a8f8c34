"""Rated blends from every source. A blend is kept only whole."""

from dataclasses import dataclass

import pandas as pd

from odor_pipeline.curation.observations import checked
from odor_pipeline.curation.records import REJECT
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.quantities import BY_COLUMN

BLEND = ["source", "blend"]


@dataclass(frozen=True)
class Blends:
    """The warehouse tables `blend_ingredients`, `blend_ratings` and `blend_pairs`."""

    ingredients: pd.DataFrame
    ratings: pd.DataFrame
    pairs: pd.DataFrame


def cleaned(ingredients: pd.DataFrame, ratings: pd.DataFrame, pairs: pd.DataFrame) -> tuple[Blends, pd.DataFrame]:
    """From records; and the rejects."""
    unknown = ingredients[ingredients.reason != ""]
    rejected = pd.MultiIndex.from_frame(unknown[BLEND])

    def kept(table: pd.DataFrame, column: str = "blend") -> pd.DataFrame:
        return table[~pd.MultiIndex.from_frame(table[["source", column]]).isin(rejected)]

    merged = kept(ingredients).groupby([*BLEND, "smiles", "inchikey"], as_index=False).concentration.sum(min_count=1)
    means = (
        checked(kept(ratings).assign(reason=""))
        .groupby([*BLEND, "quantity"], as_index=False)
        .agg(value=("standard", "mean"), test=("test", "any"))
    )
    means["unit"] = [BY_COLUMN[quantity].unit for quantity in means.quantity]
    blends = Blends(merged.assign(skeleton=merged.inchikey.map(skeleton)), means, kept(kept(pairs), "against"))
    return blends, unknown.assign(record=unknown.blend)[REJECT].drop_duplicates()
