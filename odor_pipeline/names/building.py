"""Make the directory from the catalogues, the table of trade names and the library."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from odor_pipeline.curation.structures import canonical, inchikey, is_structure, skeleton
from odor_pipeline.models.inputs import prefixed
from odor_pipeline.models.packing import as_array
from odor_pipeline.models.target import Arrays
from odor_pipeline.names import library, spelling
from odor_pipeline.names.directory import Directory, Entry, key_for
from odor_pipeline.names.evidence import LIBRARY, TRADE, Claim, leading_skeletons, settle

# The sources whose name and first alias were looked up from the structure, and so fit it even if it is wrong.
FROM_PUBCHEM = ("goodscents", "leffingwell", "arctander")
LONG_NAME = 40  # characters; a shorter synonym is shown in place of a longer name


def trade_names() -> pd.DataFrame:
    table = pd.read_csv(Path(__file__).with_name("trade_names.csv"), sep="|", comment="%", keep_default_na=False)
    smiles = table.smiles.map(canonical)
    return table.assign(names=table.names.str.split(";"), smiles=smiles, skeleton=smiles.map(inchikey).map(skeleton))


def build(records: pd.DataFrame) -> tuple[Directory, list[Entry]]:
    """The directory, and its entries for the identifiers that the catalogues or the trade use."""
    records, trade = records[records.smiles != ""], trade_names()
    arrays = library.index({*records.inchikey.map(skeleton), *trade.skeleton})
    vouched = [(Claim(TRADE, row.skeleton, row.smiles), [*row.names, row.cas]) for row in trade.itertuples()]
    rows, from_structure = [], []
    for record in records.to_dict("records"):
        claim = Claim(record["source"].removesuffix("_table"), skeleton(record["inchikey"]), record["smiles"])
        rows.append((claim, [each for each in (record["name"], *record["aliases"]) if each]))
        from_structure.append([record["name"], *record["aliases"][:1]] if record["source"] in FROM_PUBCHEM else [])
    claims, _ = _claims([*vouched, *rows], arrays)
    numbers = {key: found for key, found in claims.items() if spelling.cas_number(key)}
    # A row whose CAS number is settled for another skeleton has the wrong structure for the source's own names.
    rows = [
        (claim, derived if _is_outvoted(claim, identifiers, numbers) else identifiers)
        for (claim, identifiers), derived in zip(rows, from_structure)
    ]
    claims, written = _claims([*vouched, *rows], arrays)
    entries = [
        Entry(written.get(key, key), *settle(written.get(key, key), found)) for key, found in (claims | numbers).items()
    ]
    shown = _shown_names(records, trade, arrays)
    return Directory(Directory.of(entries).arrays | prefixed(arrays, "library") | {"shown": as_array(shown)}), entries


def _claims(rows: list[tuple[Claim, list[str]]], arrays: Arrays) -> tuple[dict[str, list[Claim]], dict[str, str]]:
    """By key: what each source says of it, and its first spelling."""
    claims: dict[str, list[Claim]] = defaultdict(list)
    written: dict[str, str] = {}
    for claim, identifiers in rows:
        for key, identifier in {key_for(each): each for each in reversed(identifiers)}.items():
            claims[key].append(claim)
            written.setdefault(key, identifier)
    claims.pop("", None)
    for key, found in claims.items():
        said = {claim.skeleton for claim in found}
        for each in library.look_up(arrays, key):
            if each.skeleton in said or (each.trust > library.HINT and is_structure(each.smiles)):
                found.append(Claim(LIBRARY, each.skeleton, each.smiles))
    return claims, written


def _is_outvoted(claim: Claim, identifiers: list[str], claims: dict[str, list[Claim]]) -> bool:
    numbers = filter(None, map(spelling.cas_number, identifiers))
    return any(claim.skeleton not in leading_skeletons(claims[number]) for number in numbers)


def _shown_names(records: pd.DataFrame, trade: pd.DataFrame, arrays: Arrays) -> dict[str, str]:
    """The trade's name; or a catalogue's, unless it is a code, inverted or long, and a synonym is better."""
    in_library = {each.inchikey: each.name for each in library.substances(arrays)}
    named: dict[str, list[str]] = defaultdict(list)
    synonyms: dict[str, list[str]] = defaultdict(list)
    for smiles, key, name, aliases in zip(records.smiles, records.inchikey, records["name"], records.aliases):
        named[smiles].append(name)
        synonyms[smiles] += [*aliases, in_library.get(key, "")]
    shown = {}
    for smiles, names in named.items():
        usable = [name for name in (*names, *synonyms[smiles]) if not spelling.is_code(name)]
        upright = [name for name in usable if ", " not in name] or usable
        short = [name for name in upright if name in names and len(name) <= LONG_NAME]
        shown[smiles] = spelling.tidied(short[0] if short else min(upright, key=len, default=""))
    first = trade.drop_duplicates("smiles")
    return shown | {smiles: names[0] for smiles, names in zip(first.smiles, first.names)}
