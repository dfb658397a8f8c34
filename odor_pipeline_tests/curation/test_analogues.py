from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from odor_pipeline.curation.analogues import FEWEST_ATOMS, MOST_ATOMS, analogues
from odor_pipeline.curation.structures import canonical
from odor_pipeline.sources import published

PARENTS = [*published.starter().input.map(canonical), "CC(=O)[O-].[Na+]", "S", "C[N+](=O)[O-]", "ClCCBr"]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(PARENTS), max_size=20), st.integers(0, 9))
def test_any_analogues_are_new_whole_molecules_and_repeat(parents, seed):
    found = analogues(parents, 40, seed)
    assert found == analogues(parents, 40, seed)
    assert len(set(found) - set(parents)) == len(found) <= 40
    for smiles in found:
        assert "." not in smiles
        assert FEWEST_ATOMS <= Chem.MolFromSmiles(smiles).GetNumHeavyAtoms() <= MOST_ATOMS


def test_halves_of_two_esters_make_the_other_two_and_no_peroxide():
    found = analogues(["CCCC(=O)OCC", "CC(=O)OCc1ccccc1"], 200)
    assert {"CCCC(=O)OCc1ccccc1", "CCOC(C)=O"} <= set(found)
    assert not any("OO" in smiles for smiles in found)
