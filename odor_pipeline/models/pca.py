"""Debnath et al.'s preprocessing: min-max scaling where they use it, then PCA to 95% of the variance."""

from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler

VARIANCE = 0.95


def reducer(scale: bool, shape: tuple[int, ...]) -> Pipeline:
    """Unfitted. A descriptor that is undefined for a molecule takes its mean among the training molecules."""
    solver = "covariance_eigh" if 2 * shape[0] > shape[1] else "full"  # the same result, by the faster way
    scaling = [SimpleImputer(keep_empty_features=True), MinMaxScaler(clip=True)] if scale else []
    return make_pipeline(*scaling, PCA(VARIANCE, svd_solver=solver))
