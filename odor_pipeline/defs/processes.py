"""Which process a run is in, so that it can be terminated, or cleared away once it has been killed."""

import os
import time

import dagster as dg
import psutil

PROCESS_TAG = "odor/process"
COMMAND_TAG = "odor/launched_by"  # on a run of the command line's
_SEEN_TAG = "odor/first_seen"
START_SECONDS = 300
UNDER_WAY = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.CANCELING]


def process_tag(pid: int | None = None) -> str:
    """Names a process; the start time tells it from a later one with the same number."""
    process = psutil.Process(pid or os.getpid())
    return "" if process.status() == psutil.STATUS_ZOMBIE else f"{process.pid}@{_since_boot(process.create_time())}"


def _since_boot(moment: float) -> int:
    """In hundredths of a second. Setting the clock moves both times alike."""
    return round(100 * (moment - psutil.boot_time()))


def live_process(tag: str) -> psutil.Process | None:
    pid = int(tag.partition("@")[0])
    try:
        return psutil.Process(pid) if process_tag(pid) == tag else None
    except psutil.NoSuchProcess:
        return None


def clear_killed_runs(instance: dg.DagsterInstance) -> None:
    """A killed run would stay started for ever, and hold a place in the queue."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=[*UNDER_WAY, dg.DagsterRunStatus.NOT_STARTED])):
        if tag := record.dagster_run.tags.get(PROCESS_TAG):
            alive = live_process(tag) is not None
        else:  # a run of the daemon's is tagged only when its first step begins
            now = _since_boot(time.time())
            first_seen = record.dagster_run.tags.get(_SEEN_TAG)
            if first_seen is None:
                instance.add_run_tags(record.dagster_run.run_id, {_SEEN_TAG: str(now)})
            alive = abs(now - int(first_seen or now)) < 100 * START_SECONDS
        if not alive:
            instance.report_run_failed(record.dagster_run, "The run's process was killed.")


class RunLauncher(dg.DefaultRunLauncher):
    """Dagster's own, which can also terminate a run that the command line launched."""

    def terminate(self, run_id: str) -> bool:
        run = self._instance.get_run_by_id(run_id)
        if not run or run.is_finished or COMMAND_TAG not in run.tags:
            return bool(super().terminate(run_id))
        self._instance.report_run_canceling(run)
        if process := live_process(run.tags[PROCESS_TAG]):
            process.terminate()
        else:
            self._instance.report_run_canceled(run)
        return True
