"""Train a perception experiment: its model, and an estimate of each tested observation by a fit that never saw it.

The test folds are the structure model's own. While a fold is tested, every molecule's probabilities, the training
molecules' too, come from fits of the structure model that left that fold out. So no test molecule's catalogue labels
reach its estimate, even by way of another molecule's inputs.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from odor_pipeline.curation.dataset import INBOX
from odor_pipeline.experiments.catalogue_inputs import CatalogueInputs
from odor_pipeline.experiments.definition import PerceptionExperiment
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.models.target import Arrays
from odor_pipeline.parallel import parallel_map
from odor_pipeline.perception import fitting
from odor_pipeline.perception.model import Perception
from odor_pipeline.progress import track
from odor_pipeline.quantities import BY_COLUMN, QUANTITIES, USUAL_DILUTION, WORDS_2015


@dataclass(frozen=True)
class Problem:
    experiment: PerceptionExperiment
    observations: pd.DataFrame  # as `learnable` gives them, with `molecule`, a row of the inputs
    inputs: Inputs
    catalogue: CatalogueInputs

    @property
    def tested(self) -> pd.DataFrame:
        """Only each quantity's reference source is scored, so the inbox does not change what the scores are on."""
        rows = self.observations[self.observations.is_reference]
        if self.experiment.split == "folds":
            rows = rows[~rows.quantity.isin(WORDS_2015.columns)]
        else:
            rows = rows[rows.test & (rows.source == self.experiment.split)]
        return rows.assign(fold=self.catalogue.fold[rows.molecule])


class Fit(NamedTuple):
    fold: int | None  # None for the model that is kept
    with_inbox: bool = True


def train(name: str, problem: Problem) -> tuple[Arrays, pd.DataFrame]:
    """The model, which a published split does not keep, and the table `estimates`."""
    folds = sorted(problem.tested.fold.unique().tolist())
    fits = [Fit(None)] if problem.experiment.split == "folds" else []
    fits += [Fit(fold) for fold in folds]
    from_inbox = problem.observations.source.str.startswith(INBOX)
    has_control = from_inbox.any() and not from_inbox.all()
    if has_control:
        fits += [Fit(fold, with_inbox=False) for fold in folds]
    results = dict(zip(fits, track(parallel_map(partial(_fit, problem), fits), name, len(fits)), strict=True))

    estimates = pd.concat(results[Fit(fold)][1] for fold in folds)
    controls = pd.concat(results[Fit(fold, with_inbox=not has_control)][1] for fold in folds)
    without_inbox = controls.predicted.fillna(estimates.predicted)  # for a quantity that only the inbox has
    model = results[Fit(None)][0] if Fit(None) in results else {}
    estimates = estimates.rename(columns={"smiles": "item", "skeleton": "cluster"})
    return model, estimates.assign(experiment=name, without_inbox=without_inbox).sort_index()


def _fit(problem: Problem, fit: Fit) -> tuple[Arrays, pd.DataFrame]:
    rows, experiment, words = problem.observations, problem.experiment, problem.catalogue.words
    if not fit.with_inbox:
        rows = rows[~rows.source.str.startswith(INBOX)]
    quantities = [each for each in QUANTITIES if each is not WORDS_2015 or experiment.split == "dream2015"]
    if fit.fold is None:
        kept = fitting.fit(experiment, quantities, rows, problem.inputs, problem.catalogue.held_out, words)
        return kept, pd.DataFrame()

    tested, probabilities = problem.tested, problem.catalogue.blind[fit.fold]
    if experiment.split == "folds":
        unseen = problem.catalogue.fold[rows.molecule] == fit.fold
    else:
        unseen = rows.skeleton.isin(tested.skeleton)  # from every source, and for every quantity
    model = Perception(fitting.fit(experiment, quantities, rows[~unseen], problem.inputs, probabilities, words))
    return {}, _estimates(model, tested[tested.fold == fit.fold], problem.inputs, probabilities)


def _estimates(model: Perception, rows: pd.DataFrame, inputs: Inputs, probabilities: np.ndarray) -> pd.DataFrame:
    quantities = rows.quantity.map(BY_COLUMN)
    is_rated = np.array([each.rated for each in quantities])
    dilution = np.where(is_rated, rows.concentration, USUAL_DILUTION)
    molecules, molecule = np.unique(rows.molecule, return_inverse=True)
    rated = [each for each in QUANTITIES if rows.quantity.isin(each.columns).any()]
    found = model.responses(inputs[molecules], probabilities[molecules], dilution, rated).at(molecule, dilution)
    cells = [
        [part[row, quantity.columns.index(column)] for part in found[quantity.name]]
        for row, (quantity, column) in enumerate(zip(quantities, rows.quantity))
    ]
    return rows.join(pd.DataFrame(cells, rows.index, ["predicted", "low", "high"]))
