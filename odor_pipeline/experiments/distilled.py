"""Cross-validate a student, with its teacher and its analogues made inside each fold."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from odor_pipeline.curation.analogues import analogues
from odor_pipeline.curation.structures import inchikey, parsed, skeleton
from odor_pipeline.evaluation.crossval import Folds, Outcome, cross_validate
from odor_pipeline.experiments.definition import ModelExperiment
from odor_pipeline.experiments.distilling import analogue_count
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.experiments.problem import Prepared
from odor_pipeline.models.ensemble import Ensemble
from odor_pipeline.models.inputs import Inputs, scoped
from odor_pipeline.models.settings import Mlp
from odor_pipeline.models.target import Arrays
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.progress import track
from odor_pipeline.serving.predictor import matrices_of
from odor_pipeline.serving.screening import BATCH
from odor_pipeline.student.fitting import fit_words


@dataclass(frozen=True)
class Lesson:
    without: Folds
    teacher: Arrays  # which has not seen those folds


def cross_validated(name: str, experiment: ModelExperiment, prepared: Prepared, materials: Materials) -> Outcome:
    assert experiment.teacher
    problem, smiles = prepared.problem, prepared.molecules.smiles.tolist()
    inputs = Inputs.of([materials.features(each, smiles) for each in experiment.teacher.features])
    of_teacher = replace(problem, inputs=inputs, members=experiment.teacher.members, keeps_folds=True)
    taught = cross_validate(of_teacher, f"{name}, its teacher")
    teachers = {problem.final: taught.model} | {frozenset([fold]): each for fold, each in taught.of_folds.items()}
    lessons = [Lesson(*pair) for pair in teachers.items()]
    fitted = track(parallel_map(partial(_student, experiment, prepared), lessons), name, len(lessons))
    students = dict(zip(teachers, fitted, strict=True))

    curves = {(0, term): values for term, values in scoped(students[problem.final], "fits/0/0/curve").items()}
    outcome = Outcome(np.full_like(problem.y, np.nan), {}, students[problem.final], curves)
    for fold in problem.split.tested:
        student, rows = students[frozenset([fold])], problem.rows(frozenset([fold]))
        outcome.predicted[rows] = Ensemble(experiment.members, student, problem.target)(problem.inputs[rows]).values
        outcome.calibrations[fold] = scoped(student, "calibration")
    return outcome


def _student(experiment: ModelExperiment, prepared: Prepared, lesson: Lesson) -> Arrays:
    """No analogue is cut from a test molecule, or has the skeleton of one."""
    (settings,), problem = experiment.members, prepared.problem
    assert experiment.teacher and isinstance(settings, Mlp)
    is_tested = np.isin(problem.split.fold, list(lesson.without))
    real, tested = prepared.molecules.smiles[~is_tested].tolist(), set(prepared.skeletons[is_tested])
    made = analogues(real, analogue_count(len(real)), experiment.seed)
    made = [smiles for smiles in made if not tested or skeleton(inchikey(smiles)) not in tested]
    teacher, inputs, probabilities = Ensemble(experiment.teacher.members, lesson.teacher, problem.target), [], []
    for batch in batched([*real, *made], BATCH):
        matrices = matrices_of(list(map(parsed, batch)), sorted({*experiment.features, *experiment.teacher.features}))
        probabilities.append(teacher(Inputs.of([matrices[name] for name in experiment.teacher.features])).values)
        inputs.append(Inputs.of([matrices[name] for name in experiment.features]))
    rows = np.r_[np.arange(len(real)), np.arange(len(real) + len(made))]
    calibration = scoped(lesson.teacher, "calibration")
    return fit_words(
        settings, Inputs.stacked(inputs)[rows], np.vstack(probabilities)[rows], calibration, experiment.seed
    )
