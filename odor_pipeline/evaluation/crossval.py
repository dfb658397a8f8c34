"""Nested cross-validation in which nothing that predicts a fold has seen it.

A fit is named by the folds that it leaves out. The fit without folds t and v gives validation predictions on v when t
is being tested, and on t when v is, so five folds need 16 fits: 10 pairs, 5 single folds, and one on everything.
Blend weights, calibration and thresholds for t come from its pair fits alone. The model that is kept is built the
same way, with nothing left out for testing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from odor_pipeline.devices import is_shared
from odor_pipeline.evaluation.splits import Split
from odor_pipeline.models.ensemble import FAMILIES, blended
from odor_pipeline.models.inputs import Inputs, Task, prefixed, scoped
from odor_pipeline.models.settings import Member
from odor_pipeline.models.target import Arrays, Target
from odor_pipeline.parallel import parallel_map
from odor_pipeline.progress import track

Folds = frozenset[int]


class Fit(NamedTuple):
    member: int
    without: Folds
    repeat: int


@dataclass(frozen=True)
class Lessons:
    """A teacher's answers for a problem's rows, and then for further rows that have no labels."""

    further: Inputs
    answers: dict[Folds, np.ndarray]  # (rows + further, columns), by a fit without those folds; NaN if it has none
    share: float  # of a labelled row's target

    def added_to(self, task: Task, rows: np.ndarray, without: Folds) -> Task:
        """`task` is of these rows. None of its answers comes from a fit that saw the folds that it leaves out."""
        blind = [each for folds, each in self.answers.items() if folds >= without]
        answers = np.array(blind, np.float32).mean(0)
        own, further = answers[rows], answers[len(answers) - len(self.further) :]
        mixed = self.share * own + (1 - self.share) * task.y
        y = np.where(np.isnan(own), task.y, np.where(np.isnan(task.y), own, mixed))
        return replace(task, inputs=Inputs.stacked([task.inputs, self.further]), y=np.vstack([y, further]))


@dataclass(frozen=True)
class Problem:
    target: Target
    inputs: Inputs
    y: np.ndarray
    split: Split
    members: Sequence[Member]
    seed: int = 0
    calibrate: bool = True
    groups: np.ndarray | None = None
    lessons: Lessons | None = None
    keeps_folds: bool = False  # whether each tested fold's model is kept too

    @property
    def final(self) -> Folds:
        """What the kept model leaves out."""
        return frozenset(self.split.tested if len(self.split.tested) == 1 else [])

    def rows(self, folds: Folds) -> np.ndarray:
        return np.flatnonzero(np.isin(self.split.fold, list(folds)))

    def inner(self, without: Folds) -> list[int]:
        return [fold for fold in self.split.inner if fold not in without]

    def repeats(self, member: int, without: Folds) -> list[Fit]:
        return [Fit(member, without, repeat) for repeat in range(self.members[member].seeds)]

    def stand_in(self, fold: int) -> Fit:
        return Fit(0, frozenset([fold]), 0)

    def ensemble(self, member: int, without: Folds) -> list[Fit]:
        """The fits whose mean is a member's prediction for the folds left out."""
        sets = [without] if self.split.refit else []
        if FAMILIES[self.members[member].family].varies or not sets:
            sets += [without | {fold} for fold in self.inner(without)]
        return [fit for each in sets for fit in self.repeats(member, each)]


@dataclass
class Blind:
    """All that a model on top of this one may be given while a fold is tested: nothing here has seen that fold."""

    predicted: np.ndarray  # (rows, columns), by fits that have not seen the row's own fold either
    stand_in: Arrays  # an ensemble of one fit of the first member, for molecules outside the data set


@dataclass
class Outcome:
    predicted: np.ndarray  # (rows, columns), held out; NaN for rows in no tested fold
    calibrations: dict[int, Arrays]  # by tested fold
    model: Arrays
    curves: dict[tuple[int, str], np.ndarray]  # by member and term, for the kept model's first fit
    blind: dict[int, Blind] = field(default_factory=dict)  # by fold, if every fold is tested
    of_folds: dict[int, Arrays] = field(default_factory=dict)  # the model that predicted each, if they are kept


