import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse

from odor_pipeline.features.molecular import FEATURIZERS, featurize
from odor_pipeline.sources import published

SMILES = ["COc1cc(C=O)ccc1O", "S", "CC(=O)[O-].[Na+]"]
FULLERENE = (
    "c12c3c4c5c1c1c6c7c2c2c8c3c3c9c4c4c%10c5c5c1c1c6c6c%11c7c2c2c7c8c3c3c8c9c4c4c9c%10c5c5c1c1c6c6c%11c2c2c7c3c3c8c4c4"
    "c9c5c1c1c6c2c3c41"
)


def matrix(name, smiles=SMILES):
    return FEATURIZERS[name].matrix(featurize(name, smiles))


@pytest.mark.filterwarnings("ignore")
def test_mordred_equals_the_library():
    from mordred import Calculator, descriptors

    calculator = Calculator(descriptors, ignore_3D=True)
    expected = [list(calculator(Chem.MolFromSmiles(each)).fill_missing()) for each in SMILES]
    assert len(set(FEATURIZERS["mordred"].names())) == 1613
    np.testing.assert_array_equal(featurize("mordred", SMILES), np.array(expected, float))


@pytest.mark.filterwarnings("ignore")
def test_hume_equals_the_library():
    import molhume

    expected = molhume.featurize(SMILES, standardize="none", fingerprint=False)
    np.testing.assert_array_equal(featurize("hume", SMILES), expected)


def test_quick_hume_is_some_of_hume():
    whole, quick = (pd.DataFrame(matrix(name), columns=FEATURIZERS[name].names()) for name in ("hume", "hume_quick"))
    assert quick.shape == (3, 493)
    np.testing.assert_allclose(quick, whole[quick.columns], rtol=1e-6, atol=1e-6)


def test_morgan_equals_the_library():
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=3, fpSize=1024)
    molecules = [Chem.MolFromSmiles(each) for each in SMILES]
    np.testing.assert_array_equal(matrix("ecfp6_bits").toarray(), list(map(generator.GetFingerprintAsNumPy, molecules)))
    counts = list(map(generator.GetCountFingerprintAsNumPy, molecules))
    np.testing.assert_array_equal(matrix("ecfp6_counts").toarray(), counts)


@pytest.mark.parametrize("name", ["mordred", "hume"])
def test_a_cage_finishes_with_the_same_values(name):
    first, second = featurize(name, [FULLERENE] * 2)
    assert np.isfinite(first).mean() > 0.7
    np.testing.assert_array_equal(first, second)


def test_stereo_features_tell_isomers_apart():
    isomers = ["CC/C=C\\CCO", "CC/C=C/CCO", "C=C(C)[C@@H]1CC=C(C)C(=O)C1", "C=C(C)[C@H]1CC=C(C)C(=O)C1", "CCC=CCCO"]
    rows = matrix("stereo", isomers).toarray()
    assert len(np.unique(rows, axis=0)) == 5
    assert not rows[-1].any()


def test_slicing_graphs_equals_building_them():
    sliced, built = matrix("graph")[np.array([2, 1, 2])], matrix("graph", [SMILES[2], "S", SMILES[2]])
    np.testing.assert_array_equal(sliced.atoms, built.atoms)
    np.testing.assert_array_equal(sliced.edges(), built.edges())
    assert (sliced.atom_counts.tolist(), sliced.bond_counts.tolist()) == ([5, 1, 5], [3, 0, 3])


@pytest.mark.parametrize("name", [name for name, each in FEATURIZERS.items() if each.in_any_order])
def test_the_order_of_atoms_does_not_matter_where_it_says_so(name):
    smiles = published.starter().input.tolist()
    shuffled = [Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(each), 1, randomSeed=1)[0] for each in smiles]
    first, second = (sparse.csr_array(matrix(name, each)).toarray() for each in (smiles, shuffled))
    np.testing.assert_array_equal(first, second)
