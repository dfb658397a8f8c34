import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.features.spectra import binned, checked_vector
from odor_pipeline.input_kinds import read_spectra
from odor_pipeline.sources.spectrum_records import parse_records
from odor_pipeline_tests.support import CASES

EXPECTED = np.zeros(500)
EXPECTED[[54, 56, 70, 85]] = np.array([100, 999, 250, 40]) / 999
JCAMP = (
    "##TITLE=x\n##DATA TYPE=MASS SPECTRUM\n##NPOINTS=4\n##PEAK TABLE=(XY..XY)\n55,100 57,999\n71,250 86,40\n##END=\n"
)


def test_dialects():
    found = {each.name: checked_vector(each) for each in read_spectra(CASES / "dialects.msp")}
    assert found.pop("wrong count")[1] == "states 6 peaks but lists 4"
    assert len(found) == 5
    for vector, reason in found.values():
        assert not reason
        np.testing.assert_allclose(vector, EXPECTED)


@pytest.mark.parametrize(
    "content",
    [
        JCAMP,
        "##TITLE=several\n##DATA TYPE=LINK\n##BLOCKS=2\n" + JCAMP * 2 + "##END=\n",
        "ACCESSION: X\nPK$ANNOTATION: m/z f\n  57 C4H9+\nPK$NUM_PEAK: 4\nPK$PEAK: m/z int. rel.int.\n"
        "  55 10 100\n  57 99.9 999\n  71 25 250\n  86 4 40\n//\n",
        'Name: x\nNum Peaks: 4\n55,05 100 "C4H7"\n57,07 999\n71,09 250,0\n86,11 40\n',
        "m/z;Intensity (%)\n55;10,0\n57;99,9\n71;25\n86;4\n",
        "55,100\n57,999\n71,250\n86,40\n",
        "55 100\n57 999\n71 250\n86 40\n",
        "name,55,57,71,86,90\nx,100,999,250,40,\n",
        '#"+EI Scan (rt: 4.2 min) oil.D"\n#Point,X(Thomsons),Y(Counts)\n0,55,100\n1,57,999\n2,71,250\n3,86,40\n',
        "$$ exported\n" + JCAMP.replace("=4", "=6 $$ peaks").replace("86,40", "86,40 90,0 0,0 $$ padded"),
        "COM=all\nBEGIN IONS\nPEPMASS=57\nMSLEVEL=2\nCHARGE=1+\n55 1.0E2\n57 999\n71 250\n86 40\nEND IONS\n",
    ],
    ids=[
        "jcamp",
        "linked",
        "massbank",
        "decimal commas",
        "table",
        "no header",
        "spaces",
        "wide",
        "masshunter",
        "comments and zeros",
        "mgf",
    ],
)
def test_formats(tmp_path, content):
    (tmp_path / "in.txt").write_text(content)
    spectra = read_spectra(tmp_path / "in.txt")
    assert spectra
    for spectrum in spectra:
        np.testing.assert_allclose(checked_vector(spectrum)[0], EXPECTED)


@pytest.mark.parametrize(
    ("field", "reason"),
    [
        ("Instrument_type: LC-ESI-QQ", "not electron"),
        ("Ionization_energy: 20 eV", "70 eV"),
        ("Precursor_type: [M+H]+", "not electron"),
        ("Comments: scanned at 15eV", "70 eV"),
        ("Comments: methane CI", "not electron"),
        ("Derivative_type: 2 TMS", "derivative"),
        ('Comments: "SMILES=CI" "computed [M+H]+=143" 70 eV', ""),
        ("Ionization: EI", ""),
    ],
)
def test_only_electron_ionisation_at_70_ev(field, reason):
    (spectrum,) = parse_records(["Name: x", field, "Num Peaks: 1", "55 1"])
    assert reason in spectrum.fault()
    assert bool(reason) == bool(spectrum.fault())


def test_an_infrared_spectrum_is_refused():
    (spectrum,) = parse_records(JCAMP.replace("MASS", "INFRARED").splitlines())
    assert "not a mass spectrum" in spectrum.fault()


@given(st.lists(st.tuples(st.integers(1, 500), st.integers(1, 9999)), min_size=1), st.floats(1e-3, 1e6))
def test_binning_ignores_scale_and_order(peaks, scale):
    vector = binned(peaks)
    assert vector.max() == 1
    np.testing.assert_allclose(binned([(mz + 0.2, height * scale) for mz, height in peaks[::-1]]), vector)


PIECES = [
    "Name: a",
    "Num Peaks: ",
    "##PEAK TABLE=",
    "##XFACTOR=",
    "##=",
    "PK$PEAK:",
    "//",
    "BEGIN IONS",
    "END IONS",
    "$$",
    "##END=",
    "1e308",
    *"\n\n012 ,;-.:e",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_any_text_gives_finite_vectors_or_reasons(text):
    for spectrum in parse_records(text.splitlines()):
        vector, reason = checked_vector(spectrum)
        assert np.isfinite(vector).all()
        assert reason or vector.max() == 1
