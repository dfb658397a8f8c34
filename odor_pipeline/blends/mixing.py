"""Weigh each blend's ingredients, and take their weighted mean. A blend of one is exactly that molecule."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from odor_pipeline.models.inputs import Inputs, scoped
from odor_pipeline.perception.blocks import blocks_of
from odor_pipeline.perception.model import FAINT, Perception, Responses
from odor_pipeline.quantities import INTENSITY, ODOROUS, PLEASANTNESS, RATINGS, THRESHOLD_WATER

RATED = [INTENSITY, PLEASANTNESS, RATINGS]
NEEDED = {column for each in [*RATED, THRESHOLD_WATER] for column in each.columns}  # of the perception model
HALF_NOTICED = 10  # the odor activity below which an ingredient's weight falls in step with its amount
NEGLIGIBLE = 1e-12  # so that a blend of things with no smell still has weights


@dataclass(frozen=True)
class Molecules:
    """What the structure and perception models say of each."""

    words: np.ndarray  # probabilities
    fragments: sparse.csr_array
    descriptors: np.ndarray  # standardised
    responses: Responses

    @classmethod
    def of(cls, perception: Perception, inputs: Inputs, words: np.ndarray) -> Molecules:
        blocks = blocks_of(scoped(perception.arrays, "blocks"), inputs, words)
        responses = perception.responses(inputs, words, np.array([NEGLIGIBLE, 1]), RATED)
        return cls(words, blocks.fragments, blocks.additive, responses)

    @classmethod
    def joined(cls, parts: Sequence[Molecules]) -> Molecules:
        first = parts[0].responses
        estimates = {name: np.hstack([part.responses.estimates[name] for part in parts]) for name in first.estimates}
        return cls(
            np.vstack([part.words for part in parts]),
            sparse.vstack([part.fragments for part in parts], format="csr"),
            np.vstack([part.descriptors for part in parts]),
            Responses(first.log_dilutions, estimates),
        )


@dataclass(frozen=True)
class Recipes:
    """An entry for each ingredient of each blend. Blends are numbered from 0, and none is empty."""

    blend: np.ndarray
    molecule: np.ndarray  # a row of `Molecules`
    concentration: np.ndarray  # its fraction of the liquid that is smelled
    equally_intense: np.ndarray  # true throughout a blend whose amounts are not known
    portion: np.ndarray  # 1, or less for each of several molecules that stand in for one unknown

    def of(self, blends: np.ndarray) -> Recipes:
        """These blends, which must be in order, numbered anew."""
        rows = np.isin(self.blend, blends)
        return Recipes(
            blends.searchsorted(self.blend[rows]),
            self.molecule[rows],
            self.concentration[rows],
            self.equally_intense[rows],
            self.portion[rows],
        )

    def by_blend(self, values: np.ndarray) -> sparse.csr_array:
        """(blends, entries), with a value for each entry."""
        return sparse.csr_array((values, (self.blend, np.arange(len(values)))))


@dataclass(frozen=True)
class Mixed:
    molecules: Molecules
    recipes: Recipes
    weight: np.ndarray  # of each entry; a blend's sum to 1
    log_activity: np.ndarray  # of each entry: its mg/kg over its threshold in water
    own_intensity: np.ndarray  # of each entry
    ratings: np.ndarray  # this and the rest have a row for each blend
    pleasantness: np.ndarray
    intensity: np.ndarray

    @property
    def shares(self) -> sparse.csr_array:
        """(blends, molecules)."""
        cells = self.weight, (self.recipes.blend, self.recipes.molecule)
        return sparse.csr_array(cells, shape=(len(self.ratings), len(self.molecules.words)))

    @property
    def mixedness(self) -> np.ndarray:
        """0 for one molecule, and towards 1 for many of equal weight."""
        return 1 - self.shares.power(2).sum(1)


class Mixer:
    def __init__(self, molecules: Molecules, recipes: Recipes) -> None:
        self.molecules, self.recipes = molecules, recipes
        found = molecules.responses.at(recipes.molecule, recipes.concentration)
        self.values = {name: each.value for name, each in found.items()}
        self.log_activity = np.log10(1e6 * recipes.concentration) - self.values[THRESHOLD_WATER.name][:, 0]

    def weights(self, exponents: np.ndarray) -> np.ndarray:
        """They grow exponentially with intensity, and as a power of odor activity; `exponents` says how fast."""
        recipes, strengths = self.recipes, np.c_[self.values[INTENSITY.name] / 100, self.log_activity]
        noticed = np.fmin(self.values[ODOROUS.name][:, 0] / FAINT, 1) / (1 + HALF_NOTICED * 10**-self.log_activity)
        weight = recipes.portion * np.where(
            recipes.equally_intense, 1, np.exp(strengths @ exponents) * noticed + NEGLIGIBLE
        )
        return weight / np.bincount(recipes.blend, weight)[recipes.blend]

    def mixed(self, exponents: np.ndarray) -> Mixed:
        recipes, weight = self.recipes, self.weights(exponents)
        mean = recipes.by_blend(weight)
        # Concentrations add: an ingredient that makes a tenth of the smell stands for a blend ten times its strength.
        as_the_whole = np.minimum(recipes.concentration * recipes.portion / weight, 1)
        responses = self.molecules.responses
        only_intensity = Responses(responses.log_dilutions, {INTENSITY.name: responses.estimates[INTENSITY.name]})
        intensity = only_intensity.at(recipes.molecule, as_the_whole)[INTENSITY.name].value[:, 0]
        return Mixed(
            self.molecules,
            recipes,
            weight,
            self.log_activity,
            own_intensity=self.values[INTENSITY.name][:, 0],
            ratings=mean @ self.values[RATINGS.name],
            pleasantness=mean @ self.values[PLEASANTNESS.name][:, 0],
            intensity=mean @ intensity,
        )
