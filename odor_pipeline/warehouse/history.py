"""Compare versions, and reclaim the space of those that nothing needs."""

from typing import Any

import duckdb

from odor_pipeline.errors import OdorError
from odor_pipeline.home import replacing
from odor_pipeline.warehouse import schema
from odor_pipeline.warehouse.connection import STORAGE, connect, first_line, lock
from odor_pipeline.warehouse.decisions import REFUSED, decisions, served_versions
from odor_pipeline.warehouse.store import Entry, Warehouse

_DIFF = """
WITH things AS (
    SELECT 'molecule' AS kind, smiles AS item, NULL::DOUBLE AS value, version
    FROM history.molecules
    UNION ALL SELECT 'label', smiles || ': ' || descriptor, NULL, version FROM history.labels
    UNION ALL SELECT 'metric', metric, value, version FROM history.metrics
), old AS (FROM things WHERE version IN ($1, $3)), new AS (FROM things WHERE version IN ($2, $4))
SELECT kind,
       CASE WHEN old.version IS NULL THEN 'added' WHEN new.version IS NULL THEN 'removed' ELSE 'changed' END AS change,
       item, old.value AS old, new.value AS new
FROM old FULL JOIN new USING (kind, item)
WHERE old.version IS NULL OR new.version IS NULL OR old.value != new.value
ORDER BY list_position(['metric', 'molecule', 'label'], kind), change, item
"""


_VERSIONS = """
SELECT coalesce(nullif(partition_key, ''), asset) AS name, version, date_trunc('second', min(created_at)) AS created_at,
       (asset, partition_key, version) IN (SELECT asset, partition_key, version FROM current_versions) AS current,
       false AS served,
       any_value(summary->>'molecules')::INT AS molecules, any_value(summary->>'macro_auroc')::DOUBLE AS macro_auroc
FROM artifacts WHERE asset != 'training' AND {} GROUP BY asset, partition_key, version ORDER BY min(created_at)
"""


def versions(warehouse: Warehouse, name: str | None) -> list[dict[str, Any]]:
    # Binding any parameter makes DuckDB import pandas, which would be half of this command's time.
    where, parameters = ("? IN (asset, partition_key)", [name]) if name else ("true", [])
    rows, served = warehouse.rows(_VERSIONS.format(where), *parameters), served_versions(warehouse)
    return [row | {"served": row["version"] in served} for row in rows]


def to_compare(warehouse: Warehouse, first: str | None, second: str | None) -> tuple[Entry, Entry]:
    """By default, the last two served models; or one version and the current one of the same thing."""
    if not first:
        log = reversed(decisions(warehouse))
        served = list(dict.fromkeys(each.model_version for each in log if each.decision != REFUSED))
        if len(served) < 2:
            raise OdorError("only one model has been served; name two versions from `odor versions`")
        second, first = served[:2]
    old = warehouse.resolve(first or "")
    return old, warehouse.resolve(second or old.partition_key or old.asset)


def diff(warehouse: Warehouse, old: Entry, new: Entry) -> list[dict[str, Any]]:
    """The metrics, molecules and labels that differ between two models or data sets."""
    return warehouse.rows(_DIFF, old.version, new.version, _data_of(warehouse, old), _data_of(warehouse, new))


def _data_of(warehouse: Warehouse, entry: Entry) -> str:
    """The version of an experiment's data set. Anything else stands for itself."""
    dataset = entry.config.get("dataset")
    return next((each.version for each in warehouse.ancestry(entry) if dataset in each.key), entry.version)


def retire(warehouse: Warehouse, experiments: list[str]) -> None:
    """Leave these experiments with no current version, nor the leaderboard that was made from them."""
    with connect(warehouse.home, write=True) as connection:
        connection.execute(
            "DELETE FROM store.current_log WHERE asset = 'leaderboard' OR list_contains(?, partition_key)",
            [experiments],
        )


def prune(warehouse: Warehouse, also_keep: set[str]) -> int:
    """Remove the versions that are not current, not in `also_keep`, and not what one of those was made from."""
    home = warehouse.home
    with lock(home.lock("warehouse")):
        entries, current = warehouse.entries(), list(warehouse.current().values())
        roots = current + [entry for entry in entries if entry.version in also_keep]
        kept = sorted({ancestor.version for root in roots for ancestor in warehouse.ancestry(root)})
        dropped = {entry.version for entry in entries} - set(kept)
        with connect(home, write=True) as connection:
            for table in ["store.artifacts", *(f"history.{name}" for name in schema.TABLES)]:
                connection.execute(f"DELETE FROM {table} WHERE version NOT IN (SELECT unnest(?::TEXT[]))", [kept])
            for version in dropped:
                connection.execute(f"DROP TABLE IF EXISTS blobs.v{version}")
            connection.execute(
                "DELETE FROM store.feature_cache WHERE (featurizer, smiles) NOT IN "
                "(SELECT featurizer, smiles FROM history.feature_sets JOIN history.featurized USING (version))"
            )
        # Deleting never shrinks a DuckDB file; copying it does.
        try:
            with replacing(home.warehouse) as partial, duckdb.connect(config={"memory_limit": "1GB"}) as connection:
                old, new = (str(path).replace("'", "''") for path in (home.warehouse, partial))
                connection.execute(
                    f"ATTACH '{old}' AS old; CHECKPOINT old; ATTACH '{new}' AS new (STORAGE_VERSION '{STORAGE}'); "
                    "COPY FROM DATABASE old TO new; CHECKPOINT new"
                )
        except duckdb.Error as error:
            raise OdorError(
                f"the versions were removed, but the file could not be shrunk: {first_line(error)}"
            ) from error
    return len(dropped)
