"""Predictions to a terminal, a page or a table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from odor_pipeline.cli.output import emit, plain, say, terminal
from odor_pipeline.errors import OdorError
from odor_pipeline.progress import console
from odor_pipeline.serving import wording
from odor_pipeline.serving.perceived import Request
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.screening import own_name, profile, separated
from odor_pipeline.tables.write import write_tables

if TYPE_CHECKING:
    from odor_pipeline.serving.finding import Found, Search


def is_page(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() == ".html"


def notify(predictor: Predictor) -> None:
    if predictor.notice:
        say(f"note: this model {predictor.notice}")


class _Tally:
    """Counts the rejected rows as they pass."""

    def __init__(self, strict: bool) -> None:
        self.strict, self.total, self.rejected, self.first = strict, 0, 0, ""
        self.has_mixture = False

    def add(self, reasons: pa.ChunkedArray) -> None:
        given = reasons.drop_null()
        self.total, self.rejected = self.total + len(reasons), self.rejected + len(given)
        self.first = self.first or (given[0].as_py() if len(given) else "")

    def fails(self) -> bool:
        return bool(self.rejected) and (self.strict or self.rejected == self.total)

    def __str__(self) -> str:
        if self.total == 1:
            return self.first
        return f"{self.rejected:,} of {self.total:,} rows were rejected; the first: {self.first}"


def deliver(
    predictor: Predictor,
    results: Iterable[pa.Table],
    theirs: list[str],
    request: Request,
    output: Path | None,
    strict: bool,
) -> None:
    """Show or write the results, and fail if every row was rejected or, with `strict`, any."""
    tally, to_file = _Tally(strict), output is not None and str(output) != "-"

    def counted() -> Iterator[pa.Table]:
        for table in results:
            tally.add(table[own_name("reason", theirs)])
            flags = own_name("flags", theirs)
            if flags in table.column_names and any("mixture" in each for each in table[flags].drop_null().to_pylist()):
                tally.has_mixture = True
            yield table
            if console.is_terminal and to_file:
                console.print(f"  {tally.total:,} rows", end="\r")
        if tally.fails() and output and to_file and output.exists():  # a new file is still written, for its reasons
            raise OdorError(f"{tally}; {output} is as it was")

    notify(predictor)
    if request.fast and predictor.card.student:
        say("note: these answers are from the student, which is a little less accurate than the full model")
    elif request.fast:
        say("note: this model has no student, and answers itself; `odor run` trains one for the served model")
    if output is None:
        for own, ours in separated(counted(), theirs):
            _show(own, ours, predictor.descriptors, request.dilution)
    elif is_page(output):
        from odor_pipeline.reports.cards import write_cards

        write_cards(predictor, separated(counted(), theirs), request.dilution, output)
    else:
        write_tables(counted(), output)
    if tally.has_mixture:
        say("note: a mixture written with dots is read as one structure; `odor blend` predicts a blend's smell")
    if tally.fails():
        raise OdorError(str(tally))
    if tally.rejected:
        say(str(tally))


def list_found(search: Search, found: Found, output: Path | None) -> None:
    predictor, smell, theirs = search.predictor, search.smell, found.theirs
    asked = {"with": ", ".join(smell.wanted), "like": smell.like, "without": ", ".join(smell.unwanted)}
    line = "; ".join(f"{how} {what}" for how, what in asked.items() if what)
    say(line[0].upper() + line[1:])
    notify(predictor)
    if search.around:
        say(f"note: these analogues of {search.around} are generated; nothing is known of their safety or synthesis")
    if not len(found.table):
        say("No molecule passes the filters.")
    if output and is_page(output):
        from odor_pipeline.reports.cards import write_cards

        rows = separated([found.table], [*theirs, own_name("score", theirs)])
        write_cards(predictor, rows, search.request.dilution, output)
    elif output:
        emit(found.table, output)
    else:
        own = ["smiles", "change", "known"] if search.around else theirs[:4]
        ours = ["score", "character", "odors"] if predictor.card.perception else ["score", "odors"]
        emit(found.table.select([*own, *(own_name(name, theirs) for name in ours)]), None)


def _show(own: dict[str, Any], ours: dict[str, Any], descriptors: list[str], dilution: float) -> None:
    screen = terminal()
    title = dict.fromkeys(filter(None, map(plain, [*list(own.values())[:3], ours.get("canonical_smiles")])))
    screen.print("  ".join(title)[:200], style="bold")
    if ours["reason"]:
        return screen.print(f"  rejected: {plain(ours['reason'])}\n", style="red")
    if ours.get("taken_for"):
        screen.print(f"  taken for {plain(ours['taken_for'])}, from {plain(ours['taken_from'])}", style="dim")
    if headline := wording.headline(ours, dilution):
        screen.print(f"  {headline}", style="bold cyan")
    for name, p, called in profile(ours, descriptors):
        screen.print(f"  {plain(name):<15}{p:5.2f} {'█' * round(30 * p)}", style="green" if called else "dim")
    screen.print(f"  odors: {plain(ours['odors']) or 'none passes its threshold'}")
    if rated := wording.top_ratings(ours):
        screen.print(f"  a panel's ratings, of 5: {', '.join(f'{word} {rating:.1f}' for word, rating in rated)}")
    for name, figure in wording.figures(ours):
        screen.print(f"  {name:<19}{figure}", style="dim")
    if "known" in ours:
        name = plain(ours["nearest_name"] or ours["nearest_smiles"])
        how = f"known, as {name}" if ours["known"] else f"nearest known: {name} ({ours['nearest_similarity']:.2f})"
        details = [ours["nearest_strength"] and f"{ours['nearest_strength']} strength"]
        details += [ours["nearest_substantivity_hours"] and f"lasts {ours['nearest_substantivity_hours']:g} h"]
        screen.print(f"  {how}: {', '.join(filter(None, [plain(ours['nearest_odors']), *details]))}")
        for isomer in ours["stereoisomers"].split(" | ") if ours["stereoisomers"] else []:
            screen.print(f"  its stereoisomer {plain(isomer)}")
        if ours["flags"]:
            screen.print(f"  {'' if ours['in_domain'] else 'out of domain: '}{ours['flags']}", style="yellow")
    return screen.print()
