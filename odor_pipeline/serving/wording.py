"""A molecule's or a blend's figures in words, for a terminal or a card."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from odor_pipeline.quantities import RATINGS
from odor_pipeline.serving.perceived import ODORLESS

if TYPE_CHECKING:
    from odor_pipeline.names.compositions import Composition
    from odor_pipeline.serving.blending import Blender

_FIGURES = [
    ("intensity", "intensity", "of 100"),
    ("pleasantness", "pleasantness", "of 100"),
    ("lasts", "substantivity_hours", "h"),
    ("vapor pressure", "log_vapor_pressure", "mmHg"),
    ("threshold in air", "log_threshold_air", "ppm"),
    ("threshold in water", "log_threshold_water", "mg/L"),
]


def headline(ours: dict[str, Any], dilution: float) -> str:
    """Such as `strong, pleasant, top note at 1%`. Nothing if the model has no such figures."""
    if not ours.get("character"):
        return ""
    if ours["character"] == ODORLESS:
        return f"{ODORLESS}, with a chance of {ours['odorous']:.2f} that it smells"
    return f"{ours['character']} at {100 * dilution:.3g}%"


def figures(ours: dict[str, Any]) -> list[tuple[str, str]]:
    """Each quantity's name, and its value with its 90% interval."""
    shown = []
    for name, column, unit in _FIGURES:
        if ours.get(column) is not None and (ours["character"] != ODORLESS or column == "log_vapor_pressure"):
            values = [ours[column + ending] for ending in ("", "_low", "_high")]
            value, low, high = (_two_digits(10**each if column.startswith("log_") else each) for each in values)
            shown.append((name, f"{value} {unit} ({low} to {high})"))
    return shown


def top_ratings(ours: dict[str, Any], count: int = 6) -> list[tuple[str, float]]:
    """The highest rated words, if ratings were asked for."""
    rated = [(column.removeprefix("r_"), ours[column]) for column in RATINGS.columns if (ours.get(column) or 0) >= 0.05]
    return sorted(rated, key=lambda pair: -pair[1])[:count]


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"


class IngredientView(NamedTuple):
    name: str
    note: str | None  # None if it adds no smell, or is unknown; empty if the model has no notes
    contribution: float
    details: str


class BlendView(NamedTuple):
    name: str
    reason: str | None
    headline: str = ""
    odors: str = ""
    ratings: Sequence[tuple[str, float]] = ()
    warnings: Sequence[str] = ()
    ingredients: Sequence[IngredientView] = ()


def blend_views(blender: Blender, blends: Sequence[Composition]) -> Iterator[BlendView]:
    rows = (row for table in blender.blends(blends) for row in table.to_pylist())
    parts = (row for table in blender.ingredients(blends) for row in table.to_pylist())
    for blend, row in zip(blends, rows):
        own = list(islice(parts, max(len(blend.parts), 1)))
        if row["reason"]:
            yield BlendView(blend.name, row["reason"])
            continue
        warnings = row["flags"].split("; ") if row["flags"] else []
        if row["unresolved"]:
            warnings.insert(0, f"covers {row['coverage']:.0%}; not known: {row['unresolved']}")
        headline = (
            f"{row['character']}: intensity {row['intensity']:.0f}, pleasantness {row['pleasantness']:.0f}, of 100"
        )
        ingredients = sorted(map(_ingredient_view, own), key=lambda each: -each.contribution)
        yield BlendView(blend.name, None, headline, row["odors"], top_ratings(row, 8), warnings, ingredients)


def _ingredient_view(row: dict[str, Any]) -> IngredientView:
    details = f"{100 * row['share']:.3g}% of the whole, "
    note = None
    if row["odors"] is not None:
        note = row["note"] or ""
        odors = ", ".join(row["odors"].split("; ")[:3])
        details += f"{note} note, " if note else ""
        details += f"odor activity {_two_digits(row['odor_activity'])}: {odors}"
    else:
        details += row["reason"] or ("a solvent" if row["status"] == "solvent" else "which adds nothing")
    return IngredientView(row["ingredient"], note, row["contribution"] or 0, details)
