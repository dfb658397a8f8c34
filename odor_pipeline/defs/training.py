"""Stage 5: fitted models and their held-out predictions."""

import dagster as dg

from odor_pipeline.defs import analysis, cleaning, features, sources
from odor_pipeline.defs.options import OTHER_SERVED, PERCEPTION, SERVED_MODEL, options
from odor_pipeline.defs.partitions import PARTITIONS, SPECS
from odor_pipeline.defs.resources import Results, WarehouseResource
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.definition import sources_needed
from odor_pipeline.sources.published import LABEL_ASSETS
from odor_pipeline.steps import experiments, teacher
from odor_pipeline.steps.state import Place, State

# What each asset depends on while it holds no experiment, or a file has a mistake that its step will report.
_USUAL_INPUTS: dict[Place, set[str]] = {
    "structure": {"curated", "curated_hume", "curated_fps"},
    "spectrum": {"curated_spectra", "raw_massbank"},
    "qcm": {"qcm_vectors"},
    "perception": {"observations", "observed_features", "structure_model"},
    "blend": {"blends", "structure_model", "perception_model"},
    "routine": set(),
}


def _inputs(state: State, place: Place) -> list[str]:
    try:
        held = [state.definition(name) for name in state.held_in(place)]
    except OdorError:
        held = []
    held = [each for each in held if not state.options.left_out(sources_needed(each))]
    return sorted({asset for each in held for asset in experiments.inputs_of(each)} or _USUAL_INPUTS[place])


@dg.asset(
    group_name="training",
    deps=[*LABEL_ASSETS, sources.raw_massbank],
    **options(teacher.spectrum_teacher, OTHER_SERVED),
)
def spectrum_teacher(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule with a spectrum in MassBank. Structure models, each blind to two folds, give it the
    probabilities that the spectrum model learns from.
    """
    yield from warehouse.materialize(context, teacher.spectrum_teacher)


def refreshed_models(state: State) -> list[dg.AssetsDefinition]:
    """The models that a refresh trains. Each depends on just what this home's experiment for it reads."""

    @dg.asset(
        group_name="training",
        deps=_inputs(state, "structure"),
        **options(experiments.structure_model, SERVED_MODEL),
    )
    def structure_model(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
        """The candidate for `odor predict`: an ensemble that predicts odor descriptors from a structure.

        It is the experiment `predictor-curated`, or the one that `odor serve` last chose.
        """
        yield from warehouse.materialize(context, experiments.structure_model)

    @dg.asset(
        group_name="training",
        deps=_inputs(state, "spectrum"),
        **options(experiments.spectrum_model, OTHER_SERVED),
    )
    def spectrum_model(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
        """The candidate for `odor predict --spectrum`: the experiment `predictor-spectra`."""
        yield from warehouse.materialize(context, experiments.spectrum_model)

    @dg.asset(group_name="training", deps=_inputs(state, "qcm"), **options(experiments.qcm_models, OTHER_SERVED))
    def qcm_models(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
        """A candidate for `odor predict --qcm` for each sensor array that has measured 40 labelled compounds."""
        yield from warehouse.materialize(context, experiments.qcm_models)

    @dg.asset(
        group_name="training",
        deps=_inputs(state, "perception"),
        **options(experiments.perception_model, PERCEPTION),
    )
    def perception_model(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
        """The candidate for intensity, pleasantness, ratings, thresholds and volatility: `perception-served`.

        It learns from the structure model's held-out probabilities, and from descriptors.
        """
        yield from warehouse.materialize(context, experiments.perception_model)

    @dg.asset(group_name="training", deps=_inputs(state, "blend"), **options(experiments.blend_model, PERCEPTION))
    def blend_model(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
        """The candidate for `odor blend`: the experiment `blend-served`, on every rated blend and pair."""
        yield from warehouse.materialize(context, experiments.blend_model)

    @dg.asset(group_name="training", deps=_inputs(state, "routine"), **options(experiments.routine_models))
    def routine_models(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
        """The other experiments that each refresh keeps up to date, by `settings.yaml`: by default, two studies."""
        yield from warehouse.materialize(context, experiments.routine_models)

    return [structure_model, spectrum_model, qcm_models, perception_model, blend_model, routine_models]


@dg.asset(
    group_name="training",
    deps=[
        SPECS["benchmark"],
        *cleaning.BENCHMARKS,
        features.benchmark_hume,
        features.benchmark_fps,
        features.benchmark_graphs,
        features.benchmark_mordred,
        features.benchmark_spectra,
        analysis.benchmark_groups,
        sources.raw_goodscents,
        sources.raw_leffingwell,
    ],
    partitions_def=PARTITIONS["benchmark"],
    **options(experiments.benchmark_models),
)
def benchmark_models(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One partition is an experiment on a benchmark: its model or SVMs, and their held-out predictions. It reads
    only those of the inputs that its settings name.

    Materialize all, on the whole graph, starts a backfill of every partition: hours for the built-in experiments. The
    job `refresh` starts none of them.
    """
    yield from warehouse.materialize(context, experiments.benchmark_models)


@dg.asset(
    group_name="training",
    deps=[
        SPECS["curated"],
        cleaning.curated,
        cleaning.observations,
        features.observed_features,
        cleaning.blends,
        "structure_model",
        "perception_model",
        features.curated_hume,
        features.curated_fps,
        features.curated_graphs,
        features.curated_mordred,
        features.curated_spectra,
        features.qcm_vectors,
        analysis.curated_groups,
        sources.raw_goodscents,
        sources.raw_leffingwell,
        sources.raw_massbank,
        sources.raw_receptors,
        sources.starter,
        spectrum_teacher,
    ],
    partitions_def=PARTITIONS["curated"],
    **options(experiments.curated_models),
)
def curated_models(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One partition is an experiment on `curated`, `observations` or `blends`: its model or SVMs, and their held-out
    predictions. It reads only those of the inputs that its settings name.

    Materialize all, on the whole graph, starts a backfill of every partition: hours for the built-in experiments. The
    job `refresh` starts none of them.
    """
    yield from warehouse.materialize(context, experiments.curated_models)


@dg.asset(
    group_name="training",
    deps=[
        SPECS["own"],
        cleaning.own_datasets,
        features.own_features,
        *cleaning.BENCHMARKS,
        cleaning.curated,
        sources.starter,
    ],
    partitions_def=PARTITIONS["own"],
    **options(experiments.own_models),
)
def own_models(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One partition is an experiment that names a data set or features of the user's own: its model, and its held-out
    predictions. It reads only those of the inputs that its settings name, and computes any other features itself.
    """
    yield from warehouse.materialize(context, experiments.own_models)
