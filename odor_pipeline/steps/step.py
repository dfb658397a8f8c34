"""A step of the pipeline: what it reads, and when its stored result still stands."""

import ast
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.warehouse.artifact import Artifact, fingerprint
from odor_pipeline.warehouse.connection import lock
from odor_pipeline.warehouse.store import Entry, Warehouse

PACKAGE = Path(__file__).parents[1]

Current = dict[tuple[str, str], Entry]


@dataclass(frozen=True)
class Code:
    """The files of this package, as patterns, and the libraries that shape a result."""

    files: tuple[str, ...]
    libraries: tuple[str, ...] = ()

    @property
    def version(self) -> str:
        return _code_version(self)


@cache
def _code_version(code: Code) -> str:
    paths = sorted({path for pattern in code.files for path in PACKAGE.glob(pattern)})
    releases = [version(library).partition("+")[0] for library in code.libraries]
    return fingerprint([*map(_source_hash, paths), *releases])[:12]


@cache
def _source_hash(path: Path) -> str:
    """Layout, comments and docstrings do not count."""
    content = path.read_text("utf-8")
    if path.suffix == ".py":
        tree: Any = ast.parse(content)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
                del node.body[0]
        content = ast.unparse(tree)
    return hashlib.sha256(content.encode()).hexdigest()


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    fault: Callable[[dict[str, Any]], str]  # from the step's summary: what is wrong, or nothing
    blocking: bool = False


class CheckFailedError(OdorError):
    """A blocking check failed, and so the result was not stored."""

    def __init__(self, message: str, check: str) -> None:
        super().__init__(message)
        self.check = check


@dataclass(frozen=True)
class Plan:
    """All that decides a result, apart from the versions of the inputs."""

    inputs: tuple[str, ...]  # assets, or `asset[partition]`
    config: dict[str, Any]
    code: Code


@dataclass(frozen=True)
class Context:
    """A step sees its inputs at the versions that were current when it began."""

    home: Home
    partition: str
    inputs: dict[str, str]
    config: dict[str, Any]

    @property
    def warehouse(self) -> Warehouse:
        return Warehouse(self.home)

    def table(self, name: str, *assets: str) -> pd.DataFrame:
        """A table's rows from these inputs, or from all."""
        return self.warehouse.table(name, *(self.inputs[asset] for asset in assets or self.inputs))

    def dataset(self, name: str) -> Dataset:
        dataset = Dataset(*(self.table(table, name) for table in Dataset.table_names()))
        if dataset.molecules.empty:
            raise OdorError(f"the data set {name} is empty; `starter` is dropped once the published sources are read")
        return dataset


@dataclass(frozen=True)
class Step:
    name: str
    group: str
    description: str
    table: str  # the one to preview
    compute: Callable[[Context], Artifact]
    code: Code
    deps: tuple[str, ...] = ()
    config: Callable[[Home], dict[str, Any]] = lambda home: {}
    checks: tuple[Check, ...] = ()
    published: bool = False  # it needs the published sources, and is left out while `starter` stands in for them
    planner: Callable[[Home, str], Plan] | None = None  # where the plan is not just the above
    partitioned: bool = False  # one partition an experiment
    acts: bool = False  # it writes files and logs, so an earlier result cannot stand in for running it

    def plan(self, home: Home, partition: str = "") -> Plan:
        return self.planner(home, partition) if self.planner else Plan(self.deps, self.config(home), self.code)


def split_key(reference: str) -> tuple[str, str]:
    asset, _, partition = reference.removesuffix("]").partition("[")
    return asset, partition


def intended(step: Step, partition: str, plan: Plan, current: Current) -> Entry:
    """The entry that the step would make now, less its version. An input that was never built is left out."""
    inputs = {name: current[split_key(name)].version for name in plan.inputs if split_key(name) in current}
    recipe = fingerprint([inputs, plan.config, plan.code.version])
    return Entry(step.name, partition, "", inputs, plan.config, plan.code.version, recipe, {})


def execute(step: Step, home: Home, partition: str, run_id: str, optional: Callable[[str], bool]) -> tuple[Entry, bool]:
    """Make the step's result current, and say whether it had to be computed. Runs that race for it take turns."""
    warehouse = Warehouse(home)
    with lock(home.lock(f"{step.name}-{partition}")):
        plan = step.plan(home, partition)
        current = warehouse.current()
        entry = intended(step, partition, plan, current)
        unready = [name for name in plan.inputs if name not in entry.inputs and not optional(name)]
        if step.partitioned:  # features of one version of a data set do not fit another
            made_from = {name: current[split_key(name)].inputs for name in entry.inputs}
            unready += [
                name for name, own in made_from.items() if any(entry.inputs.get(k, v) != v for k, v in own.items())
            ]
        if unready:
            raise OdorError(
                f"{step.name} needs {', '.join(unready)} up to date; run `odor run`, or materialise those first"
            )
        made = warehouse.entries("(asset, partition_key, recipe) = (?, ?, ?)", step.name, partition, entry.recipe)
        if made and not step.acts:
            warehouse.make_current(made[-1])
            return made[-1], False
        artifact = step.compute(Context(home, partition, entry.inputs, entry.config))
        if step.acts:  # and what it did is part of its config
            entry = intended(step, partition, step.plan(home, partition), warehouse.current())
        entry = replace(entry, version=artifact.version, summary=artifact.summary)
        for check in step.checks:
            if check.blocking and (fault := check.fault(entry.summary)):
                raise CheckFailedError(f"{step.name} failed its check {check.name}: {fault}", check.name)
        warehouse.put(entry, artifact, run_id)
        return entry, True
