"""Our features and our predictor, for scikit-learn's `Pipeline` and `cross_val_score`.

`X` is a list or one column of molecules, each a SMILES, an InChI or an RDKit molecule. One that cannot be read is an
error, since a step of a pipeline may drop no row.
"""

import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from odor_pipeline.curation.structures import canonical, inchikey, skeleton
from odor_pipeline.errors import OdorError, unknown
from odor_pipeline.evaluation import splits
from odor_pipeline.evaluation.crossval import Problem, cross_validate
from odor_pipeline.experiments.catalogue import described
from odor_pipeline.experiments.definition import ModelExperiment
from odor_pipeline.features.molecular import FEATURIZERS, featurize
from odor_pipeline.model_choice import open_model
from odor_pipeline.models.ensemble import Ensemble, Prediction
from odor_pipeline.models.inputs import Inputs, Matrix
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.tables.read import as_written
from odor_pipeline.targets import TARGETS


class MoleculeFeatures(TransformerMixin, BaseEstimator):
    """Representations side by side, unscaled. A descriptor that is undefined for a molecule is NaN."""

    def __init__(self, features: Sequence[str] = ("hume", "morgan", "atom_pairs")) -> None:
        self.features = features

    def fit(self, X: Any, y: Any = None) -> Self:
        self.features_ = _representations(self.features, [name for name in FEATURIZERS if name != "graph"])
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        matrices: list[Any] = _matrices(self.features_, _structures(X))
        values = np.hstack([each.toarray() if sparse.issparse(each) else each for each in matrices])
        return np.where(np.isfinite(values), values, np.nan)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"{name}_{each}" for name in self.features_ for each in FEATURIZERS[name].names()], object)


class OdorEmbeddings(TransformerMixin, BaseEstimator):
    """The embeddings of a model that is trained already: the served one, or a file, an experiment or a version.

    That model has seen its own training molecules' odors. To cross-validate on those, put an `OdorPredictor` in this
    step's place, which learns its embeddings inside each fold.
    """

    def __init__(self, model: str | Path | None = None) -> None:
        self.model = model

    def fit(self, X: Any, y: Any = None) -> Self:
        self.predictor_ = open_model(self.model)
        self.features_ = self.predictor_.features
        self.names_ = _embedding_names(len(self.predictor_.model.arrays["map/centre"]))
        if y is not None and set(_skeletons(_structures(X))) & self.predictor_.trained_on():
            warnings.warn("the model was trained on some of these molecules, so their scores flatter it", stacklevel=2)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        matrices = _matrices(self.features_, _structures(X))
        return self.predictor_.predicted(dict(zip(self.features_, matrices))).embeddings

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return self.names_


