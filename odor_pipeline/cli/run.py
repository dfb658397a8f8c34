"""Commands that launch runs or change what is served."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from odor_pipeline.cli.output import emit, say
from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home

if TYPE_CHECKING:
    from odor_pipeline.defs.launch import Launcher
    from odor_pipeline.promotion.overruling import Overruling

app = typer.Typer()

ON_STARTER = (
    "The published sources cannot be reached, so this home uses the embedded, model-labelled `starter` set. "
    "Perception, blends, spectra, QCM and the benchmarks are skipped. "
    "The first run that reaches the sources replaces it."
)


@app.command()
def run(experiments: Annotated[list[str] | None, typer.Argument(metavar="[EXPERIMENT]...")] = None) -> None:
    """Bring the default assets, or the named experiments, up to date."""
    from odor_pipeline.defs.launch import launcher
    from odor_pipeline.steps.pipeline import faults, unserved
    from odor_pipeline.steps.state import State

    home = Home.current()
    with launcher(home) as launch:
        if experiments:
            _run_experiments(launch, experiments)
        else:
            _make_users_folders(home)
            launch.refresh()
            state = State(home)
            for why in unserved(state):
                say(f"note: not built: {why}")
            _summarise(launch, faults(state))


@app.command()
def backfill(pattern: Annotated[str, typer.Argument(help="Such as 'xie-*'.")]) -> None:
    """Run every matching experiment that is missing or stale."""
    from odor_pipeline.defs.launch import launcher
    from odor_pipeline.steps.state import State

    with launcher(Home.current()) as launch:
        _run_experiments(launch, State(launch.home).catalogue.matching(pattern))


@app.command()
def serve(model: Annotated[str, typer.Argument(metavar="EXPERIMENT|VERSION")]) -> None:
    """Serve another model, whatever its score, and keep its experiment up to date."""
    from odor_pipeline.defs.launch import launcher
    from odor_pipeline.promotion import overruling
    from odor_pipeline.steps.state import State

    with launcher(Home.current()) as launch:
        if model in State(launch.home).catalogue.experiments:
            _run_experiments(launch, [model])
        _announce(launch, overruling.choose(launch.home, model))


@app.command()
def rollback(
    version: Annotated[str | None, typer.Argument(help="By default, the model served before this one.")] = None,
) -> None:
    """Serve an earlier model, and set aside the inbox files that came since."""
    from odor_pipeline.promotion import overruling

    done = overruling.rollback(Home.current(), version)  # before Dagster is loaded, so that it takes effect at once
    from odor_pipeline.defs.launch import launcher

    with launcher(Home.current()) as launch:
        _announce(launch, done)


@app.command()
def accept(
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="By default, all.")] = None,
) -> None:
    """Overrule a refusal: train with inbox files that were set aside, and serve the result."""
    from odor_pipeline.promotion import overruling

    say(f"Accepted {', '.join(overruling.accept(Home.current(), files or []))}.")
    run()


@app.command()
def prune(keep: Annotated[int, typer.Option(min=0, help="Earlier served models to keep for a rollback.")] = 1) -> None:
    """Reclaim disk from versions that nothing current or served depends on."""
    from odor_pipeline.steps.pruning import prune

    home = Home.current()
    removed, before = prune(home, keep)
    say(f"Removed {removed} versions: {before / 1e6:.0f} MB to {home.warehouse.stat().st_size / 1e6:.0f} MB.")


@app.command()
def ui(port: int = 3000) -> None:
    """Start Dagster's web UI and daemon on 127.0.0.1."""
    import signal
    import socket

    from odor_pipeline.defs.instance import dagster_home, open_instance

    home = Home.current()
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", port)) == 0:
            raise OdorError(f"port {port} is in use; pass another with --port")
    with open_instance(home):
        _make_users_folders(home)
    environment = os.environ | {"ODOR_HOME": str(home.root), "DAGSTER_HOME": str(dagster_home(home))}
    if os.environ.get("ODOR_MIRROR") and "://" not in environment["ODOR_MIRROR"]:
        environment["ODOR_MIRROR"] = str(Path(environment["ODOR_MIRROR"]).expanduser().resolve())
    os.chdir(dagster_home(home))  # Dagster would pick up settings and modules from the user's folder
    arguments = f"dev -m odor_pipeline.defs.definitions -h 127.0.0.1 -p {port} --log-level warning".split()
    say(f"Starting on http://127.0.0.1:{port}; Ctrl-C stops it.")
    # A shell starts a background job with SIGINT ignored, and Dagster turns SIGTERM into SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.execve(sys.executable, [sys.executable, "-W", "ignore", "-m", "dagster", *arguments], environment)


def _make_users_folders(home: Home) -> None:
    from odor_pipeline.steps.inbox_files import FOLDERS

    home.folder("experiments")
    for kind in FOLDERS:
        if not (home.inbox / kind).is_symlink():  # the inbox reports one that leads nowhere
            home.folder(f"inbox/{kind}")


def _announce(launch: Launcher, done: Overruling) -> None:
    say(f"Serving {done.decision.model_version}.")
    if done.set_aside:
        say(f"Set aside {', '.join(done.set_aside)}, which came since; `odor accept` takes files back.")
    launch.show_served(done.decision.experiment)


def _run_experiments(launch: Launcher, names: list[str]) -> None:
    from odor_pipeline.warehouse.decisions import PARTS
    from odor_pipeline.warehouse.store import Warehouse

    failures = launch.run_experiments(names)
    if done := [name for name in names if name not in failures]:
        scores = Warehouse(launch.home).rows("FROM leaderboard WHERE experiment IN (SELECT unnest(?::TEXT[]))", done)
        emit(scores, None)
        if perceiving := [row["experiment"] for row in scores if row["kind"] in PARTS]:
            query = "SELECT * EXCLUDE (samples) FROM metrics WHERE experiment IN (SELECT unnest(?::TEXT[]))"
            emit(Warehouse(launch.home).rows(query, perceiving), None)
        _summarise(launch, [])
    if failures:
        raise OdorError(
            f"{len(failures)} of {len(names)} failed: "
            + "; ".join(dict.fromkeys(why if name in why else f"{name}: {why}" for name, why in failures.items()))
        )


def _summarise(launch: Launcher, faults: list[str]) -> None:
    for fault in faults:
        say(f"warning: {fault}", style="yellow")
    if launch.why_offline:
        say(f"warning: {launch.why_offline}", style="yellow")
        say(ON_STARTER, style="yellow")
    say("Up to date." if launch.runs else "Up to date; nothing was recomputed.", style="green")
