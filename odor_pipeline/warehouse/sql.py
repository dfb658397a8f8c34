"""Users' queries. They read a snapshot and nothing else, and so change nothing and hold nothing up."""

from concurrent.futures import ThreadPoolExecutor, wait

import duckdb
import pyarrow as pa

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.warehouse.connection import Connection, failure, first_line, is_damage, lock, require, snapshot

_QUERIES = {duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN, duckdb.StatementType.MULTI}  # MULTI: a PIVOT


def query(home: Home, sql: str) -> pa.Table:
    require(home)
    # Attached, not opened: a notebook that has the snapshot open would share this connection's settings.
    with duckdb.connect() as connection, ThreadPoolExecutor(1) as thread:
        with lock(home.lock("warehouse")):  # so that no newer snapshot removes this one first
            path = str(snapshot(home)).replace("'", "''")
            connection.execute(f"ATTACH '{path}' AS odor (READ_ONLY); USE odor")
        result = thread.submit(_query, home, connection, sql)  # DuckDB does not hear Ctrl-C, so this thread listens
        try:
            return result.result()
        finally:
            while not result.done():
                connection.interrupt()
                wait([result], 0.1)


def _query(home: Home, connection: Connection, sql: str) -> pa.Table:
    try:
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        is_query = all(statement.type in _QUERIES for statement in connection.extract_statements(sql))
        if not is_query or (result := connection.sql(sql)) is None:
            raise OdorError("the warehouse is read-only here: give a query, such as SELECT or SHOW TABLES")
        return result.to_arrow_table()
    except duckdb.Error as error:
        if is_damage(error):
            raise failure(home.warehouse, error) from error
        raise OdorError(first_line(error)) from error
