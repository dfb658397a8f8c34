"""Predictions to a terminal, a page or a table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import typer

from odor_pipeline.cli.output import plain, terminal
from odor_pipeline.errors import OdorError
from odor_pipeline.progress import console
from odor_pipeline.serving.card import STARTER_NOTICE
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.screening import own_name, profile, separated
from odor_pipeline.tables.write import write_tables


def is_page(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() == ".html"


def notify(predictor: Predictor) -> None:
    notice = STARTER_NOTICE if predictor.card.starter else predictor.kind.notice
    if notice:
        typer.echo(f"note: this model was {notice}", err=True)


def deliver(
    predictor: Predictor, results: Iterable[pa.Table], theirs: list[str], output: Path | None, strict: bool
) -> None:
    """Show or write the results, and fail if every row was rejected or, with `strict`, any."""
    total, rejected, first = 0, 0, ""

    def counted() -> Iterator[pa.Table]:
        nonlocal total, rejected, first
        for table in results:
            reasons = table[own_name("reason", theirs)].drop_null()
            total, rejected = total + len(table), rejected + len(reasons)
            first = first or (reasons[0].as_py() if len(reasons) else "")
            yield table
            if console.is_terminal and output and str(output) != "-":
                console.print(f"  {total:,} rows", end="\r")

    notify(predictor)
    if output is None:
        for own, ours in separated(counted(), theirs):
            _show(own, ours, predictor.descriptors)
    elif is_page(output):
        from odor_pipeline.reports.cards import write_cards

        write_cards(predictor, separated(counted(), theirs), output)
    else:
        write_tables(counted(), output)
    if rejected:
        summary = first if total == 1 else f"{rejected:,} of {total:,} rows were rejected; the first: {first}"
        if strict or rejected == total:
            raise OdorError(summary)
        typer.echo(summary, err=True)


def _show(own: dict[str, Any], ours: dict[str, Any], descriptors: list[str]) -> None:
    screen = terminal()
    title = dict.fromkeys(filter(None, map(plain, [*list(own.values())[:3], ours.get("canonical_smiles")])))
    screen.print("  ".join(title)[:200], style="bold")
    if ours["reason"]:
        return screen.print(f"  rejected: {plain(ours['reason'])}\n", style="red")
    for name, p, called in profile(ours, descriptors):
        screen.print(f"  {plain(name):<15}{p:5.2f} {'█' * round(30 * p)}", style="green" if called else "dim")
    screen.print(f"  odors: {plain(ours['odors']) or 'none passes its threshold'}")
    if "known" in ours:
        name = plain(ours["nearest_name"] or ours["nearest_smiles"])
        how = f"known, as {name}" if ours["known"] else f"nearest known: {name} ({ours['nearest_similarity']:.2f})"
        details = [ours["nearest_strength"] and f"{ours['nearest_strength']} strength"]
        details += [ours["nearest_substantivity_hours"] and f"lasts {ours['nearest_substantivity_hours']:g} h"]
        screen.print(f"  {how}: {', '.join(filter(None, [plain(ours['nearest_odors']), *details]))}")
        if ours["flags"]:
            screen.print(f"  {'' if ours['in_domain'] else 'out of domain: '}{ours['flags']}", style="yellow")
    return screen.print()
