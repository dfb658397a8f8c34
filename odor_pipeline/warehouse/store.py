"""Store and find artifacts. Nothing here overwrites or deletes."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.warehouse.connection import Connection, connect
from odor_pipeline.warehouse.keys import EVALUATION, OWN_DATASETS, OWN_FEATURES, TRAINING, Key
from odor_pipeline.warehouse.summary import Summary

if TYPE_CHECKING:
    import pandas as pd

    from odor_pipeline.warehouse.artifact import Artifact

NOW = "make_timestamp(epoch_us(now()))"  # in UTC
_CHUNK = 1 << 20  # bytes of a blob in one row


@dataclass(frozen=True)
class Entry:
    """How a version was made. `recipe` is the hash of the inputs, config and code version."""

    asset: str
    partition_key: str
    version: str
    inputs: dict[str, str]  # each one's key, as text, and version
    config: dict[str, Any]  # as JSON; the step that made it has the type
    code_version: str
    recipe: str
    summary: Summary

    @property
    def key(self) -> Key:
        return Key(self.asset, self.partition_key)


Current = dict[Key, Entry]


@dataclass(frozen=True)
class Warehouse:
    home: Home

    def rows(self, sql: str, *parameters: Any) -> list[dict[str, Any]]:
        with connect(self.home) as connection:
            result = connection.execute(sql, parameters)
            return [dict(zip((column[0] for column in result.description), row)) for row in result.fetchall()]

    def frame(self, sql: str, *parameters: Any) -> pd.DataFrame:
        with connect(self.home) as connection:
            return connection.sql(sql, params=parameters or None).to_arrow_table().to_pandas()

    def entries(self, where: str = "true", *parameters: Any) -> list[Entry]:
        """Oldest first."""
        fields = ", ".join(Entry.__dataclass_fields__)
        found = self.rows(f"SELECT {fields} FROM artifacts WHERE {where} ORDER BY created_at", *parameters)
        for row in found:
            row["inputs"], row["config"] = json.loads(row["inputs"]), json.loads(row["config"])
            row["summary"] = Summary.from_json(row["summary"])
        return [Entry(**row) for row in found]

    def current(self) -> Current:
        keys = "asset, partition_key, version, recipe"
        return {entry.key: entry for entry in self.entries(f"({keys}) IN (SELECT {keys} FROM current_versions)")}

    def resolve(self, reference: str) -> Entry:
        """The artifact that a version, the start of one, or the name of an experiment, a file or an asset refers to.

        For an experiment that is its evaluation, which stands for its training too.
        """
        current = self.current()
        for key in (
            Key(EVALUATION, reference),
            Key(reference),
            Key(OWN_DATASETS, reference),
            Key(OWN_FEATURES, reference),
        ):
            if key in current:
                return current[key]
        found = self.entries("starts_with(version, ?)", reference) if len(reference) >= 4 else []
        if not found:
            raise OdorError(f"{reference!r} is not a version, or an experiment that has run; see `odor versions`")
        if len({entry.version for entry in found}) > 1:
            raise OdorError(f"{reference!r} is the start of several versions; give more of it")
        if found[0].asset == TRAINING:
            evaluations = self.entries("asset = ? AND contains(inputs::TEXT, ?)", EVALUATION, found[0].version)
            return (evaluations or found)[-1]
        return found[0]

    def ancestry(self, entry: Entry) -> list[Entry]:
        """The entry, and the one version of each asset that it was made from.

        The same content may have been made from several inputs, as features are when only labels change. Of those
        makings, the first that agrees with the rest of the ancestry is given.
        """
        entries, found, versions = self.entries(), [entry], dict(entry.inputs)

        def disagreements(making: Entry) -> int:
            return sum(versions.get(name, version) != version for name, version in making.inputs.items())

        waiting = list(versions)
        for name in waiting:
            makings = [each for each in entries if str(each.key) == name and each.version == versions[name]]
            if makings:
                found.append(min(makings, key=disagreements))
                waiting += [each for each in found[-1].inputs if each not in versions]
                versions = found[-1].inputs | versions
        return found

    def table(self, name: str, *versions: str) -> pd.DataFrame:
        """The rows of these versions, in the order given and as they were stored."""
        return self.frame(
            f"SELECT * EXCLUDE (version, position) FROM history.{name} WHERE version IN (SELECT unnest($1::TEXT[])) "
            "ORDER BY list_position($1, version), position",
            list(versions),
        )

    def blob(self, version: str) -> bytes:
        with connect(self.home) as connection:
            if not connection.execute("FROM duckdb_tables() WHERE table_name = ?", [f"v{version}"]).fetchall():
                raise OdorError(f"version {version} has no stored model; train it again first")
            parts = connection.execute(f"SELECT data FROM blobs.v{version} ORDER BY part").fetchall()
        return b"".join(data for (data,) in parts)

    def put(self, entry: Entry, artifact: Artifact, run_id: str) -> None:
        """Store a result and make it current, in one transaction. Doing so again changes nothing."""
        import pyarrow as pa

        with connect(self.home, write=True) as connection:
            made = connection.execute(
                "SELECT asset, partition_key, recipe FROM artifacts WHERE version = ?", [entry.version]
            ).fetchall()
            if not made:
                for name, rows in artifact.tables.items():
                    connection.register("new", pa.Table.from_pandas(rows.assign(position=rows.index)))
                    connection.execute(
                        f"INSERT INTO history.{name} BY NAME SELECT ? AS version, * FROM new", [entry.version]
                    )
                if blob := artifact.blob:  # a table each: in a shared one, blobs take twice the space
                    parts = [blob[start : start + _CHUNK] for start in range(0, len(blob), _CHUNK)]
                    connection.register("new", pa.table({"part": range(len(parts)), "data": parts}))
                    connection.execute(f"CREATE TABLE blobs.v{entry.version} AS FROM new")
            if (entry.asset, entry.partition_key, entry.recipe) not in made:
                values = [
                    entry.asset,
                    entry.partition_key,
                    entry.version,
                    json.dumps(entry.inputs),
                    json.dumps(entry.config),
                ]
                connection.execute(
                    f"INSERT INTO store.artifacts VALUES (?, ?, ?, ?, ?, ?, ?, {NOW}, ?, ?)",
                    [*values, entry.code_version, run_id, entry.recipe, entry.summary.to_json()],
                )
            _point_at(connection, entry)

    def make_current(self, entry: Entry) -> None:
        with connect(self.home, write=True) as connection:
            _point_at(connection, entry)

    def log(self, entries: Iterable[tuple[str, Sequence[Any]]]) -> None:
        """Append rows, each a table and its values, to the logs of decisions, in one transaction."""
        with connect(self.home, write=True) as connection:
            for table, values in entries:
                marks = ", ?" * len(values)
                connection.execute(f"INSERT INTO store.{table} VALUES (nextval('store.turns'), {NOW}{marks})", values)


def _point_at(connection: Connection, entry: Entry) -> None:
    connection.execute(
        f"INSERT INTO store.current_log SELECT nextval('store.turns'), *, {NOW} "
        "FROM (SELECT ?, ?, ?, ? EXCEPT SELECT asset, partition_key, version, recipe FROM current_versions)",
        [entry.asset, entry.partition_key, entry.version, entry.recipe],
    )
