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

from pydantic import ValidationError

from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.experiments.definition import KINDS, Experiment, ModelExperiment
from odor_pipeline.yaml_files import documents

BUILT_IN = Path(__file__).with_name("built_in")
MAX_GRID = 1000
_NAME = re.compile(r"[A-Za-z0-9][\w.+=-]{0,99}", re.ASCII)


@dataclass
class Catalogue:
    experiments: dict[str, Experiment] = field(default_factory=dict)
    mistakes: dict[str, str] = field(default_factory=dict)  # by the experiment's name or, if it has none, the file's
    unread: list[str] = field(default_factory=list)  # the mistakes that hide what a whole file defines
    built_in: set[str] = field(default_factory=set)  # the names that no file of the user's replaces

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
    """A mistake spoils only the experiments that it is in, and any built-in one that its file may mean to replace."""
    catalogue = Catalogue()
    for path in sorted(BUILT_IN.glob("*.yaml")):
        catalogue.experiments |= _read(path.name, path.read_bytes()).experiments
    catalogue.built_in = set(catalogue.experiments)
    defined_in: dict[str, str] = {}
    for path in sorted(folder.glob("[!.~#]*.y*ml")):
        content = b""
        try:
            if not path.is_file():
                raise OSError("not a file, or a link that leads nowhere")
            content = path.read_bytes()
            found = _read(path.name, content)
        except OSError as error:
            found = _unread(path.name, error.strerror or str(error))
        mistakes = dict(found.mistakes)
        for name in {*found.experiments, *found.mistakes}:
            if name in defined_in:
                mistakes[name] = f"{path.name}: name: {name} is also defined in {defined_in[name]}"
            defined_in[name] = path.name
        catalogue.built_in -= defined_in.keys()
        if found.mistakes:
            words = re.findall(_NAME, re.sub("#.*", "", content.decode(errors="replace")))
            mistakes |= dict.fromkeys(catalogue.built_in.intersection(words), next(iter(found.mistakes.values())))
        catalogue.experiments |= found.experiments
        catalogue.mistakes |= mistakes
        catalogue.unread += found.unread
    for name in catalogue.mistakes:
        catalogue.experiments.pop(name, None)
    return catalogue


def described(error: ValidationError) -> str:
    """Each mistake, named by its key."""

    def line(item: Any) -> str:
        message = "unknown key" if item["type"] == "extra_forbidden" else item["msg"].removeprefix("Value error, ")
        return ": ".join(filter(None, [".".join(map(str, item["loc"])), message]))

    return "; ".join(map(line, error.errors()))


def _unread(file: str, why: str) -> Catalogue:
    mistake = f"{file}: {why}"
    return Catalogue(mistakes={Path(file).stem: mistake}, unread=[mistake])


@lru_cache(256)
def _read(file: str, content: bytes) -> Catalogue:
    try:
        expanded = [pair for document in documents(content) for pair in _expanded(document, Path(file).stem)]
    except (ValueError, RecursionError) as error:
        return _unread(file, str(error))
    found = Catalogue()
    for name, settings in expanded:
        if name in found.experiments:
            found.mistakes[name] = f"{file}: name: {name} is also defined in {file}"
        try:
            found.experiments[name] = KINDS.get(str(settings.get("kind")), ModelExperiment).model_validate(settings)
        except ValidationError as error:
            found.mistakes[name] = f"{file}: {described(error)}"
    return found if expanded else _unread(file, "it is empty")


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
