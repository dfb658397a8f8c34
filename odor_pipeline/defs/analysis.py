"""Stage 4: word vectors, descriptor groups, PCA and clusters."""

import dagster as dg

from odor_pipeline.defs.cleaning import BENCHMARKS, curated
from odor_pipeline.defs.features import curated_fps, curated_mordred, curated_spectra, qcm_vectors
from odor_pipeline.defs.options import options
from odor_pipeline.defs.resources import Results, WarehouseResource
from odor_pipeline.defs.sources import CATALOGUES
from odor_pipeline.steps import analysis


@dg.asset(group_name="analysis", deps=CATALOGUES, **options(analysis.fasttext))
def fasttext(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """A FastText model of the catalogues' free-text odor descriptions. One row is a word of those descriptions."""
    yield from warehouse.materialize(context, analysis.fasttext)


@dg.asset(group_name="analysis", deps=[fasttext, curated], **options(analysis.curated_groups))
def curated_groups(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is the group of a descriptor of `curated`, for one number of groups from 4 to 7, by its word vector."""
    yield from warehouse.materialize(context, analysis.curated_groups)


@dg.asset(group_name="analysis", deps=[fasttext, *BENCHMARKS], **options(analysis.benchmark_groups))
def benchmark_groups(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is the group of a benchmark's descriptor, for one number of groups from 4 to 7, by its word vector."""
    yield from warehouse.materialize(context, analysis.benchmark_groups)


@dg.asset(
    group_name="analysis",
    deps=[curated, curated_spectra, qcm_vectors, curated_mordred, curated_fps],
    **options(analysis.pca),
)
def pca(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a representation of one cohort of measured molecules, and its components for 95% of the variance."""
    yield from warehouse.materialize(context, analysis.pca)


@dg.asset(group_name="analysis", deps=[pca, curated], **options(analysis.feature_clusters))
def feature_clusters(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a molecule's cluster in the principal components of one representation."""
    yield from warehouse.materialize(context, analysis.feature_clusters)
