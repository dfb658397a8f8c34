"""Bring an older warehouse up to the present format.

A migration changes tables and rows, and names them as they were in its own day. The views are made anew afterwards.
"""

import json
import shutil
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import duckdb

from odor_pipeline.home import replacing
from odor_pipeline.warehouse import schema

Connection = duckdb.DuckDBPyConnection

_RENAMED_IN_2 = {
    "goodscents_records": "raw_goodscents",
    "leffingwell_records": "raw_leffingwell",
    "arctander_records": "raw_arctander",
    "openpom_records": "raw_openpom",
    "massbank_records": "raw_massbank",
    "qcm_traces": "raw_qcm",
    "benchmark_fast_descriptors": "benchmark_hume",
    "curated_fast_descriptors": "curated_hume",
    "benchmark_fingerprints": "benchmark_fps",
    "curated_fingerprints": "curated_fps",
    "benchmark_descriptor_groups": "benchmark_groups",
    "curated_descriptor_groups": "curated_groups",
    "principal_components": "pca",
    "benchmark_experiments": "evaluation",
    "curated_experiments": "evaluation",
    "measurement_models": "served_qcm",
}

# An experiment was one result. It becomes a training and an evaluation, which share its version and so its rows.
_SPLIT_EXPERIMENTS = """
INSERT INTO store.artifacts SELECT * REPLACE ('training' AS asset) FROM store.artifacts WHERE asset = 'evaluation';
INSERT INTO store.current_log SELECT * REPLACE ('training' AS asset) FROM store.current_log WHERE asset = 'evaluation';
UPDATE store.artifacts SET inputs = json_object('training[' || partition_key || ']', version)
    WHERE asset = 'evaluation';
"""

# The served spectrum model was a row among the QCM models, and now has an asset of its own.
_SPLIT_SERVED = """
CREATE TEMP TABLE parted AS SELECT DISTINCT version, left(sha256(version), 16) AS own FROM store.artifacts
    WHERE asset = 'served_qcm' AND version IN (SELECT version FROM history.served WHERE input = 'spectrum');
INSERT INTO store.artifacts SELECT old.* REPLACE ('served_spectrum' AS asset, own AS version)
    FROM store.artifacts AS old JOIN parted USING (version);
INSERT INTO store.current_log SELECT old.* REPLACE ('served_spectrum' AS asset, own AS version)
    FROM store.current_log AS old JOIN parted USING (version);
UPDATE history.served SET version = left(sha256(version), 16) WHERE input = 'spectrum';
"""

_NEW_IN_2 = """
ALTER TABLE history.inbox_files ADD COLUMN reason TEXT;
ALTER TABLE history.spectrum_records ADD COLUMN smiles TEXT;
CREATE TABLE history.own_vectors (
    version TEXT, position INT, source TEXT, record TEXT, smiles TEXT, skeleton TEXT, vector DOUBLE[]);
CREATE TABLE history.own_columns (version TEXT, position INT, source TEXT, name TEXT);
CREATE TABLE history.receptor_responses (
    version TEXT, position INT, insect TEXT, smiles TEXT, skeleton TEXT, receptors TEXT[], vector DOUBLE[]);
CREATE TABLE history.taught_spectra (version TEXT, position INT, smiles TEXT, skeleton TEXT);
CREATE TABLE history.names (version TEXT, position INT, name TEXT, smiles TEXT, sources TEXT);
CREATE TABLE history.own_names (version TEXT, position INT, source TEXT, record TEXT, name TEXT, smiles TEXT);
CREATE TABLE history.record_negatives (version TEXT, position INT, source TEXT, record TEXT, absent TEXT[]);
CREATE TABLE history.negatives (
    version TEXT, position INT, dataset TEXT, smiles TEXT, source TEXT, record TEXT, descriptors TEXT[]);
CREATE TABLE history.contradictions (
    version TEXT, position INT, source TEXT, record TEXT, smiles TEXT, descriptor TEXT, recorded_by TEXT);
CREATE TABLE history.standings (
    version TEXT, position INT, experiment TEXT, state TEXT, dataset TEXT, split TEXT, macro_auroc DOUBLE,
    macro_auprc DOUBLE, micro_f1 DOUBLE, best_svm_f1 DOUBLE, mean_score DOUBLE);
CREATE TABLE history.observed_records (
    version TEXT, position INT, source TEXT, record TEXT, input TEXT, quantity TEXT, value DOUBLE, unit TEXT,
    concentration DOUBLE, test BOOLEAN, smiles TEXT, inchikey TEXT, reason TEXT);
CREATE TABLE history.observations (
    version TEXT, position INT, source TEXT, smiles TEXT, skeleton TEXT, quantity TEXT, value DOUBLE, unit TEXT,
    concentration DOUBLE, records INT, test BOOLEAN);
CREATE TABLE history.ingredient_records (
    version TEXT, position INT,
    source TEXT, blend TEXT, input TEXT, concentration DOUBLE, smiles TEXT, inchikey TEXT, reason TEXT);
CREATE TABLE history.blend_records (
    version TEXT, position INT,
    source TEXT, blend TEXT, quantity TEXT, value DOUBLE, unit TEXT, test BOOLEAN);
CREATE TABLE history.pair_records (
    version TEXT, position INT,
    source TEXT, blend TEXT, against TEXT, distance DOUBLE, fold INT);
CREATE TABLE history.blend_ingredients (
    version TEXT, position INT,
    source TEXT, blend TEXT, smiles TEXT, skeleton TEXT, concentration DOUBLE);
CREATE TABLE history.blend_ratings (
    version TEXT, position INT,
    source TEXT, blend TEXT, quantity TEXT, value DOUBLE, unit TEXT, test BOOLEAN);
CREATE TABLE history.blend_pairs (
    version TEXT, position INT,
    source TEXT, blend TEXT, against TEXT, distance DOUBLE, fold INT);
CREATE TABLE history.estimates (
    version TEXT, position INT, experiment TEXT, item TEXT, cluster TEXT, quantity TEXT, concentration DOUBLE,
    fold INT, value DOUBLE, predicted DOUBLE, low DOUBLE, high DOUBLE, without_inbox DOUBLE);
"""


