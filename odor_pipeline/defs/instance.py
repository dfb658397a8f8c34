"""The Dagster instance that the command line and the web UI share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import yaml
from sqlalchemy import make_url

from odor_pipeline.defs.processes import clear_killed_runs
from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home, replacing
from odor_pipeline.warehouse.connection import lock

DEFAULTS = Path(__file__).with_name("dagster.yaml")


def dagster_home(home: Home) -> Path:
    """The instance's folder. Its `dagster.yaml` is given each of our sections that it lacks, and is else the user's."""
    path = home.folder("dagster") / "dagster.yaml"
    written = path.read_text("utf-8") if path.exists() else ""
    own = yaml.safe_load(written) or {}
    lacking = {name: section for name, section in yaml.safe_load(DEFAULTS.read_bytes()).items() if name not in own}
    if lacking:
        with replacing(path) as partial:
            partial.write_text(f"{written}\n{yaml.safe_dump(lacking)}".lstrip(), "utf-8")
    return path.parent


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    if make_url(f"sqlite:///{home.root}").database != str(home.root):  # Dagster makes a URL of it, with no quoting
        raise OdorError(f"Dagster cannot keep its records in {home.root}: choose a home with no ? or % in its path")
    with lock(home.lock("dagster")):  # two processes must not both create its tables
        instance = dg.DagsterInstance.from_config(str(dagster_home(home)))
        clear_killed_runs(instance)
    with instance:
        yield instance
