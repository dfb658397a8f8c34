"""Make a step's results current: reuse each whose recipe has been made before, and compute the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Given, Plan, Step
from odor_pipeline.warehouse.artifact import fingerprint
from odor_pipeline.warehouse.connection import step_lock
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.store import Entry
from odor_pipeline.warehouse.summary import Summary


class CheckFailedError(OdorError):
    """A blocking check failed, and so the result was not stored."""

    def __init__(self, message: str, check: str) -> None:
        super().__init__(message)
        self.check = check


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    computed: bool
    ends_run: bool = False


@dataclass(frozen=True)
class Execution:
    step: Step
    home: Home
    partition: str
    declared: Sequence[str]  # the assets that the step's asset depends on; it can read no others
    run_id: str
    reachable: bool = False

    def run(self) -> list[Outcome]:
        """Runs that race for a step take turns."""
        with step_lock(self.home, Key(self.step.name, self.partition)):
            state = State(self.home, self.reachable)
            return [self._make(plan, state) for plan in self.step.plans(state, self.partition)]

    def _make(self, plan: Plan, state: State) -> Outcome:
        warehouse, versions = state.warehouse, self._input_versions(plan, state)
        entry = _intended(plan, versions)
        made = warehouse.entries("(asset, partition_key, recipe) = (?, ?, ?)", *plan.key, entry.recipe)
        if made and not self.step.acts:
            warehouse.make_current(made[-1])
            return Outcome(made[-1], computed=False)
        artifact = plan.compute(Given(self.home, plan.key, versions, plan.config))
        if self.step.acts:  # and what it did is part of its config
            (afterwards,) = self.step.plans(State(self.home), self.partition)
            entry = _intended(afterwards, versions)
        for check in self.step.checks:
            if check.blocking and (fault := artifact.summary.faults.get(check.name)):
                raise CheckFailedError(f"{self.step.name} failed its check {check.name}: {fault}", check.name)
        entry = replace(entry, version=artifact.version, summary=artifact.summary)
        warehouse.put(entry, artifact, self.run_id)
        return Outcome(entry, computed=True, ends_run=artifact.ends_run)

    def _input_versions(self, plan: Plan, state: State) -> dict[Key, str]:
        reads = [Key(name) for name in sorted(self.declared)] if plan.reads is None else plan.reads
        undeclared = {state.asset_of(key) for key in reads} - set(self.declared)
        if undeclared:
            raise OdorError(
                f"{self.step.name} would read {', '.join(sorted(undeclared))}, which it does not depend on; "
                "if its settings have just changed, run again"
            )
        versions = {key: state.current[key].version for key in reads if key in state.current}
        unready = [key for key in reads if key not in versions]
        if plan.reads is not None:  # features of one version of a data set do not fit another
            unready += [key for key in versions if not _made_from(state.current[key], versions)]
        if unready:
            names = ", ".join(dict.fromkeys(map(state.asset_of, unready)))
            raise OdorError(f"{self.step.name} needs {names} up to date; run `odor run`, or materialise those first")
        return versions


def _made_from(entry: Entry, versions: dict[Key, str]) -> bool:
    return all(versions.get(Key.parse(name), version) == version for name, version in entry.inputs.items())


def _intended(plan: Plan, versions: dict[Key, str]) -> Entry:
    """The entry that the plan would make, less its version and summary."""
    inputs = {str(key): version for key, version in versions.items()}
    config = plan.config.model_dump(mode="json")
    recipe = fingerprint([inputs, config, plan.code.version])
    return Entry(plan.key.asset, plan.key.partition, "", inputs, config, plan.code.version, recipe, Summary())
