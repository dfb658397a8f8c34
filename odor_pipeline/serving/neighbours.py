"""The output's columns about the training molecules that a molecule is, or is near."""

import re
from typing import Any

import pyarrow as pa
from rdkit.Chem.rdMolDescriptors import CalcMolFormula
from scipy import sparse

from odor_pipeline.curation.structures import has_other_forms, inchikey, skeleton
from odor_pipeline.models.similarity import Tanimoto
from odor_pipeline.serving import domain

NEIGHBOURS = 3

_MAY_BE_ANOTHER_FORM = re.compile(r"\.|\[\d|[-+]\d*]")  # several parts, an isotope or a charge

_NEAREST = {
    "name": "name",
    "smiles": "smiles",
    "odors": "odors",
    "strength": "strength",
    "substantivity_hours": "hours",
}


class Neighbours:
    def __init__(self, known: dict[str, list[Any]], morgan: sparse.csr_array) -> None:
        self.known, self.tanimoto = known, Tanimoto(morgan)
        self.positions = {smiles: position for position, smiles in enumerate(known["smiles"])}
        self.formulas = set(known["formula"])
        self.by_skeleton: dict[str, list[int]] = {}
        for position, key in enumerate(known["skeleton"]):
            self.by_skeleton.setdefault(key, []).append(position)

    def _known_as(self, smiles: str, molecule: Any, similarity: float) -> int | None:
        """The training molecule with this structure or, failing that, this skeleton."""
        if smiles in self.positions:
            return self.positions[smiles]
        # Only another form of a skeleton has other Morgan counts. Ruling that out saves an InChI for most molecules.
        may_be_tautomer = CalcMolFormula(molecule) in self.formulas and has_other_forms(molecule)
        if similarity < 1 and not may_be_tautomer and not _MAY_BE_ANOTHER_FORM.search(smiles):
            return None
        isomers = self.by_skeleton.get(skeleton(inchikey(smiles)), [])
        return min(isomers, key=lambda i: len(self.known["smiles"][i]), default=None)  # the least specified

    def columns(
        self, smiles: list[str], molecules: list[Any], morgan: Any, of_smell: list[list[str]]
    ) -> dict[str, Any]:
        """`of_smell` is each molecule's flags from the perception model."""
        known, (positions, similarities) = self.known, self.tanimoto.nearest(morgan, NEIGHBOURS)
        flags = list(map(domain.flags, smiles, molecules, similarities[:, 0].tolist()))
        flags = [own + more for own, more in zip(flags, of_smell)]
        matches = list(map(self._known_as, smiles, molecules, similarities[:, 0].tolist()))
        for row, own in enumerate(matches):
            if own is not None and positions[row, 0] != own:  # it comes before others that are as near, or nearer
                positions[row] = [own, *positions[row][positions[row] != own]][:NEIGHBOURS]
                similarities[row] = next(self.tanimoto.rows(morgan[[row]]))[positions[row]]
        columns = {
            "known": pa.array([own is not None for own in matches]),
            "in_domain": pa.array(list(map(domain.is_inside, flags))),
            "flags": pa.array(["; ".join(each) or None for each in flags], pa.string()),
            "nearest_similarity": similarities[:, 0].round(3),
        }
        for column, field in _NEAREST.items():
            kind = pa.float64() if field == "hours" else pa.string()
            columns[f"nearest_{column}"] = pa.array([known[field][i] for i in positions[:, 0].tolist()], kind)
        others = (
            " | ".join(
                f"{known['name'][i] or known['smiles'][i]} ({s:.2f}): {known['odors'][i]}" for i, s in zip(*pair)
            )
            for pair in zip(positions[:, 1:].tolist(), similarities[:, 1:].tolist())
        )
        isomers = [None if own is None else self._other_stereoisomers(own) for own in matches]
        return columns | {"other_neighbours": pa.array(list(others)), "stereoisomers": pa.array(isomers, pa.string())}

    def _other_stereoisomers(self, own: int) -> str | None:
        """Those with other recorded odors, which the model cannot tell from it."""
        names, smiles, odors = (self.known[column] for column in ("name", "smiles", "odors"))
        differing = [i for i in self.by_skeleton[self.known["skeleton"][own]] if odors[i] and odors[i] != odors[own]]
        return " | ".join(f"{names[i] or smiles[i]}: {odors[i]}" for i in differing) or None
