"""Compare representations by how well SVMs predict descriptors, and groups of descriptors, from them."""

from functools import partial

import numpy as np
import pandas as pd

from odor_pipeline.evaluation import metrics, splits
from odor_pipeline.evaluation.significance import paired_tests
from odor_pipeline.experiments.definition import MIN_QCM_MOLECULES, Study
from odor_pipeline.experiments.materials import FINGERPRINTS, Cohort, Materials, cohorts
from odor_pipeline.models import svm
from odor_pipeline.parallel import parallel_map
from odor_pipeline.progress import track

SCORES = ["f1", "recall", "false_positive_rate", "always_yes_f1"]
MIN_MOLECULES = 6  # to fill a test fold and the inner folds


def run(name: str, study: Study, materials: Materials) -> dict[str, pd.DataFrame]:
    found = cohorts(materials, study.measurement, list(study.features))
    if study.samples:
        rng = np.random.default_rng(study.seed)
        found = [
            cohort.sample(f"{cohort.name} sample {number + 1}", rng.permutation(len(cohort.y))[: study.sample_size])
            for cohort in found
            for number in range(study.samples)
        ]
    groups = materials.table("descriptor_groups").query("dataset == @study.dataset")
    targets = [_targets(cohort, study, materials.dataset.descriptors, groups) for cohort in found]
    scores = _scores(found, targets, study, name)
    too_few = f"too few molecules to rank representations; that takes at least {MIN_QCM_MOLECULES}"
    notes = pd.DataFrame(
        [(c.name, len(c.y), too_few if len(c.y) < MIN_QCM_MOLECULES else None) for c in found],
        columns=["cohort", "molecules", "note"],
    )
    ranked = scores[scores.cohort.isin(notes.cohort[notes.note.isna()])].dropna(subset="f1")
    tests = [
        paired_tests(rows.pivot(index="target", columns="representation", values="f1")).assign(
            cohort=cohort, task=task, svm=kind
        )
        for (cohort, task, kind), rows in ranked.groupby(["cohort", "task", "svm"])
        if rows.target.nunique() > 2
    ]
    best = ranked[ranked.task == "descriptors"].groupby(["representation", "svm"]).f1.mean().nlargest(1)
    about = {"kind": "study", "dataset": study.dataset, "split": "stratified"}
    tables = {
        "svm_cohorts": notes,
        "svm_scores": scores,
        "svm_tests": pd.concat(tests) if tests else pd.DataFrame(),
        "metrics": pd.DataFrame({"metric": "best_svm_f1", "value": best, "low": None, "high": None, "samples": None}),
        "experiments": pd.DataFrame([about]).assign(molecules=max(notes.molecules, default=0)),
    }
    return {table: rows.assign(experiment=name) for table, rows in tables.items()}


def inner_splits(rows: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Three validation folds in a training set. With over 300 molecules, the first alone is enough."""
    thirds = np.array_split(np.random.default_rng(seed).permutation(rows), 3)
    return [(np.setdiff1d(np.arange(rows), held), held) for held in thirds[: 1 if rows > 300 else 3]]


def _targets(
    cohort: Cohort, study: Study, descriptors: list[str], groups: pd.DataFrame
) -> tuple[pd.DataFrame, np.ndarray]:
    """A row about each target, and the labels of those that can be scored."""
    labels = pd.DataFrame(cohort.y, columns=descriptors)
    frequent = labels.sum().sort_values(ascending=False, kind="stable").index[: study.descriptors]
    columns = {("descriptors", name): labels[name] for name in frequent}
    for (count, number), members in groups[groups.n_groups.isin(study.groups)].groupby(["n_groups", "group_id"]):
        columns[f"{count} groups", f"group {number}"] = labels[members.descriptor].max(axis=1)
    y = np.array(list(columns.values())).reshape(len(columns), len(labels)).T
    about = pd.DataFrame(list(columns), columns=["task", "target"]).assign(positives=(y == 1).sum(0))
    faults = [about.positives < study.min_positives, (y == 0).sum(0) < study.min_positives, len(y) < MIN_MOLECULES]
    about["status"] = np.select(faults, ["too few positives", "too few negatives", "too few molecules"], "scored")
    return about, y[:, about.status == "scored"]


def _scores(
    found: list[Cohort], targets: list[tuple[pd.DataFrame, np.ndarray]], study: Study, label: str
) -> pd.DataFrame:
    tasks = []
    for index, (cohort, (_, y)) in enumerate(zip(found, targets)):
        for repeat in range(study.repeats if y.size else 0):
            fold = splits.stratified(y, min(study.folds, len(y)), study.seed + repeat)
            tasks += [(index, name, fold == number) for number in np.unique(fold) for name in cohort.representations]
    task = partial(_score_fold, found, [y for _, y in targets], study.seed)
    results: dict[tuple[int, str, str], list[np.ndarray]] = {}
    for (index, name, _), by_kind in zip(tasks, track(parallel_map(task, tasks), label, len(tasks)), strict=True):
        for kind, values in by_kind.items():
            results.setdefault((index, name, kind), []).append(values)
    tables = [
        pd.DataFrame(columns=["cohort", "task", "target", "representation", "svm"]).assign(**dict.fromkeys(SCORES, 0.0))
    ]
    for index, (cohort, (about, _)) in enumerate(zip(found, targets)):
        for name in cohort.representations:
            for kind in svm.GRIDS:
                values = np.full((len(about), len(SCORES)), np.nan)
                if (index, name, kind) in results:
                    values[about.status == "scored"] = metrics.mean(results[index, name, kind])
                tables.append(
                    about.assign(cohort=cohort.name, representation=name, svm=kind, **dict(zip(SCORES, values.T)))
                )
    return pd.concat(tables[1:] or tables, ignore_index=True)


def _score_fold(
    found: list[Cohort], labels: list[np.ndarray], seed: int, task: tuple[int, str, np.ndarray]
) -> dict[str, np.ndarray]:
    """For each kind of SVM, (targets, SCORES); NaN where the test fold has no positive, or no negative."""
    index, name, test = task
    x, y = found[index].representations[name], labels[index]
    answers = svm.predict(x[~test], y[~test], x[test], name not in FINGERPRINTS, inner_splits(int((~test).sum()), seed))
    y, once = y[test], np.ones((int(test.sum()), 1))
    with np.errstate(invalid="ignore"):
        return {
            kind: np.c_[
                metrics.f1(y, answer, once)[0],
                (answer & (y == 1)).sum(0) / (y == 1).sum(0),
                (answer & (y == 0)).sum(0) / (y == 0).sum(0),
                metrics.f1(y, np.ones_like(answer), once)[0],
            ]
            for kind, answer in answers.items()
        }
