import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.curation.observations import cleaned
from odor_pipeline.errors import OdorError
from odor_pipeline.quantities import INTENSITY
from odor_pipeline.sources.dilutions import fraction
from odor_pipeline.steps.inbox_files import Reader
from odor_pipeline_tests.support import ROOT, directory_of

READER = Reader(directory_of({"ethanol": ["CCO"]}), {"musk", "green"})


def read(tmp_path, content):
    (tmp_path / "ratings").mkdir(exist_ok=True)
    (tmp_path / "ratings" / "in.csv").write_text(content)
    kept, rejects = READER.read(tmp_path, "ratings/in.csv")["observed_records"]
    return cleaned(kept)[0], rejects


@pytest.mark.parametrize(
    "content",
    [
        "smiles,dilution,intensity (0-100),r_green\nCCO,0.01,50,1",
        "Name;Conc. (%);Rater;Intensity [1 to 9];Green (0–10)\nEthanol;1;A;4;1,5\nethanol;1;B;6;2,5",
        "smiles,dilution,intensity (0-10) mean,intensity (0-10) SD,r_green\nCCO,1%,5,1,1",
        "smiles,concentration,scale,Intensity,green,sd\nOCC,1%,0-10,5,2,0.4",
        "smiles,dilution,subject,attribute,rating,scale\nCCO,1/100,1,intensity,0,-5 to 5\nCCO,1:100,1,Green,20,0-100",
        'smiles,dilution,descriptor,score (0-10)\nCCO,1e-2,intensity,5\nCCO,"1 in 100",green,2',
    ],
)
def test_raw_or_averaged_on_any_declared_scale(tmp_path, content):
    found, rejects = read(tmp_path, content)
    assert rejects.empty
    assert found[["smiles", "quantity", "value", "concentration"]].values.tolist() == [
        ["CCO", "intensity", 50, 0.01],
        ["CCO", "r_green", 1, 0.01],
    ]


def test_measurements_come_to_one_unit(tmp_path):
    headings = "Vapour pressure (Pa),threshold_air (ppb),Threshold in water (µg/L),substantivity_hours,odorous"
    found, _ = read(tmp_path, f"smiles,{headings}\nCCO,133.322,10,100,1000,yes")
    assert dict(zip(found.quantity, found.value.round(4))) == {
        "log_vapor_pressure": 0,
        "log_threshold_air": -2,
        "log_threshold_water": -1,
        "log_substantivity": 3,
        "odorous": 1,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("smiles,dilution,intensity\nCCO,0.01,5", "scale or unit of 'intensity' is not known"),
        ("smiles,intensity (0-10)\nCCO,5", "column `dilution`"),
        ("smiles,dilution,intensity (0-10)\nCCO,1,5\nCCO,10,7", r"head it `dilution \(%\)`"),
        ("smiles,conc (mM),intensity (0-10)\nCCO,1,5", "must hold fractions"),
        ("smiles,rater1,rater2\nCCO,4,5", "no ratings or measurements"),
        ("smiles,threshold_air\nCCO,4", "scale or unit"),
        ("smiles,log_vapor_pressure,intensity_low\nCCO,1,5", "our own predictions"),
    ],
)
def test_a_file_whose_meaning_is_unclear_is_refused(tmp_path, content, message):
    with pytest.raises(OdorError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("heading", "row", "reason"),
    [
        ("intensity (0-10)", "CCO,0.1,11", "outside the scale"),
        ("intensity (0-10)", "CCO,,5", "no dilution"),
        ("intensity (0-10)", "CCO,0.1,strong", "not a number"),
        ("intensity (0-10)", "CCO,0.1,NA", "no values"),
        ("musk (0-10)", "CCO,0.1,5", "nor one of the 51"),
        ("threshold (ppb)", "CCO,,5", "no quantity"),
        ("threshold_air (ng/L)", "CCO,,5", "none of the units"),
        ("threshold_air (ppm)", "CCO,,0", "not above zero"),
        ("vapor pressure (Pa) at 100 C", "CCO,,2", "may change what it means"),
        ("log_threshold_air,unit", "CCO,,2,ppb", "must be in log10 ppm"),
        ("log_vapor_pressure (Pa)", "CCO,,2", "must be in log10 mmHg"),
    ],
)
def test_a_bad_value_is_rejected_and_the_rest_go_through(tmp_path, heading, row, reason):
    found, rejects = read(tmp_path, f"odorous,smiles,dilution,{heading}\n,{row}\n1,CCC,,")
    assert found.smiles.tolist() == ["CCC"]
    assert reason in rejects.reason.item()


def test_the_example(tmp_path):
    found, rejects = read(tmp_path, (ROOT / "data" / "examples" / "ratings.csv").read_text())
    assert (set(found.records), len(rejects)) == ({2}, 0)


@given(st.integers(1, 10**7))
def test_every_way_to_write_a_dilution_agrees(parts):
    for written in (f"1/{parts}", f"1:{parts:,}", f"{100 / parts!r} %", 1 / parts):
        assert fraction(written) == pytest.approx(1 / parts)


@given(st.integers(-50, 50), st.integers(1, 100), st.floats(0, 1))
def test_a_scale_is_mapped_end_to_end(least, length, share):
    assert INTENSITY.standard(least + share * length, f"{least} to {least + length}") == pytest.approx(
        100 * share, abs=1e-9
    )


CELLS = st.sampled_from(["CCO", "", "1", "0,5", "1/0", "5%", "-3", "1e999", "green", "0-5", "ppb", "x"])
HEADINGS = ["dilution", "scale", "attribute", "value", "green", "intensity (0-9)", "odorous", "log_threshold_air (x)"]


@given(st.lists(st.sampled_from(HEADINGS), unique=True, min_size=1), st.data())
def test_any_table_of_ratings_is_read_or_refused(tmp_path, headings, data):
    rows = data.draw(st.lists(st.lists(CELLS, min_size=len(headings), max_size=len(headings)), min_size=1, max_size=3))
    with contextlib.suppress(OdorError):
        found, rejects = read(tmp_path, "\n".join(map(";".join, [["smiles", *headings], *(["CCO", *r] for r in rows)])))
        assert len(found) + len(rejects) > 0
        assert found.value.notna().all()
