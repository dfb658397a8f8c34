"""The `chemicals` package's PubChem synonyms, as a few arrays in which one is found without reading the rest."""

import re
from collections.abc import Collection, Iterator
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np

from odor_pipeline.models.target import Arrays
from odor_pipeline.names import spelling

_TABLES = [
    "chemical identifiers example user db",
    "chemical identifiers pubchem small",
    "chemical identifiers pubchem large",
]
# Any other synonym may be a brand or a slip, and needs a second source unless it is several words for a known odorant.
_SYSTEMATIC = re.compile(r"\d-|-\d|(yl|ic|alpha|beta|gamma|delta|cis|trans)\.?[ -]")
_WORD = re.compile(r"(?=[a-z]{4})[a-z]*[aeuy]")  # which a mistyped SMILES does not have
_CODE = re.compile(r"\d{4}")

# How far an identifier is believed: the substance's own name or number, a systematic synonym, or only a hint.
OWN, SYNONYM, HINT = 2, 1, 0


class Substance(NamedTuple):
    skeleton: str
    smiles: str  # not canonical
    name: str
    inchikey: str
    trust: int


def index(odorants: Collection[str]) -> Arrays:
    """`odorants` are skeletons."""
    keys, rows, trust = [], [], []
    lines: list[bytes] = []
    for _, cas, _, _, smiles, _, inchikey, systematic_name, name, *synonyms in _entries():
        if not smiles or not inchikey:
            continue
        is_odorant = inchikey[:14] in odorants
        own = {cas: OWN, spelling.key_of(name): OWN, spelling.key_of(systematic_name): OWN}
        others: dict[str, int] = {}
        for synonym in synonyms:
            if _CODE.search(synonym) or not _WORD.search(synonym):
                if is_odorant and synonym[:1].isdigit() and spelling.cas_number(synonym) == synonym:
                    others[synonym] = SYNONYM
            else:
                is_believed = _SYSTEMATIC.search(synonym) or (is_odorant and " " in synonym)
                key = spelling.key_of(synonym)
                others[key] = SYNONYM if is_believed else others.get(key, HINT)
        for key, level in (others | own).items():
            keys.append(_hashed(key))
            rows.append(len(lines))
            trust.append(level)
        lines.append(f"{inchikey[:14]}\t{smiles}\t{name}\t{inchikey}".encode())
    hashes = np.frombuffer(b"".join(keys), "<u8")
    order = np.argsort(hashes, kind="stable")
    return {
        "hashes": hashes[order],
        "rows": np.array(rows, np.uint32)[order],
        "trust": np.array(trust, np.uint8)[order],
        "text": np.frombuffer(b"".join(lines), np.uint8),
        "starts": np.cumsum([0, *map(len, lines)]).astype(np.uint32),
    }


def look_up(arrays: Arrays, key: str) -> list[Substance]:
    """The substances that are most surely called this."""
    if not arrays or not key:
        return []
    wanted, hashes = np.frombuffer(_hashed(key), "<u8")[0], arrays["hashes"]
    places = range(hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right"))
    best = max((arrays["trust"][place] for place in places), default=HINT)
    return [_substance(arrays, arrays["rows"][place], int(best)) for place in places if arrays["trust"][place] == best]


def substances(arrays: Arrays) -> Iterator[Substance]:
    return (_substance(arrays, row, OWN) for row in range(len(arrays["starts"]) - 1))


def _substance(arrays: Arrays, row: int, trust: int) -> Substance:
    start, end = arrays["starts"][row : row + 2]
    skeleton, smiles, name, inchikey = arrays["text"][start:end].tobytes().decode().split("\t")
    return Substance(skeleton, smiles, name, inchikey, trust)


def _hashed(key: str) -> bytes:
    return blake2b(key.encode(errors="replace"), digest_size=8).digest()


def _entries() -> Iterator[list[str]]:
    from chemicals import identifiers

    for table in _TABLES:
        with (Path(identifiers.folder) / f"{table}.tsv").open(encoding="utf-8") as file:
            yield from (line.rstrip("\n").split("\t") for line in file)
