"""Read experiment files: the built-in ones, then the user's, which may replace them by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.experiments.definition import Experiment, ModelExperiment, Study

BUILT_IN = Path(__file__).with_name("built_in")
MAX_GRID = 1000
_NAME = re.compile(r"[A-Za-z0-9][\w.+=-]{0,99}", re.ASCII)


@dataclass
class Catalogue:
    experiments: dict[str, Experiment] = field(default_factory=dict)
    mistakes: dict[str, str] = field(default_factory=dict)  # by the experiment's name or, if it has none, the file's

    def __getitem__(self, name: str) -> Experiment:
        if name in self.mistakes:
            raise OdorError(self.mistakes[name])
        if name not in self.experiments:
            raise OdorError("; ".join([str(unknown("experiment", name, self.experiments)), *self.mistakes.values()]))
        return self.experiments[name]

    def matching(self, pattern: str) -> list[str]:
        names = [name for name in (*self.experiments, *self.mistakes) if fnmatchcase(name, pattern)]
        if not names:
            none = f"no experiment matches {pattern!r}; see `odor experiments`"
            raise OdorError("; ".join([none, *self.mistakes.values()]))
        return names


def read_catalogue(folder: Path) -> Catalogue:
    """A mistake spoils only the experiments that it is in."""
    catalogue = Catalogue()
    for place in (BUILT_IN, folder):
        defined: dict[str, str] = {}
        for path in sorted(place.glob("[!.~#]*.y*ml")):
            for name, found in _read(path.name, path.read_bytes()):
                if name in defined:
                    found = f"{path.name}: name: {name} is also defined in {defined[name]}"
                defined[name] = path.name
                if isinstance(found, str):
                    catalogue.mistakes[name] = found
                    catalogue.experiments.pop(name, None)
                else:
                    catalogue.experiments[name] = found
    return catalogue


def described(error: ValidationError) -> str:
    """Each mistake, named by its key."""

    def line(item: Any) -> str:
        message = "unknown key" if item["type"] == "extra_forbidden" else item["msg"].removeprefix("Value error, ")
        return ": ".join(filter(None, [".".join(map(str, item["loc"])), message]))

    return "; ".join(map(line, error.errors()))


@lru_cache(256)
def _read(file: str, content: bytes) -> list[tuple[str, Experiment | str]]:
    """Each experiment in a file, or its mistake."""
    stem = Path(file).stem
    try:
        documents = [each for each in yaml.safe_load_all(content) if each is not None]
        expanded = [pair for document in documents for pair in _expanded(document, stem)]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        return [(stem, f"{file}: {' '.join(str(error).split())}")]
    found: list[tuple[str, Experiment | str]] = []
    for name, settings in expanded:
        try:
            found.append(
                (name, (Study if settings.get("kind") == "study" else ModelExperiment).model_validate(settings))
            )
        except ValidationError as error:
            found.append((name, f"{file}: {described(error)}"))
    return found or [(stem, f"{file} is empty")]


def _expanded(document: Any, stem: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """One experiment for each combination in `grid`, whose values take the place of `{key}`."""
    if not isinstance(document, dict):
        raise ValueError("expected keys and values, such as `dataset: gslf`")
    grid = document.pop("grid", {})
    if not isinstance(grid, dict) or not all(isinstance(values, list) and values for values in grid.values()):
        raise ValueError("grid: each key needs a list of values")
    if prod(map(len, grid.values())) > MAX_GRID:
        raise ValueError(f"grid: over the limit of {MAX_GRID} combinations")
    template = str(document.pop("name", "-".join([stem, *(f"{{{key}}}" for key in grid)])))
    for combination in product(*grid.values()):
        values = {f"{{{key}}}": value for key, value in zip(grid, combination)}
        name = template
        for mark, value in values.items():
            name = name.replace(mark, "+".join(map(str, value)) if isinstance(value, list) else str(value))
        if not _NAME.fullmatch(name):
            raise ValueError(f"name: {name!r} may hold only letters, digits and . _ + = -")
        # A key that no `{key}` refers to is a setting of the experiment itself.
        direct = {key: value for key, value in zip(grid, combination) if f"{{{key}}}" not in str(document)}
        yield name, _filled(document, values) | direct


def _filled(value: Any, values: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(each, values) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, values) for each in value]
    return values.get(value, value) if isinstance(value, str) else value
