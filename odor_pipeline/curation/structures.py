"""From text to a checked molecule."""

import re
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from rdkit import Chem, rdBase

from odor_pipeline.curation.inchi import from_inchi
from odor_pipeline.errors import OdorError
from odor_pipeline.tables.cages import refuse_cage

MAX_CHARACTERS = 4000
MAX_HEAVY_ATOMS = 250

_STRICT = Chem.SmilesParserParams()
_STRICT.parseName = False  # or `CC this is junk` is ethane
# A hydrogen that InChI may move or take off, a charge or an isotope. An alcohol's hydrogen stays where it is.
_HAS_OTHER_FORMS = Chem.MolFromSmarts("[$([!#6;!H0]-*=,:,#[!#6]),$([!#6;!H0]-a),$([!#6;!H0]=,:*),$([#7;!H0]),!+0,!0]")
_STEREO_MARKS = re.compile(r"@(?:(?:SP|TB|OH)\d+)?|[/\\]")
_DIGIT = re.compile(r"\d")
_FEW_RING_BONDS = 12  # digits in a SMILES; with no more, it is not worth parsing twice to look for a cage


def parsed(smiles: str) -> Any:
    """The molecule of a SMILES that is known to be valid. RDKit's remarks on it are not for the user."""
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(smiles)


class Structure(NamedTuple):
    smiles: str  # canonical and isomeric
    molecule: Any  # its atoms are in the order in which they were written


def canonical(written: str) -> str:
    """The canonical isomeric SMILES of a SMILES or an InChI."""
    (found,) = read_structures([written])
    if isinstance(found, OdorError):
        raise found
    return found.smiles


def read_structures(written: Sequence[str]) -> list[Structure | OdorError]:
    """Each one's structure, or why it has none. RDKit is faster when it parses them all, and then writes them all."""
    with rdBase.BlockLogs():
        molecules = [_or_error(_read, each.strip()) for each in written]
        return [each if isinstance(each, OdorError) else _or_error(_checked, each) for each in molecules]


def _or_error[T](step: Callable[[Any], T], given: Any) -> T | OdorError:
    try:
        return step(given)
    except OdorError as error:
        return error


def _read(written: str) -> Any:
    if not written:
        raise OdorError("no structure given")
    if len(written) > MAX_CHARACTERS:
        raise OdorError(f"{len(written):,} characters, over the limit of {MAX_CHARACTERS:,}")
    if not (written.isascii() and written.isprintable()):
        stray = next(character for character in written if not " " <= character <= "~")
        raise OdorError(f"holds the character U+{ord(stray):04X}, which no SMILES has")
    if not written.startswith("InChI="):
        return _from_smiles(written)
    return _from_smiles(_checked(from_inchi(written)).smiles)


def _checked(molecule: Any) -> Structure:
    atoms = molecule.GetNumHeavyAtoms()
    if atoms > MAX_HEAVY_ATOMS:
        raise OdorError(f"{atoms:,} heavy atoms, over the limit of {MAX_HEAVY_ATOMS}")
    smiles = Chem.MolToSmiles(molecule)
    if "*" in smiles or not atoms:
        raise OdorError("has a wildcard atom" if "*" in smiles else "has no heavy atom")
    return Structure(smiles, molecule)


def _from_smiles(written: str) -> Any:
    if len(_DIGIT.findall(written)) > _FEW_RING_BONDS:
        refuse_cage(Chem.MolFromSmiles(written, sanitize=False))
    molecule = Chem.MolFromSmiles(written, _STRICT)
    if molecule is None:
        raw = None if " " in written else Chem.MolFromSmiles(written, sanitize=False)
        problems = Chem.DetectChemistryProblems(raw) if raw else ()
        raise OdorError(f"not a valid SMILES: {problems[0].Message()}" if problems else "not a valid SMILES")
    if ":" not in written:
        return molecule
    for atom in molecule.GetAtoms():
        atom.SetAtomMapNum(0)
    for group in molecule.GetStereoGroups():  # in CXSMILES, these centres are racemic or unknown
        if group.GetGroupType() != Chem.StereoGroupType.STEREO_ABSOLUTE:
            for atom in group.GetAtoms():
                atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    return Chem.MolFromSmiles(Chem.MolToSmiles(molecule))


def without_chirality(smiles: str) -> str:
    """Double bonds keep their geometry."""
    if "@" not in smiles:
        return smiles
    return canonical(smiles.replace("@", ""))


def without_stereo(smiles: str) -> str:
    """What stereoisomers share, for a canonical SMILES."""
    return canonical(_STEREO_MARKS.sub("", smiles)) if _STEREO_MARKS.search(smiles) else smiles


def is_structure(written: str) -> bool:
    try:
        return bool(canonical(written))
    except OdorError:
        return False


def inchikey(smiles: str) -> str:
    """The InChIKey or, for the rare structure that has none, a stand-in of the same shape."""
    with rdBase.BlockLogs():
        found = Chem.MolToInchiKey(Chem.MolFromSmiles(smiles))
    return str(found or f"{sha256(smiles.encode()).hexdigest()[:14]}-none")


def skeleton(key: str) -> str:
    """The InChIKey's first block, which stereoisomers share."""
    return key[:14]


def formula_of_forms(smiles: str) -> str | None:
    """The formula in its InChI, if it may have other forms of the same skeleton: tautomers, ions or isotopologues."""
    molecule = parsed(smiles)
    if not has_other_forms(molecule):
        return None
    with rdBase.BlockLogs():
        return next(iter(Chem.MolToInchi(molecule).split("/")[1:]), None)


def has_other_forms(molecule: Any) -> bool:
    return bool(molecule.HasSubstructMatch(_HAS_OTHER_FORMS))


def scaffold(smiles: str) -> str:
    """The Bemis-Murcko ring framework or, for the many odorants with no ring, the bare shape of the chain."""
    from rdkit.Chem.Scaffolds import MurckoScaffold

    with rdBase.BlockLogs():
        if framework := MurckoScaffold.MurckoScaffoldSmiles(smiles):
            return str(framework)
    distances = Chem.GetDistanceMatrix(parsed(smiles))
    return str(sorted(sorted(row) for row in distances.tolist()))