class OdorPredictor(ClassifierMixin, TransformerMixin, BaseEstimator):
    """The served model's recipe, trained on your labels alone. Its parameters are an experiment's keys.

    `y` has two classes, or a column of 1, 0 or NaN for each descriptor. `X` may also be a matrix of numbers, such as an
    earlier step gives. Calibration and thresholds come from `folds` inner folds; `transform` gives the embeddings.
    """

    def __init__(
        self,
        preset: str = "default",
        features: Sequence[str] | None = None,
        members: Sequence[Any] | None = None,
        folds: int = 5,
        seed: int = 0,
    ) -> None:
        self.preset, self.features, self.members, self.folds, self.seed = preset, features, members, folds, seed

    def fit(self, X: Any, y: Any) -> Self:
        chosen = {name: value for name, value in self.get_params().items() if value is not None}
        if self.features is not None:
            chosen["features"] = _representations(self.features, list(FEATURIZERS))
        try:
            self.settings_ = ModelExperiment.model_validate({"dataset": "gslf", **chosen})  # it allows every feature
        except ValidationError as error:
            raise OdorError(described(error)) from error
        if self.settings_.teacher:
            raise OdorError("preset: `fast` is for experiments; choose `default` or `thorough`")
        self.classes_, labels = _classes_and_labels(y)
        self.takes_numbers_ = _is_numbers(X)
        if self.takes_numbers_:
            inputs = self._numbers(X, fitting=True)
            groups = np.arange(len(inputs))
        else:
            structures = _structures(X)
            inputs, groups = self._featurized(structures), np.array(_skeletons(structures))
        if len(inputs) != len(labels):
            raise OdorError(f"X has {len(inputs):,} rows, and y has {len(labels):,}")
        split = splits.Split(splits.stratified_groups(labels, groups, self.folds), [], list(range(self.folds)))
        problem = Problem(TARGETS["presence"], inputs, labels, split, self.settings_.members, self.seed)
        self.arrays_ = cross_validate(problem, label=None).model
        self.width_ = Ensemble(problem.members, self.arrays_, problem.target)(inputs[np.arange(1)]).embeddings.shape[1]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each class, or for each descriptor."""
        p = self._predicted(X).values
        return p if self.classes_.ndim == 2 else np.c_[1 - p, p]

    def predict(self, X: Any) -> np.ndarray:
        """By the thresholds with the best F1 on the inner folds."""
        called = (self._predicted(X).values >= self.arrays_["calibration/thresholds"]).astype(int)
        return called if self.classes_.ndim == 2 else self.classes_[called[:, 0]]

    def transform(self, X: Any) -> np.ndarray:
        self.get_feature_names_out()  # which refuses a model with no network
        return self._predicted(X).embeddings

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return _embedding_names(self.width_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.classifier_tags.multi_label = False, True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _predicted(self, X: Any) -> Prediction:
        check_is_fitted(self)
        inputs = self._numbers(X, fitting=False) if self.takes_numbers_ else self._featurized(_structures(X))
        return Ensemble(self.settings_.members, self.arrays_, TARGETS["presence"])(inputs)

    def _numbers(self, X: Any, fitting: bool) -> Inputs:
        x = validate_data(self, X, reset=fitting, accept_sparse=True, dtype=np.float32, ensure_all_finite=False)
        return Inputs.of([x.toarray() if sparse.issparse(x) else x])

    def _featurized(self, structures: list[str]) -> Inputs:
        return Inputs.of(_matrices(self.settings_.features, structures))


def _representations(chosen: Sequence[str], offered: list[str]) -> list[str]:
    names = [chosen] if isinstance(chosen, str) else list(chosen)
    for name in names:
        if name not in offered:
            raise unknown("representation", name, offered)
    return names


def _embedding_names(width: int) -> np.ndarray:
    if not width:
        raise OdorError("this model has no network, and so no embeddings")
    return np.array([f"embedding_{position}" for position in range(width)], object)


def _classes_and_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """A missing value is unknown."""
    table = pd.DataFrame(y.toarray() if sparse.issparse(y) else y)
    if table.shape[1] == 1:
        numbers, classes = pd.factorize(table.iloc[:, 0], sort=True)
        if len(classes) == 2:
            return np.array(classes.tolist()), np.where(numbers < 0, np.nan, numbers)[:, None].astype(np.float32)
    elif (table.isna() | (table == 0) | (table == 1)).all(axis=None):
        return np.tile([0, 1], (table.shape[1], 1)), table.astype("Float32").to_numpy(np.float32, na_value=np.nan)
    raise OdorError("y must have two classes, or a column of 1 and 0 for each descriptor, as MultiLabelBinarizer gives")


def _is_numbers(X: Any) -> bool:
    return bool(sparse.issparse(X)) or all(map(pd.api.types.is_numeric_dtype, pd.DataFrame(X).dtypes))


def _structures(X: Any) -> list[str]:
    column = np.asarray(X, object)
    if not column.size or column.shape not in [(column.size,), (column.size, 1)]:
        raise OdorError(f"X must be a list or one column of molecules, and has the shape {column.shape}")
    structures = []
    for row, each in enumerate(map(as_written, column.ravel())):
        try:
            structures.append(canonical(each if isinstance(each, str) else ""))
        except OdorError as error:
            raise OdorError(f"row {row} of X, {str(each)[:60]!r}: {error}") from error
    return structures


def _skeletons(structures: list[str]) -> list[str]:
    return [skeleton(inchikey(each)) for each in structures]


def _matrices(features: Sequence[str], structures: list[str]) -> list[Matrix]:
    matrices = []
    for name in features:
        batches = parallel_map(partial(featurize, name), batched(structures, 4 * FEATURIZERS[name].batch), local=True)
        matrices.append(FEATURIZERS[name].matrix([vector for batch in batches for vector in batch]))
    return matrices
