import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from odor_pipeline.curation import variations as module
from odor_pipeline.curation.structures import canonical, parsed, without_stereo
from odor_pipeline.curation.variations import CHANGES, variations
from odor_pipeline.errors import OdorError
from odor_pipeline.sources import published

EXAMPLES = {
    "methyl added": ("C[C@H](O)CC", "CCC(C)(C)O"),
    "methyl added to the ring": ("c1ccccc1", "Cc1ccccc1"),
    "methyl removed": ("CC(C)(C)O", "CC(C)O"),
    "one carbon longer": ("C1CCCCC1", "C1CCCCCC1"),
    "one carbon shorter": ("OCCc1ccccc1", "OCc1ccccc1"),
    "double bond saturated": ("CC/C=C\\CCO", "CCCCCCO"),
    "double bond added": ("CCCCO", "C=CCCO"),
    "double bond to cyclopropane": ("C=CCO", "OCC1CC1"),
    "benzene ring saturated": ("OCc1ccccc1", "OCC1CCCCC1"),
    "substituent moved round the ring": ("Cc1ccc(O)cc1", "Cc1cccc(O)c1"),
    "methoxy added to the ring": ("c1ccccc1", "COc1ccccc1"),
    "hydroxyl to acetate": ("CCO", "CCOC(C)=O"),
    "hydroxyl to methyl ether": ("Oc1ccccc1", "COc1ccccc1"),
    "methyl ether to hydroxyl": ("COc1ccccc1", "Oc1ccccc1"),
    "alcohol oxidised": ("CCCO", "CCC=O"),
    "carbonyl reduced": ("CC(C)=O", "CC(C)O"),
    "aldehyde to nitrile": ("CCC=O", "CCC#N"),
    "aldehyde to methyl ketone": ("CCC=O", "CCC(C)=O"),
    "aldehyde to methyl ester": ("CCC=O", "CCC(=O)OC"),
    "acid to ethyl ester": ("CC(=O)O", "CCOC(C)=O"),
    "ester to its alcohol": ("CCCCOC(C)=O", "CCCCO"),
    "oxygen to sulfur": ("CCO", "CCS"),
    "sulfur to oxygen": ("CSC", "COC"),
    "CH2 to ether oxygen": ("C1CCCCC1", "C1CCOCC1"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_each_change_does_what_it_says(change, monkeypatch):
    monkeypatch.setattr(module, "MOST", 30)
    parent, analogue = map(canonical, EXAMPLES[change])
    assert variations(parent)[analogue] == change


@settings(max_examples=12)
@given(st.sampled_from(published.starter().input.tolist()))
def test_analogues_are_distinct_valid_and_close(written):
    smiles = canonical(written)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "MOST", 150)
        found = variations(smiles)
    assert len({without_stereo(each) for each in [smiles, *found]}) == len(found) + 1
    for each in found:
        assert canonical(each) == each
        assert parsed(each).GetNumHeavyAtoms() <= parsed(smiles).GetNumHeavyAtoms() + 6


def test_no_enol_or_hemiacetal_is_made_and_a_mixture_is_refused():
    unstable = [Chem.MolFromSmarts(each) for each in ("[OH]C=C", "[OH][CX4]O")]
    assert not [each for each in variations("CCCO") if any(map(parsed(each).HasSubstructMatch, unstable))]
    with pytest.raises(OdorError, match="one molecule"):
        variations("CCO.CCS")
