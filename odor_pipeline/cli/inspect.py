"""Commands that read the warehouse."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from odor_pipeline.cli.output import Output, emit, say
from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home

if TYPE_CHECKING:
    from odor_pipeline.warehouse.store import Warehouse

app = typer.Typer()


@app.command()
def sql(query: str, output: Output = None) -> None:
    """Query the warehouse, read-only."""
    from odor_pipeline.warehouse.sql import query as answer

    emit(answer(Home.current(), query), output)


@app.command()
def experiments(output: Output = None) -> None:
    """List the experiments, and which are up to date."""
    from odor_pipeline.steps.freshness import Freshness
    from odor_pipeline.steps.state import State

    state = State(Home.current())
    states, catalogue = Freshness(state).of_experiments(), state.catalogue
    rows = [(name, each.kind, each.dataset, states[name]) for name, each in catalogue.experiments.items()]
    mistaken = [(name, "", "", why) for name, why in catalogue.mistakes.items()]
    emit([dict(zip(("experiment", "kind", "dataset", "state"), row)) for row in [*rows, *mistaken]], output)


@app.command()
def versions(
    name: Annotated[str | None, typer.Argument(help="Only this asset or experiment.")] = None, output: Output = None
) -> None:
    """List the stored versions."""
    from odor_pipeline.warehouse.history import versions

    if not (found := versions(_warehouse(), name)):
        raise OdorError(f"there are no versions of {name or 'anything'}")
    emit(found, output)


@app.command()
def diff(
    old: Annotated[
        str | None, typer.Argument(help="A version or an experiment; by default, the model served before this one.")
    ] = None,
    new: Annotated[str | None, typer.Argument(help="By default, the current version of the same thing.")] = None,
    output: Output = None,
) -> None:
    """Show what differs between two models or data sets, and whether two experiments' scores really do."""
    from odor_pipeline.warehouse import history
    from odor_pipeline.warehouse.keys import EVALUATION

    warehouse, paired = _warehouse(), []
    before, after = history.to_compare(warehouse, old, new)
    if before.asset == after.asset == EVALUATION and before.version != after.version:
        from odor_pipeline.warehouse.models import paired_differences

        try:
            found = paired_differences(warehouse, before, after)
            paired = [{"kind": "paired", "change": each.verdict, **each._asdict()} for each in found]
        except OdorError as error:
            say(f"note: there is no paired difference: {error}")
    blank = dict.fromkeys(paired[0]) if paired else {}
    emit([*paired, *(blank | row for row in history.diff(warehouse, before, after))], output)


@app.command()
def trace(
    version: Annotated[str, typer.Argument(help="Such as a prediction's model_version.")], output: Output = None
) -> None:
    """Show the config, data versions and source digests behind a version."""
    import json

    from odor_pipeline.warehouse.keys import EVALUATION

    warehouse = _warehouse()
    rows = [
        {
            "asset": e.partition_key if e.asset == EVALUATION else str(e.key),
            "version": e.version,
            "code_version": e.code_version,
            "config": json.dumps(e.config),
        }
        for e in warehouse.ancestry(warehouse.resolve(version))
    ]
    emit(rows, output)


@app.command()
def snapshot() -> None:
    """Print the path of a copy of the warehouse for notebooks and other clients."""
    from odor_pipeline import api

    typer.echo(api.snapshot())


@app.command()
def report(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, reports/report.html in the home.")
    ] = None,
) -> None:
    """Write one self-contained HTML report of all stored results."""
    from odor_pipeline.reports.report import write_report
    from odor_pipeline.steps.freshness import Freshness
    from odor_pipeline.steps.state import State

    warehouse = _warehouse()
    output = output or warehouse.home.folder("reports") / "report.html"
    write_report(warehouse, Freshness(State(warehouse.home)).of_experiments(), output)
    typer.echo(output)


def _warehouse() -> Warehouse:
    from odor_pipeline.warehouse.connection import require
    from odor_pipeline.warehouse.store import Warehouse

    require(Home.current())
    return Warehouse(Home.current())
