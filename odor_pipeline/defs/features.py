"""Stage 3: representations. Each exists twice, so that inbox data leave the benchmarks fresh; both share one cache."""

import dagster as dg

from odor_pipeline.defs.cleaning import BENCHMARKS, curated, gslf, observations
from odor_pipeline.defs.options import OTHER_SERVED, PERCEPTION, SERVED_MODEL, options
from odor_pipeline.defs.resources import Results, WarehouseResource
from odor_pipeline.defs.sources import inbox, names, raw_massbank, raw_qcm
from odor_pipeline.steps import features, own_files


@dg.asset(group_name="features", deps=[curated], **options(features.curated_hume, SERVED_MODEL))
def curated_hume(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of `curated`. The view `features` has its descriptors from mol-hume."""
    yield from warehouse.materialize(context, features.curated_hume)


@dg.asset(group_name="features", deps=[curated], **options(features.curated_fps, SERVED_MODEL))
def curated_fps(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of `curated`. The view `features` has its Morgan, atom-pair and path fingerprints."""
    yield from warehouse.materialize(context, features.curated_fps)


@dg.asset(group_name="features", deps=[curated], **options(features.curated_graphs, OTHER_SERVED))
def curated_graphs(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of `curated`. The view `features` has its graph of atoms and bonds."""
    yield from warehouse.materialize(context, features.curated_graphs)


@dg.asset(group_name="features", deps=[curated, raw_massbank, inbox], **options(features.curated_spectra, OTHER_SERVED))
def curated_spectra(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of `curated` and its mean mass spectrum, from MassBank and the inbox.

    Those molecules' labels come with it, as the data set `with_spectra`.
    """
    yield from warehouse.materialize(context, features.curated_spectra)


@dg.asset(group_name="features", deps=[curated, raw_qcm, inbox], **options(features.qcm_vectors, OTHER_SERVED))
def qcm_vectors(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a compound's mean base-to-peak response on one sensor array.

    Those compounds' labels come with it, as the data set `with_qcm`.
    """
    yield from warehouse.materialize(context, features.qcm_vectors)


@dg.asset(group_name="features", deps=[curated_spectra, qcm_vectors], **options(features.curated_mordred))
def curated_mordred(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of `curated` with a spectrum or QCM vector. The view `features` has its Mordred
    descriptors.

    Mordred is a hundred times slower than mol-hume, and only the comparison of representations needs it here.
    """
    yield from warehouse.materialize(context, features.curated_mordred)


@dg.asset(group_name="features", deps=[observations], **options(features.observed_features, PERCEPTION))
def observed_features(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of `observations`. The view `features` has its descriptors and Morgan counts."""
    yield from warehouse.materialize(context, features.observed_features)


@dg.asset(group_name="features", deps=[names, inbox], **options(own_files.own_features))
def own_features(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a row of a table or array that an experiment names among its features. No served model reads these."""
    yield from warehouse.materialize(context, own_files.own_features)


@dg.asset(group_name="features", deps=BENCHMARKS, **options(features.benchmark_hume))
def benchmark_hume(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of a benchmark. The view `features` has its descriptors from mol-hume."""
    yield from warehouse.materialize(context, features.benchmark_hume)


@dg.asset(group_name="features", deps=BENCHMARKS, **options(features.benchmark_fps))
def benchmark_fps(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of a benchmark. The view `features` has its Morgan, atom-pair and path fingerprints."""
    yield from warehouse.materialize(context, features.benchmark_fps)


@dg.asset(group_name="features", deps=BENCHMARKS, **options(features.benchmark_graphs))
def benchmark_graphs(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of a benchmark. The view `features` has its graph of atoms and bonds."""
    yield from warehouse.materialize(context, features.benchmark_graphs)


@dg.asset(group_name="features", deps=BENCHMARKS, **options(features.benchmark_mordred))
def benchmark_mordred(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of a benchmark. The view `features` has its 1,613 descriptors from Mordred."""
    yield from warehouse.materialize(context, features.benchmark_mordred)


@dg.asset(group_name="features", deps=[gslf, raw_massbank], **options(features.benchmark_spectra))
def benchmark_spectra(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule of `gslf` and its mean MassBank spectrum."""
    yield from warehouse.materialize(context, features.benchmark_spectra)
