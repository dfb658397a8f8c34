"""Users' queries, which can read the warehouse and nothing else, and change nothing."""

import duckdb
import pyarrow as pa

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.warehouse.connection import Connection, connect, first_line, require, snapshot

_QUERIES = {duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN, duckdb.StatementType.MULTI}  # MULTI: a PIVOT


def on_warehouse(home: Home, sql: str) -> pa.Table:
    """Quick to start, but a refresh waits while it runs."""
    require(home)
    with connect(home, config={}) as connection:
        return _query(connection, sql)


def on_snapshot(home: Home, sql: str) -> pa.Table:
    # Attached, not opened: a notebook that has the snapshot open would share this connection's settings.
    with duckdb.connect() as connection:
        path = str(snapshot(home)).replace("'", "''")
        connection.execute(f"ATTACH '{path}' AS odor (READ_ONLY); USE odor")
        return _query(connection, sql)


def _query(connection: Connection, sql: str) -> pa.Table:
    try:
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        is_query = all(statement.type in _QUERIES for statement in connection.extract_statements(sql))
        if not is_query or (result := connection.sql(sql)) is None:
            raise OdorError("the warehouse is read-only here: give a query, such as SELECT or SHOW TABLES")
        return result.to_arrow_table()
    except duckdb.Error as error:
        raise OdorError(first_line(error)) from error
