import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from odor_pipeline.curation.structures import canonical, is_structure, scaffold
from odor_pipeline.errors import OdorError
from odor_pipeline_tests.support import directory_of

DIRECTORY = directory_of({"alpha-pinene": ["A"], "64-17-5": ["CCO"], "musk": ["CC", "CCC"]})


@pytest.mark.parametrize(
    "written", ["OCC", " CCO\xa0", "[CH3:1]CO", "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", "000064‑17‑5"]
)
def test_one_molecule_however_it_is_written(written):
    assert DIRECTORY.resolve(written) == "CCO"


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("C" * 5000, "limit of 4,000"),
        ("C" * 251, "limit of 250"),
        ("CC this is junk", "not a valid SMILES"),
        ("CCO\u200bC", "U\\+200B"),
        ("*C", "wildcard"),
        ("64-17-6", "check digit"),
        ("Musk", "CC and CCC"),
    ],
    ids=range(7),
)
def test_refusals(written, message):
    with pytest.raises(OdorError, match=message):
        DIRECTORY.resolve(written)


def test_names_as_typed_and_structures_up_to_the_limits():
    assert DIRECTORY.resolve("α-Pinene") == "A"
    assert canonical("[CH3:12345]" + "[CH2:12345]" * 248 + "C") == "C" * 250


def test_chains_have_scaffolds_of_their_own():
    assert scaffold("CCCCO") == scaffold("CCCC=O") != scaffold("CC(C)CO")


@given(st.text("CcNnOS[]()=#@+-./\\12H:* ", max_size=12) | st.text(max_size=8))
def test_canonical_forms_parse_and_are_stable(written):
    smiles = "C"
    with contextlib.suppress(OdorError):
        smiles = canonical(written)
    assert canonical(smiles) == smiles


@pytest.mark.parametrize(
    "smiles",
    ["CC(N)=O", "C/C=C/C(=O)NCC(C)C", "NC(N)=O", "O=c1cccc[nH]1", "CC(N)=S", "CC(=O)N[C@@H](C)C(=O)O", "COC(C)=N"],
)
def test_an_inchi_gives_the_usual_tautomer(smiles):
    assert canonical(Chem.MolToInchi(Chem.MolFromSmiles(smiles))) == canonical(smiles)


def test_an_inchi_that_is_cut_off_anywhere_before_its_stereo_layers_is_refused():
    whole = Chem.MolToInchi(Chem.MolFromSmiles("COc1cc(C=O)ccc1O"))
    assert [end for end in range(len("InChI=1S/C8"), len(whole)) if is_structure(whole[:end])] == []


def test_a_racemic_centre_in_cxsmiles_is_not_one_enantiomer():
    assert canonical("CC[C@H](C)C(=O)OCC |&1:2|") == "CCOC(=O)C(C)CC"
