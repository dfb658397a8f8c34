"""What an asset's page shows of its results."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import dagster as dg
import pandas as pd

from odor_pipeline.steps.execution import Outcome
from odor_pipeline.warehouse import schema
from odor_pipeline.warehouse.artifact import fingerprint
from odor_pipeline.warehouse.decisions import PARTS
from odor_pipeline.warehouse.keys import EVALUATION, TRAINING
from odor_pipeline.warehouse.models import training_version
from odor_pipeline.warehouse.store import Entry, Warehouse

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Metadata = dict[str, dg.MetadataValue | int | float | str]

MAIN_METRICS = ["macro_auroc", "macro_auprc", "micro_f1"]
PREVIEW_ROWS = {"standings": 500}  # 10 of any other table


def data_version(entries: Sequence[Entry]) -> str:
    """The version of its one result or, for an asset that holds several experiments, a hash of theirs."""
    return entries[0].version if len(entries) == 1 else fingerprint([entry.version for entry in entries])


def column_schema(table: str) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(name, kind) for name, kind in schema.columns(table).items()])


def describe(warehouse: Warehouse, outcomes: Sequence[Outcome], table: str | None) -> Metadata:
    metadata: Metadata = {}
    for outcome in outcomes:
        entry = outcome.entry
        own: Metadata = {name: value for name, value in entry.summary.figures.items() if value is not None}
        if entry.asset == EVALUATION and entry.config["kind"] != "study":
            own = _scores_and_curves(warehouse, entry) | own
        elif entry.asset == TRAINING and len(learning := warehouse.table("learning_curves", entry.version)):
            own = {"curves": _curves(learning, None)} | own
        elif served := entry.summary.figures.get("model_version"):
            own = _scores_and_curves(warehouse, warehouse.resolve(str(served))) | own
        if entry.summary.note:
            own["note"] = entry.summary.note
        if entry.asset in (TRAINING, EVALUATION):
            own["experiment"] = entry.partition_key
        if table:
            own |= _preview(warehouse, table, entry.version)
        if entry.config:
            own["settings"] = dg.MetadataValue.json(entry.config)
        prefix = f"{entry.partition_key}: " if len(outcomes) > 1 else ""
        metadata |= {prefix + name: value for name, value in own.items()}
    if not outcomes:
        metadata["note"] = "it holds nothing at present"
    return metadata | {"reused": dg.MetadataValue.bool(not any(outcome.computed for outcome in outcomes))}


def _curves(learning: pd.DataFrame, reliability: pd.DataFrame | None) -> dg.MetadataValue:
    from odor_pipeline.reports import accuracy

    return _picture(accuracy.curves(learning, reliability))


def _picture(figure: Figure) -> dg.MetadataValue:
    from odor_pipeline.reports import drawing

    return dg.MetadataValue.md(f"![Curves]({drawing.data_uri(figure, dpi=70)})")


def _scores_and_curves(warehouse: Warehouse, evaluation: Entry) -> Metadata:
    scores = warehouse.table("metrics", evaluation.version)[["metric", "value", "low", "high"]]
    if evaluation.config["kind"] in PARTS:
        from odor_pipeline.reports import perception

        curves = _picture(perception.agreement(warehouse.table("estimates", training_version(evaluation))))
    else:
        scores = scores[scores.metric.isin(MAIN_METRICS)]
        learning = warehouse.table("learning_curves", training_version(evaluation))
        curves = _curves(learning, warehouse.table("reliability", evaluation.version))
    rows = [dg.TableRecord(row) for row in scores.dropna().round(4).to_dict("records")]
    return {"accuracy": dg.MetadataValue.table(rows, _schema_of(list(scores))), "curves": curves}


def _schema_of(columns: list[str]) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(name, "TEXT" if name == "metric" else "DOUBLE") for name in columns])


def _preview(warehouse: Warehouse, table: str, version: str) -> Metadata:
    columns = schema.columns(table)
    cells = [
        f'round("{name}", 4)::TEXT AS "{name}"' if kind == "DOUBLE" else f'left("{name}"::TEXT, 80) AS "{name}"'
        for name, kind in columns.items()
    ]
    rows = warehouse.rows(
        f"SELECT {', '.join(cells)}, count(*) OVER () AS row_count FROM history.{table} "
        f"WHERE version = ? ORDER BY position LIMIT {PREVIEW_ROWS.get(table, 10)}",
        version,
    )
    records = [dg.TableRecord({name: row[name] or "" for name in columns}) for row in rows]
    return {
        "dagster/row_count": rows[0]["row_count"] if rows else 0,
        "preview": dg.MetadataValue.table(records, column_schema(table)),
    }
