"""Checks and summaries of label records, whichever data set they feed."""

from collections.abc import Callable
from functools import partial
from itertools import chain

import pandas as pd

from odor_pipeline.curation.structures import canonical, inchikey
from odor_pipeline.errors import OdorError
from odor_pipeline.parallel import batched, parallel_map

REJECT = ["source", "record", "input", "reason"]
BATCH = 8000  # structures a task; fewer are not worth starting workers for


def with_structures(records: pd.DataFrame, resolve: Callable[[str], str] = canonical) -> pd.DataFrame:
    """Add `smiles` and `inchikey`, or the `reason` why a record has none."""
    distinct = list(set(records.input))
    batches = parallel_map(partial(_identified, resolve), batched(distinct, BATCH), local=True)
    found = dict(zip(distinct, chain.from_iterable(batches), strict=True))
    identified = [found[written] for written in records.input]
    return records.join(pd.DataFrame(identified, records.index, ["smiles", "inchikey", "reason"], dtype=str))


def _identified(resolve: Callable[[str], str], batch: list[str]) -> list[tuple[str, str, str]]:
    def identify(written: str) -> tuple[str, str, str]:
        try:
            smiles = resolve(written)
        except OdorError as error:
            return "", "", str(error)
        return smiles, inchikey(smiles), ""

    return list(map(identify, batch))


def identifiers_of(records: pd.DataFrame) -> pd.DataFrame:
    """Each name and CAS number in the records, in lower case, with each structure that it is given to."""
    pairs = [
        (identifier.casefold(), smiles)
        for name, aliases, smiles in zip(records["name"], records.aliases, records.smiles)
        for identifier in (name, *aliases)
        if smiles and identifier
    ]
    return pd.DataFrame(list(dict.fromkeys(pairs)), columns=["identifier", "smiles"])
