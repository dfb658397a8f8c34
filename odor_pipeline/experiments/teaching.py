"""A structure model's probabilities for MassBank's molecules, most of which have no labels, to teach a spectrum model.

There is a fit without each pair of hash folds, so that every fit of the spectrum model has a teacher that has not seen
the folds that it leaves out.
"""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.evaluation.crossval import Folds, Lessons
from odor_pipeline.evaluation.splits import by_hash
from odor_pipeline.features import spectra
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.models import mlp
from odor_pipeline.models.inputs import Inputs, Task
from odor_pipeline.models.packing import as_array, from_array, pack, unpack
from odor_pipeline.models.settings import Mlp
from odor_pipeline.parallel import parallel_map
from odor_pipeline.progress import track
from odor_pipeline.targets import TARGETS

FEATURES = ["hume", "morgan", "atom_pairs"]
FOLDS = 5
PAIRS = [frozenset(pair) for pair in combinations(range(FOLDS), 2)]
SHARE = 0.5  # of a labelled molecule's target: a catalogue gives it a few words, and the teacher every word's chance


class Learned(NamedTuple):
    """What reaches a model through its teacher."""

    sources: list[str]
    skeletons: list[str]


@dataclass(frozen=True)
class Teacher:
    learned: Learned
    skeletons: list[str]  # that it answers for
    descriptors: list[str]
    answers: np.ndarray  # (`PAIRS`, skeletons, descriptors)

    def to_bytes(self) -> bytes:
        return pack({"answers": self.answers, "names": as_array([self.learned, self.skeletons, self.descriptors])})

    @classmethod
    def from_bytes(cls, content: bytes) -> Teacher:
        arrays = unpack(content)
        learned, skeletons, descriptors = from_array(arrays["names"])
        return cls(Learned(*learned), skeletons, descriptors, arrays["answers"])

    def lessons(self, records: pd.DataFrame, labelled: np.ndarray, descriptors: list[str]) -> Lessons:
        """For a problem with these skeletons as its rows. `records` are MassBank's."""
        unlabelled = records[records.skeleton.isin(self.skeletons) & ~records.skeleton.isin(labelled)]
        further = {name: spectra.combined(list(vectors)) for name, vectors in unlabelled.groupby("skeleton").vector}
        answers = {}
        for folds, each in zip(PAIRS, self.answers):
            table = pd.DataFrame(each, self.skeletons, self.descriptors, np.float32)
            answers[folds] = table.reindex(index=[*labelled, *further], columns=descriptors).to_numpy(np.float16)
        return Lessons(Inputs.of([spectra.model_features(np.array(list(further.values())))]), answers, SHARE)


def train(dataset: Dataset, molecules: pd.DataFrame, settings: Mlp) -> Teacher:
    """`molecules` has the `smiles` and `skeleton` of each to answer for."""
    labelled = Inputs.of([matrix_of(name, dataset.smiles) for name in FEATURES])
    asked = Inputs.of([matrix_of(name, molecules.smiles.tolist()) for name in FEATURES])
    whole = Task(TARGETS["presence"], labelled, dataset.targets(), seed=0)
    fits = parallel_map(partial(_answers, settings, whole, by_hash(dataset.skeletons, FOLDS), asked), PAIRS)
    answers = np.array(list(track(fits, "spectrum_teacher", len(PAIRS))))
    learned = Learned(sorted(set(dataset.provenance.source)), sorted(set(dataset.skeletons.tolist())))
    return Teacher(learned, molecules.skeleton.tolist(), dataset.descriptors, answers)


def _answers(settings: Mlp, whole: Task, fold: np.ndarray, asked: Inputs, without: Folds) -> np.ndarray:
    rows = np.flatnonzero(~np.isin(fold, list(without)))
    task = Task(whole.target, whole.inputs[rows], whole.y[rows], PAIRS.index(without))
    outputs, _ = mlp.Model(settings, mlp.fit(settings, task), task.target)(asked)
    return task.target.inverse_link(outputs).astype(np.float16)
