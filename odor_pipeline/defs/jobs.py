"""The jobs: `refresh`, and one for each pool of partitioned experiments."""

import dagster as dg

from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.steps.state import ASSETS, POOLS

PARTITIONED = [name for pool in POOLS for name in ASSETS[pool]]
REFRESHED = [name for name in STEPS if name not in PARTITIONED]

refresh = dg.define_asset_job(
    "refresh",
    dg.AssetSelection.assets(*REFRESHED),
    description="Bring the served models and the default assets up to date, the structure model first. "
    "A result whose inputs, settings and code are unchanged is reused. "
    "It starts no partitioned experiment, and needs none, though the UI warns while there are none.",
)

EXPERIMENT_JOBS = {
    pool: dg.define_asset_job(
        f"{pool}_experiments",
        dg.AssetSelection.assets(*ASSETS[pool]),
        description="Train and score experiments, one partition each. Run `refresh` first, for their inputs.",
    )
    for pool in POOLS
}
