"""Train the student of a model file on generated analogues of its molecules, and check it against that model."""

import operator
from dataclasses import dataclass
from functools import partial

import numpy as np

from odor_pipeline.curation.analogues import analogues
from odor_pipeline.curation.structures import parsed
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.models.inputs import Inputs, prefixed, scoped
from odor_pipeline.models.packing import from_array
from odor_pipeline.models.target import Arrays
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.progress import track
from odor_pipeline.quantities import INTENSITY, PLEASANTNESS, RATINGS, UNSHOWN
from odor_pipeline.serving.card import StudentCard
from odor_pipeline.serving.predictor import Predictor, matrices_of
from odor_pipeline.serving.screening import BATCH
from odor_pipeline.serving.student import Student
from odor_pipeline.student import fitting
from odor_pipeline.student.model import FEATURES, PLACE, SPREAD, WORDS, Figures

FOR_EACH, MOST = 10, 40_000  # analogues for each real molecule, and in all
HELD_OUT = 0.05  # of the analogues
LEAST = {"called_auroc": 0.95, "probability_pearson": 0.9}
LEAST_R2, MOST_GAP = 0.75, 0.03


@dataclass(frozen=True)
class Answered:
    """What the teacher says of some molecules, beside what the student is given of them."""

    inputs: Inputs
    probabilities: np.ndarray
    figures: Arrays


def analogue_count(molecules: int) -> int:
    return min(FOR_EACH * molecules, MOST)


def distil(teacher: Predictor) -> tuple[Arrays, StudentCard]:
    """It learns each real molecule twice as often as each analogue."""
    rated = from_array(teacher.model.arrays["perception/molecules"]) if teacher.card.perception else []
    real = sorted({*teacher.known["smiles"], *rated})
    made = analogues(real, analogue_count(len(real)))
    answered = _all_answered(teacher, [*real, *made])
    rows = np.arange(len(real) + len(made))
    train, held = np.split(rows, [len(rows) - max(int(HELD_OUT * len(made)), 1)])
    train, calibration = np.r_[rows[: len(real)], train], scoped(teacher.model.arrays, "calibration")
    fits = [  # each worker is sent only what its own network learns
        partial(fitting.fit_words, WORDS, answered.inputs[train], answered.probabilities[train], calibration, seed=0),
        partial(fitting.fit_figures, answered.inputs, answered.figures, train, held),
    ]
    words, figures = parallel_map(operator.call, fits)
    arrays = prefixed(words, "words") | prefixed(figures, "figures")

    inputs, theirs = answered.inputs[held], {name: each[:, held] for name, each in answered.figures.items()}
    said = Student(arrays).words(inputs).values
    agreement = fitting.words_agreement(answered.probabilities[held], said, calibration["thresholds"])
    agreement |= fitting.figures_agreement(theirs, Figures(figures, with_ratings=True)(inputs))
    featurizers = INPUT_KINDS["structure"].signatures(FEATURES)
    return arrays, StudentCard(molecules=len(rows) - len(held), agreement=agreement, featurizers=featurizers)


def shortcomings(agreement: dict[str, float]) -> list[str]:
    """Why a student is not to be served; none if it is."""
    least = LEAST | {name: LEAST_R2 for name in agreement if name.endswith("_r2")}
    found = [
        f"{name} is {agreement[name]:.3f}, under {each}" for name, each in least.items() if not agreement[name] >= each
    ]
    if not (gap := agreement["calibration_gap_above_0.1"]) <= MOST_GAP:
        found.append(f"its probabilities are off by {gap:.3f}, over {MOST_GAP}")
    return found


def _all_answered(teacher: Predictor, smiles: list[str]) -> Answered:
    batches = list(batched(smiles, BATCH))
    parts = list(track(parallel_map(partial(_answered, teacher), batches), "the teacher's answers", len(batches)))
    return Answered(
        Inputs.stacked([part.inputs for part in parts]),
        np.vstack([part.probabilities for part in parts]),
        {name: np.hstack([part.figures.pop(name) for part in parts]) for name in list(parts[0].figures)},
    )


def _answered(teacher: Predictor, smiles: list[str]) -> Answered:
    matrices = matrices_of(list(map(parsed, smiles)), sorted({*teacher.features, *FEATURES}))
    prediction = teacher.predicted(matrices)
    figures = {
        SPREAD: prediction.likeliest_spread()[None, :, None, None],
        PLACE: teacher.place(prediction)[None, :, None],
    }
    if teacher.perception:
        inputs, words = teacher.perception_inputs(matrices, prediction)
        responses = teacher.perception.responses(
            inputs, words, np.array([1e-12, 1]), [INTENSITY, PLEASANTNESS, RATINGS]
        )
        figures |= {name: each for name, each in responses.estimates.items() if name not in UNSHOWN}
    figures = {name: each.astype(np.float32) for name, each in figures.items()}
    return Answered(Inputs.of([matrices[name] for name in FEATURES]), prediction.values, figures)
