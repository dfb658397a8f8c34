"""Compare representations by how well SVMs predict descriptors, and groups of descriptors, from them."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd
from pydantic import BaseModel

from odor_pipeline.evaluation import metrics, splits
from odor_pipeline.evaluation.significance import ALWAYS_YES, paired_tests
from odor_pipeline.experiments.definition import MIN_MOLECULES, Study
from odor_pipeline.experiments.materials import UNSCALED, Cohort, Materials, cohorts
from odor_pipeline.models import svm
from odor_pipeline.models.packing import as_array, from_array, pack, unpack
from odor_pipeline.models.target import Arrays
from odor_pipeline.parallel import parallel_map
from odor_pipeline.progress import track

SCORES = ["f1", "recall", "false_positive_rate", "always_yes_f1"]
FEWEST_MOLECULES = 6  # to fill a test fold and the inner folds


class Question(BaseModel):
    """A descriptor, or a group of them, that the SVMs are asked about."""

    task: str
    target: str
    positives: int
    status: str  # `scored`, or why not


class Studied(BaseModel):
    """One cohort of a study."""

    name: str
    molecules: int
    representations: list[str]
    questions: list[Question]


@dataclass
class Answers:
    """For cohort number `c`, the arrays are the labels `c/y` (molecules, scored questions), and the
    held-out answers `c/<representation>/<svm>` (repeats, molecules, scored questions)."""

    cohorts: list[Studied]
    arrays: Arrays

    def to_bytes(self) -> bytes:
        return pack(self.arrays | {"cohorts": as_array([each.model_dump() for each in self.cohorts])})

    @classmethod
    def from_bytes(cls, content: bytes) -> Answers:
        arrays = unpack(content)
        return cls([Studied.model_validate(each) for each in from_array(arrays.pop("cohorts"))], arrays)


def answer(name: str, study: Study, materials: Materials) -> Answers:
    """Fit the SVMs in each training fold, and keep their answers for its test fold."""
    found = cohorts(materials, study.measurement, list(study.features))
    if study.samples:
        rng = np.random.default_rng(study.seed)
        found = [
            cohort.sample(f"{cohort.name} sample {number + 1}", rng.permutation(len(cohort.y))[: study.sample_size])
            for cohort in found
            for number in range(study.samples)
        ]
    groups = materials.table("descriptor_groups").query("dataset == @study.dataset")
    answers, labels, tasks = Answers([], {}), [], []
    for index, cohort in enumerate(found):
        questions, y = _questions(cohort, study, materials.dataset.descriptors, groups)
        representations = list(cohort.representations)
        studied = Studied(name=cohort.name, molecules=len(y), representations=representations, questions=questions)
        answers.cohorts.append(studied)
        labels.append(y)
        if y.size:
            count = min(study.folds, len(y))
            folds = np.array([splits.stratified(y, count, study.seed + repeat) for repeat in range(study.repeats)])
            answers.arrays[f"{index}/y"] = y
            tasks += [
                _Fold(index, representation, repeat, fold == number)
                for repeat, fold in enumerate(folds)
                for number in np.unique(fold)
                for representation in representations
            ]
    results = parallel_map(partial(_answer_fold, found, labels, study.seed), tasks)
    for task, by_svm in zip(tasks, track(results, name, len(tasks)), strict=True):
        for kind, held_out in by_svm.items():
            key = f"{task.cohort}/{task.representation}/{kind}"
            if key not in answers.arrays:
                answers.arrays[key] = np.zeros((study.repeats, *labels[task.cohort].shape), bool)
            answers.arrays[key][task.repeat, task.test] = held_out
    return answers


def score(name: str, study: Study, answers: Answers) -> dict[str, pd.DataFrame]:
    """The warehouse's tables about one study."""
    scores = _scores(answers)
    too_few = f"too few molecules to rank representations; that takes at least {MIN_MOLECULES}"
    notes = pd.DataFrame(
        [(c.name, c.molecules, too_few if c.molecules < MIN_MOLECULES else None) for c in answers.cohorts],
        columns=["cohort", "molecules", "note"],
    )
    ranked = scores[scores.cohort.isin(notes.cohort[notes.note.isna()])].dropna(subset="f1")
    tests = [
        _tests(rows).assign(cohort=cohort, task=task, svm=kind)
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


def _tests(scores: pd.DataFrame) -> pd.DataFrame:
    """Between representations, and then, as a family of its own, each against always answering yes."""
    f1 = scores.pivot(index="target", columns="representation", values="f1")
    between = paired_tests(f1, combinations(f1.columns, 2))
    trivial = [(name, ALWAYS_YES) for name in f1.columns]
    f1[ALWAYS_YES] = scores.groupby("target").always_yes_f1.first()
    return pd.concat([between, paired_tests(f1, trivial)])


def inner_splits(rows: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Three validation folds in a training set. With over 300 molecules, the first alone is enough."""
    thirds = np.array_split(np.random.default_rng(seed).permutation(rows), 3)
    return [(np.setdiff1d(np.arange(rows), held), held) for held in thirds[: 1 if rows > 300 else 3]]


def _questions(
    cohort: Cohort, study: Study, descriptors: list[str], groups: pd.DataFrame
) -> tuple[list[Question], np.ndarray]:
    """Every question, and the labels of those that can be scored."""
    labels = pd.DataFrame(cohort.y, columns=descriptors)
    frequent = labels.sum().sort_values(ascending=False, kind="stable").index[: study.descriptors]
    columns = {("descriptors", name): labels[name] for name in frequent}
    for (count, number), members in groups[groups.n_groups.isin(study.groups)].groupby(["n_groups", "group_id"]):
        columns[f"{count} groups", f"group {number}"] = labels.reindex(columns=members.descriptor).max(axis=1)
    y = np.array(list(columns.values())).reshape(len(columns), len(labels)).T
    about = pd.DataFrame(list(columns), columns=["task", "target"]).assign(positives=(y == 1).sum(0))
    faults = [about.positives < study.min_positives, (y == 0).sum(0) < study.min_positives, len(y) < FEWEST_MOLECULES]
    about["status"] = np.select(faults, ["too few positives", "too few negatives", "too few molecules"], "scored")
    return [Question(**row) for row in about.to_dict("records")], y[:, about.status == "scored"]


@dataclass(frozen=True)
class _Fold:
    cohort: int
    representation: str
    repeat: int
    test: np.ndarray  # whether each molecule is held out


def _answer_fold(found: list[Cohort], labels: list[np.ndarray], seed: int, fold: _Fold) -> Arrays:
    x, y, train = found[fold.cohort].representations[fold.representation], labels[fold.cohort], ~fold.test
    scale = fold.representation not in UNSCALED
    return svm.predict(x[train], y[train], x[fold.test], scale, inner_splits(int(train.sum()), seed))


def _scores(answers: Answers) -> pd.DataFrame:
    rows = []
    for index, cohort in enumerate(answers.cohorts):
        scored = np.array([question.status == "scored" for question in cohort.questions], bool)
        for representation, kind in product(cohort.representations, svm.GRIDS):
            values = np.full((len(scored), len(SCORES)), np.nan)
            if scored.any():
                y, repeats = answers.arrays[f"{index}/y"], answers.arrays[f"{index}/{representation}/{kind}"]
                # A repeat's folds are pooled: alone, one with no positive would hide its false alarms.
                values[scored] = metrics.mean([_rates(y, given) for given in repeats])
            for question, own in zip(cohort.questions, values):
                rows.append((cohort.name, representation, kind, *question.model_dump().values(), *own))
    columns = ["cohort", "representation", "svm", *Question.model_fields, *SCORES]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(SCORES, float))


def _rates(y: np.ndarray, answer: np.ndarray) -> np.ndarray:
    """(questions, SCORES)."""
    once = np.ones((len(y), 1))
    with np.errstate(invalid="ignore"):
        return np.c_[
            metrics.f1(y, answer, once)[0],
            (answer & (y == 1)).sum(0) / (y == 1).sum(0),
            (answer & (y == 0)).sum(0) / (y == 0).sum(0),
            metrics.f1(y, np.ones_like(answer), once)[0],
        ]
