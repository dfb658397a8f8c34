"""A formula with its ingredients identified, merged and sorted: only what the blend is made of matters."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, NamedTuple

from odor_pipeline.curation.structures import without_chirality
from odor_pipeline.errors import OdorError
from odor_pipeline.names.directory import Directory
from odor_pipeline.sources.formulas import Formula, Ingredient
from odor_pipeline.tables.table import key

MIN_COVERAGE = 0.5

# What materials are diluted in, by name and by structure. They dilute the blend, and add no smell.
_SOLVENT_NAMES = {
    *("dpg", "dipg", "pg", "mpg", "dep", "ipm", "tec", "mct", "mctoil", "etoh", "alcohol", "perfumersalcohol"),
    *("alcoholdenat", "denaturedalcohol", "sda40b"),
    *("solvent", "mineraloil", "paraffinoil", "fractionatedcoconutoil", "jojobaoil"),
}
_SOLVENTS = {
    "O": "water",
    "CCO": "ethanol",
    "CC(O)CO": "propylene glycol",
    "CC(O)COCC(C)O": "dipropylene glycol",
    "CC(O)COC(C)CO": "dipropylene glycol",
    "CC(CO)OC(C)CO": "dipropylene glycol",
    "OCCCOCCCO": "dipropylene glycol",
    "OCC(O)CO": "glycerol",
    "CC(=O)OCC(COC(C)=O)OC(C)=O": "triacetin",
    "CCOC(=O)c1ccccc1C(=O)OCC": "diethyl phthalate",
    "CCCCCCCCCCCCCC(=O)OC(C)C": "isopropyl myristate",
    "CCOC(=O)CC(O)(CC(=O)OCC)C(=O)OCC": "triethyl citrate",
}


class Identity(NamedTuple):
    status: Literal["ok", "solvent", "unresolved"]
    structures: tuple[str, ...] = ()  # its own or, for a peak known only by its spectrum, those that stand in for it
    taken_for: str | None = None
    reason: str | None = None
    from_spectrum: bool = False


@dataclass(frozen=True)
class Part:
    written: str
    identity: Identity
    share: float  # of the whole, less what a stock is diluted in
    concentration: float  # its fraction of the liquid that is smelled


@dataclass(frozen=True)
class Composition:
    name: str
    parts: list[Part]  # the largest share first
    equally_intense: bool
    problem: str = ""
    remarks: list[str] = field(default_factory=list)

    @property
    def smelled(self) -> list[Part]:
        """The solvents only if there is nothing else."""
        present = [part for part in self.parts if part.identity.structures and part.concentration > 0]
        only_solvents = all(part.identity.status == "solvent" for part in self.parts)
        return [part for part in present if only_solvents or part.identity.status == "ok"]

    @property
    def coverage(self) -> float:
        """The share that was identified, of all but the solvents."""
        counted = [part for part in self.parts if part.identity.status != "solvent"]
        total = sum(part.share for part in counted)
        return sum(part.share for part in counted if part.identity.status == "ok") / total if total else 1

    @property
    def unresolved(self) -> str:
        parts = [part for part in self.parts if part.identity.status == "unresolved"]
        return "; ".join(
            f"{part.written} ({f'{100 * part.share:.3g}%' if part.share else 'no amount'})" for part in parts
        )


def by_name(directory: Directory) -> Callable[[Ingredient], Identity]:
    @cache
    def identify(written: str) -> Identity:
        try:
            smiles, name, *_ = directory.identify(written)
        except OdorError as error:
            if key(written) in _SOLVENT_NAMES:
                return Identity("solvent")
            return Identity("unresolved", reason=str(error) if written else "it has no name")
        is_solvent = key(written) in _SOLVENT_NAMES or without_chirality(smiles) in _SOLVENTS
        return Identity("solvent" if is_solvent else "ok", (smiles,), name)

    return lambda ingredient: identify(ingredient.written)


def composition(formula: Formula, identify: Callable[[Ingredient], Identity], dilution: float) -> Composition:
    """`dilution` is that of the whole blend. Concentrations stand as they are."""
    amounts: dict[object, tuple[str, Identity, float]] = {}
    for each in formula.ingredients:
        identity, written = identify(each), each.written or f"row {each.row.line}"
        if each.amount is None and identity.status == "ok":
            identity = Identity("unresolved", reason="it has no amount")
        same = identity.structures if identity.structures and not identity.from_spectrum else (written, identity)
        first, _, earlier = amounts.get(same, (written, identity, 0))
        amounts[same] = first, identity, 1 if formula.basis == "equal" else earlier + (each.amount or 0) * each.stock
    total = len(amounts) if formula.basis == "equal" else sum(each.amount or 0 for each in formula.ingredients)

    parts = []
    for written, identity, amount in amounts.values():
        share = float(f"{amount / total:.12g}") if total else 0  # the last digits depend on the order of the sum
        parts.append(
            Part(written, identity, share, min(amount, 1) if formula.basis == "concentrations" else share * dilution)
        )
    parts.sort(key=lambda part: (-part.share, part.identity.structures, part.written))
    found = Composition(formula.name, parts, formula.basis == "equal", formula.problem, formula.remarks)
    if found.problem:
        return found
    if found.coverage < MIN_COVERAGE:
        why = next(part.identity.reason for part in parts if part.identity.status == "unresolved")
        return replace(found, problem=f"it is mostly unknown: {found.unresolved[:300]}; the first: {why}")
    return found if found.smelled else replace(found, problem="it has no known ingredient with an amount above zero")
