import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import odor_pipeline
from odor_pipeline.errors import OdorError
from odor_pipeline.estimators import MoleculeFeatures, OdorEmbeddings, OdorPredictor
from odor_pipeline.sources import published

STARTER = published.starter()
SMILES = STARTER.input
LABELS = pd.DataFrame({word: [word in terms for terms in STARTER.terms] for word in ("fruity", "floral")}).astype(int)
SMALL = {"members": [{"family": "mlp", "hidden": [16], "epochs": 8, "learning_rate": 0.01}], "folds": 3}


@pytest.mark.parametrize(
    ("estimator", "y"),
    [
        (make_pipeline(MoleculeFeatures("morgan"), LogisticRegression()), LABELS.fruity),
        (OdorPredictor(features=["morgan"], **SMALL), LABELS),
        (OdorPredictor(features=["morgan"], **SMALL), LABELS.fruity.map({0: "no", 1: "yes"})),
        (make_pipeline(MoleculeFeatures(["morgan"]), OdorPredictor(**SMALL)), LABELS),
        (make_pipeline(OdorPredictor(features=["morgan"], **SMALL), LogisticRegression()), LABELS.fruity),
    ],
)
def test_it_learns_under_cross_validation(estimator, y):
    folds = KFold(2, shuffle=True, random_state=0)
    assert cross_val_score(estimator, SMILES, y, cv=folds, scoring="roc_auc", error_score="raise").mean() > 0.7


def test_any_spelling_of_a_structure_gives_the_same_named_features():
    written = pd.DataFrame({"molecule": ["OCC", "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", Chem.MolFromSmiles("CCO")]})
    found = MoleculeFeatures().set_output(transform="pandas").fit_transform(written)
    assert (found.shape[1], len(found.drop_duplicates()), found.columns[-1]) == (622 + 4096, 1, "atom_pairs_2047")


def test_the_embeddings_are_those_of_the_served_model(in_starter):
    expected = odor_pipeline.predict(SMILES[:5], embeddings=True).filter(like="embedding_")
    np.testing.assert_allclose(OdorEmbeddings().fit_transform(SMILES[:5]), expected, atol=1e-4)
    with pytest.warns(UserWarning, match="trained on some"):
        OdorEmbeddings().fit(SMILES[:5], LABELS[:5])


@pytest.mark.parametrize(
    ("estimator", "x", "y", "message"),
    [
        (MoleculeFeatures(), ["CCO", "C1C"], None, "row 1 of X"),
        (MoleculeFeatures(["morgen"]), ["CCO"], None, "did you mean morgan"),
        (OdorPredictor(), ["C", "CC", "CCC"], ["a", "b", "c"], "two classes"),
        (OdorPredictor(folds=1), ["C", "CC"], [0, 1], "folds"),
    ],
)
def test_a_mistake_is_named(estimator, x, y, message):
    with pytest.raises(OdorError, match=message):
        estimator.fit_transform(x, y)


def test_a_missing_label_is_no_class_and_columns_are_known_by_name():
    x = pd.DataFrame({"size": SMILES.str.len(), "is_ester": SMILES.str.contains("OC(=O)", regex=False)})
    y = LABELS.fruity.astype("Int64").mask(x.index % 7 == 0)
    model = OdorPredictor(**SMALL).fit(x, y)
    assert set(model.predict(x)) <= set(model.classes_) == {0, 1}
    assert OdorPredictor(**SMALL).fit(x, LABELS.assign(fruity=y)).predict_proba(x).shape == LABELS.shape
    with pytest.raises(ValueError, match="feature names"):
        model.predict(x[["is_ester", "size"]])
