"""A home of format 1: two refreshes on the starter set, the second with one inbox file, and three predictions."""

import shutil
import tarfile

import duckdb
import pandas as pd
import pytest

import odor_pipeline
from odor_pipeline.errors import OdorError
from odor_pipeline.features.molecular import FEATURIZERS
from odor_pipeline.features.signatures import agree
from odor_pipeline.home import Home
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.serving.file_migrations import migrate
from odor_pipeline.warehouse import migrations, schema
from odor_pipeline.warehouse.store import Warehouse
from odor_pipeline_tests.support import CASES, STUDENT, Odor

CHANGED = ["standings", "negatives", "record_negatives", "contradictions", "inbox_files", "names", "own_names"]
CHANGED += ["observed_records", "observations", "estimates", "ingredient_records", "pair_records"]
CHANGED += ["blend_records", "blend_ingredients", "blend_ratings", "blend_pairs"]
CHANGED += ["own_vectors", "own_columns", "receptor_responses", "taught_spectra", "spectrum_records"]
VIEWS = [*(name for name in schema.TABLES if name not in CHANGED), "promotions", "predictions", "features"]


@pytest.fixture
def old(tmp_path, monkeypatch):
    with tarfile.open(CASES / "format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("ODOR_HOME", str(tmp_path / "home"))
    return Odor(tmp_path / "home")


def contents(path, names):
    with duckdb.connect(path, read_only=True) as connection:
        return {name: repr(connection.sql(f"FROM {name} ORDER BY ALL").fetchall()) for name in names}


def test_every_row_and_view_is_as_it_was(old):
    names = [
        *VIEWS,
        "(SELECT experiment, molecules, macro_auroc, micro_f1 FROM leaderboard)",
        *(f"history.{name}" for name in VIEWS if name in schema.TABLES),
    ]
    names.append("(SELECT file, digest, holds, accepted, rejected FROM history.inbox_files)")
    before = contents(old.home.warehouse, names)
    assert old.one("FROM store.format") == migrations.FORMAT
    assert contents(old.home.warehouse, names) == before


def test_its_tables_and_views_are_those_of_a_new_warehouse(old, tmp_path):
    layout = "SELECT schema, name, column_names, column_types FROM (SHOW ALL) WHERE schema != 'blobs' ORDER BY ALL"
    assert Warehouse(old.home).rows(layout) == Warehouse(Home(tmp_path / "new")).rows(layout)


@pytest.mark.parametrize("source", ["the served file", "the warehouse", "a new export"])
def test_its_model_predicts_as_it_did(old, tmp_path, source):
    expected = pd.read_csv(tmp_path / "predicted.csv")
    model = {"the served file": None, "the warehouse": "predictor-curated"}.get(source, tmp_path / "again.odor")
    if source == "a new export":
        old("export", model)
    found = odor_pipeline.predict(expected.input.tolist(), model=model)
    compared = ["model_version", "nearest_name", *expected.filter(regex="^p_")]
    pd.testing.assert_frame_equal(found[compared], expected[compared], check_dtype=False, atol=2e-5)


def test_its_history_can_be_traced_compared_and_rolled_back(old):
    second = old.served()
    assert {"curated_fps", "curated", "inbox", "starter"} <= set(old.table("trace", second).asset)
    assert old.table("diff").query("kind == 'molecule'").change.tolist() == ["added"]
    old("rollback")
    assert old.one("SELECT model_version FROM served") == old.served() != second


def test_it_refreshes_once_its_settings_use_the_new_names(old):
    assert "did you mean curated_groups" in old("run", ok=False).stderr
    skipped = ["curated_graphs", "curated_hume", "fasttext", "curated_groups", *STUDENT]
    old.write("settings.yaml", f"{{experiments: [], skip: {skipped}}}")
    old("run")
    old("prune")
    assert old.table("experiments").set_index("experiment").state["predictor-curated"] == "up to date"
    assert old.sql("SELECT model_version FROM served").model_version.tolist() == [old.served()]


def test_an_earlier_rollback_stands(old):
    with duckdb.connect(old.home.warehouse) as connection:
        connection.execute(
            "INSERT INTO store.promotions SELECT * REPLACE (nextval('store.turns') AS turn, 'rolled back' AS decision) "
            "FROM (FROM store.promotions ORDER BY turn LIMIT 1)"
        )
    assert old.sql("SELECT file, decision FROM inbox_decisions").values.tolist() == [["mine.csv", "set aside"]]


def test_a_migration_that_fails_leaves_the_old_file(old, monkeypatch):
    def fail_halfway(connection):
        connection.execute("DELETE FROM history.labels; COMMIT; CHECKPOINT")
        raise duckdb.IOException("No space left on device")

    before = old.home.warehouse.read_bytes()
    monkeypatch.setattr(migrations, "MIGRATIONS", [fail_halfway])
    with pytest.raises(OdorError, match="is as it was"):
        Warehouse(old.home).current()
    assert old.home.warehouse.read_bytes() == before
    assert not list(old.root.glob(".*.part*"))


def test_commits_that_a_killed_run_left_in_the_log_are_kept(old, tmp_path):
    with duckdb.connect(old.home.warehouse) as connection:
        connection.execute("INSERT INTO store.inbox_decisions VALUES (99, NULL, 'accepted', 'late.csv', '')")
        killed = Odor(shutil.copytree(old.root, tmp_path / "killed"))
    assert killed.home.warehouse.with_suffix(".duckdb.wal").exists()
    assert killed.one("SELECT file FROM inbox_decisions") == "late.csv"


@pytest.mark.parametrize("kind", INPUT_KINDS)
def test_every_featurizer_of_format_1_still_computes_the_same(kind):
    released = [name for name in FEATURIZERS if name != "hume_quick"]
    card = {"format": 1, "settings": {"input": kind, "features": released}}
    migrate(card, {})
    computed = INPUT_KINDS[kind].signatures(released)
    assert computed.keys() == card["featurizers"].keys()
    assert [name for name in computed if not agree(card["featurizers"][name], computed[name])] == []
