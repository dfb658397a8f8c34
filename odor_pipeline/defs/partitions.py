"""Experiments as partitions, and their definitions as upstream assets, so that an edit shows its result as stale."""

import json

import dagster as dg

from odor_pipeline.defs.metadata import Metadata
from odor_pipeline.experiments.definition import Experiment
from odor_pipeline.steps.state import POOLS, State
from odor_pipeline.warehouse.artifact import fingerprint

DATA_VERSION_TAG = "dagster/data_version"
MAX_RECORDS = 10_000  # the most that Dagster fetches at once
PARTITIONS = {pool: dg.DynamicPartitionsDefinition(name=f"{pool}_experiments") for pool in POOLS}

_SCHEMA = dg.TableSchema([dg.TableColumn("setting", "TEXT"), dg.TableColumn("value", "JSON")])
SPECS = {
    pool: dg.AssetSpec(
        f"{pool}_specs",
        description="One partition is an experiment as its file, or the built-in one, defines it.",
        group_name="training",
        partitions_def=partitions,
        kinds={"yaml"},
        metadata={"dagster/column_schema": _SCHEMA},
    )
    for pool, partitions in PARTITIONS.items()
}


def sync_partitions(instance: dg.DagsterInstance, state: State) -> None:
    """One partition for each experiment that no asset of the job `refresh` holds."""
    catalogue = state.catalogue
    for pool, partitions in PARTITIONS.items():
        own = {name: catalogue[name] for name in state.held_in(pool)}
        instance.add_dynamic_partitions(str(partitions.name), list(own))
        for name in set(instance.get_dynamic_partitions(str(partitions.name))) - set(own):
            if name in catalogue.experiments or not catalogue.mistakes:  # a file with a mistake may be hiding it
                instance.delete_dynamic_partition(str(partitions.name), name)
        _observe(instance, SPECS[pool].key, own)


def _observe(instance: dg.DagsterInstance, key: dg.AssetKey, defined: dict[str, Experiment]) -> None:
    """Record the definitions that are new or have changed."""
    newest_first = instance.fetch_observations(key, MAX_RECORDS).records
    events = (record.asset_observation for record in reversed(newest_first))
    seen = {event.partition: event.tags[DATA_VERSION_TAG] for event in events if event}
    for name, experiment in defined.items():
        settings = experiment.model_dump(mode="json")
        if seen.get(name) != (version := fingerprint(settings)):
            rows = [dg.TableRecord({"setting": each, "value": json.dumps(value)}) for each, value in settings.items()]
            preview: Metadata = {"preview": dg.MetadataValue.table(rows, _SCHEMA)}
            tags = {DATA_VERSION_TAG: version, f"{DATA_VERSION_TAG}_is_user_provided": "true"}
            instance.report_runless_asset_event(dg.AssetObservation(key, partition=name, metadata=preview, tags=tags))
