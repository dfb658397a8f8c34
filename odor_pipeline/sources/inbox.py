"""Which files in the inbox are ready to be read, and why any other is passed over."""

import hashlib
import time
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path

from odor_pipeline.home import stamp

MAX_BYTES = 100 * 10**6  # a file's size, after decompression
SETTLE_SECONDS = 2.0  # a file that changed more recently may still be being copied
PASSED_OVER = {
    "hidden, or the system's own": [".*", "thumbs.db", "desktop.ini", "__macosx"],
    "an editor's lock or backup": ["~*", "*~", "#*#", "*.swp", "*.lock", "*.bak"],
    "a temporary file or a partial download": [
        "*.part",
        "*.partial",
        "*.filepart",
        "*.crdownload",
        "*.download",
        "*.tmp",
    ],
    "a README": ["readme", "readme.md", "readme.txt", "readme.rst"],
}


@dataclass
class Listing:
    changed: dict[str, tuple[int, float]] = field(default_factory=dict)  # each file's size, and time of last change
    passed_over: dict[str, str] = field(default_factory=dict)  # why


@dataclass
class Settled:
    files: dict[str, str]  # the SHA-256 of each that has stopped changing
    changing: set[str]
    passed_over: dict[str, str]


def listing(inbox: Path) -> Listing:
    """Links are followed, and each folder is read once."""
    found, folders, seen = Listing(), [inbox] if inbox.is_dir() else [], {inbox.resolve()}
    for folder in folders:
        try:
            entries = sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path))
        except OSError as error:
            found.passed_over[_name(folder, inbox)] = f"the folder cannot be read: {error.strerror}"
            continue
        for path in entries:
            name = _name(path, inbox)
            if reason := _reason_by_name(path.name.lower()):
                found.passed_over[name] = reason
            elif path.is_dir() and (path.resolve() in seen or inbox.resolve().is_relative_to(path.resolve())):
                found.passed_over[name] = "a link to a folder that is read already, or that holds the inbox"
            elif path.is_dir():
                seen.add(path.resolve())
                folders.append(path)
            elif path.is_file() and (as_of := stamp(path)):
                found.changed[name] = as_of.size, as_of.changed_ns / 1e9
            else:
                found.passed_over[name] = "not a file, or a link that leads nowhere"
    return found


def settled(inbox: Path) -> Settled:
    before = listing(inbox).changed
    newest = max((changed for _, changed in before.values()), default=0)
    time.sleep(min(max(newest + SETTLE_SECONDS - time.time(), 0), SETTLE_SECONDS))
    after = listing(inbox)
    changing = {name for name, state in after.changed.items() if state != before.get(name)}
    files = {name: digest(inbox / name) for name in sorted(after.changed) if name not in changing}
    return Settled(files, changing, after.passed_over | dict.fromkeys(sorted(changing), "it is still being written"))


def digest(path: Path) -> str:
    return _digest(path, stamp(path))


@lru_cache(4096)
def _digest(path: Path, as_of: object) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # reading it fails the same way, and that becomes its reject


def _name(path: Path, inbox: Path) -> str:
    return (
        path.relative_to(inbox).as_posix().encode(errors="replace").decode()
    )  # one that is not UTF-8 becomes a reject


def _reason_by_name(name: str) -> str:
    return next((why for why, patterns in PASSED_OVER.items() if any(fnmatch(name, each) for each in patterns)), "")
