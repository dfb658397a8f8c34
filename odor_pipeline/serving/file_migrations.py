"""Bring an older model file up to the present format, as it is read."""

from collections.abc import Callable
from typing import Any

from odor_pipeline.curation.structures import formula_of_forms, inchikey, skeleton
from odor_pipeline.models.inputs import prefixed
from odor_pipeline.models.packing import as_array, from_array
from odor_pipeline.models.target import Arrays
from odor_pipeline.names.directory import Directory, Entry, key_for

StoredCard = dict[str, Any]  # as JSON, in the shape of its own format

# The signatures of the featurizers that every model of format 1 was trained on.
_FORMAT_1_FEATURIZERS = {
    "atom_pairs": [11.0, 2048.0, -2.647, 23.413, 34.848],
    "ecfp6_bits": [11.0, 1024.0, 15.585, 0.651, 1.007],
    "ecfp6_counts": [11.0, 1024.0, 15.719, 3.785, 4.513],
    "graph": [111.0, 33.0, 13.08, 3.416, 4.571],
    "hume": [11.0, 622.0, 134.254, 9.861, 9.898],
    "mordred": [11.0, 1613.0, 297.788, -10.565, -125.302],
    "morgan": [11.0, 2048.0, -18.455, -2.823, 16.234],
    "path_bits": [11.0, 1024.0, 40.249, 13.598, 17.848],
    "stereo": [11.0, 2048.0, -1.561, -2.593, -2.522],
    "spectrum": [1.0, 443.0, 3.785, -11.907, -6.92],
    "qcm": [1.0, 6.0, -0.93, -2.517, -6.809],
}


def _to_format_2(card: StoredCard, arrays: Arrays) -> None:
    """Name the target and featurizers, give the training molecules skeletons and formulas, and key the names anew."""
    settings = card["settings"]
    used = [*settings["features"], "morgan"] if settings["input"] == "structure" else [settings["input"]]
    card |= {"target": "presence", "featurizers": {name: _FORMAT_1_FEATURIZERS[name] for name in used}}
    if "known/molecules" in arrays:
        known = from_array(arrays["known/molecules"])
        known["skeleton"] = [skeleton(inchikey(smiles)) for smiles in known["smiles"]]
        known["formula"] = list(map(formula_of_forms, known["smiles"]))
        arrays["known/molecules"] = as_array(known)
        entries: dict[str, Entry] = {}
        for name, structures in from_array(arrays.pop("known/identifiers")).items():
            entry = entries.setdefault(key_for(name), Entry(name, [], "the catalogues"))
            if not set(entry.smiles) & set(structures):
                entry.smiles.extend(structures)
        arrays |= prefixed(Directory.of(entries.values()).arrays, "names")


MIGRATIONS: list[Callable[[StoredCard, Arrays], None]] = [_to_format_2]  # in order, from format 1
FORMAT = len(MIGRATIONS) + 1


def migrate(card: StoredCard, arrays: Arrays) -> None:
    for migration in MIGRATIONS[card["format"] - 1 :]:
        migration(card, arrays)
