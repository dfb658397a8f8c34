import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import pytest

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.warehouse import history
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.connection import snapshot
from odor_pipeline.warehouse.sql import query
from odor_pipeline.warehouse.store import Entry, Warehouse
from odor_pipeline.warehouse.summary import Summary


def put(warehouse, smiles, asset="spectra", inputs=None, blob=None):
    artifact = Artifact(
        {"spectra": pd.DataFrame([{"smiles": smiles, "replicates": 1, "vector": np.ones(2)}])}, blob=blob
    )
    entry = Entry(asset, "", artifact.version, inputs or {}, {}, "code", f"recipe of {smiles}", Summary())
    warehouse.put(entry, artifact, "run")
    return entry


@pytest.fixture
def warehouse(tmp_path):
    warehouse = Warehouse(Home(tmp_path / "it's here"))
    put(warehouse, "A")
    return warehouse


def test_versions_are_appended_idempotent_and_can_be_returned_to(warehouse):
    second = put(warehouse, "B")
    assert warehouse.rows("SELECT smiles FROM spectra") == [{"smiles": "B"}]
    put(warehouse, "A")
    put(warehouse, "A")
    assert warehouse.rows("SELECT smiles FROM spectra") == [{"smiles": "A"}]
    assert warehouse.table("spectra", second.version).smiles.tolist() == ["B"]
    assert (len(warehouse.entries()), len(warehouse.rows("FROM store.current_log"))) == (2, 3)


def test_ancestry_follows_the_making_that_agrees_with_the_rest(warehouse):
    for data in (put(warehouse, "old"), put(warehouse, "new")):
        features = Entry("features", "", "same", {"spectra": data.version}, {}, "code", data.version, Summary())
        warehouse.put(features, Artifact(), "run")
    model = put(warehouse, "model", "model", {"features": "same", "spectra": data.version})
    assert warehouse.ancestry(model) == [model, features, data]


def test_prune_keeps_what_current_versions_were_made_from_and_shrinks_the_file(warehouse):
    blob = np.random.default_rng(0).bytes(5 * 10**6)
    parent = put(warehouse, "B", blob=b"parent")
    put(warehouse, "child", "child", {"spectra": parent.version})
    large = put(warehouse, "C", blob=blob)
    assert warehouse.blob(large.version) == blob
    put(warehouse, "D")
    before = warehouse.home.warehouse.stat().st_size
    assert history.prune(warehouse, set()) == 2
    assert warehouse.home.warehouse.stat().st_size < before - 4 * 10**6
    assert warehouse.blob(parent.version) == b"parent"
    put(warehouse, "E")
    assert warehouse.rows("SELECT smiles FROM spectra ORDER BY 1") == [{"smiles": "E"}, {"smiles": "child"}]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM history.spectra",
        "CREATE TABLE t AS SELECT 1; SELECT 1",
        "COPY (SELECT 1) TO '{path}' (USE_TMP_FILE false); SELECT 1",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{path}'",
        "WITH t AS (COPY (SELECT 1) TO '{path}' (USE_TMP_FILE false)) FROM t",
        "COPY (PIVOT spectra ON smiles USING count(*)) TO '{path}.wal'",
        "ATTACH '{path}' AS again (READ_WRITE); SELECT 1",
        "SELEKT",
        "",
    ],
)
def test_sql_cannot_change_the_warehouse(warehouse, statement):
    before = warehouse.home.warehouse.read_bytes()
    with pytest.raises(OdorError):
        query(warehouse.home, statement.format(path=str(warehouse.home.warehouse).replace("'", "''")))
    assert warehouse.home.warehouse.read_bytes() == before


def test_sql_can_pivot(warehouse):
    pivoted = query(warehouse.home, "PIVOT (SELECT smiles FROM spectra) ON smiles USING count(*)")
    assert pivoted.to_pylist() == [{"A": 1}]


def test_an_open_snapshot_blocks_no_write_and_queries_see_the_write(warehouse):
    with duckdb.connect(snapshot(warehouse.home), read_only=True) as notebook:
        assert query(warehouse.home, "SELECT smiles FROM spectra").to_pylist() == [{"smiles": "A"}]
        put(warehouse, "B")
        assert query(warehouse.home, "SELECT smiles FROM spectra").to_pylist() == [{"smiles": "B"}]
        assert notebook.sql("SELECT smiles FROM spectra").fetchall() == [("A",)]


def test_a_newer_format_is_refused(warehouse):
    with duckdb.connect(warehouse.home.warehouse) as connection:
        assert (
            connection.sql("SELECT tags FROM duckdb_databases() WHERE path NOT NULL")
            .fetchall()[0][0]["storage_version"]
            .startswith("v1.4")
        )
        connection.execute("UPDATE store.format SET version = 99")
    with pytest.raises(OdorError, match="format 99"):
        warehouse.current()


def test_an_outside_client_is_named(warehouse, monkeypatch):
    monkeypatch.setenv("ODOR_LOCK_TIMEOUT", "0.3")
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, warehouse.home.warehouse], stdin=-1, stdout=-1) as client:
        client.stdout.readline()
        with pytest.raises(OdorError, match=f"PID {client.pid}"):
            warehouse.current()


@pytest.mark.parametrize("damage", ["emptied", "cut short", "overwritten"])
def test_a_damaged_warehouse_points_to_the_backups(warehouse, damage):
    whole = warehouse.home.warehouse.read_bytes()
    content = {"emptied": b"", "cut short": whole[: len(whole) // 3], "overwritten": whole[:13000].ljust(len(whole))}
    warehouse.home.warehouse.write_bytes(content[damage])
    with pytest.raises(OdorError, match=r"is damaged.*Backup and restore"):
        warehouse.rows("FROM spectra")
