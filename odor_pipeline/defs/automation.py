"""The sensors and the schedule."""

import time
from collections.abc import Sequence

import dagster as dg

from odor_pipeline.defs.jobs import refresh
from odor_pipeline.defs.partitions import sync_partitions
from odor_pipeline.defs.processes import UNDER_WAY, clear_killed_runs
from odor_pipeline.defs.resources import HomeResource
from odor_pipeline.defs.selection import LEADERBOARD, Selector
from odor_pipeline.errors import OdorError
from odor_pipeline.home import stamp
from odor_pipeline.sources import inbox
from odor_pipeline.steps.pipeline import probed
from odor_pipeline.steps.state import State
from odor_pipeline.warehouse.artifact import fingerprint

STARTING_POINT_TAG = "odor/starting_point"
FIRST_WAIT, LONGEST_WAIT = 30, 6 * 3600  # seconds


@dg.sensor(job=refresh, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def inbox_sensor(context: dg.SensorEvaluationContext, home: HomeResource) -> dg.RunRequest | dg.SkipReason:
    """Refreshes whenever the served results do not reflect the inbox, the experiment files or the settings.

    So an interrupted refresh resumes. One that gets no further is tried again after 30 s, and then ever more slowly,
    until a file changes.
    """
    clear_killed_runs(context.instance)
    active = context.instance.get_runs(dg.RunsFilter(statuses=[*UNDER_WAY, dg.DagsterRunStatus.QUEUED]))
    if any(run.job_name == refresh.name for run in active):
        return dg.SkipReason("A refresh is under way; any change will be picked up after it.")
    files = inbox.listing(home.get().inbox).changed
    if any(abs(time.time() - changed) < inbox.SETTLE_SECONDS for _, changed in files.values()):
        return dg.SkipReason("A file is still being written.")
    try:
        state = State(home.get())
        if not state.current:
            if not files:
                return dg.SkipReason("Nothing has run yet, and the inbox is empty.")
            state = probed(home.get())
        selector = _selector(context, state)
        outdated = selector.outdated(selector.default_assets())
    except OdorError as error:
        return dg.SkipReason(f"Cannot refresh: {error}")
    if not outdated or (outdated == {LEADERBOARD} and active):
        return dg.SkipReason("The served results reflect the inbox.")

    starting_point = _starting_point(state, files)
    earlier = context.instance.get_run_records(dg.RunsFilter(job_name=refresh.name), limit=20)
    if (seconds := _seconds_to_wait(earlier, starting_point)) > 0:
        return dg.SkipReason(f"The last refresh did not finish; trying again in {seconds:.0f} s.")
    return dg.RunRequest(asset_selection=_keys(outdated), tags={STARTING_POINT_TAG: starting_point})


@dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def experiment_sensor(context: dg.SensorEvaluationContext, home: HomeResource) -> dg.SkipReason:
    """Turns the files in `experiments/` into partitions. While one has a mistake, each tick names it."""
    state = State(home.get())
    try:
        sync_partitions(context.instance, state)
    except OdorError as error:
        return dg.SkipReason(f"Cannot read the experiments: {error}")
    mistakes = "; ".join(dict.fromkeys(state.catalogue.mistakes.values()))
    return dg.SkipReason(f"Mistakes: {mistakes[:1000]}" if mistakes else "The partitions match the experiment files.")


@dg.schedule(job=refresh, cron_schedule="0 3 * * *", default_status=dg.DefaultScheduleStatus.RUNNING)
def daily_refresh(context: dg.ScheduleEvaluationContext, home: HomeResource) -> dg.RunRequest:
    """Goes through every default asset. In a home that is on the starter set, it tries the published sources again."""
    return dg.RunRequest(asset_selection=_keys(_selector(context, probed(home.get())).default_assets()))


def _selector(context: dg.SensorEvaluationContext | dg.ScheduleEvaluationContext, state: State) -> Selector:
    from odor_pipeline.defs.project import project

    # The loaded graph may be older than the home's settings. A run loads its own, as this does.
    return Selector(project(state).get_repository_def(), context.instance, state)


def _keys(assets: set[str]) -> list[dg.AssetKey]:
    return [dg.AssetKey(name) for name in sorted(assets)]


def _starting_point(state: State, inbox_files: object) -> str:
    """The same for two refreshes only if no file has changed between them, and the first stored nothing."""
    stamps = [stamp(path) for path in [state.home.settings, *sorted(state.home.experiments.glob("*"))]]
    return fingerprint([inbox_files, stamps, sorted(entry.recipe for entry in state.current.values())])


def _seconds_to_wait(newest_first: Sequence[dg.RunRecord], starting_point: str) -> float:
    attempts = 0
    for record in newest_first:
        if record.dagster_run.tags.get(STARTING_POINT_TAG) != starting_point:
            break
        attempts += 1
    if not attempts:
        return 0
    wait = min(FIRST_WAIT * 2 ** (attempts - 1), LONGEST_WAIT)
    return newest_first[0].update_timestamp.timestamp() + wait - time.time()
