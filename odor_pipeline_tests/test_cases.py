"""Small files as real programs and people write them, each with its right result. Their numbers are made up."""

import shutil

import openpyxl
import pytest
from rdkit import Chem

import odor_pipeline
from odor_pipeline import OdorError
from odor_pipeline.curation.structures import inchikey, skeleton
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.input_kinds import read_spectra
from odor_pipeline.model_choice import open_model
from odor_pipeline.steps.inbox_files import Reader
from odor_pipeline_tests.support import CASES

pytestmark = pytest.mark.usefixtures("in_starter")


@pytest.fixture
def inbox(tmp_path):
    predictor = open_model(None)

    def read(name, folder):
        (tmp_path / folder).mkdir(exist_ok=True)
        shutil.copy(CASES / name, tmp_path / folder)
        return Reader(predictor.directory, predictor.descriptors).read(tmp_path, f"{folder}/{name}".removeprefix("./"))

    return read


@pytest.mark.parametrize("folder", [".", "labels"])
@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("primary_descriptor.csv", [["fruity", "green", "waxy"], ["sulfurous"]]),
        ("raw_descriptors.csv", [["floral", "woody"], ["vanilla"]]),
        ("header_names_a_molecule.csv", [["floral", "woody"], ["floral"], ["camphoreous"]]),
    ],
)
def test_labels(inbox, folder, name, terms):
    kept, _ = inbox(name, folder)["records"]
    assert [list(map(trade_term, each)) for each in kept.terms] == terms


@pytest.mark.parametrize("folder", [".", "qcm"])
@pytest.mark.parametrize("name", ["qcm_no_header.csv", "instrument_preamble.xlsx"])
def test_measurements_with_no_header(inbox, folder, name):
    with pytest.raises(OdorError, match="no header row: a sensor trace needs a column `time`, one for the molecule"):
        inbox(name, folder)


@pytest.mark.parametrize(
    ("name", "smiles"), [("smiles_in_comments.msp", "CCCCCCO"), ("spaced_cas.jdx", "C=CC(C)(O)CCC=C(C)C")]
)
def test_a_spectrums_molecule(inbox, name, smiles):
    assert inbox(name, ".")["spectrum_records"][0].skeleton.tolist() == [skeleton(inchikey(smiles))]


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("tms_derivative.txt", ["a derivative"]),
        ("energy_in_comments.msp", ["70 eV", "not electron"]),
        ("low_energy.jdx", ["70 eV"]),
        ("ntuples.jdx", ["NTUPLES"]),
        ("two_scans.csv", [3, 3]),
        ("decimal_commas.jdx", [4]),
        ("decimal_commas_no_count.jdx", [4]),
        ("unknown.mgf", [5, 3]),
    ],
)
def test_spectra_have_these_faults_or_numbers_of_peaks(name, outcomes):
    for spectrum, outcome in zip(read_spectra(CASES / name), outcomes, strict=True):
        if isinstance(outcome, str):
            assert outcome in spectrum.fault()
        else:
            assert (spectrum.fault(), len(spectrum.peaks)) == ("", outcome)


@pytest.mark.parametrize("content", [b'<?xml version="1.0"?>\n<indexedmzML>', b"CDF\x01\0\0\0\0"])
def test_a_raw_run_is_named(tmp_path, content):
    (tmp_path / "run").write_bytes(content)
    with pytest.raises(OdorError, match=r"is a raw run.*as MSP or MGF"):
        read_spectra(tmp_path / "run")


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("nist_names.csv", "taken_for", ["alpha-pinene", "gamma-decalactone"] * 2),
        ("cas_gap.csv", "taken_for", ["linalool", "vanillin", "vanillin"]),
        ("columns.smi", "price", ["4.5", "3.0"]),
        ("commas.smi", "Name", ["L1", "L2"]),
        ("cx_noheader.cxsmiles", "name", ["L1", "L2"]),
        ("space_lines.sdf", "id", ["a", "b"]),
        ("latin1.sdf", "note", ["süß, 20 °C"]),
        ("blank_before_end.sdf", "title", ["a", "b"]),
        ("pubchem.json", "CID", [1, 2]),
    ],
)
def test_libraries(name, column, values):
    found = odor_pipeline.predict(CASES / name)
    assert (found[column].tolist(), set(found.status)) == (values, {"ok"})


@pytest.mark.parametrize(
    ("name", "reason"), [("inchi.csv", "cut off"), ("alias_atom.mol", "'OMe'"), ("metal_cage.csv", "a cage")]
)
def test_the_last_structure_is_rejected(name, reason):
    assert reason in odor_pipeline.predict(CASES / name).reason.iloc[-1]


def test_blank_space_after_the_last_record_and_a_hidden_sheet_are_nothing(tmp_path):
    (tmp_path / "in.sdf").write_text((CASES / "space_lines.sdf").read_text() + " \n\t\n\n")
    assert len(odor_pipeline.predict(tmp_path / "in.sdf")) == 2
    book = openpyxl.Workbook()
    for sheet, smiles in ((book.active, "CCO"), (book.create_sheet("old"), "CCC")):
        sheet.append(["smiles"])
        sheet.append([smiles])
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "in.xlsx")
    assert odor_pipeline.predict(tmp_path / "in.xlsx").smiles.tolist() == ["CCO"]


def test_rdkit_molecules():
    import pandas as pd

    molecule = Chem.MolFromSmiles("OCC")
    for given in (molecule, [molecule], pd.DataFrame({"ROMol": [molecule]})):
        assert odor_pipeline.predict(given).canonical_smiles.tolist() == ["CCO"]
