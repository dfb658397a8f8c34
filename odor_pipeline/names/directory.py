"""From what a chemist types to a structure."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from odor_pipeline.curation.structures import Structure, is_structure, read_structures
from odor_pipeline.errors import OdorError
from odor_pipeline.models.inputs import scoped
from odor_pipeline.models.packing import as_array, from_array
from odor_pipeline.models.target import Arrays
from odor_pipeline.names import library, spelling
from odor_pipeline.names.evidence import LIBRARY, TRADE, Claim, settle

SUGGESTIONS = 3
MIN_LIKENESS = 80  # of a suggestion's key, in percent


class Entry(NamedTuple):
    written: str
    smiles: list[str]  # several if it is in doubt
    sources: str


class Resolved(NamedTuple):
    smiles: str
    name: str | None = None  # what an identifier was taken for; None for a structure
    sources: str | None = None
    molecule: Any = None  # if a structure was written


def key_for(identifier: str) -> str:
    return spelling.cas_number(identifier) or spelling.key_of(identifier)


@dataclass(frozen=True)
class Directory:
    """`arrays` may hold `entries`, by key; `shown`, a name for each SMILES; and `library/...`, for all other names."""

    arrays: Arrays

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Directory:
        return cls({"entries": as_array({key_for(entry.written): entry for entry in entries})})

    def with_entries(self, overruling: Iterable[Entry], otherwise_unknown: Iterable[Entry] = ()) -> Directory:
        added = {key_for(entry.written): entry for entry in otherwise_unknown if not self._has(entry.written)}
        added |= {key_for(entry.written): entry for entry in overruling}
        return Directory(self.arrays | {"entries": as_array(self._entries | added)}) if added else self

    def __reduce__(self) -> tuple[type, tuple[Arrays]]:
        return Directory, (self.arrays,)

    @cached_property
    def shown(self) -> dict[str, str]:
        return from_array(self.arrays["shown"]) if "shown" in self.arrays else {}

    def resolve(self, written: str) -> str:
        return self.identify(written).smiles

    def identify(self, written: str) -> Resolved:
        """For a SMILES, an InChI, a name or a CAS number."""
        return self.resolved(written, read_structures([written])[0])

    def resolved(self, written: str, read: Structure | OdorError) -> Resolved:
        """The same, for text that has been read as a structure already."""
        if isinstance(read, Structure):
            return Resolved(read.smiles, molecule=read.molecule)
        entry = self._entry(written)
        is_vouched_for = entry and (TRADE in entry.sources or entry.sources.startswith("inbox/names/"))
        if spelling.names_a_natural(written) and not is_vouched_for:
            raise OdorError("an oil or an extract, which is a mixture and has no one structure; name its constituents")
        if not entry:
            raise OdorError(self._why_unknown(written, str(read)))
        if len(entry.smiles) > 1:
            candidates = " and ".join(
                f"{self.shown[each]} ({each})" if each in self.shown else each for each in entry.smiles
            )
            raise OdorError(f"ambiguous: it is used for {candidates} (in {entry.sources}); give a SMILES")
        (smiles,) = entry.smiles
        return Resolved(smiles, self.shown.get(smiles, entry.written), entry.sources)

    def knows(self, written: str) -> bool:
        """Whether a cell looks like an identifier. Bare digits do not: they may be any number."""
        if spelling.cas_number(written):
            return "-" in spelling.plain(written)
        return self._has(written)

    @cached_property
    def _entries(self) -> dict[str, list]:
        return from_array(self.arrays["entries"]) if "entries" in self.arrays else {}

    @cached_property
    def _library(self) -> Arrays:
        return scoped(self.arrays, "library")

    def _has(self, written: str) -> bool:
        try:
            return self._entry(written) is not None
        except OdorError:
            return True

    def _entry(self, written: str) -> Entry | None:
        if len(written) > 500:
            return None
        cas = spelling.cas_number(written)
        keys = [cas] if cas else spelling.keys_to_try(written)
        for key in keys:
            if key in self._entries:
                return Entry(*self._entries[key])
        for key in keys:
            found = [each for each in library.look_up(self._library, key) if each.trust > library.HINT]
            if found := [each for each in found if is_structure(each.smiles)]:
                meaning = settle(written, [Claim(LIBRARY, each.skeleton, each.smiles) for each in found])
                return Entry(found[0].name, *meaning)
        return None

    def _why_unknown(self, written: str, refusal: str) -> str:
        if cas := spelling.cas_number(written):
            from stdnum import casrn

            if not casrn.is_valid(cas):
                return f"CAS number {cas} has a wrong check digit"
            return f"CAS number {cas} is in none of the sources; give a SMILES"
        if refusal != "not a valid SMILES" and not (refusal.startswith("holds") and re.search("[a-z]{4}", written)):
            return refusal
        unknown, key = "not a valid SMILES, nor a known name", spelling.key_of(written[:500])
        if hints := library.look_up(self._library, key):
            candidates = " and ".join(f"{each.name} ({each.smiles})" for each in hints[:SUGGESTIONS])
            return f"in doubt: only {LIBRARY} has it, as a loose synonym of {candidates}; give a SMILES"
        close = self._suggestions(key) if re.search("[aeuy]", key) else []
        return f"{unknown}; did you mean {' or '.join(close)}?" if close else unknown

    def _suggestions(self, key: str) -> list[str]:
        """Names that are spelled much like it, or that it starts with, as `Hedione 10% in DPG` does."""
        from rapidfuzz import fuzz, process

        alike = process.extract(key, self._names, scorer=fuzz.ratio, limit=SUGGESTIONS, score_cutoff=MIN_LIKENESS)
        starts = [key[:end] for end in range(len(key), 4, -1) if key[:end] in self._entries]
        keys = dict.fromkeys([*(each for each, _, _ in alike), *starts[:1]])
        return [Entry(*self._entries[each]).written for each in keys]

    @cached_property
    def _names(self) -> list[str]:
        return [key for key in self._entries if "-" not in key]
