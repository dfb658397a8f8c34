"""What an asset takes from its step."""

from typing import TypedDict

import dagster as dg

from odor_pipeline.defs.metadata import column_schema
from odor_pipeline.steps.step import Step

# Among the assets that are ready, a run takes the highest priority first. A baseline follows its model, which with an
# empty inbox is the same one, and can be reused.
SERVED_MODEL, BASELINE, PERCEPTION, OTHER_SERVED, OTHER_BASELINE, AFTER_SERVED, USUAL, LAST = range(6, -2, -1)


class AssetOptions(TypedDict):
    code_version: str
    check_specs: list[dg.AssetCheckSpec]
    metadata: dict[str, dg.TableSchema]
    kinds: set[str]
    op_tags: dict[str, int]
    output_required: bool


def options(step: Step, priority: int = USUAL) -> AssetOptions:
    return AssetOptions(
        code_version=step.code_version,
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=step.name, description=check.description, blocking=check.blocking)
            for check in step.checks
        ],
        metadata={"dagster/column_schema": column_schema(step.table)} if step.table else {},
        kinds={"duckdb"},
        op_tags={"dagster/priority": priority},
        output_required=False,  # it is skipped after a refusal, or if it needs sources that are out of reach
    )
