import contextlib

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.errors import OdorError
from odor_pipeline.names.compositions import by_name, composition
from odor_pipeline.names.molecule_column import expected, molecule_column
from odor_pipeline.sources import formulas
from odor_pipeline.steps.inbox_files import Reader
from odor_pipeline.tables.read import read_table
from odor_pipeline_tests.support import directory_of

DIRECTORY = directory_of({"hexanal": ["CCCCCC=O"], "66-25-1": ["CCCCCC=O"], "butanol": ["CCCCO"], "ethanol": ["CCO"]})


def read(tmp_path, content):
    (tmp_path / "in.csv").write_text(content)
    with read_table(tmp_path / "in.csv", expected(DIRECTORY)) as table:
        found = formulas.from_table(table, molecule_column(table, DIRECTORY).of, "in")
    return [composition(each, by_name(DIRECTORY), 0.01) for each in found]


def smelled(blend):
    assert not blend.problem
    return {part.identity.structures[0]: pytest.approx(part.concentration) for part in blend.smelled}


@pytest.mark.parametrize(
    "content",
    [
        "name,parts\nhexanal,10\nbutanol,400\nDPG,590",
        "Trial 3\nMaterial;Weight (g);Dilution %\nHexanal;0,1;10\nbutanol;0,4;\nethanol;0,5;\nTOTAL;1;",
        "Ingredient,Amount\nHexanal 10% in DPG,100 mg\nbutanol,0.4 g\nalcohol,500mg",
        "name,grams,%\nhexanal (10%),1,10\nbutanol,4,40\nIPM,5,50\n,10,100",
        "name,cas,grams\nhexanal 10% in DPG,66-25-1,1\nbutanol,,4\nAlcohol denat.,,5",
        "blend,name,formula,parts,unit\na,hexanal,C₆H₁₂O,1,g\na,butanol,C₄H₁₀O,40,g\na,DPG,,59,g\nTotal,,,100,",
        "smiles,concentration\nCCCCCC=O,0.0001\nOCCCC,0.2%\nCCCCO,1/500",
        "No,CAS,Name,Percent\n1,66-25-1,,1\n2,,butanol,40\n3,,DPG,59\nTotal,,,100",
        "Peak#,Name,Area,Area%,Conc.\n1,hexanal $$ caproaldehyde,100,1,1\n2,butanol,4000,40,40\n3,O,5900,59,59",
    ],
)
def test_one_formula_however_it_is_kept(tmp_path, content):
    (blend,) = read(tmp_path, content)
    assert smelled(blend) == {"CCCCCC=O": 1e-4, "CCCCO": 4e-3}
    assert (blend.coverage, blend.remarks) == (1, [])


@given(st.lists(st.integers(1, 999), min_size=2, max_size=6), st.sampled_from([1e-3, 7.0]), st.randoms())
def test_order_unit_and_splitting_a_row_change_nothing(tmp_path, amounts, unit, random):
    rows = [("C" * length + "CS", amount) for length, amount in enumerate(amounts, 1)]
    changed = [(smiles, amount * unit * share) for smiles, amount in rows for share in (0.25, 0.75)]
    random.shuffle(changed)
    first, second = (
        read(tmp_path, "smiles,parts\n" + "".join(f"{smiles},{amount!r}\n" for smiles, amount in each))[0]
        for each in (rows, changed)
    )
    assert first.parts == second.parts


