"""Experiments as partitions, and their definitions as upstream assets, so that an edit shows its result as stale."""

import json
from typing import Any

import dagster as dg

from odor_pipeline.experiments.definition import Experiment
from odor_pipeline.home import Home
from odor_pipeline.steps import experiments
from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.warehouse.artifact import fingerprint

DATA_VERSION_TAG = "dagster/data_version"
MAX_RECORDS = 10_000  # the most that Dagster fetches at once
PARTITIONS = {name: dg.DynamicPartitionsDefinition(name=name) for name, step in STEPS.items() if step.partitioned}

_SCHEMA = dg.TableSchema([dg.TableColumn("setting", "TEXT"), dg.TableColumn("value", "JSON")])
DEFINITIONS = {
    name: dg.AssetSpec(
        name.replace("experiments", "definitions"),
        description="One partition is an experiment as its file, or the built-in one, defines it.",
        group_name=STEPS[name].group,
        partitions_def=partitions,
        kinds={"yaml"},
        metadata={"dagster/column_schema": _SCHEMA},
    )
    for name, partitions in PARTITIONS.items()
}


def sync_partitions(instance: dg.DagsterInstance, home: Home) -> None:
    """One partition for each experiment. None is removed while a file has a mistake, which may be hiding it."""
    catalogue = experiments.catalogue(home)
    for asset in PARTITIONS:
        own = {name: each for name, each in catalogue.experiments.items() if asset == experiments.asset_of(each)}
        instance.add_dynamic_partitions(asset, list(own))
        for name in [] if catalogue.mistakes else set(instance.get_dynamic_partitions(asset)) - set(own):
            instance.delete_dynamic_partition(asset, name)
        _observe(instance, DEFINITIONS[asset].key, own)


def _observe(instance: dg.DagsterInstance, key: dg.AssetKey, defined: dict[str, Experiment]) -> None:
    """Record the definitions that are new or have changed."""
    newest_first = instance.fetch_observations(key, MAX_RECORDS).records
    events = (record.asset_observation for record in reversed(newest_first))
    seen = {event.partition: event.tags[DATA_VERSION_TAG] for event in events if event}
    for name, experiment in defined.items():
        settings = experiment.model_dump(mode="json")
        if seen.get(name) != (version := fingerprint(settings)):
            rows = [dg.TableRecord({"setting": each, "value": json.dumps(value)}) for each, value in settings.items()]
            preview: dict[str, Any] = {"preview": dg.MetadataValue.table(rows, _SCHEMA), "dagster/row_count": len(rows)}
            tags = {DATA_VERSION_TAG: version, f"{DATA_VERSION_TAG}_is_user_provided": "true"}
            instance.report_runless_asset_event(dg.AssetObservation(key, partition=name, metadata=preview, tags=tags))
