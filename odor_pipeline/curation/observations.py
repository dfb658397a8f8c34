"""Ratings and measurements from every source, in one unit for each quantity."""

import pandas as pd

from odor_pipeline.curation.records import REJECT
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.errors import OdorError
from odor_pipeline.quantities import BY_COLUMN

IDENTITY = ["source", "smiles", "quantity", "concentration"]  # of an observation, once its replicates are averaged


def checked(records: pd.DataFrame) -> pd.DataFrame:
    """Add each record's `standard` value, or the `reason` why it has none."""
    values, reasons = [], []
    for quantity, value, unit, reason in zip(records.quantity, records.value, records.unit, records.reason):
        standard = float("nan")
        try:
            if not reason:
                standard = BY_COLUMN[quantity].standard(value, unit)
        except OdorError as error:
            reason = f"{quantity}: {error}"
        values.append(standard)
        reasons.append(reason)
    return records.assign(standard=values, reason=reasons)


def rejects_of(records: pd.DataFrame) -> pd.DataFrame:
    """A row with no structure is listed once, however many values it has."""
    return records.loc[records.reason != "", REJECT].drop_duplicates()


def cleaned(records: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The observations, each the mean of one source's records for a molecule and concentration, and the rejects."""
    records = checked(records)
    table = (
        records[records.reason == ""]
        .groupby(IDENTITY, dropna=False, as_index=False)
        .agg(value=("standard", "mean"), records=("standard", "size"), test=("test", "any"), key=("inchikey", "first"))
    )
    table["unit"] = [BY_COLUMN[quantity].unit for quantity in table.quantity]
    return table.assign(skeleton=table.key.map(skeleton)).drop(columns="key"), rejects_of(records)
