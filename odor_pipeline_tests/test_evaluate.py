"""`odor evaluate`, on made-up labels and ratings."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import odor_pipeline
from odor_pipeline.errors import OdorError

pytestmark = pytest.mark.usefixtures("in_starter")

ESTERS = ["C" * length + "OC(=O)C1CC1" for length in range(1, 9)]
SULFIDES = ["C" * length + "SC1CC1" for length in range(1, 9)]
TABLE = pd.DataFrame(
    {
        "smiles": [*ESTERS, *SULFIDES, "C=C[C@@](C)(O)CCC=C(C)C", "ethyl butyrate", "C1C"],
        "odor": ["Fruity; blorp"] * 6 + ["sulphurous"] * 8 + ["fruit"] * 2 + ["floral", "fruity", "fruity"],
    }
)


def test_the_unseen_come_first_and_a_stereoisomer_counts_as_seen():
    found = odor_pipeline.evaluate(TABLE)
    assert found[["subset", "molecules"]].values.tolist() == [["unseen", 16], ["seen", 2]]
    assert (found.unmatched_words[0], found.rejected_rows[0]) == ("blorp", 1)
    predicted, sulfurous = odor_pipeline.predict(TABLE.smiles[:16]), TABLE.odor[:16] == "sulphurous"
    expected = [roc_auc_score(~sulfurous, predicted.p_fruity), roc_auc_score(sulfurous, predicted.p_sulfurous)]
    assert found.macro_auroc[0] == pytest.approx(np.mean(expected), abs=1e-4)
    assert found.macro_auroc_low[0] < found.macro_auroc[0] < found.macro_auroc_high[0] <= 1
    each = odor_pipeline.evaluate(TABLE, by_descriptor=True).set_index(["subset", "descriptor"])
    assert each.auroc["unseen", "sulfurous"] == pytest.approx(expected[1], abs=1e-4)
    assert np.isnan(each.auroc["unseen", "floral"])


def test_beside_zeros_a_blank_is_unknown():
    table = pd.DataFrame({"smiles": ESTERS + SULFIDES, "fruity": [1] * 8 + [0] * 4 + [None] * 4, "green": 0})
    each = odor_pipeline.evaluate(table, by_descriptor=True).set_index("descriptor")
    assert each.loc["fruity", ["molecules", "positives"]].tolist() == [12, 8]


def test_ratings_need_no_scale_and_a_word_is_compared_with_its_probability():
    values = np.r_[np.linspace(4, 2, 8), np.linspace(0.5, 0, 8)]
    table = pd.DataFrame({"smiles": ESTERS + SULFIDES, "Fruit": values, "blorp": values, "intensity": values})
    (row,) = odor_pipeline.evaluate(table).itertuples()
    expected = np.corrcoef(values, odor_pipeline.predict(table.smiles).p_fruity)[0, 1]
    assert (row.quantity, row.pearson, row.unmatched_words) == ("words", round(expected, 4), "blorp; intensity")


def test_ratings_that_are_mostly_zero_are_ratings_and_a_spread_is_none():
    sparse = pd.DataFrame({"smiles": ESTERS + SULFIDES, "fruity (mean)": [4, 2] + [0] * 14})
    long = sparse.set_axis(["smiles", "value"], axis=1).assign(attribute="fruity (0-5)")
    long = pd.concat([long, long.assign(attribute="fruity (0-5) SD", value=np.linspace(0, 5, 16))])
    assert odor_pipeline.evaluate(sparse).pearson[0] == odor_pipeline.evaluate(long).pearson[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.assign(intensity=3.5), "both labels and ratings"),
        (TABLE.assign(odor="blorp"), "none of the words"),
        (TABLE.assign(model_version="1"), "our own predictions"),
        (TABLE[-1:], "no usable row"),
        (pd.DataFrame({"smiles": "CCO", "odor": ["fruity", "green"], "present": [1, 0]}), "give each word a value"),
        (pd.DataFrame({"smiles": "CCO", "descriptor": ["fruity", "green"], "intensity": [3, 0]}), "each word a value"),
        (pd.DataFrame({"smiles": ESTERS, "fruity": 2.5, "fruit": 50}), "are one word"),
        (TABLE[["smiles"]], "no column of descriptors"),
    ],
)
def test_a_file_that_cannot_be_scored_says_why(table, message):
    with pytest.raises(OdorError, match=message):
        odor_pipeline.evaluate(table)


def test_the_command_changes_nothing_in_the_home(starter, tmp_path):
    TABLE.assign(intensity=3.5).to_csv(tmp_path / "mine.csv", index=False)
    before = starter.home.warehouse.stat().st_mtime_ns
    shown = starter("evaluate", tmp_path / "mine.csv", "--holds", "labels")
    assert shown.stdout.index("unseen") < shown.stdout.index("\nseen")
    assert "blorp" in shown.stderr
    assert starter.home.warehouse.stat().st_mtime_ns == before
