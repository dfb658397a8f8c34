"""Which files in the inbox are ready to be read."""

import hashlib
import time
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path

from odor_pipeline.home import stamp

MAX_BYTES = 100 * 10**6  # a file's size, after decompression
SETTLE_SECONDS = 2.0  # a file that changed more recently may still be being copied
IGNORED = [".*", "~*", "*~", "#*#", "*.part", "*.partial", "*.filepart", "*.crdownload", "*.download", "*.tmp"]
IGNORED += ["*.swp", "*.lock", "*.bak", "thumbs.db", "desktop.ini", "readme*", "__macosx"]


def listing(inbox: Path) -> dict[str, tuple[int, float]]:
    """The size and the time of the last change of every file that is not hidden, temporary or a lock."""
    found = {}
    for path in sorted(inbox.rglob("*")):
        name = path.relative_to(inbox)
        if path.is_file() and not any(fnmatch(part.lower(), ignored) for part in name.parts for ignored in IGNORED):
            status = path.stat()
            printable = name.as_posix().encode(errors="replace").decode()  # a name that is not UTF-8 becomes a reject
            found[printable] = status.st_size, status.st_ctime  # unlike mtime, no copy can set it back
    return found


def settled(inbox: Path) -> tuple[dict[str, str], set[str]]:
    """The SHA-256 of each file that has stopped changing, and the names of those that have not."""
    before = listing(inbox)
    newest = max((changed for _, changed in before.values()), default=0)
    time.sleep(min(max(newest + SETTLE_SECONDS - time.time(), 0), SETTLE_SECONDS))
    after = listing(inbox)
    changing = {name for name in after if after[name] != before.get(name)}
    return {name: digest(inbox / name) for name in after if name not in changing}, changing


def digest(path: Path) -> str:
    return _digest(path, stamp(path))


@lru_cache(4096)
def _digest(path: Path, as_of: object) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # reading it fails the same way, and that becomes its reject
