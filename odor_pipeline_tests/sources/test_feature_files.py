import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from odor_pipeline.curation import recipes
from odor_pipeline.curation.records import with_structures
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.own_features import own_representation
from odor_pipeline.names.molecule_column import expected
from odor_pipeline.sources import feature_files, published
from odor_pipeline.tables.read import read_table


def read(path):
    with read_table(path, expected()) as table:
        return feature_files.from_table(table, lambda row: row.cells[0])


@given(
    arrays(float, (3, 2), elements=st.floats(-1e6, 1e6)), st.sampled_from(["point", "comma", "lists", "text", "npz"])
)
def test_any_way_of_saving_gives_the_same_vectors(tmp_path_factory, values, form):
    values[0], folder = 0.5, tmp_path_factory.mktemp("features")
    table = pd.DataFrame({"smiles": ["CCO", "CCC", "CCS"], "mol_id": [7, 8, 9], "a": values[:, 0], "b": values[:, 1]})
    if form == "npz":
        np.savez(folder / "x.npz", smiles=table.smiles.to_numpy(str), embeddings=values)
        found = feature_files.from_array(folder / "x.npz")
    elif form == "lists":
        table[["smiles"]].assign(embedding=list(values)).to_parquet(folder / "x.parquet")
        found = read(folder / "x.parquet")
    elif form == "text":
        table[["smiles"]].assign(embedding=values.tolist()).to_csv(folder / "x.csv", index=False)
        found = read(folder / "x.csv")
    else:
        table.to_csv(folder / "x.csv", index=False, **({"sep": ";", "decimal": ","} if form == "comma" else {}))
        found = read(folder / "x.csv")
    np.testing.assert_array_equal(found.values, values)
    assert found.molecules == table.smiles.tolist()


def test_a_blank_is_missing_and_a_word_rejects_its_row(tmp_path):
    (tmp_path / "x.csv").write_text("smiles,a,b\nCCO,1.5,\nCCC,2,3\nCCS,broken,4\nCCN,5,6\n")
    found = read(tmp_path / "x.csv")
    assert np.isnan(found.values[0, 1])
    assert found.problems == ["", "", "a: 'broken' is not a number", ""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"x": np.ones((2, 2))}, "needs an array `smiles`"),
        ({"smiles": np.array(["C"]), "x": np.ones((2, 2))}, "1 entries"),
        ({"smiles": np.array(["C", None]), "x": np.ones((2, 2))}, "Python objects"),
        ({"smiles": np.array(["C"]), "x": np.ones((1, 2)), "y": np.ones((1, 2))}, "has 2"),
    ],
)
def test_an_unclear_array_is_refused(tmp_path, content, message):
    np.savez(tmp_path / "x.npz", **content)
    with pytest.raises(OdorError, match=message):
        feature_files.from_array(tmp_path / "x.npz")


@pytest.mark.parametrize("column", ["odor_fruity", "x"])
def test_a_column_of_labels_is_refused_whatever_it_is_called(column):
    dataset = recipes.starter(with_structures(published.starter()))
    labels = dataset.targets()[:, [dataset.descriptors.index("fruity")]]
    vectors = pd.DataFrame({"smiles": dataset.smiles, "skeleton": dataset.skeletons, "vector": list(labels)})
    with pytest.raises(OdorError, match=f"column '{column}'"):
        own_representation("own/x.csv", vectors, [column], dataset)
