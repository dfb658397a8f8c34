"""Resolve names and CAS numbers from the ingested sources, and find the column that identifies a table's molecules."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from odor_pipeline.curation.structures import canonical, is_structure
from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.tables.layout import Expected
from odor_pipeline.tables.table import Table, key, text

_CAS = re.compile(r"\d{2,10}-\d\d-\d")
_TYPED = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta"} | dict.fromkeys("‐‑–—−", "-"))


def normalise(identifier: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", identifier).casefold().translate(_TYPED).split())
    return plain.lstrip("0") if _CAS.fullmatch(plain) else plain


@dataclass(frozen=True)
class Directory:
    entries: Mapping[str, Sequence[str]]  # a normalised name or CAS number to one SMILES for each skeleton it names

    def resolve(self, written: str) -> str:
        """The canonical SMILES for a SMILES, an InChI, a known name or a known CAS number."""
        try:
            return canonical(written)
        except OdorError as error:
            refusal = str(error)
        name = normalise(written)
        if _CAS.fullmatch(name):
            from stdnum import casrn

            if not casrn.is_valid(name):
                raise OdorError(f"CAS number {name} has a wrong check digit")
            refusal = f"CAS number {name} is in none of the sources; give a SMILES"
        elif refusal == "not a valid SMILES" or (refusal.startswith("holds") and re.search("[a-z]{4}", written)):
            refusal = "not a valid SMILES, nor a known name"
        candidates = self.entries.get(name)
        if not candidates:
            raise OdorError(refusal)
        if len(candidates) > 1:
            raise OdorError(f"ambiguous: the sources use it for {' and '.join(candidates)}; give a SMILES")
        return candidates[0]

    def knows(self, written: str) -> bool:
        return bool(_CAS.fullmatch(normalise(written))) or normalise(written) in self.entries

    @property
    def expected(self) -> Expected:
        return Expected(columns.ALL, columns.HEADER, is_structure, self.knows)

    def column(self, table: Table, chosen: str | None = None) -> int:
        """The column of structures, by name and then by content; failing that, of CAS numbers or names."""
        listed = ", ".join(table.columns)[:400]
        if chosen := chosen or table.structure:
            exact = [i for i, name in enumerate(table.columns) if name == chosen]
            found = exact or [i for i, name in enumerate(table.columns) if name.casefold() == chosen.casefold()]
            if not found:
                raise OdorError(f"{table.name} has no column {chosen!r}; its columns are {listed}")
            return found[0]

        sample = zip(*(row.cells for row in table.sample()))
        filled = {i: cells for i, column in enumerate(sample) if (cells := list(filter(None, map(text, column))))}
        keys = [key(name) for name in table.columns]

        def mostly(test: Callable[[str], bool]) -> list[int]:
            # Columns of single letters, such as Y and N or the grades B and C, are valid SMILES too.
            telling = (i for i, cells in filled.items() if len(keys) == 1 or max(map(len, cells)) > 2)
            return [i for i in telling if 2 * sum(map(test, filled[i])) >= len(filled[i])]

        searches: list[Callable[[], list[int]]] = [
            lambda: [i for i in filled if keys[i] in columns.SMILES],
            lambda: [i for i in filled if "smiles" in keys[i]],
            lambda: [i for i in filled if keys[i] in columns.STRUCTURE],
            lambda: mostly(is_structure),
            lambda: [i for i in filled if keys[i] in columns.CAS],
            lambda: mostly(lambda cell: bool(_CAS.fullmatch(normalise(cell)))),
            lambda: [i for i in filled if keys[i] in columns.NAME and any(map(self.knows, filled[i]))],
            lambda: mostly(self.knows),
            lambda: [i for i, name in enumerate(keys) if name in columns.STRUCTURE],
        ]
        found = next(filter(None, (search() for search in searches)), [])
        if not found:
            raise OdorError(f"{table.name} has no recognisable structure column; its columns are {listed}")
        if len(found) > 1:
            both = " and ".join(repr(table.columns[i]) for i in found)
            raise OdorError(f"{table.name}: {both} could each hold the molecules; pass --column, or call one `smiles`")
        return found[0]
