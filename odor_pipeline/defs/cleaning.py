"""Stage 2: data sets of molecules and their odor descriptors, ratings and measurements."""

import dagster as dg

from odor_pipeline.defs.options import PERCEPTION, SERVED_MODEL, options
from odor_pipeline.defs.resources import Results, WarehouseResource
from odor_pipeline.defs.sources import (
    CATALOGUES,
    OBSERVED,
    inbox,
    names,
    raw_dream_blends,
    raw_goodscents,
    raw_leffingwell,
    raw_openpom,
    raw_pommix,
)
from odor_pipeline.steps import blends as blend_steps
from odor_pipeline.steps import cleaning, own_files
from odor_pipeline.steps import observations as observed


@dg.asset(group_name="cleaning", deps=[raw_goodscents, raw_leffingwell], **options(cleaning.gslf))
def gslf(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is one of Xie et al.'s 5,788 molecules, from GoodScents and Leffingwell by the published recipe.

    It is a fixed benchmark. The served model does not train on it, but on `curated`, which takes the same two
    catalogues, adds the other sources and the inbox, and merges synonyms.
    """
    yield from warehouse.materialize(context, cleaning.gslf)


@dg.asset(group_name="cleaning", deps=[raw_openpom], **options(cleaning.openpom))
def openpom(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of OpenPOM's benchmark, as published."""
    yield from warehouse.materialize(context, cleaning.openpom)


@dg.asset(group_name="cleaning", deps=[raw_leffingwell], **options(cleaning.leffingwell))
def leffingwell(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of Leffingwell's benchmark table, with its published split."""
    yield from warehouse.materialize(context, cleaning.leffingwell)


@dg.asset(group_name="cleaning", deps=[*CATALOGUES, inbox], **options(cleaning.curated, SERVED_MODEL))
def curated(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule from any catalogue or the inbox, with synonyms merged. The served model trains on these.

    It is not made from `gslf`, the fixed benchmark of 5,788 molecules, but from the same two catalogues and more,
    and it grows with the inbox.
    """
    yield from warehouse.materialize(context, cleaning.curated)


@dg.asset(group_name="cleaning", deps=[*OBSERVED, inbox], **options(observed.observations, PERCEPTION))
def observations(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a rating or measurement of a molecule, with its unit, concentration and source. The perception model
    trains on these, the inbox's among them.
    """
    yield from warehouse.materialize(context, observed.observations)


@dg.asset(group_name="cleaning", deps=[raw_dream_blends, raw_pommix, inbox], **options(blend_steps.blends, PERCEPTION))
def blends(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is an ingredient of a blend that was rated or compared, the inbox's among them."""
    yield from warehouse.materialize(context, blend_steps.blends)


@dg.asset(group_name="cleaning", deps=[*CATALOGUES, names, inbox], **options(own_files.own_datasets))
def own_datasets(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of a table that an experiment names as its data set. No served model trains on these.

    The catalogues say which words are descriptors, and the inbox gives only the user's names.
    """
    yield from warehouse.materialize(context, own_files.own_datasets)


BENCHMARKS = [gslf, openpom, leffingwell]