def cross_validate(problem: Problem, label: str | None = "fits") -> Outcome:
    """With no label it shows no progress."""
    members = range(len(problem.members))
    outer = list(dict.fromkeys([problem.final, *(frozenset([fold]) for fold in problem.split.tested)]))
    wanted = [fit for m in members for without in outer for fit in problem.ensemble(m, without)]
    wanted += [
        fit for m in members for out in outer for v in problem.inner(out) for fit in problem.repeats(m, out | {v})
    ]
    fits = list(dict.fromkeys(wanted))
    fitting = parallel_map(partial(_fit, problem), fits, one_process=is_shared())
    results = dict(zip(fits, track(fitting, label, len(fits)) if label else fitting, strict=True))

    def outputs(chosen: list[Fit], fold: int) -> np.ndarray:
        return np.mean([results[fit][1][fold] for fit in chosen], axis=0)

    def calibration_for(without: Folds) -> Arrays:
        inner = problem.inner(without)
        held = [np.concatenate([outputs(problem.repeats(m, without | {v}), v) for v in inner]) for m in members]
        y = np.concatenate([problem.y[problem.split.fold == fold] for fold in inner])
        return problem.target.calibration(np.stack(held), y, problem.calibrate)

    fitted = {without: calibration_for(without) for without in outer}

    def model_for(without: Folds) -> Arrays:
        model = prefixed(fitted[without], "calibration")
        for member in members:
            for number, fit in enumerate(problem.ensemble(member, without)):
                model |= prefixed(results[fit][0], f"fits/{member}/{number}")
        return model

    outcome = Outcome(np.full_like(problem.y, np.nan), {}, model_for(problem.final), {})
    for fold in problem.split.tested:
        held = np.stack([outputs(problem.ensemble(m, frozenset([fold])), fold) for m in members])
        outcome.calibrations[fold] = fitted[frozenset([fold])]
        calibrated = blended(outcome.calibrations[fold], held)
        outcome.predicted[problem.split.fold == fold] = problem.target.inverse_link(calibrated)
    for fold in problem.split.tested if not problem.final else []:
        calibration, predicted = outcome.calibrations[fold], outcome.predicted.copy()
        for other in problem.inner(frozenset([fold])):
            held = np.stack([outputs(problem.repeats(m, frozenset([fold, other])), other) for m in members])
            predicted[problem.split.fold == other] = problem.target.inverse_link(blended(calibration, held))
        stand_in = prefixed(results[problem.stand_in(fold)][0], "fits/0/0")
        stand_in |= prefixed(calibration | {"blend": np.ones(1, np.float32)}, "calibration")
        outcome.blind[fold] = Blind(predicted.astype(np.float16), stand_in)
    for member in members:
        first = scoped(outcome.model, f"fits/{member}/0")
        outcome.curves |= {(member, term): values for term, values in scoped(first, "curve").items()}
    if problem.keeps_folds:
        outcome.of_folds = {fold: model_for(frozenset([fold])) for fold in problem.split.tested}
    return outcome


def _fit(problem: Problem, fit: Fit) -> tuple[Arrays, dict[int, np.ndarray]]:
    """The fitted arrays, if they are needed afterwards, and the outputs of each fold left out."""
    settings, train = problem.members[fit.member], np.setdiff1d(np.arange(len(problem.y)), problem.rows(fit.without))
    identity = [problem.seed, fit.member, fit.repeat, sum(2**fold for fold in fit.without)]
    seed = int(np.random.SeedSequence(identity).generate_state(1)[0])
    validation = None
    if not problem.split.refit:  # only here is the validation fold never a test fold too
        held = problem.rows(frozenset(problem.split.inner))
        validation = problem.inputs[held], partial(problem.target.validation_score, problem.y[held])
    task = Task(problem.target, problem.inputs[train], problem.y[train], seed, validation, problem.groups)
    if problem.lessons:
        task = problem.lessons.added_to(task, train, fit.without)
    arrays = FAMILIES[settings.family].fit(settings, task)
    model = FAMILIES[settings.family].load(settings, arrays, problem.target)
    outputs = {fold: model(problem.inputs[problem.rows(frozenset([fold]))])[0] for fold in fit.without}
    needed = [*problem.ensemble(fit.member, problem.final), *map(problem.stand_in, problem.split.tested)]
    return arrays if fit in needed or problem.keeps_folds else {}, outputs
