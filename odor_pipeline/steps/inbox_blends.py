"""A user's rated blends: a formula table with columns of ratings, filled on any of each blend's rows."""

from collections.abc import Callable

import pandas as pd

from odor_pipeline.curation.observations import checked
from odor_pipeline.curation.records import REJECT
from odor_pipeline.curation.structures import inchikey
from odor_pipeline.errors import OdorError
from odor_pipeline.features.measurements import Kept
from odor_pipeline.names.compositions import Composition, by_name, composition
from odor_pipeline.names.directory import Directory
from odor_pipeline.names.molecule_column import molecule_column
from odor_pipeline.quantities import BY_COLUMN
from odor_pipeline.sources import formulas, ratings
from odor_pipeline.sources.dilutions import dilution_reader
from odor_pipeline.tables.table import Row, Table, key, text

_SMELLED_AT, _RATERS = {"smelledat"}, {"rater", "subject", "panelist", "panellist", "assessor", "replicate"}


def read(table: Table, source: str, directory: Directory) -> dict[str, Kept]:
    """By the warehouse table that the rows go to."""
    if raters := [name for name in table.columns if key(name) in _RATERS]:
        raise OdorError(f"column {raters[0]!r} would count each ingredient again; give each blend once, with its means")
    found = formulas.from_table(table, molecule_column(table, directory).of, table.name)
    if any(each.basis == "equal" for each in found) or (found[0].basis == "shares" and table.find(_SMELLED_AT) is None):
        raise OdorError(
            "give each ingredient's `concentration`, or its `parts` and the blend's dilution in `smelled_at`"
        )
    blend_of = {f"row {each.row.line}": formula.name for formula in found for each in formula.ingredients}
    values = ratings.from_table(table, source, lambda row: "", (), dilution=lambda row: 1)
    values = checked(values.assign(reason=values.problem, blend=values.record.map(blend_of), test=False))
    values = values[values.reason != ratings.NO_VALUES]

    identify, smelled_at = by_name(directory), dilution_reader(table, _SMELLED_AT)
    stray = values.record[values.blend.isna()].unique()
    ingredients, rejects = (
        [],
        [(source, row, "", "ratings on a row of totals; give them beside an ingredient") for row in stray],
    )
    for formula in found:
        try:
            blend = composition(formula, identify, _dilution(table, formula, smelled_at))
            _check(blend, values[values.blend == formula.name])
        except OdorError as error:
            rejects.append((source, formula.name, formula.name, str(error)))
            continue
        for part in blend.smelled:
            (smiles,) = part.identity.structures
            ingredients.append((source, blend.name, part.written, part.concentration, smiles, inchikey(smiles), ""))
    kept = pd.DataFrame(
        ingredients, columns=["source", "blend", "input", "concentration", "smiles", "inchikey", "reason"]
    )
    return {
        "ingredient_records": (kept, pd.DataFrame(rejects, columns=REJECT)),
        "blend_records": (values[values.blend.isin(kept.blend)], pd.DataFrame(columns=REJECT)),
    }


def _dilution(table: Table, formula: formulas.Formula, smelled_at: Callable[[Row], float]) -> float:
    index = table.find(_SMELLED_AT)
    if index is None or formula.basis != "shares":
        return 1
    given = {smelled_at(each.row) for each in formula.ingredients if text(each.row.cells[index])}
    if len(given) != 1:
        raise OdorError("it needs one dilution in `smelled_at`")
    return given.pop()


def _check(blend: Composition, values: pd.DataFrame) -> None:
    if blend.problem or blend.unresolved:
        raise OdorError(blend.problem or f"a rated blend must be known whole, and this has {blend.unresolved}")
    if values.empty:
        raise OdorError("it has no ratings")
    for row in values.itertuples():
        if row.reason or not BY_COLUMN[row.quantity].rated:
            raise OdorError(f"{row.record}: {row.reason or f'{row.quantity} is not a rating'}")
