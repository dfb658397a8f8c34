"""The command for formulas and peak lists."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from odor_pipeline.cli.output import emit, plain, say, terminal
from odor_pipeline.cli.predict import Column, Model, Pages, protect
from odor_pipeline.errors import OdorError
from odor_pipeline.quantities import USUAL_DILUTION

if TYPE_CHECKING:
    from odor_pipeline.serving.wording import BlendView

app = typer.Typer()


@app.command()
def blend(
    file: Annotated[Path, typer.Argument(help="A formula or a GC-MS peak table; - is standard input.")],
    dilution: Annotated[
        float, typer.Option(help="The fraction at which the whole is smelled; not for a column `concentration`.")
    ] = USUAL_DILUTION,
    ingredients: Annotated[bool, typer.Option("--ingredients", help="What each ingredient contributes.")] = False,
    against: Annotated[Path | None, typer.Option(help="How different each blend is from each in this file.")] = None,
    spectra: Annotated[Path | None, typer.Option(help="The spectra of FILE's peaks, if they have no names.")] = None,
    output: Pages = None,
    column: Column = None,
    model: Model = None,
) -> None:
    """Predict how a blend smells."""
    import pyarrow as pa

    from odor_pipeline.blend_request import open_blends
    from odor_pipeline.cli.predictions import is_page
    from odor_pipeline.serving.wording import blend_views
    from odor_pipeline.tables.write import write_tables

    for source in (file, against, spectra):
        protect(source, output)
    if against and is_page(output):
        raise OdorError("distances are a table, and no page; write .csv or .xlsx")
    opened = open_blends(file, against, spectra, dilution, column, model)
    blends = opened.blends + opened.against
    for side in filter(None, (opened.blends, opened.against)):
        if all(each.problem for each in side) and (not output or output.exists() or is_page(output)):
            raise OdorError(f"{side[0].name}: {side[0].problem}")

    if is_page(output) and output:
        from odor_pipeline.reports.blends import write_blends

        write_blends(opened.blender, opened.blends, output)
    elif output:
        write_tables(opened.tables(ingredients), output)
    elif against:
        emit(pa.concat_tables(opened.tables(ingredients)), None)
    else:
        _show(blend_views(opened.blender, opened.blends), ingredients)
    if rejected := [each for each in blends if each.problem]:
        told = f"{len(rejected):,} of {len(blends):,} blends were rejected; {rejected[0].name}: {rejected[0].problem}"
        if any(side and all(each.problem for each in side) for side in (opened.blends, opened.against)):
            raise OdorError(told)
        say(told)
    if (output or against) and (partial := [each for each in blends if each.unresolved and not each.problem]):
        first = f"{partial[0].name} has {partial[0].unresolved}"
        say(f"{len(partial):,} of {len(blends):,} blends are not known whole; {first}")


def _show(views: Iterator[BlendView], ingredients: bool) -> None:
    screen = terminal()
    for view in views:
        screen.print(plain(view.name), style="bold")
        if view.reason:
            screen.print(f"  rejected: {plain(view.reason)}\n", style="red")
            continue
        screen.print(f"  {view.headline}", style="bold cyan")
        for word, rating in view.ratings:
            screen.print(f"  {word:<15}{rating:4.1f} {'█' * round(15 * rating)}", style="green")
        screen.print(f"  odors: {plain(view.odors)}")
        for warning in view.warnings:
            screen.print(f"  {plain(warning)}", style="yellow")
        for each in view.ingredients if ingredients else []:
            bar = "█" * round(40 * each.contribution)
            screen.print(f"  {plain(each.name)[:30]:<31}{each.contribution:4.0%} {bar:<20} {plain(each.details)}")
        screen.print()
