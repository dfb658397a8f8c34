"""Stage 7: promotion, and the files that `odor predict` reads."""

import dagster as dg

from odor_pipeline.defs import evaluation, sources
from odor_pipeline.defs.options import AFTER_SERVED, OTHER_SERVED, PERCEPTION, SERVED_MODEL, options
from odor_pipeline.defs.resources import Results, WarehouseResource
from odor_pipeline.steps import serving, student


@dg.asset(
    group_name="serving",
    deps=["structure_model", evaluation.structure_scores, "structure_baseline", sources.names, sources.inbox],
    **options(serving.served_model, SERVED_MODEL),
)
def served_model(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The model that `odor predict` uses. A retrained one takes its place only if it does about as well as the best
    before it and as the baseline: on the whole, on each descriptor, and in calibration.

    A refusal sets the new inbox files aside and ends the run. The next refresh goes on without them. The
    served file also holds the names, the inbox's among them.
    """
    yield from warehouse.materialize(context, serving.served_model)


@dg.asset(
    group_name="serving",
    deps=["perception_model", evaluation.perception_scores, served_model],
    **options(serving.served_perception, PERCEPTION),
)
def served_perception(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The perception model in the served model's file. A retrained one takes its place only if it does about as well
    as the best before it, and on each quantity as one that was given no ratings from the inbox.
    """
    yield from warehouse.materialize(context, serving.served_perception)


@dg.asset(
    group_name="serving",
    deps=["blend_model", evaluation.blend_scores, served_perception],
    **options(serving.served_blend, PERCEPTION),
)
def served_blend(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The blend model in the served model's file, which `odor blend` uses. It is judged as the perception model is."""
    yield from warehouse.materialize(context, serving.served_blend)


@dg.asset(
    group_name="serving",
    deps=["spectrum_model", evaluation.spectrum_scores, "spectrum_baseline"],
    **options(serving.served_spectrum, OTHER_SERVED),
)
def served_spectrum(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The model that `odor predict --spectrum` uses. A retrained one takes its place only if it scores about as
    well.
    """
    yield from warehouse.materialize(context, serving.served_spectrum)


@dg.asset(group_name="serving", deps=["qcm_models", evaluation.qcm_scores], **options(serving.served_qcm, OTHER_SERVED))
def served_qcm(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a sensor array's model, which `odor predict --qcm` uses. It must beat chance."""
    yield from warehouse.materialize(context, serving.served_qcm)


@dg.asset(group_name="serving", deps=[served_model, served_perception], **options(student.fast_model, AFTER_SERVED))
def fast_model(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """A student on fingerprints alone, which learns what the served structure and perception models say of generated
    analogues of their molecules. It is checked against them on others.
    """
    yield from warehouse.materialize(context, student.fast_model)


@dg.asset(group_name="serving", deps=[fast_model], **options(student.served_fast, AFTER_SERVED))
def served_fast(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """The student in the served model's file, which `--fast` and `odor find -i` use. A file holds only a student of
    its own models, and only one that passed its check.
    """
    yield from warehouse.materialize(context, student.served_fast)
