"""Which quantities there are enough observations of, and on whose scale each is predicted."""

import pandas as pd

from odor_pipeline.quantities import ODOROUS, QUANTITIES, Quantity

MIN_SKELETONS = 40  # that one source must give a column
MIN_OF_EACH = 10  # with an odor and with none


def learnable(observations: pd.DataFrame, own_prefix: str) -> pd.DataFrame:
    """The observations of those quantities, with `is_reference`. `own_prefix` begins the names of the user's sources.

    The reference is the quantity's usual source or, without it, the largest that there is, a published one first.
    """
    is_reference, is_kept = (pd.Series(False, observations.index) for _ in range(2))
    for quantity in QUANTITIES:
        rows = observations[observations.quantity.isin(quantity.columns)]
        columns = {str(source): _columns(quantity, own) for source, own in rows.groupby("source")}
        sizes = rows.source.value_counts()
        ranks = {name: (name == quantity.reference, not name.startswith(own_prefix), sizes[name]) for name in columns}
        if sources := [name for name in columns if columns[name]]:
            reference = max(sources, key=ranks.__getitem__)
            is_kept |= observations.quantity.isin(columns[reference])
            is_reference |= observations.quantity.isin(columns[reference]) & (observations.source == reference)
    return observations.assign(is_reference=is_reference)[is_kept]


def _columns(quantity: Quantity, rows: pd.DataFrame) -> list[str]:
    """Those that one source has enough of."""
    if quantity is ODOROUS and min((rows.value >= 0.5).sum(), (rows.value < 0.5).sum()) < MIN_OF_EACH:
        return []
    counts = rows.groupby("quantity").skeleton.nunique()
    return counts.index[counts >= MIN_SKELETONS].tolist()
