"""Short connections under one lock, since any DuckDB connection shuts other processes out."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
from filelock import BaseFileLock, FileLock

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home, replacing
from odor_pipeline.warehouse import schema
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.migrations import FORMAT, migrate

Connection = duckdb.DuckDBPyConnection

STORAGE = "v1.4.0"  # so that DuckDB 1.4 clients can open the file too
_WRITE_ERRORS = (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException)
_DAMAGE = re.compile("corrupt|checksum|not a valid duckdb|serializ|could not read enough", re.IGNORECASE)
_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "memory_limit": "1GB"}


@cache
def lock(path: Path) -> BaseFileLock:
    """Re-entrant within a thread, and released by the system if the holder dies."""
    return FileLock(path)


def step_lock(home: Home, key: Key) -> BaseFileLock:
    """Held while an asset, or a partition of one, is being made."""
    return lock(home.lock(f"{key.asset}-{key.partition}"))


@contextmanager
def connect(home: Home, write: bool = False) -> Iterator[Connection]:
    """A connection to a warehouse of the present format; for writing, one transaction."""
    with lock(home.lock("warehouse")):
        try:
            if not home.warehouse.exists():
                _create(home.warehouse)
            with _open_migrated(home.warehouse, not write) as connection:
                if write:
                    connection.begin()
                yield connection
                if write:
                    connection.commit()
        except duckdb.Error as error:
            if isinstance(error, _WRITE_ERRORS) or is_damage(error):
                raise failure(home.warehouse, error) from error
            raise


def is_damage(error: Exception) -> bool:
    """DuckDB reports it under several classes of error, and so only the message tells."""
    is_of_the_file = type(error) is duckdb.Error or isinstance(error, (*_WRITE_ERRORS, duckdb.SerializationException))
    return is_of_the_file and bool(_DAMAGE.search(re.sub('"[^"]*"', "", str(error))))


def failure(path: Path, error: Exception) -> OdorError:
    if is_damage(error):
        restore = "restore it as `Backup and restore` in docs/operating.md says. The served models still work"
        return OdorError(f"the warehouse {path} is damaged ({first_line(error)[:200]}); {restore}")
    return OdorError(f"the warehouse {path} is as it was; {first_line(error)}")


@contextmanager
def _open_migrated(path: Path, read_only: bool) -> Iterator[Connection]:
    with _open(path, read_only) as connection:
        found = _format(connection, path)
        if found == FORMAT:
            yield connection
            return
    _fold_in_log(path)
    migrate(path, found)
    with _open(path, read_only) as connection:
        yield connection


@contextmanager
def _open(path: Path, read_only: bool) -> Iterator[Connection]:
    if not read_only:
        with _patiently(path, lambda: duckdb.connect(path, config=_CONFIG)) as connection:
            yield connection
        return
    name, quoted = f"odor_{uuid4().hex}", str(path).replace("'", "''")
    with _reader().cursor() as connection:
        _patiently(path, lambda: connection.execute(f"ATTACH '{quoted}' AS {name} (TYPE duckdb, READ_ONLY)"))
        try:
            yield connection.execute(f"USE {name}")
        finally:
            connection.execute(f"USE memory; DETACH {name}")


@cache
def _reader() -> Connection:
    """A run reads hundreds of times, and attaching the file takes a fifth as long as starting DuckDB on it."""
    return duckdb.connect(config=_CONFIG)


def _patiently(path: Path, opened: Callable[[], Connection]) -> Connection:
    """Wait a while for any outside client to let go of the file."""
    patience = float(os.environ.get("ODOR_LOCK_TIMEOUT", 30))
    deadline = time.monotonic() + patience
    while True:
        try:
            return opened()
        except duckdb.IOException as error:
            if "lock" not in str(error).replace(str(path), "").lower():
                raise failure(path, error) from error
            if time.monotonic() > deadline:
                holder = re.search(r"held in (.*?\(PID \d+\))", str(error))
                raise OdorError(
                    f"{holder[1] if holder else 'another process'} has held {path} open for {patience:g} s; "
                    "close it, and give it the file from `odor snapshot` instead"
                ) from error
            time.sleep(0.2)


def _format(connection: Connection, path: Path) -> int:
    try:
        ((found,),) = connection.execute("SELECT version FROM store.format").fetchall()
    except duckdb.CatalogException as error:
        raise OdorError(f"{path} is a DuckDB file, but not an odor-pipeline warehouse") from error
    if found > FORMAT:
        raise OdorError(f"{path} has format {found}, and this odor-pipeline reads up to {FORMAT}; upgrade")
    return int(found)


def _fold_in_log(path: Path) -> None:
    """Move the commits that a killed run left in the log into the file, so that a copy of it is whole."""
    if path.with_suffix(".duckdb.wal").exists():
        with _open(path, read_only=False) as connection:
            connection.execute("CHECKPOINT")


def snapshot(home: Home) -> Path:
    """A read-only copy of the warehouse as it now stands, made again only if it has changed."""
    require(home)
    with lock(home.lock("warehouse")):
        with connect(home):
            pass  # opening it migrates an older format, and refuses a newer one
        _fold_in_log(home.warehouse)
        # A new name each time: DuckDB would hand a process that has the old copy open that same copy again.
        copy = home.folder("snapshots") / f"odor-{home.warehouse.stat().st_ctime_ns}.duckdb"
        if not copy.exists():
            for older in copy.parent.glob("odor-*.duckdb"):
                older.unlink()
            with replacing(copy) as partial:
                shutil.copyfile(home.warehouse, partial)
    return copy


def require(home: Home) -> None:
    if not home.warehouse.exists():
        raise OdorError(f"there is no warehouse in {home.root}; run `odor run` first, or set ODOR_HOME")


def first_line(error: Exception) -> str:
    return " ".join(str(error).partition("\n\n")[0].split())


def _create(path: Path) -> None:
    with replacing(path) as partial, duckdb.connect(partial, config={"storage_compatibility_version": STORAGE}) as new:
        new.execute(f"BEGIN; {schema.tables()} {schema.views()} INSERT INTO store.format VALUES ({FORMAT}); COMMIT;")
