import numpy as np
import pytest

import odor_pipeline
from odor_pipeline import OdorError
from odor_pipeline.model_choice import open_model
from odor_pipeline.serving.wishes import Smell

pytestmark = pytest.mark.usefixtures("in_starter")

ESTER, ALDEHYDE, DISULFIDE = "CCCCCC(C)OC(=O)C1CC1", "CCCCCCCC=O", "CCCSSCC"


def test_likeness_is_of_the_predicted_profiles_and_leaves_out_the_molecule_itself():
    library = [DISULFIDE, "CCCCCCOC(C)=O", ESTER]
    found = odor_pipeline.find(like="hexyl acetate", library=library)
    assert found.input.tolist() == [ESTER, DISULFIDE]
    _, own, ester = odor_pipeline.predict(library).filter(regex="^p_").to_numpy()
    assert found.score[0] == pytest.approx(own @ ester / np.linalg.norm(own) / np.linalg.norm(ester), abs=1e-4)


def test_stereoisomers_and_repeats_are_one_row():
    library = ["CC/C=C\\CCO", "CC/C=C/CCO", "CCC=CCCO", "C[C@H](O)CCCC", "C[C@@H](O)CCCC", ESTER, ESTER]
    assert len(odor_pipeline.find("green", library=library)) == 3


def test_substructures_and_known_molecules_are_left_out():
    library = [ESTER, ALDEHYDE, "vanillin", "linalool"]
    assert set(odor_pipeline.find("sweet", library=library, exclude="[CH]=O").input) == {ESTER, "linalool"}
    assert odor_pipeline.find("sweet", library=library, novel=True).input.tolist() == [ESTER]
    known = odor_pipeline.find("sulfurous", exclude=["[#16]"], top=7)
    assert (len(known), known.smiles.str.contains("[Ss]").any()) == (7, False)


def test_of_near_certain_scores_the_plainer_smell_is_first():
    predictor = open_model(None)
    smell, p = Smell(predictor, ["rose"], [], None), np.full((3, len(predictor.descriptors)), [[0.1], [0.01], [0]])
    p[:, predictor.descriptors.index("rose")] = 0.9999, 0.995, 0.98
    assert smell.score(p).tolist() == [0.99, 0.99, 0.98]
    assert np.argsort(-smell.merit(p)).tolist() == [1, 0, 2]


def test_analogues_say_what_changed_and_that_they_are_untried(starter, tmp_path):
    found = odor_pipeline.find("sulfurous", around="CCCO", top=3)
    assert found.change.str.contains("oxygen to sulfur").all()
    assert found.score.is_monotonic_decreasing
    starter("find", "--around", "CCCO", "-n", "3", "-o", tmp_path / "found.html")
    assert (tmp_path / "found.html").read_text().count("safety or synthesis") == 3


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "at least one descriptor"),
        ({"like": "no such thing"}, "'no such thing': "),
        ({"like": "library.csv"}, "'library.csv': "),
        ({"like": "CCO", "exclude": "[CH"}, "not a valid SMARTS"),
        ({"like": "CCO", "exclude": "*"}, "ruled out"),
        ({"like": "CCO", "novel": True}, "give a library"),
        ({"around": "CCO", "library": ["CCS"]}, "not both"),
    ],
)
def test_a_search_that_cannot_work_says_why(asked, message):
    with pytest.raises(OdorError, match=message):
        odor_pipeline.find(**asked)
