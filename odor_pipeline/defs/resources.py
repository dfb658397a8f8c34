"""The home and the warehouse, as Dagster's resources."""

import time
from collections.abc import Iterator
from pathlib import Path

import dagster as dg
from pydantic import PrivateAttr

from odor_pipeline.defs.metadata import data_version, describe
from odor_pipeline.defs.processes import PROCESS_TAG, process_tag
from odor_pipeline.errors import OdorError, printable
from odor_pipeline.home import Home
from odor_pipeline.progress import logging_to, say
from odor_pipeline.steps.execution import CheckFailedError, Execution, Outcome
from odor_pipeline.steps.pipeline import probed
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Check, Step
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.store import Warehouse

Results = Iterator[dg.MaterializeResult | dg.AssetCheckResult]

REFUSAL_TAG = "odor/ended_by_refusal"
_SPOKEN = {"molecules", "descriptors", "records", "spectra", "vectors", "files", "computed"}
_SPOKEN |= {"macro_auroc", "micro_auroc", "mean_score"}


class HomeResource(dg.ConfigurableResource):
    """The folder that holds the warehouse, the inbox, experiment files and the served models."""

    root: str

    def get(self) -> Home:
        return Home(Path(self.root))


class WarehouseResource(dg.ConfigurableResource):
    """Stores results by version in DuckDB, and reuses one whose recipe has been made before."""

    home: HomeResource
    _reachable: bool | None = PrivateAttr(None)  # the sources are probed once, so that a run's steps agree

    def materialize(self, context: dg.AssetExecutionContext, step: Step) -> Results:
        """Make the step's results current. It is given the assets that the calling asset depends on, and no others."""
        started = time.monotonic()
        context.instance.add_run_tags(context.run.run_id, {PROCESS_TAG: process_tag()})
        try:
            if reason := self._reason_to_skip(context, step):
                context.log.warning(f"Skipped: {reason}.")
                yield from self._stored_check_results(step, reason)  # Dagster lets no check be skipped
                return
            with logging_to(context.log.info):
                outcomes = self._execution(context, step).run()
        except CheckFailedError as error:
            yield dg.AssetCheckResult(check_name=error.check, passed=False, description=str(error))
            raise dg.Failure(printable(str(error)), allow_retries=False) from None
        except (OdorError, OSError) as error:
            raise dg.Failure(printable(str(error)), allow_retries=False) from None
        seconds = time.monotonic() - started
        _announce(step, outcomes, seconds)
        if any(outcome.ends_run for outcome in outcomes):
            context.instance.add_run_tags(context.run.run_id, {REFUSAL_TAG: step.name})
        metadata = describe(Warehouse(self.home.get()), outcomes, step.table)
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(data_version([outcome.entry for outcome in outcomes])),
            metadata=metadata | {"step_seconds": round(seconds, 2)},
            check_results=[_check_result(check, _faults(outcomes, check)) for check in step.checks],
        )

    def _stored_check_results(self, step: Step, reason: str) -> list[dg.AssetCheckResult]:
        entry = State(self.home.get()).current.get(Key(step.name))
        return [
            _check_result(check, entry.summary.faults.get(check.name) if entry else f"not checked: {reason}")
            for check in step.checks
        ]

    def _execution(self, context: dg.AssetExecutionContext, step: Step) -> Execution:
        declared = [dep.asset_key.to_user_string() for dep in context.assets_def.get_asset_spec().deps]
        partition = context.partition_key if context.assets_def.partitions_def else ""
        return Execution(step, self.home.get(), partition, declared, context.run.run_id, self._can_download(step))

    def _can_download(self, step: Step) -> bool:
        if step.downloads and self._reachable is None:
            self._reachable = probed(self.home.get()).online
        return step.downloads and bool(self._reachable)

    def _reason_to_skip(self, context: dg.AssetExecutionContext, step: Step) -> str:
        run = context.instance.get_run_by_id(context.run.run_id)
        if run and REFUSAL_TAG in run.tags:
            return f"{run.tags[REFUSAL_TAG]} set inbox files aside, and the next refresh goes on without them"
        if step.published and not State(self.home.get(), self._can_download(step)).online:
            return "it needs the published sources, which have not been read"
        return ""


def _faults(outcomes: list[Outcome], check: Check) -> str | None:
    found = (outcome.entry.summary.faults.get(check.name) for outcome in outcomes)
    return "; ".join(filter(None, found)) or None


def _check_result(check: Check, fault: str | None) -> dg.AssetCheckResult:
    """A blocking check that fails never comes here: it fails its step."""
    severity = dg.AssetCheckSeverity.WARN
    return dg.AssetCheckResult(
        check_name=check.name, passed=not fault, description=fault and printable(fault), severity=severity
    )


def _announce(step: Step, outcomes: list[Outcome], seconds: float) -> None:
    for outcome in outcomes:
        entry = outcome.entry
        name = f"{step.name} ({entry.partition_key})" if entry.partition_key else step.name
        if not outcome.computed:
            say(f"{name}: reused")
            continue
        said = [
            f"{what} {value:.4f}" if isinstance(value, float) else f"{value:,} {what}"
            for what, value in entry.summary.figures.items()
            if what in _SPOKEN
        ]
        if outcome is outcomes[-1]:
            said.append(f"{seconds:.1f} s")
        say(f"{name}: {', '.join(said)}")
        if entry.summary.note:
            say(f"  {entry.summary.note}", style="yellow")
