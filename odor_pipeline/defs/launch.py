"""Bring assets up to date by Dagster runs in this process."""

import shutil
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial

import dagster as dg
from sqlalchemy.exc import OperationalError

from odor_pipeline.defs.assets import ASSETS
from odor_pipeline.defs.instance import PROCESS_TAG, open_instance, process_tag
from odor_pipeline.defs.partitions import DATA_VERSION_TAG, sync_partitions
from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.experiments.definition import ModelExperiment
from odor_pipeline.home import Home
from odor_pipeline.parallel import parallel_map
from odor_pipeline.progress import console
from odor_pipeline.sources.download import SOURCES, offline
from odor_pipeline.steps import experiments, pipeline
from odor_pipeline.steps.options import read_options
from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.steps.sources import LABEL_STEPS, has_published
from odor_pipeline.steps.step import split_key
from odor_pipeline.warehouse.store import Entry, Warehouse

ON_STARTER = (
    "The published sources cannot be reached, so this home uses the embedded, model-labelled `starter` set. "
    "Spectra, QCM and the benchmarks are skipped. The first run that reaches the sources replaces it."
)
MIN_FREE = 10**7  # bytes; with less, Dagster may fail even to record that a step has failed
_SERVING = [name for name, step in STEPS.items() if step.group == "serving"]
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Launcher:
    def __init__(self, home: Home, instance: dg.DagsterInstance) -> None:
        self.home, self.instance, self.warehouse = home, instance, Warehouse(home)
        self.published = has_published(self.warehouse.current()) or not offline(SOURCES["goodscents"], home)
        self.ran: list[str] = []

    def refresh(self) -> list[str]:
        """Bring the default assets up to date, the served model first. Returns the faults that the checks found."""
        self.home.folder("inbox")
        self.home.folder("experiments")
        self.bring(LABEL_STEPS)
        while self.bring(["served_model"]):  # a refusal sets inbox files aside, which changes the data once more
            pass
        options = read_options(self.home)
        if mistaken := set(options.skip) - set(STEPS):
            raise unknown("asset under `skip` in settings.yaml", min(mistaken), STEPS)
        plain = [name for name, step in STEPS.items() if name not in _SERVING and not step.partitioned]
        self.bring(name for name in plain if name not in options.skip)
        catalogue = experiments.catalogue(self.home)
        wanted = {name: catalogue[name] for name in options.experiments}
        feasible = [
            experiments.reference(name, each) for name, each in wanted.items() if self.published or not each.measurement
        ]
        self.bring([*feasible, "measurement_models"])
        self._catch_up()
        if self.outdated(["served_model"]):  # a file came in meanwhile
            return self.refresh()
        current = self.warehouse.current()
        checked = [
            (check, current[name, ""]) for name, step in STEPS.items() if (name, "") in current for check in step.checks
        ]
        return [*filter(None, (check.fault(entry.summary) for check, entry in checked)), *catalogue.mistakes.values()]

    def run(self, names: list[str]) -> dict[str, str]:
        """Bring experiments up to date, going on past any that fail. Returns the failures."""
        catalogue = experiments.catalogue(self.home)
        failures = {name: catalogue.mistakes[name] for name in names if name in catalogue.mistakes}
        chosen = {name: catalogue[name] for name in names if name not in failures}
        for name, each in chosen.items():
            if not self.published and (each.measurement or experiments.pool_of(each) == "benchmark"):
                failures[name] = (
                    f"{name} needs the published sources, which cannot be reached; check the network or ODOR_MIRROR"
                )
        references = {name: experiments.reference(name, each) for name, each in chosen.items() if name not in failures}
        self.bring(LABEL_STEPS if references else [])
        failures |= self._bring_inputs(references)
        references = {name: reference for name, reference in references.items() if name not in failures}
        outdated = self.outdated(references.values())
        # An experiment of one fit uses one core, so several of those run side by side.
        held_out = {name: each for name, each in chosen.items() if isinstance(each, ModelExperiment) and each.holdout}
        single = {name for name, each in held_out.items() if sum(member.seeds for member in each.members) == 1}
        waiting = [(name in single, reference) for name, reference in references.items() if reference in outdated]
        attempt = partial(_attempt, self.home)
        results = list(parallel_map(attempt, [reference for one_core, reference in waiting if one_core], local=True))
        results += [attempt(reference) for one_core, reference in waiting if not one_core]
        self.ran += [reference for reference, failure in results if not failure]
        return failures | {split_key(reference)[1]: failure for reference, failure in results if failure}

    def matching(self, pattern: str) -> list[str]:
        catalogue = experiments.catalogue(self.home)
        names = [name for name in (*catalogue.experiments, *catalogue.mistakes) if fnmatchcase(name, pattern)]
        if not names:
            raise OdorError(
                "; ".join([f"no experiment matches {pattern!r}; see `odor experiments`", *catalogue.mistakes.values()])
            )
        return names

    def outdated(self, targets: Iterable[str]) -> list[str]:
        plans, current = pipeline.needed(self.home, targets, self.published), self.warehouse.current()
        stale = pipeline.stale(plans, current)
        return [each for each in plans if each in stale or not self._recorded(current[split_key(each)])]

    def bring(self, targets: Iterable[str]) -> list[str]:
        """Materialise what is out of date among the targets and their inputs, and return that."""
        outdated = self.outdated(targets)
        serving = [each for each in outdated if each in _SERVING]
        self.materialise([each for each in outdated if each in STEPS and each not in serving])
        for reference in outdated:
            if reference not in STEPS:
                self.materialise([reference])
        self.materialise(serving)
        return outdated

    def materialise(self, references: list[str]) -> None:
        """One run, of any steps with no partition or of one experiment."""
        if not references:
            return
        if shutil.disk_usage(self.home.root).free < MIN_FREE:
            raise OdorError(f"the disk that holds {self.home.root} is full; the served models are as they were")
        names, partitions = zip(*map(split_key, references))
        if partitions[0]:
            sync_partitions(self.instance, self.home)
        with warnings.catch_warnings(action="ignore"):
            result = dg.materialize(
                ASSETS,
                selection=dg.AssetSelection.assets(*names),
                partition_key=partitions[0] or None,
                instance=self.instance,
                run_config=_QUIET,
                tags={PROCESS_TAG: process_tag()},
                raise_on_error=False,
            )
        self.ran += references
        if not result.success:
            raise OdorError(next(map(_reason, result.get_step_failure_events()), "the run was interrupted"))

    def _bring_inputs(self, references: dict[str, str]) -> dict[str, str]:
        """Bring up to date what these experiments are made from. Returns those for which that fails."""
        try:
            needed = pipeline.needed(self.home, references.values(), self.published)
            self.bring(each for each in needed if each in STEPS)
        except OdorError as error:
            if len(references) == 1:
                return dict.fromkeys(references, str(error))
            return {name: why for each in references.items() for name, why in self._bring_inputs(dict([each])).items()}
        return {}

    def _catch_up(self) -> None:
        """To Dagster the serving assets depend on every experiment on `curated`, and so are stale after any has run."""
        newest = max((record.storage_id for record in self._last("curated_experiments")), default=0)
        behind = [name for name in _SERVING if any(record.storage_id < newest for record in self._last(name))]
        self.materialise([name for name in behind if not self.outdated([name])])

    def _recorded(self, entry: Entry) -> bool:
        """Whether Dagster knows of this version: a run may be killed between the warehouse's commit and Dagster's."""
        events = [record.asset_materialization for record in self._last(entry.asset, entry.partition_key)]
        return any(event and (event.tags or {}).get(DATA_VERSION_TAG) == entry.version for event in events)

    def _last(self, asset: str, partition: str = "") -> Sequence[dg.EventLogRecord]:
        """The latest materialisation, if there is one."""
        which = dg.AssetRecordsFilter(dg.AssetKey(asset), [partition] if partition else None)
        return self.instance.fetch_materializations(which, 1).records


@contextmanager
def launcher(home: Home) -> Iterator[Launcher]:
    try:
        with open_instance(home) as instance:
            yield Launcher(home, instance)
    except OperationalError as error:
        raise OdorError(f"cannot write Dagster's records in {home.root / 'dagster'}: {error.orig}") from error


def _attempt(home: Home, reference: str) -> tuple[str, str]:
    try:
        with launcher(home) as launch:
            launch.materialise([reference])
    except OdorError as error:
        console.print(f"{split_key(reference)[1]}: failed")
        return reference, str(error)
    return reference, ""


def _reason(event: dg.DagsterEvent) -> str:
    failure = event.step_failure_data
    if failure.user_failure_data:
        return failure.user_failure_data.description or ""
    error = failure.error and (failure.error.cause or failure.error)
    return (
        f"{event.step_key} failed: {error.message.strip() if error else 'interrupted'} (the web UI has the traceback)"
    )
