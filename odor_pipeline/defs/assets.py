"""Each step as a Dagster asset."""

import time
from collections.abc import Iterator
from typing import Any

import dagster as dg

from odor_pipeline.defs.instance import PROCESS_TAG, process_tag
from odor_pipeline.defs.partitions import DEFINITIONS, PARTITIONS
from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.progress import console
from odor_pipeline.steps.pipeline import STEPS, run_step
from odor_pipeline.steps.step import CheckFailedError, Step
from odor_pipeline.warehouse import schema
from odor_pipeline.warehouse.store import Entry, Warehouse

# The figures that the command line prints.
SPOKEN = {"molecules", "descriptors", "records", "spectra", "vectors", "files", "computed"}
SPOKEN |= {"macro_auroc", "micro_auroc"}


def as_asset(step: Step) -> dg.AssetsDefinition:
    @dg.asset(
        name=step.name,
        group_name=step.group,
        description=step.description,
        deps=[*step.deps, DEFINITIONS[step.name]] if step.partitioned else step.deps,
        code_version=step.code.version,
        partitions_def=PARTITIONS.get(step.name),
        kinds={"duckdb"},
        metadata={"dagster/column_schema": _schema(step.table)},
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=step.name, description=check.description, blocking=check.blocking)
            for check in step.checks
        ],
    )
    def asset(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        home, started = Home.current(), time.monotonic()
        partition = context.partition_key if step.partitioned else ""
        context.instance.add_run_tags(context.run.run_id, {PROCESS_TAG: process_tag()})
        try:
            entry, computed = run_step(home, step.name, partition, context.run.run_id)
        except CheckFailedError as error:
            yield dg.AssetCheckResult(check_name=error.check, passed=False, description=str(error))
            raise dg.Failure(str(error), allow_retries=False) from None
        except (OdorError, OSError) as error:
            raise dg.Failure(str(error), allow_retries=False) from None
        seconds = time.monotonic() - started
        _announce(entry, f"{seconds:.1f} s" if computed else "reused", computed)
        faults = {check.name: check.fault(entry.summary) for check in step.checks}
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(entry.version),
            metadata=_metadata(step, entry, Warehouse(home)) | {"reused": not computed, "step_seconds": seconds},
            check_results=[
                dg.AssetCheckResult(check_name=name, passed=not fault, description=fault or None)
                for name, fault in faults.items()
            ],
        )

    return asset


def _announce(entry: Entry, outcome: str, computed: bool) -> None:
    figures = {name: value for name, value in entry.summary.items() if name in SPOKEN and computed}
    spoken = [
        f"{name} {value:.4f}" if isinstance(value, float) else f"{value:,} {name}" for name, value in figures.items()
    ]
    console.print(f"{entry.partition_key or entry.asset}: {', '.join([*spoken, outcome])}")
    if "note" in entry.summary and computed:
        console.print(f"  {entry.summary['note']}", style="yellow")


def _schema(table: str) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(name, kind) for name, kind in schema.columns(table).items()])


def _metadata(step: Step, entry: Entry, warehouse: Warehouse) -> dict[str, Any]:
    metadata = {name: value for name, value in entry.summary.items() if value is not None} | {"config": entry.config}
    rows = warehouse.rows(
        f"SELECT COLUMNS(* EXCLUDE (version, position))::TEXT, count(*) OVER () AS row_count "
        f"FROM history.{step.table} WHERE version = ? ORDER BY position LIMIT 10",
        entry.version,
    )
    records = [dg.TableRecord({name: (row[name] or "")[:80] for name in schema.columns(step.table)}) for row in rows]
    metadata["dagster/row_count"] = rows[0]["row_count"] if rows else 0
    metadata["preview"] = dg.MetadataValue.table(records, _schema(step.table))
    if entry.config.get("kind") == "model":
        from odor_pipeline.reports import accuracy, drawing

        figure = accuracy.curves(*(warehouse.table(name, entry.version) for name in ("learning_curves", "reliability")))
        metadata["curves"] = dg.MetadataValue.md(
            f"![Learning and reliability curves]({drawing.data_uri(figure, dpi=70)})"
        )
    return metadata


ASSETS: list[dg.AssetsDefinition | dg.AssetSpec] = [*map(as_asset, STEPS.values()), *DEFINITIONS.values()]
