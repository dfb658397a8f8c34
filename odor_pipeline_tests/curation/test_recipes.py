import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.curation import recipes
from odor_pipeline.curation.recipes import assemble
from odor_pipeline.curation.records import with_structures
from odor_pipeline.curation.vocabulary import recipe_term, trade_term
from odor_pipeline.sources import published
from odor_pipeline.sources.published import records, starter
from odor_pipeline.warehouse.artifact import Artifact


@pytest.mark.parametrize(
    ("term", "recipe", "trade"),
    [
        ("fruit tropical fruit", "fruit", "tropical"),
        ("fruity", "fruit", "fruity"),
        ("cheesy feta cheese", "cheese", "cheesy"),
        ("orange peel", "orange", "orange"),
        ("currant bud black currant bud", "currant", "black currant"),
        ("Slightly SULPHUROUS", "Slightly SULPHUROUS", "sulfurous"),
        ("jasmin", "jasmin", "jasmine"),
    ],
)
def test_terms(term, recipe, trade):
    assert (recipe_term(term, {"fruit"}), trade_term(term)) == (recipe, trade)


@given(st.lists(st.sampled_from(["Wood", "mild", "peel", "apple", "green", "fruit", "rum", "x-y"]), max_size=4))
def test_a_trade_word_is_its_own_trade_word(words):
    assert trade_term(trade_term(" ".join(words))) == trade_term(" ".join(words))


def test_every_record_is_kept_or_rejected_and_unused_words_are_masked():
    given = records(
        source=["a", "a", "inbox/b", "inbox/b", "a", "a", "a"],
        record=list("1234567"),
        input=["CCO", "CCC", "OCC", "CCN", "C1C", "CCS", "CCCl"],
        terms=[["rose"], ["rose", "pine"], ["pine"], ["pine"], ["rose"], [], ["rare"]],
    )
    dataset = assemble(with_structures(given), str, 2, mask=True)
    assert dataset.molecules.sources.tolist() == ["a;inbox/b", "a", "inbox/b"]
    assert dataset.provenance.record.tolist() + dataset.rejects.record.tolist() == list("1234567")
    np.testing.assert_array_equal(dataset.targets(), [[1, 1], [1, 1], [1, np.nan]])
    np.testing.assert_array_equal(dataset.targets(pinned_only=True), [[0, 1], [1, 1], [np.nan, np.nan]])


def test_the_starter_set_is_valid():
    from stdnum import casrn

    found = with_structures(starter())
    assert found.smiles.nunique() == len(found) >= 250
    assert set(found.reason) == {""}
    assert all(casrn.is_valid(number) for numbers in found.aliases for number in numbers)


def test_a_subset_is_the_same_whatever_is_learned_of_other_molecules():
    records = with_structures(published.starter())
    more = with_structures(published.records(source="inbox/new.csv", input=["CCCCOC1CC1"], terms=[["fruity"]]))
    before, after = recipes.curated(records), recipes.curated(pd.concat([records, more], ignore_index=True))
    chosen = before.molecules.smiles[:30]
    assert Artifact(before.only(chosen).tables("some")).version == Artifact(after.only(chosen).tables("some")).version
    whole = pd.DataFrame(before.targets(), before.smiles, before.descriptors)
    assert (before.only(chosen).targets() == whole.loc[chosen, before.only(chosen).descriptors]).all(axis=None)
