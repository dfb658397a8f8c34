"""One fold of the SVM study, beside a plain scikit-learn pipeline for each descriptor, both on one core.

python -m benchmarks.svm_speed
"""

import time

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, OneClassSVM
from threadpoolctl import threadpool_limits

from odor_pipeline.models import svm
from odor_pipeline.models.pca import reducer


class OneClass(ClassifierMixin, BaseEstimator):
    """Trains on the majority class, and calls its outliers the minority."""

    def __init__(self, nu: float = 0.5) -> None:
        self.nu = nu

    def fit(self, x: np.ndarray, y: np.ndarray) -> OneClass:
        self.classes_, self.majority_ = np.unique(y), y.mean() > 0.5
        self.svm_ = OneClassSVM(nu=self.nu, gamma=1 / x.var(0).sum()).fit(x[y == self.majority_])
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return (self.svm_.predict(x) == 1) == self.majority_


def plain_predict(x: np.ndarray, y: np.ndarray, x_test: np.ndarray, scale: bool, inner: list) -> dict[str, np.ndarray]:
    answers = {}
    for kind, model, setting in [("binary", SVC(class_weight="balanced"), "C"), ("one_class", OneClass(), "nu")]:
        pipeline = Pipeline([("reduce", reducer(scale, x.shape)), ("svm", model)])
        search = GridSearchCV(pipeline, {f"svm__{setting}": svm.GRIDS[kind]}, scoring="f1", cv=inner)
        answers[kind] = np.stack([search.fit(x, labels == 1).predict(x_test) for labels in y.T], axis=1)
    return answers


def main() -> None:
    from benchmarks.measure import stored
    from odor_pipeline.experiments.materials import UNSCALED, cohorts
    from odor_pipeline.experiments.study import inner_splits

    materials = stored("gslf", "benchmark_spectra", "benchmark_mordred", "benchmark_fps")
    (cohort,) = cohorts(materials, "spectra", ["mordred", "ecfp6_counts"])
    y, test = cohort.y[:, np.argsort(-cohort.y.sum(0))[:80:10]], np.arange(len(cohort.y)) % 10 == 0
    for name in ("mordred", "ecfp6_counts", "spectrum"):
        x, results = cohort.representations[name], []
        for predict in (svm.predict, plain_predict):
            began = time.process_time()
            with threadpool_limits(1):
                answers = predict(x[~test], y[~test], x[test], name not in UNSCALED, inner_splits((~test).sum(), 0))
            results.append((time.process_time() - began, np.array(list(answers.values()))))
        (ours, first), (plain, second) = results
        differing = f"{(first != second).sum()} of {first.size:,} answers differ"
        print(
            f"{name:<13} {y.shape[1]} descriptors: {ours:.1f} s, plain {plain:.1f} s, {plain / ours:.1f}x; {differing}"
        )


if __name__ == "__main__":
    main()
