"""The Dagster instance that the command line and the web UI share."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import psutil

from odor_pipeline.defs.partitions import sync_partitions
from odor_pipeline.home import Home, replacing
from odor_pipeline.warehouse.connection import lock

PROCESS_TAG = "odor/process"
START_SECONDS = 300
UNDER_WAY = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.CANCELING]


def dagster_home(home: Home) -> Path:
    """The instance's folder, with the default settings unless it has its own."""
    folder = home.folder("dagster")
    if not (folder / "dagster.yaml").exists():
        with replacing(folder / "dagster.yaml") as partial:
            partial.write_bytes(Path(__file__).with_name("dagster.yaml").read_bytes())
    return folder


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    with lock(home.lock("dagster")):  # two processes must not both create its tables
        instance = dg.DagsterInstance.from_config(str(dagster_home(home)))
        clear_killed_runs(instance)
        sync_partitions(instance, home)
    with instance:
        yield instance


def process_tag(pid: int | None = None) -> str:
    """Names a process; the start time tells it from a later one with the same number."""
    process = psutil.Process(pid or os.getpid())
    return "" if process.status() == psutil.STATUS_ZOMBIE else f"{process.pid}@{process.create_time():.0f}"


def clear_killed_runs(instance: dg.DagsterInstance) -> None:
    """A killed run would stay started for ever, and hold a place in the queue."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=[*UNDER_WAY, dg.DagsterRunStatus.NOT_STARTED])):
        # A run of the daemon's is tagged only when its first step begins.
        alive = time.time() - record.update_timestamp.timestamp() < START_SECONDS
        if tag := record.dagster_run.tags.get(PROCESS_TAG):
            try:
                alive = process_tag(int(tag.partition("@")[0])) == tag
            except psutil.NoSuchProcess:
                alive = False
        if not alive:
            instance.report_run_failed(record.dagster_run, "The run's process was killed.")
