"""Launch the jobs from the command line, in its own process, so that they need no daemon."""

import shutil
import signal
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import dagster as dg
from sqlalchemy.exc import OperationalError

from odor_pipeline.defs import jobs
from odor_pipeline.defs.instance import open_instance
from odor_pipeline.defs.partitions import sync_partitions
from odor_pipeline.defs.processes import COMMAND_TAG, PROCESS_TAG, process_tag
from odor_pipeline.defs.project import project
from odor_pipeline.defs.resources import REFUSAL_TAG
from odor_pipeline.defs.selection import LEADERBOARD, Selector
from odor_pipeline.devices import is_shared
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.definition import Experiment, ModelExperiment
from odor_pipeline.home import Home
from odor_pipeline.parallel import parallel_map
from odor_pipeline.promotion.served_files import SERVING_ASSETS
from odor_pipeline.steps.experiments import inputs_of
from odor_pipeline.steps.pipeline import probed, standing_results
from odor_pipeline.steps.state import ASSETS, POOLS, State
from odor_pipeline.warehouse.keys import Key

CODE_LOCATION = "odor_pipeline.defs.definitions"
MIN_FREE = 10**7  # bytes; with less, Dagster may fail even to record that a step has failed
_INTERRUPTED = "interrupted"
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}

Failures = dict[str, str]  # why, by the name of an asset or an experiment


class Launcher:
    def __init__(self, home: Home, instance: dg.DagsterInstance) -> None:
        self.home, self.instance = home, instance
        self.runs: list[str] = []  # the IDs of those launched
        self.why_offline = ""

    def refresh(self) -> None:
        """One run. If a refusal ends it, the next goes on without the files that were set aside."""
        while True:
            selector = self._selector(probed(self.home))
            outdated = selector.outdated(selector.default_assets())
            if not outdated:
                return
            _raise(self._run(selector, jobs.refresh.name, outdated))
            if not self.instance.get_runs(dg.RunsFilter(run_ids=self.runs[-1:]))[0].tags.get(REFUSAL_TAG):
                return

    def run_experiments(self, names: list[str]) -> Failures:
        """Refresh what they are made from, and then run each partition. A failure stops only what depends on it."""
        selector = self._selector(probed(self.home))
        state, failures, needs = selector.state, {}, {}
        for name in names:
            if name in state.catalogue.mistakes:
                failures[name] = state.catalogue.mistakes[name]
            elif why := state.lacks_sources(name):
                failures[name] = why
            else:
                place = state.place_of(name)
                needs[name] = selector.with_inputs(
                    inputs_of(state.catalogue[name]) if place in POOLS else ASSETS[place]
                )
        failed = self._run(selector, jobs.refresh.name, selector.outdated(set().union(*needs.values())))
        refreshed = State(self.home)
        for name, assets in needs.items():
            if causes := sorted(assets & failed.keys()):
                failures[name] = failed[causes[0]]
            elif why := refreshed.lacks_data(name):
                failures[name] = why
        failures |= self._run_partitions([name for name in needs if name not in failures])
        if self.runs:
            selector = self._selector(State(self.home))
            _raise(self._run(selector, jobs.refresh.name, selector.outdated({LEADERBOARD})))
        return failures

    def show_served(self, experiment: str) -> None:
        """Have the view `served` and the web UI show the user's decision. Nothing is trained."""
        selector = self._selector(State(self.home))
        kind = selector.state.place_of(experiment)
        stages = ASSETS[kind]
        is_stored = all(standing_results(selector.state, asset) is not None for asset in stages)
        assets = {SERVING_ASSETS[kind], *stages} if is_stored else {SERVING_ASSETS[kind]}
        if kind in ("structure", "perception") and Key("served_fast") in selector.state.current:
            assets.add("served_fast")  # the student goes with them
        _raise(self._run(selector, jobs.refresh.name, selector.outdated(assets)))

    def run_partition(self, name: str) -> Failures:
        selector = self._selector(State(self.home))
        pool = selector.state.place_of(name)
        failed = self._run(selector, jobs.EXPERIMENT_JOBS[pool].name, ASSETS[pool], name)
        return {name: next(iter(failed.values()))} if failed else {}

    def _run_partitions(self, names: list[str]) -> Failures:
        selector = self._selector(State(self.home))
        state, waiting = selector.state, []
        for name in names:
            place = state.place_of(name)
            if place in POOLS and not all(selector.is_current(asset, name) for asset in ASSETS[place]):
                waiting.append(name)
        side_by_side = [name for name in waiting if _uses_one_core(state.catalogue[name]) and not is_shared()]
        failures: Failures = {}
        for runs, failed in parallel_map(partial(_run_partition, self.home), side_by_side, local=True):
            self.runs += runs
            failures |= failed
        for name in waiting:
            if name not in side_by_side:
                failures |= self.run_partition(name)
        return failures

    def _selector(self, state: State) -> Selector:
        self.why_offline = state.why_offline or self.why_offline
        return Selector(project(state).get_repository_def(), self.instance, state)

    def _run(self, selector: Selector, job: str, assets: Iterable[str], partition: str | None = None) -> Failures:
        if not assets:
            return {}
        if shutil.disk_usage(self.home.root).free < MIN_FREE:
            raise OdorError(f"the disk that holds {self.home.root} is full; the served models are as they were")
        sync_partitions(self.instance, selector.state)
        tags = {
            PROCESS_TAG: process_tag(),
            COMMAND_TAG: "command line",
            ".dagster/repository": f"{selector.repository.name}@{CODE_LOCATION}",  # lists it on its job's page
        }
        with warnings.catch_warnings(action="ignore"):
            result = selector.repository.get_job(job).execute_in_process(
                _QUIET,
                self.instance,
                partition,
                raise_on_error=False,
                asset_selection=[dg.AssetKey(name) for name in assets],
                tags=tags,
            )
        self.runs.append(result.run_id)
        failures = {str(event.step_key): _reason(event) for event in result.get_step_failure_events()}
        if not result.success and (not failures or _INTERRUPTED in failures.values()):
            raise OdorError("the run was interrupted; run again to resume")
        return failures


@contextmanager
def launcher(home: Home) -> Iterator[Launcher]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Terminate in the web UI ends a run as Ctrl-C does
    try:
        with open_instance(home) as instance:
            yield Launcher(home, instance)
    except OperationalError as error:
        raise OdorError(f"cannot write Dagster's records in {home.root / 'dagster'}: {error.orig}") from error


def _uses_one_core(experiment: Experiment) -> bool:
    if not isinstance(experiment, ModelExperiment):
        return False
    return experiment.holdout and sum(member.seeds for member in experiment.members) == 1


def _run_partition(home: Home, name: str) -> tuple[list[str], Failures]:
    with launcher(home) as launch:
        failures = launch.run_partition(name)
        return launch.runs, failures


def _raise(failures: Failures) -> None:
    if failures:
        raise OdorError(next(iter(failures.values())))


def _reason(event: dg.DagsterEvent) -> str:
    failure = event.step_failure_data
    if failure.user_failure_data:
        return failure.user_failure_data.description or ""
    error = failure.error and (failure.error.cause or failure.error)
    if not error or error.cls_name in ("KeyboardInterrupt", "DagsterExecutionInterruptedError"):
        return _INTERRUPTED
    return f"{event.step_key} failed: {error.message.strip()} (the web UI has the traceback)"
