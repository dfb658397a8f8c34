"""Checks and summaries of label records, whichever data set they feed."""

from collections import Counter, defaultdict
from functools import partial
from itertools import chain

import pandas as pd

from odor_pipeline.curation.identifiers import Directory, normalise
from odor_pipeline.curation.structures import canonical, inchikey, skeleton
from odor_pipeline.errors import OdorError
from odor_pipeline.parallel import batched, parallel_map

REJECT = ["source", "record", "input", "reason"]
BATCH = 8000  # structures a task; fewer are not worth starting workers for


def with_structures(records: pd.DataFrame, directory: Directory | None = None) -> pd.DataFrame:
    """Add `smiles` and `inchikey`, or the `reason` why a record has none."""
    distinct = list(set(records.input))
    batches = parallel_map(partial(_identified, directory), batched(distinct, BATCH), local=True)
    found = dict(zip(distinct, chain.from_iterable(batches), strict=True))
    identified = [found[written] for written in records.input]
    return records.join(pd.DataFrame(identified, records.index, ["smiles", "inchikey", "reason"], dtype=str))


def _identified(directory: Directory | None, batch: list[str]) -> list[tuple[str, str, str]]:
    def identify(written: str) -> tuple[str, str, str]:
        try:
            smiles = directory.resolve(written) if directory else canonical(written)
        except OdorError as error:
            return "", "", str(error)
        return smiles, inchikey(smiles), ""

    return list(map(identify, batch))


def directory_of(records: pd.DataFrame) -> Directory:
    """Every name and CAS number in the records. Among stereoisomers, a name means the one most often recorded."""
    seen: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for name, aliases, smiles, key in zip(records["name"], records.aliases, records.smiles, records.inchikey):
        for identifier in sorted({normalise(each) for each in (name, *aliases) if smiles and each}):
            seen[identifier][skeleton(key)][smiles] += 1
    return Directory({name: [c.most_common(1)[0][0] for c in found.values()] for name, found in seen.items()})