def test_many_blends_and_what_is_unknown_in_each(tmp_path):
    rows = "a,hexanal,6\n,rose oil,2\n,butanol,tr\n,DPG,2\n,Total,12\nb,hexanal,1\nb,junk,2\nb,CCO,97\nc,hexanal,lots"
    a, b, c = read(tmp_path, f"blend,name,parts\n{rows}")
    assert (a.coverage, a.unresolved) == (pytest.approx(0.75), "rose oil (20%); butanol (no amount)")
    assert "sum to 10" in a.remarks[0]
    assert "mostly unknown: junk (2%)" in b.problem
    assert c.problem == "row 10: 'lots' is not a number"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,Menge\nhexanal,1\nbutanol,5", "call it `parts`"),
        ("name,parts,dilution\nhexanal,1,10\nbutanol,5,100", r"head it `dilution \(%\)`"),
        ("name,amount\nhexanal,1 g\nbutanol,5%", "mixes units"),
        ("name,grams,%\nhexanal,1,10\nbutanol,5,10", "different shares"),
        ("name,grams,conc %\nhexanal,1,10\nbutanol,2,20\nCCS,7,70", "in step with its amounts"),
        ("name,parts,dilution %\nhexanal 1%,1,10", "its name says 1%"),
        ("name,amount,unit\nhexanal,1,g\nbutanol,5,mg", "mixes units"),
        ("name,volume\nhexanal,3 ml\nbutanol,1 ml", "call it `parts`"),
        ("name,grams,Stock %\nhexanal,1,10\nbutanol,5,100", "call it `dilution %`"),
        ("name,concentration\nhexanal 10% in DPG,1%", "of the molecule itself"),
        ("name,concentration,unit\nhexanal,0.5,%", "with its unit"),
        ("name,parts\nethanol,99\nhexanal,tr", "no known ingredient"),
        ("name,parts\nhexanal,-1", "negative"),
        ("name,parts\nhexanal,0", "above zero"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, content, message):
    with pytest.raises(OdorError, match=message):
        raise OdorError(read(tmp_path, content)[0].problem)


CELLS = st.sampled_from(["hexanal", "CCO", "Total", "", "0", "1", "0,5", "5%", "2 g", "tr", "1e999", "x 10%"])


@given(st.lists(st.sampled_from(["blend", "parts", "%", "dilution", "area", "x"]), unique=True), st.data())
def test_any_formula_is_read_or_refused(tmp_path, headings, data):
    row = st.lists(CELLS, min_size=len(headings) + 1, max_size=len(headings) + 1)
    lines = [["name", *headings], *data.draw(st.lists(row, min_size=1, max_size=4))]
    with contextlib.suppress(OdorError):
        for blend in read(tmp_path, "\n".join(map(";".join, lines))):
            assert blend.problem or (blend.smelled and all(0 < part.concentration <= 1 for part in blend.smelled))


def rated(tmp_path, content):
    (tmp_path / "blends").mkdir()
    (tmp_path / "blends" / "in.csv").write_text(content)
    return Reader(DIRECTORY, ()).read(tmp_path, "blends/in.csv")


def test_rated_blends_are_kept_only_whole(tmp_path):
    rows = "a,hexanal,1,10%,3\na,butanol,3,,\nb,hexanal,9,10%,2\nb,junk,1,,\nc,hexanal,1,10%,\nd,hexanal,1,10%,9"
    found = rated(tmp_path, f"blend,name,parts,smelled_at,green (0-5)\n{rows}")
    kept, rejects = found["ingredient_records"]
    assert kept.concentration.tolist() == pytest.approx([0.075, 0.025])
    assert found["blend_records"][0][["blend", "quantity", "value"]].values.tolist() == [["a", "r_green", 3]]
    assert rejects.record.tolist() == ["b", "c", "d"]


def test_the_heading_gives_the_unit_of_a_rated_blends_dilution_and_no_rating_is_lost(tmp_path):
    found = rated(
        tmp_path, "name,parts,smelled at (%),green (0-5),mint (0-5)\nhexanal,1,1,3,\nbutanol,1,,,\nTotal,2,,,4"
    )
    kept, rejects = found["ingredient_records"]
    assert (kept.concentration.tolist(), rejects.record.tolist()) == ([0.005, 0.005], ["row 4"])


def test_a_workbook_whose_percentages_may_be_only_a_format_is_refused(tmp_path):
    pd.DataFrame({"name": ["hexanal", "butanol"], "parts": 1, "dilution (%)": [0.1, 1]}).to_excel(tmp_path / "in.xlsx")
    with read_table(tmp_path / "in.xlsx", expected(DIRECTORY)) as table, pytest.raises(OdorError, match="1% or 100%"):
        formulas.from_table(table, molecule_column(table, DIRECTORY).of, "in")


def test_rated_blends_need_their_concentrations(tmp_path):
    with pytest.raises(OdorError, match="smelled_at"):
        rated(tmp_path, "blend,name,parts,green (0-5)\na,hexanal,1,3\na,butanol,3,")
