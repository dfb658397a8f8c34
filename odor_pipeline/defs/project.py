"""All the definitions, for one home."""

import dagster as dg

from odor_pipeline.defs import analysis, cleaning, evaluation, features, serving, sources, training
from odor_pipeline.defs.automation import daily_refresh, experiment_sensor, inbox_sensor
from odor_pipeline.defs.jobs import EXPERIMENT_JOBS, refresh
from odor_pipeline.defs.partitions import SPECS
from odor_pipeline.defs.resources import HomeResource, WarehouseResource
from odor_pipeline.steps.state import State

STAGES = [sources, cleaning, features, analysis, training, evaluation, serving]


def project(state: State) -> dg.Definitions:
    home = HomeResource(root=str(state.home.root))
    return dg.Definitions(
        assets=[
            *dg.load_assets_from_modules(STAGES),
            *training.refreshed_models(state),
            *evaluation.baseline_assets(state),
            *SPECS.values(),
        ],
        jobs=[refresh, *EXPERIMENT_JOBS.values()],
        sensors=[inbox_sensor, experiment_sensor],
        schedules=[daily_refresh],
        resources={"home": home, "warehouse": WarehouseResource(home=home)},
        executor=dg.in_process_executor,  # a step in a process of its own would spend seconds on imports
    )
