"""Users' queries, which can change nothing."""

from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.warehouse.connection import first_line, lock, open_file, require, snapshot

_SEALED: dict[str, Any] = {"enable_external_access": False, "lock_configuration": True}
_QUERIES = {duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN, duckdb.StatementType.MULTI}  # MULTI: a PIVOT


def on_warehouse(home: Home, sql: str) -> pa.Table:
    """Quick to start, but a refresh waits while it runs."""
    require(home)
    with lock(home.lock("warehouse")):
        return _query(home.warehouse, sql, _SEALED)


def on_snapshot(home: Home, sql: str) -> pa.Table:
    return _query(snapshot(home), sql, {})  # as a notebook would open it: in one process, the settings must agree


def _query(path: Path, sql: str, config: dict[str, Any]) -> pa.Table:
    with open_file(path, read_only=True, config=config) as connection:
        try:
            is_query = all(statement.type in _QUERIES for statement in connection.extract_statements(sql))
            if not is_query or (result := connection.sql(sql)) is None:
                raise OdorError("the warehouse is read-only here: give a query, such as SELECT or SHOW TABLES")
            return result.to_arrow_table()
        except duckdb.Error as error:
            raise OdorError(first_line(error)) from error
