"""The work behind an asset: what it is given, and all that decides its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.steps.state import State
from odor_pipeline.warehouse.artifact import Artifact, fingerprint
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.store import Warehouse


class NoConfig(BaseModel):
    pass


@dataclass(frozen=True)
class Given[Config: BaseModel]:
    """A step's config, and its inputs at the versions that were current when it began."""

    home: Home
    key: Key
    versions: dict[Key, str]
    config: Config

    def version(self, key: Key) -> str:
        if key not in self.versions:
            raise OdorError(f"{self.key} reads {key}, which is not among its inputs")
        return self.versions[key]

    def table(self, name: str, *assets: str) -> pd.DataFrame:
        """A table's rows from these inputs, or from all."""
        versions = [self.version(Key.parse(asset)) for asset in assets] if assets else list(self.versions.values())
        return Warehouse(self.home).table(name, *versions)

    def blob(self, key: Key) -> bytes:
        return Warehouse(self.home).blob(self.version(key))


Compute = Callable[[Given[Any]], Artifact]


@dataclass(frozen=True)
class Plan:
    """One result to make. With the versions of its inputs, `config` and `code` are its recipe."""

    key: Key
    compute: Compute
    config: BaseModel
    code: Code
    reads: Sequence[Key] | None = None  # by default, all that its asset depends on


@dataclass(frozen=True)
class Check:
    """It fails if the result's summary has a fault of its name. If it is blocking, the result is then not stored."""

    name: str
    description: str
    blocking: bool = False


@dataclass(frozen=True)
class Step:
    name: str  # of its asset
    plans: Callable[[State, str], list[Plan]]  # for a partition; several for an asset that holds several experiments
    code: Sequence[Code]  # all that it may run
    table: str | None = None  # the one whose rows its asset counts and previews
    checks: Sequence[Check] = ()
    published: bool = False  # it needs the published sources, and is skipped while `starter` stands in for them
    downloads: bool = False  # what it does depends on whether they can be reached
    acts: bool = False  # it writes files and logs, so an earlier result cannot stand in for running it

    @property
    def code_version(self) -> str:
        versions = [each.version for each in self.code]
        return versions[0] if len(versions) == 1 else fingerprint(versions)[:12]


def step(
    table: str,
    config: Callable[[State], BaseModel] = lambda state: NoConfig(),
    checks: Sequence[Check] = (),
    published: bool = False,
    downloads: bool = False,
    **choices: Sequence[str],
) -> Callable[[Compute], Step]:
    """Make a function the step of the asset of the same name. `choices` narrow its code version to what it uses."""

    def decorate(compute: Compute) -> Step:
        name, code = compute.__name__, Code.of(compute, **choices)

        def plans(state: State, partition: str) -> list[Plan]:
            return [Plan(Key(name), compute, config(state), code)]

        return Step(name, plans, [code], table, checks, published, downloads)

    return decorate
