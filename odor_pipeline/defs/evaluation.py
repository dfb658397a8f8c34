"""Stage 6: held-out scores, the baselines that promotion holds them to, and the comparison of all experiments."""

import dagster as dg

from odor_pipeline.defs import training
from odor_pipeline.defs.options import BASELINE, LAST, OTHER_BASELINE, OTHER_SERVED, PERCEPTION, SERVED_MODEL, options
from odor_pipeline.defs.partitions import PARTITIONS
from odor_pipeline.defs.resources import Results, WarehouseResource
from odor_pipeline.errors import OdorError
from odor_pipeline.steps import baselines, comparison, experiments
from odor_pipeline.steps.state import Place, State


@dg.asset(group_name="evaluation", deps=["structure_model"], **options(experiments.structure_scores, SERVED_MODEL))
def structure_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The structure model's held-out scores, with intervals, and its card. Its version is a prediction's
    `model_version`.
    """
    yield from warehouse.materialize(context, experiments.structure_scores)


@dg.asset(group_name="evaluation", deps=["spectrum_model"], **options(experiments.spectrum_scores, OTHER_SERVED))
def spectrum_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The spectrum model's held-out scores, with intervals, and its card."""
    yield from warehouse.materialize(context, experiments.spectrum_scores)


@dg.asset(group_name="evaluation", deps=["qcm_models"], **options(experiments.qcm_scores, OTHER_SERVED))
def qcm_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """Each sensor array's model's held-out scores, with intervals, and its card."""
    yield from warehouse.materialize(context, experiments.qcm_scores)


@dg.asset(group_name="evaluation", deps=["perception_model"], **options(experiments.perception_scores, PERCEPTION))
def perception_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The perception model's held-out scores for each quantity, and how often its intervals held. Its version is a
    prediction's `perception_version`.
    """
    yield from warehouse.materialize(context, experiments.perception_scores)


@dg.asset(group_name="evaluation", deps=["blend_model"], **options(experiments.blend_scores, PERCEPTION))
def blend_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The blend model's held-out scores. Its version is a prediction's `blend_version`."""
    yield from warehouse.materialize(context, experiments.blend_scores)


@dg.asset(group_name="evaluation", deps=["routine_models"], **options(experiments.routine_scores))
def routine_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The held-out scores of the experiments that `settings.yaml` lists."""
    yield from warehouse.materialize(context, experiments.routine_scores)


@dg.asset(
    group_name="evaluation",
    deps=[training.benchmark_models],
    partitions_def=PARTITIONS["benchmark"],
    **options(experiments.benchmark_scores),
)
def benchmark_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One partition is the held-out scores of an experiment on a benchmark."""
    yield from warehouse.materialize(context, experiments.benchmark_scores)


@dg.asset(
    group_name="evaluation",
    deps=[training.curated_models],
    partitions_def=PARTITIONS["curated"],
    **options(experiments.curated_scores),
)
def curated_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One partition is the held-out scores of an experiment on `curated`, `observations` or `blends`."""
    yield from warehouse.materialize(context, experiments.curated_scores)


@dg.asset(
    group_name="evaluation",
    deps=[training.own_models],
    partitions_def=PARTITIONS["own"],
    **options(experiments.own_scores),
)
def own_scores(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One partition is the held-out scores of an experiment on the user's own data set or features."""
    yield from warehouse.materialize(context, experiments.own_scores)


@dg.asset(
    group_name="evaluation",
    deps=[
        structure_scores,
        spectrum_scores,
        qcm_scores,
        perception_scores,
        blend_scores,
        routine_scores,
        benchmark_scores,
        curated_scores,
        own_scores,
    ],
    **options(comparison.leaderboard, LAST),
)
def leaderboard(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is an experiment that has run: its main scores, and whether they are stale.

    Compare only those on the same data set and split.
    """
    yield from warehouse.materialize(context, comparison.leaderboard)


def _baseline_inputs(state: State, place: Place) -> list[str]:
    try:
        return baselines.inputs_of(state, place)
    except OdorError:
        return []


def baseline_assets(state: State) -> list[dg.AssetsDefinition]:
    """Each depends on the pinned sources that this home's experiment for it reads."""

    @dg.asset(
        group_name="evaluation",
        deps=_baseline_inputs(state, "structure"),
        **options(baselines.structure_baseline, BASELINE),
    )
    def structure_baseline(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
        """The structure model's experiment on the pinned sources alone, which each candidate is compared with."""
        yield from warehouse.materialize(context, baselines.structure_baseline)

    @dg.asset(
        group_name="evaluation",
        deps=_baseline_inputs(state, "spectrum"),
        **options(baselines.spectrum_baseline, OTHER_BASELINE),
    )
    def spectrum_baseline(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
        """The spectrum model's experiment on the pinned sources alone, which each candidate is compared with."""
        yield from warehouse.materialize(context, baselines.spectrum_baseline)

    return [structure_baseline, spectrum_baseline]