def _to_format_2(connection: Connection) -> None:
    """Assets get names that fit the graph, training is parted from evaluation, and the inbox says more."""
    for table in ("store.artifacts", "store.current_log"):
        connection.executemany(f"UPDATE {table} SET asset = $2 WHERE asset = $1", list(_RENAMED_IN_2.items()))
    for (written,) in connection.execute("SELECT DISTINCT inputs FROM store.artifacts").fetchall():
        inputs = {}
        for name, version in json.loads(written).items():
            asset, bracket, partition = name.partition("[")
            inputs[_RENAMED_IN_2.get(asset, asset) + bracket + partition] = version
        connection.execute(
            "UPDATE store.artifacts SET inputs = ? WHERE inputs::TEXT = ?", [json.dumps(inputs), written]
        )
    connection.execute(_SPLIT_EXPERIMENTS + _SPLIT_SERVED + _NEW_IN_2)
    _set_aside_what_was_rolled_back(connection)


def _set_aside_what_was_rolled_back(connection: Connection) -> None:
    """A rollback left the newer model's files in use, and the first refresh would bring that model back."""
    for is_spectrum in (False, True):
        latest = connection.execute(
            "SELECT decision, files FROM store.promotions "
            "WHERE decision != 'refused' AND (experiment = 'predictor-spectra') = ? ORDER BY turn DESC",
            [is_spectrum],
        ).fetchall()
        kept = json.loads(latest[0][1]).values() if latest else ()
        for (decision, _), (_, files_before) in pairwise(latest):
            if decision != "rolled back":
                break
            for name, digest in json.loads(files_before).items():
                if digest not in kept:
                    connection.execute(
                        "INSERT INTO store.inbox_decisions "
                        "VALUES (nextval('store.turns'), make_timestamp(epoch_us(now())), 'set aside', ?, ?)",
                        [name, digest],
                    )


MIGRATIONS: list[Callable[[Connection], None]] = [_to_format_2]  # in order, from format 1
FORMAT = len(MIGRATIONS) + 1


def migrate(path: Path, found: int) -> None:
    """Work on a copy, which takes the old file's place only once it is whole. The caller holds the warehouse's lock."""
    with replacing(path) as copy:
        shutil.copy(path, copy)
        with duckdb.connect(copy) as connection:
            connection.begin()
            for migration in MIGRATIONS[found - 1 :]:
                migration(connection)
            connection.execute(schema.views())
            connection.execute("UPDATE store.format SET version = ?", [FORMAT])
            connection.commit()
            connection.execute("CHECKPOINT")  # unlike closing, this fails aloud if the disk is full
