"""A molecule as the perception model sees it: a few blocks of numbers, each with its own notion of likeness."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy import sparse

from odor_pipeline.models.inputs import Inputs, prefixed
from odor_pipeline.models.target import Arrays
from odor_pipeline.quantities import NAMESAKES, RATED_WORDS

FEATURES = ["hume_quick", "morgan"]
SHAPE_COMPONENTS, WORD_COMPONENTS = 128, 48
LEAST_SPREAD = 1e-6  # of a descriptor that is not constant
FURTHEST = 5  # standard deviations; a descriptor beyond them would carry a linear model away


@dataclass(frozen=True)
class Blocks:
    """Each has a row for each molecule."""

    additive: np.ndarray  # the descriptors, standardised after arcsinh
    shape: np.ndarray  # their principal components
    words: np.ndarray  # those of the square roots of the structure model's probabilities
    fragments: sparse.csr_array  # log(1 + Morgan counts)
    namesakes: np.ndarray  # for each of the 51 rated words, the probability of the descriptor of that name, or 0
    earlier: np.ndarray  # the quantities that have been predicted so far, standardised

    def __getitem__(self, rows: np.ndarray) -> Blocks:
        return Blocks(*(getattr(self, each.name)[rows] for each in fields(self)))

    def __len__(self) -> int:
        return len(self.shape)

    def with_earlier(self, standardised: np.ndarray) -> Blocks:
        return replace(self, earlier=np.column_stack([self.earlier, standardised.astype(np.float32)]))


def fit(inputs: Inputs, probabilities: np.ndarray, words: Sequence[str]) -> Arrays:
    """`words` name the columns of the probabilities."""
    namesakes = [NAMESAKES.get(word, word) for word in RATED_WORDS.split()]
    squashed = np.ma.masked_invalid(np.arcsinh(inputs.dense, dtype=float))
    spread = squashed.std(0).filled(0)
    columns = np.flatnonzero(spread > LEAST_SPREAD)
    arrays = {
        "columns": columns,
        "namesakes": (np.array(words, str)[:, None] == np.array(namesakes)).astype(np.float32),
        "centre": squashed.mean(0).filled(0)[columns].astype(np.float32),
        "spread": spread[columns].astype(np.float32),
    }
    arrays |= prefixed(_components(_standardised(arrays, inputs), SHAPE_COMPONENTS), "shape")
    return arrays | prefixed(_components(np.sqrt(probabilities), WORD_COMPONENTS), "words")


def blocks_of(arrays: Arrays, inputs: Inputs, probabilities: np.ndarray) -> Blocks:
    additive = _standardised(arrays, inputs)
    return Blocks(
        additive=additive,
        shape=(additive - arrays["shape/centre"]) @ arrays["shape/axes"],
        words=(np.sqrt(probabilities, dtype=np.float32) - arrays["words/centre"]) @ arrays["words/axes"],
        fragments=inputs.counts.log1p(),
        namesakes=probabilities @ arrays["namesakes"],
        earlier=np.empty((len(inputs), 0), np.float32),
    )


def _standardised(arrays: Arrays, inputs: Inputs) -> np.ndarray:
    """A missing value becomes 0, the mean."""
    standard = (np.arcsinh(inputs.dense[:, arrays["columns"]]) - arrays["centre"]) / arrays["spread"]
    return np.nan_to_num(standard.clip(-FURTHEST, FURTHEST))


def _components(x: np.ndarray, count: int) -> Arrays:
    centre = x.mean(0)
    axes = np.linalg.eigh((x - centre).T @ (x - centre)).eigenvectors[:, -count:]
    return {"centre": centre.astype(np.float32), "axes": axes.astype(np.float32)}
