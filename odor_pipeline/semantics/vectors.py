"""Word vectors for descriptors: FastText trained on the sources' own descriptions, or a pretrained file."""

import re
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.models.target import Arrays
from odor_pipeline.parallel import parallel_map

SEEDS, DIMENSIONS, BUCKETS, EPOCHS, N_GRAMS = 4, 64, 10_000, 15, (4, 6)

Lookup = Callable[[str], np.ndarray | None]


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def sentences(descriptions: Iterable[str]) -> list[list[str]]:
    """Each description as words, with the trade's word for each, so that `sulphurous` and `sulfurous` learn as one."""
    return [
        found for text in descriptions if (found := [w for word in words_of(text) for w in trade_term(word).split()])
    ]


def train(corpus: list[list[str]], seeds: int = SEEDS) -> Arrays:
    """The seeds' vectors side by side, so that a cosine is in effect the mean over seeds, which agree only roughly."""
    words, vectors, grams = zip(*parallel_map(partial(_train, corpus), range(seeds)))
    return {
        "words": np.frombuffer(" ".join(words[0]).encode(), np.uint8),
        "vectors": np.hstack(vectors),
        "grams": np.hstack(grams),
    }


def _train(corpus: list[list[str]], seed: int) -> tuple[list[str], np.ndarray, np.ndarray]:
    from gensim.models import FastText

    model = FastText(
        corpus,
        sg=1,
        vector_size=DIMENSIONS,
        window=8,
        min_count=2,
        epochs=EPOCHS,
        bucket=BUCKETS,
        min_n=N_GRAMS[0],
        max_n=N_GRAMS[1],
        workers=1,  # several would race, and the result would not repeat
        seed=seed,
    )
    return model.wv.index_to_key, model.wv.vectors, model.wv.vectors_ngrams


def trained_lookup(model: Arrays) -> Lookup:
    """A word that the corpus lacks gets the mean of its character n-grams, as FastText gives it."""
    from gensim.models.fasttext import ft_ngram_hashes

    known = dict(zip(model["words"].tobytes().decode().split(), model["vectors"]))

    def lookup(word: str) -> np.ndarray | None:
        for form in (trade_term(word), word):
            if form in known:
                return known[form]
        grams = ft_ngram_hashes(word, *N_GRAMS, BUCKETS)
        return model["grams"][grams].mean(0) if grams else None

    return lookup


def pretrained_lookup(path: Path, wanted: set[str]) -> Lookup:
    """Vectors from fastText's `.bin`, or from `.vec` text, gzipped or not, of which only the wanted lines are kept."""
    from gensim.models.fasttext import load_facebook_vectors
    from gensim.utils import open as open_compressed

    found: dict[str, np.ndarray] = {}
    try:
        if ".bin" in path.suffixes:
            vectors = load_facebook_vectors(str(path))
            return {word: vectors[word] for word in wanted if word in vectors}.get
        with open_compressed(str(path), "rt", encoding="utf-8", errors="replace") as file:
            for line in file:
                word, _, values = line.partition(" ")
                if word in wanted and word not in found:
                    found[word] = np.array(values.split(), np.float32)
                    if len(found) == len(wanted):
                        break
    except (ValueError, EOFError, OSError, zlib.error, NotImplementedError, AssertionError) as error:
        raise OdorError(f"cannot read word vectors from {path}: {error}") from error
    if len({len(vector) for vector in found.values()}) != 1:
        raise OdorError(f"{path} has no vectors of one length for the descriptors; is it a fastText .vec file?")
    return found.get


def descriptor_vectors(descriptors: Iterable[str], lookup: Lookup) -> dict[str, np.ndarray]:
    """The mean of a descriptor's words' unit vectors. One with no known word is left out."""
    vectors = {}
    for descriptor in descriptors:
        found = [vector for word in words_of(descriptor) if (vector := lookup(word)) is not None and vector.any()]
        if found:
            vectors[descriptor] = np.mean([vector / np.linalg.norm(vector) for vector in found], axis=0)
    return vectors
