"""A blend's ratings and pleasantness: its ingredients' mean, and a Gaussian process for what mixing adds."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from odor_pipeline.blends.mixing import Mixed, Mixer
from odor_pipeline.models.inputs import packed, prefixed, scoped, unpacked
from odor_pipeline.models.target import Arrays
from odor_pipeline.perception.kernels import Matern, Overlap
from odor_pipeline.perception.model import inverse_link, link
from odor_pipeline.quantities import PLEASANTNESS, RATINGS

COLUMNS = [*RATINGS.columns, PLEASANTNESS.name]
FULLY_MIXED = 0.25  # the mixedness at which the whole correction applies; at 0, none does
DOSE_SCALE = 2  # tenfold steps over which an ingredient's character changes


@dataclass(frozen=True)
class Side:
    """Blends as the kernel sees them. A component is a molecule at a concentration."""

    weights: sparse.csr_array  # (blends, components)
    roots: np.ndarray  # of each component's probabilities
    fragments: sparse.csr_array
    log_concentration: np.ndarray
    means: np.ndarray  # (blends, `COLUMNS`), on the scale that is learned
    mixedness: np.ndarray

    @classmethod
    def of(cls, mixed: Mixed) -> Side:
        recipes, molecules = mixed.recipes, mixed.molecules
        distinct, component = np.unique(np.c_[recipes.molecule, recipes.concentration], axis=0, return_inverse=True)
        rows = distinct[:, 0].astype(int)
        return cls(
            sparse.csr_array((mixed.weight, (recipes.blend, component))),
            np.sqrt(molecules.words[rows]),
            molecules.fragments[rows],
            np.log10(distinct[:, 1]).astype(np.float32),
            np.c_[link(RATINGS, mixed.ratings), mixed.pleasantness],
            mixed.mixedness,
        )

    def arrays(self) -> Arrays:
        dense = {name: getattr(self, name) for name in ("roots", "log_concentration", "means", "mixedness")}
        return dense | prefixed(packed(self.weights), "weights") | prefixed(packed(self.fragments), "fragments")

    @classmethod
    def stored(cls, arrays: Arrays) -> Side:
        weights, fragments = (unpacked(scoped(arrays, name)) for name in ("weights", "fragments"))
        return cls(
            weights, arrays["roots"], fragments, arrays["log_concentration"], arrays["means"], arrays["mixedness"]
        )


def _terms(new: Side, rated: Side) -> list[np.ndarray]:
    """Each is (new blends, rated blends). Two blends are as alike as the weighted mean of their ingredients' pairs."""
    same = Overlap(rated.fragments).of(new.fragments) ** 4
    similar_dose = np.exp(-(((new.log_concentration[:, None] - rated.log_concentration) / DOSE_SCALE) ** 2) / 2)
    of_pairs = [Matern("words", rated.roots).of(new.roots), same, same * similar_dose]
    terms = [(new.weights @ each) @ rated.weights.T for each in of_pairs]
    terms.append(Matern("means", rated.means[:, :-1]).of(new.means[:, :-1]))
    terms += [np.outer(new.mixedness, rated.mixedness), np.ones_like(terms[0])]
    applies = np.outer(*(np.clip(side.mixedness / FULLY_MIXED, 0, 1) for side in (new, rated)))
    return [term * applies for term in terms]


def fit(mixer: Mixer, y: np.ndarray, panel: np.ndarray, seed: int) -> Arrays:
    """`y` is (blends, `COLUMNS`), NaN where not rated. `panel` numbers each blend's source."""
    from scipy.optimize import minimize

    from odor_pipeline.models.likelihood import TUNING_ROWS, solved, tuned

    def squared_error(exponents: np.ndarray) -> float:
        """Of the profile's shape: blends are rated less high than their ingredients."""
        mean = mixer.recipes.by_blend(mixer.weights(exponents)) @ mixer.values[RATINGS.name]
        return float(((_shape(mean[whole]) - _shape(y[whole, :-1])) ** 2).mean())

    whole = np.isfinite(y[:, :-1]).all(1)
    exponents = minimize(squared_error, [3, 0.3], bounds=[(0, 10), (0, 2)]).x
    rated = Side.of(mixer.mixed(exponents))
    errors = np.c_[link(RATINGS, y[:, :-1]), y[:, -1]] - rated.means
    spread = np.sqrt(np.nanmean(errors**2, 0)).clip(1e-6)
    terms = np.array(_terms(rated, rated))
    sample = np.random.default_rng(seed).permutation(len(y))[:TUNING_ROWS]
    weights, noise = tuned(terms[:, sample][:, :, sample], panel[sample], panel.max() + 1, errors[sample] / spread)
    dual, left_out = solved(np.tensordot(weights, terms, 1) + np.diag(noise[panel]), errors, np.arange(len(y)))
    fitted = {"exponents": exponents, "weights": weights, "dual": dual, "variance": np.nanmean(left_out**2, 0)}
    return fitted | prefixed(rated.arrays(), "rated")


def _shape(ratings: np.ndarray) -> np.ndarray:
    centred = ratings - ratings.mean(1, keepdims=True)
    return centred / centred.std(1, keepdims=True).clip(1e-9)


class Profile:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays, self.exponents, self.rated = arrays, arrays["exponents"], Side.stored(scoped(arrays, "rated"))

    def __call__(self, mixed: Mixed) -> np.ndarray:
        """(blends, `COLUMNS`)."""
        new = Side.of(mixed)
        learned = new.means + np.tensordot(self.arrays["weights"], _terms(new, self.rated), 1) @ self.arrays["dual"]
        variance = np.outer(np.clip(new.mixedness / FULLY_MIXED, 0, 1), self.arrays["variance"][:-1])
        ratings = inverse_link(RATINGS, learned[:, :-1]) + variance
        return np.c_[ratings.clip(*RATINGS.bounds), learned[:, -1].clip(*PLEASANTNESS.bounds)]

    def likeness_to_rated(self, molecules: sparse.csr_array) -> np.ndarray:
        """Each molecule's similarity, on its fragments, to the nearest ingredient of a rated blend."""
        return Overlap(self.rated.fragments).of(molecules).max(1)
