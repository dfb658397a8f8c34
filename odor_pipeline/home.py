"""Where things live under ODOR_HOME."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def current(cls) -> Home:
        return cls(Path(os.environ.get("ODOR_HOME") or "data").expanduser().resolve())

    @property
    def warehouse(self) -> Path:
        return self.root / "odor.duckdb"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def experiments(self) -> Path:
        return self.root / "experiments"

    @property
    def settings(self) -> Path:
        return self.root / "settings.yaml"

    def served(self, kind: str = "structure") -> Path:
        """The file that `odor predict` reads, for an input of `structure`, `spectrum` or `qcm-<instrument>`."""
        return self.root / "served" / f"{quote(kind, safe='')}.odor"

    def lock(self, name: str) -> Path:
        return self.folder("locks") / f"{name}.lock"

    def folder(self, name: str) -> Path:
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name


class Stamp(NamedTuple):
    inode: int
    size: int
    changed_ns: int  # ctime: unlike mtime, no copy can set it back


def stamp(path: Path) -> Stamp | None:
    """Changes whenever the file does, so that what is known of its content can be kept. None if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_ino, status.st_size, status.st_ctime_ns)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write, which takes the place of `target` in one step, and only if the block succeeds."""
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
