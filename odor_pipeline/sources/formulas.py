"""Formulas and peak lists: for each blend, its ingredients as written and how much there is of each."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.sources.amounts import Amounts
from odor_pipeline.sources.dilutions import dilution_reader, fraction
from odor_pipeline.tables.table import Row, Table, key, text

_TOTAL = re.compile(r"(grand |sub-? ?)?(totale?|sum|summe|gesamt)\b.*", re.IGNORECASE)
_STOCK = re.compile(r"(.+?)[\s,@(\[]+(\d*[.,]?\d+\s*%)(\s*(in\s+)?[A-Za-z][\w .-]*)?[)\]]?")
_MOLECULAR_FORMULA = re.compile(r"C[\d₀-₉]*\s?H[\d₀-₉]+")


@dataclass(frozen=True)
class Ingredient:
    row: Row
    written: str
    amount: float | None  # in the blend's own unit; None for a trace or a blank
    stock: float = 1  # the fraction of that amount that is the material itself


@dataclass
class Formula:
    name: str
    basis: Literal["shares", "concentrations", "equal"]  # what the amounts are; with `equal`, each is 1
    ingredients: list[Ingredient] = field(default_factory=list)
    problem: str = ""  # why it cannot be trusted, if it cannot
    remarks: list[str] = field(default_factory=list)


def from_table(table: Table, molecule: Callable[[Row], str], name: str) -> list[Formula]:
    """`name` is that of a file's one blend."""
    rows, amounts, grouping = table.sample(None), Amounts(table), blend_column(table)
    diluted = None if amounts.are_areas else table.find(columns.DILUTION)  # beside areas, it is worked out from them
    dilution = dilution_reader(table) if diluted is not None else None
    if not amounts.columns and not dilution:
        amounts.refuse_unnamed(grouping)
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if grouping is not None and not _TOTAL.fullmatch(text(row.cells[grouping])):
            name = text(row.cells[grouping]) or name  # a blend may be named on its first row alone
        groups.setdefault(name, []).append(row)

    formulas, naming = [], [i for i, heading in enumerate(table.columns) if key(heading) in columns.NAME]
    for each, own in groups.items():
        for sample, index in amounts.samples(each):
            formula = Formula(sample, "shares" if amounts.columns else "concentrations" if dilution else "equal")
            _Filler(formula, amounts, index, dilution, diluted, naming).fill(own, molecule)
            formulas.append(formula)
    return formulas


def blend_column(table: Table) -> int | None:
    """A column `formula` may hold molecular formulas."""
    for name in columns.BLEND:
        for index, heading in enumerate(table.columns):
            if key(heading) == name and not any(_MOLECULAR_FORMULA.match(text(r.cells[index])) for r in table.sample()):
                return index
    return None


@dataclass
class _Filler:
    formula: Formula
    amounts: Amounts
    column: int | None  # of the amounts
    dilution: Callable[[Row], float] | None
    dilution_column: int | None
    name_columns: list[int]  # a stock may be named there, though its molecule is read from a CAS number

    def fill(self, rows: list[Row], molecule: Callable[[Row], str]) -> None:
        formula, total = self.formula, None
        for row in rows:
            written = molecule(row).partition(" $$")[0]  # a library search lists synonyms after the name
            try:
                if row.problem:
                    raise OdorError(row.problem)
                if self._is_total(row, written):
                    total = self._amount(row) if formula.basis == "shares" else None
                else:
                    formula.ingredients.append(self._ingredient(row, written))
            except OdorError as error:
                formula.problem = formula.problem or f"row {row.line}: {error}"
        if formula.basis == "shares" and not formula.problem:
            formula.problem = self.amounts.disagreement([each.row for each in formula.ingredients]) or self._unclear()
            if total and abs(total - self._sum()) > 0.01 * total:
                formula.remarks.append(f"its amounts sum to {self._sum():g}, and not to its total of {total:g}")

    def _sum(self) -> float:
        return sum(each.amount or 0 for each in self.formula.ingredients)

    def _is_total(self, row: Row, written: str) -> bool:
        if written:
            return bool(_TOTAL.fullmatch(written))
        if any(_TOTAL.fullmatch(text(cell)) for cell in row.cells):
            return True
        if self.formula.basis != "shares" or self.amounts.are_areas or len(self.formula.ingredients) < 2:
            return False
        return abs((self._amount(row) or 0) - self._sum()) < 1e-3 * self._sum()  # a sum with no label

    def _amount(self, row: Row) -> float | None:
        if self.column is not None:
            return self.amounts.of(row, self.column)
        return self.dilution(row) if self.dilution else 1

    def _ingredient(self, row: Row, written: str) -> Ingredient:
        """A stock's strength may be in its own column, or after its name: `Damascenone 10% in DPG`."""
        stock = 1.0
        if self.formula.basis == "shares" and self.dilution and self.dilution_column is not None:
            stock = self.dilution(row) if text(row.cells[self.dilution_column]) else 1
        names = [written, *(text(row.cells[index]) for index in self.name_columns)]
        if found := next(filter(None, (_STOCK.fullmatch(name) for name in names if "%" in name)), None):
            written, named = found[1] if found[0] == written else written, fraction(found[2].replace(",", "."))
            if self.formula.basis == "concentrations" and self._amount(row) != named:
                raise OdorError(
                    f"its name says {found[2]}; give the concentration of the molecule itself, and no stock"
                )
            if stock not in (1, named):
                raise OdorError(f"its name says {found[2]}, and its dilution {100 * stock:g}%")
            stock = named if self.formula.basis == "shares" else 1
        return Ingredient(row, written, self._amount(row), stock)

    def _unclear(self) -> str:
        """Dilutions in step with the amounts are the amounts again, as shares."""
        pairs = [(each.amount, each.stock) for each in self.formula.ingredients if each.amount]
        ratios = [stock / amount for amount, stock in pairs]
        if len({amount for amount, _ in pairs}) > 2 and max(ratios) < 1.02 * min(ratios):
            return "its concentrations are in step with its amounts, and so are no stocks' strengths; remove one column"
        return ""
