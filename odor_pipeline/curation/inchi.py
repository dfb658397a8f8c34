"""From an InChI to the molecule that a chemist would draw."""

from typing import Any

from rdkit import Chem

from odor_pipeline.errors import OdorError
from odor_pipeline.tables.cages import refuse_cage

_IMIDIC_ACID = Chem.MolFromSmarts("[OH,SH;+0]-[CX3]=[NX2;+0]")


def from_inchi(written: str) -> Any:
    refuse_cage(Chem.MolFromInchi(written, sanitize=False, removeHs=False))
    molecule = Chem.MolFromInchi(written)
    if molecule is None:
        raise OdorError("not a valid InChI")
    whole = Chem.MolToInchi(molecule)
    given, rewritten = written.split("/")[1:], whole.split("/")[1:]
    main_layers = len([layer for layer in rewritten if layer[0] not in "qpbtmsi"])
    if given[:main_layers] != rewritten[:main_layers] or (given != rewritten and whole.startswith(written)):
        raise OdorError("not a valid InChI: it is cut off, or its layers do not agree")
    has_mobile_hydrogen = "(H" in written and "N" in given[0]
    return _usual_tautomer(molecule, whole) if has_mobile_hydrogen else molecule


def _usual_tautomer(molecule: Any, inchi: str) -> Any:
    """An InChI does not say where an amide's hydrogen is, and RDKit reads the imidic acid."""
    from rdkit.Chem.MolStandardize import rdMolStandardize

    enumerator = rdMolStandardize.TautomerEnumerator()
    enumerator.SetRemoveSp3Stereo(False)
    enumerator.SetRemoveBondStereo(False)
    enumerator.SetMaxTautomers(200)
    while atoms := molecule.GetSubstructMatch(_IMIDIC_ACID):
        molecule = _as_amide(molecule, *atoms)
    forms = [Chem.MolFromSmiles(Chem.MolToSmiles(each)) for each in enumerator.Enumerate(molecule)]
    same = [each for each in forms if each and Chem.MolToInchi(each) == inchi]
    return max([molecule, *same], key=enumerator.ScoreTautomer)


def _as_amide(molecule: Any, oxygen: int, carbon: int, nitrogen: int) -> Any:
    edited = Chem.RWMol(molecule)
    edited.GetBondBetweenAtoms(oxygen, carbon).SetBondType(Chem.BondType.DOUBLE)
    bond = edited.GetBondBetweenAtoms(carbon, nitrogen)
    bond.SetBondType(Chem.BondType.SINGLE)
    bond.SetStereo(Chem.BondStereo.STEREONONE)
    for index, change in ((oxygen, -1), (nitrogen, 1)):
        atom = edited.GetAtomWithIdx(index)
        atom.SetNumExplicitHs(atom.GetTotalNumHs() + change)
        atom.SetNoImplicit(True)
    Chem.SanitizeMol(edited)
    return edited.GetMol()
