"""The `odor` command."""

import atexit
import gc
import os
import sys

import typer

from odor_pipeline.cli import blend, evaluate, inspect, predict, run
from odor_pipeline.errors import OdorError, printable

app = typer.Typer(
    help="Predict how molecules smell. ODOR_HOME (default ./data) holds everything that is stored.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (run, predict, blend, evaluate, inspect):
    app.add_typer(module.app)


def main() -> None:
    # Imports make many objects and no garbage. Searching them, also at exit, was a fifth of one prediction's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # torch's optimisers import its GPU compiler, which nothing here uses, and which then reports leaks at exit.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    try:
        app(prog_name="odor")
    except BrokenPipeError:  # as under `odor predict -o - | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OdorError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(printable(f"error: {error.strerror or error}{where}"))
