"""The one way that a file is written for the user."""

import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home, replacing

_OWN_FOLDERS = ("served", "dagster", "downloads", "snapshots", "locks")
_USERS_FOLDERS = ("inbox", "experiments")  # in which a new file is welcome


@contextmanager
def writing(target: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """A path to write, which takes the place of `target` only if the block succeeds."""
    real = target.resolve()
    _refuse_the_homes_files(target, real)
    if target.suffix.lower() not in suffixes or real.suffix.lower() != target.suffix.lower():
        raise OdorError(f"cannot write {real.name}: use one of {', '.join(suffixes)}")
    if not real.parent.is_dir():
        raise OdorError(f"cannot write {target}: the folder does not exist")
    if real.is_dir():
        raise OdorError(f"cannot write {target}: it is a folder")
    if (sheets := _sheets_in(real)) > 1:
        raise OdorError(f"{target} is a workbook of {sheets} sheets, which this would replace by one; write a new file")
    with replacing(real) as partial:
        yield partial


def _refuse_the_homes_files(target: Path, real: Path) -> None:
    home = Home.current()
    places = [home.warehouse, home.settings, *(home.root / name for name in _OWN_FOLDERS)]
    if real.exists():
        places += [home.root / name for name in _USERS_FOLDERS]
    above = [path for path in (real, *real.parents) if path.exists()]
    if any(place.exists() and place.samefile(path) for place in places for path in above):
        raise OdorError(f"{target} is among the pipeline's own files in {home.root}; write somewhere else")


def _sheets_in(path: Path) -> int:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return 0
    with zipfile.ZipFile(path) as archive:
        return sum(name.startswith(("xl/worksheets/sheet", "xl/chartsheets/sheet")) for name in archive.namelist())
