import gzip

import numpy as np
import pytest

from odor_pipeline.errors import OdorError
from odor_pipeline.semantics import groups, vectors

CORPUS = vectors.sentences(["sweet fruity apple pear", "sulphurous onion garlic"] * 20)


def test_training_repeats_and_covers_unseen_words():
    first, second = vectors.train(CORPUS, seeds=1), vectors.train(CORPUS, seeds=1)
    np.testing.assert_array_equal(first["vectors"], second["vectors"])
    wanted = ["sulfurous", "green apple", "pearish"]
    assert list(vectors.descriptor_vectors(wanted, vectors.trained_lookup(first))) == wanted


def test_pretrained_vectors_plain_and_gzipped(mirror, tmp_path):
    plain = mirror / "fasttext" / "wiki-news-300d-subset.vec"
    (tmp_path / "v.vec.gz").write_bytes(gzip.compress(plain.read_bytes()))
    words = ["lemon", "orange", "grapefruit", "celery", "garlic", "no-such-word"]
    for path in (plain, tmp_path / "v.vec.gz"):
        found = vectors.descriptor_vectors(words, vectors.pretrained_lookup(path, set(words)))
        group = groups.cut(groups.tree(np.array(list(found.values()))), 2)
        assert list(found) == words[:5]
        assert group[0] == group[1] == group[2] != group[3] == group[4]


def test_pretrained_bin(tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText(CORPUS, vector_size=8, bucket=50, epochs=1, workers=1)
    save_facebook_model(model, str(tmp_path / "v.bin"))
    np.testing.assert_allclose(vectors.pretrained_lookup(tmp_path / "v.bin", {"pear"})("pear"), model.wv["pear"])


def test_a_file_that_is_not_vectors(tmp_path):
    (tmp_path / "v.vec").write_text("pear is a fruit\n")
    with pytest.raises(OdorError, match="cannot read word vectors"):
        vectors.pretrained_lookup(tmp_path / "v.vec", {"pear"})
