"""The version of a piece of code: a hash of every definition, data file and library that it can reach."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from odor_pipeline.code_versions.reach import Reach
from odor_pipeline.code_versions.source import Package

_INSTALLED = Package(Path(__file__).parents[1])


@dataclass(frozen=True)
class Code:
    """A top-level function or constant. Of each registry named in `choices`, only the entries given count."""

    module: str
    name: str
    choices: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def of(cls, function: Callable[..., Any], **choices: Iterable[str]) -> Code:
        narrowed = tuple((registry, tuple(sorted(set(keys)))) for registry, keys in sorted(choices.items()))
        return cls(function.__module__, function.__name__, narrowed)

    @property
    def version(self) -> str:
        return version_of(self, _INSTALLED)


@cache
def version_of(code: Code, package: Package) -> str:
    parts = Reach(package, dict(code.choices)).parts_of(code.module, code.name)
    return hashlib.sha256("\0".join(sorted(parts)).encode()).hexdigest()[:12]
