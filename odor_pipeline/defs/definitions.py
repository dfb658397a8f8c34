"""What the web UI and the daemon load."""

import time

import dagster as dg

from odor_pipeline.defs.assets import ASSETS
from odor_pipeline.defs.instance import PROCESS_TAG, UNDER_WAY, clear_killed_runs, process_tag
from odor_pipeline.defs.launch import Launcher
from odor_pipeline.defs.partitions import sync_partitions
from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.sources import inbox
from odor_pipeline.steps import experiments, pipeline
from odor_pipeline.steps.sources import has_published
from odor_pipeline.warehouse.artifact import fingerprint
from odor_pipeline.warehouse.store import Warehouse


@dg.op(description="What `odor run` does: one run for each group of assets that is out of date.")
def bring_up_to_date(context: dg.OpExecutionContext) -> None:
    context.instance.add_run_tags(context.run.run_id, {PROCESS_TAG: process_tag()})
    try:
        for fault in Launcher(Home.current(), context.instance).refresh():
            context.log.warning(fault)
    except OdorError as error:
        raise dg.Failure(str(error)) from None


@dg.job(description="Bring the default assets and the served model up to date.")
def refresh() -> None:
    bring_up_to_date()


@dg.sensor(job=refresh, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def inbox_sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Refreshes when a file in the inbox is added, edited, reverted or deleted."""
    home = Home.current()
    clear_killed_runs(context.instance)
    files = inbox.listing(home.inbox)
    # With the times of change in it, an edit from A to B and back to A is two changes.
    if fingerprint(files) == context.cursor:
        return dg.SkipReason("The inbox has not changed.")
    if any(abs(time.time() - changed) < inbox.SETTLE_SECONDS for _, changed in files.values()):
        return dg.SkipReason("A file is still being written.")
    if context.instance.get_runs(
        dg.RunsFilter(job_name=refresh.name, statuses=[*UNDER_WAY, dg.DagsterRunStatus.QUEUED])
    ):
        return dg.SkipReason("A refresh is under way; the change will be picked up after it.")
    context.update_cursor(fingerprint(files))
    current = Warehouse(home).current()
    plans = pipeline.needed(home, ["served_model", "qcm_vectors", "curated_spectra"], has_published(current))
    if not (files or current) or not pipeline.stale(plans, current):
        return dg.SkipReason("The served model already reflects the inbox.")
    return dg.RunRequest()


@dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def experiment_sensor(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Turns the files in `experiments/` into partitions. A tick fails, naming the key, while one has a mistake."""
    sync_partitions(context.instance, Home.current())
    if mistakes := experiments.catalogue(Home.current()).mistakes:
        raise OdorError("; ".join(dict.fromkeys(mistakes.values())))
    return dg.SkipReason("The partitions match the experiment files.")


daily = dg.ScheduleDefinition(
    name="daily_refresh",
    job=refresh,
    cron_schedule="0 3 * * *",
    default_status=dg.DefaultScheduleStatus.RUNNING,
    description="Catches whatever the sensor missed, such as a refresh that failed.",
)

defs = dg.Definitions(
    assets=ASSETS,
    jobs=[refresh],
    sensors=[inbox_sensor, experiment_sensor],
    schedules=[daily],
    executor=dg.in_process_executor,  # a step in a process of its own would spend seconds on imports
)
