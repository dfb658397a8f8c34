"""The command that scores a model on the user's own data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from odor_pipeline.cli.output import Output, emit, say
from odor_pipeline.cli.predict import Column, Model, protect
from odor_pipeline.quantities import USUAL_DILUTION

if TYPE_CHECKING:
    import pyarrow as pa

app = typer.Typer()

SHOWN_REJECTS = 3


@app.command()
def evaluate(
    file: Annotated[Path, typer.Argument(help="A table of molecules with their descriptors, or with ratings.")],
    model: Model = None,
    by_descriptor: Annotated[bool, typer.Option("--by-descriptor", help="A row for each descriptor.")] = False,
    holds: Annotated[str | None, typer.Option(help="labels or ratings, for a file that has both.")] = None,
    dilution: Annotated[float, typer.Option(help="Of the ratings, if no column gives it.")] = USUAL_DILUTION,
    column: Column = None,
    output: Output = None,
) -> None:
    """Score a model on your own labels or ratings, without training on them."""
    from odor_pipeline.cli.predictions import notify
    from odor_pipeline.validation.report import evaluated

    protect(file, output)
    report = evaluated(file, model, holds, column, dilution)
    scores, tested = report.table(by_descriptor), report.tested
    notify(report.predictor)
    emit(scores if output else _for_reading(scores), output)
    subsets = set(scores["subset"].to_pylist())
    if "unseen" not in subsets:
        say("The model was trained on every skeleton in this file, so these scores flatter it.", style="yellow")
    elif "seen" in subsets:
        say("`unseen` is what to expect of new molecules. The model was trained on the skeletons of the `seen`.")
    if tested.unmatched:
        say(f"Not scored, since the model does not predict them: {', '.join(tested.unmatched)}", style="yellow")
    if len(tested.rejects):
        first = "; ".join(f"{row.record}: {row.reason}" for row in tested.rejects.head(SHOWN_REJECTS).itertuples())
        say(f"Rejected, in whole or in part: {tested.rejects.record.nunique():,} rows. {first}", style="yellow")


def _for_reading(scores: pa.Table) -> list[dict[str, object]]:
    """Each score in one cell with its 95% interval."""
    rows = []
    for row in scores.to_pylist():
        for name in [name for name in row if f"{name}_low" in row]:
            low, high = row.pop(f"{name}_low"), row.pop(f"{name}_high")
            if low is not None:
                row[name] = f"{row[name]:.3f} ({low:.3f} to {high:.3f})"
        for name in ("model_version", "unmatched_words", "rejected_rows"):
            row.pop(name, None)
        rows.append(row)
    return rows
