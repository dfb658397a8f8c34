import contextlib
import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from odor_pipeline.errors import OdorError
from odor_pipeline.names.molecule_column import expected, molecule_column
from odor_pipeline.tables.read import read_table
from odor_pipeline.tables.table import decimal_mark, number
from odor_pipeline_tests.support import directory_of

DIRECTORY = directory_of({"vanillin": ["COc1cc(C=O)ccc1O"], "2,3-butanedione": ["CC(=O)C(C)=O"]})
ROWS = [["Essigsäure, rein", "CC(=O)O"], ["007", "CCO"]]
FRAME = pd.DataFrame(ROWS, columns=["Name", "SMILES"])


def read(tmp_path, content, name="in.csv", limit=None):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with read_table(tmp_path / name, expected(DIRECTORY), limit) as table:
        table.sample(None)
        return table


def structures(table, column=None):
    index = molecule_column(table, DIRECTORY, column).index
    return [row.cells[index] for row in table.sample(None)]


def saved(method, **options):
    buffer = io.BytesIO()
    getattr(FRAME, method)(buffer, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it(tmp_path, separator, encoding, end):
    body = FRAME.to_csv(sep=separator, index=False, lineterminator=end)
    table = read(tmp_path, f"My list, March{separator}{end}{end}{body}{separator}{end}".encode(encoding))
    assert (table.columns, [row.cells for row in table.rows]) == (["Name", "SMILES"], ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv.gz", gzip.compress(saved("to_csv", index=False), mtime=0)),
        ("in.xlsx", saved("to_excel", index=False, startrow=2, startcol=1)),
        ("misnamed.csv", saved("to_parquet")),
        ("in.jsonl", saved("to_json", orient="records", lines=True)),
        ("in.json", json.dumps(FRAME.to_dict("records"), indent=1)),
        ("in.csv", 'Name, SMILES\n"Essigsäure, rein",CC(=O)O\n007,CCO'),
    ],
    ids=["gzip", "xlsx", "parquet", "jsonl", "json", "typed"],
)
def test_other_formats(tmp_path, name, content):
    table = read(tmp_path, content, name)
    assert (table.columns, [row.cells for row in table.rows]) == (["Name", "SMILES"], ROWS)


def test_sdf_keeps_a_bad_record_and_its_data(tmp_path):
    good = Chem.MolToMolBlock(Chem.MolFromSmiles("C/C=C/C"))
    table = read(tmp_path, f"{good}> <id>\n007\n\n$$$$\nbroken\n\n\nxx\nM  END\n> <id>\n8\n\n$$$$\n", "in.sdf")
    rows = table.sample()
    assert structures(table) == ["C/C=C/C", None]
    assert [(row.cells[-1], bool(row.problem)) for row in rows] == [("007", False), ("8", True)]


def test_an_accent_far_down_a_long_file(tmp_path):
    table = read(tmp_path, ("smiles,name\n" + f"CCO,{'x' * 200}\n" * 6000 + "CCO,Möller\n").encode("cp1252"))
    assert table.sample(None)[-1].cells[1] == "Möller"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("CCO\nCCC\n", ["CCO", "CCC"]),
        (",smiles,odor\n0,CCO,rose\n1,CCC,chemical\n", ["CCO", "CCC"]),
        ("CCO,rose\nCCC,chemical\n", ["CCO", "CCC"]),
        ("a,CCO\nb,CCC\n", ["CCO", "CCC"]),
        ("grade,thing\nC,CCO\nB,CCC\n", ["CCO", "CCC"]),
        ("name\n2,3-butanedione\nvanillin\n", ["2,3-butanedione", "vanillin"]),
        ("2,3-butanedione\nvanillin\n", ["2,3-butanedione", "vanillin"]),
        ("InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3\n", ["InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"]),
        ("sep=;\nName;CAS No.\nx;121-33-5\n", ["121-33-5"]),
        ("smiles,canonical_smiles\nOCC,CCO\n", ["OCC"]),
    ],
)
def test_finds_the_molecules(tmp_path, content, expected):
    assert structures(read(tmp_path, content)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("smiles\n", "is empty"),
        ("colour,price\nred,3\n", "its columns are colour, price"),
        ("reactant,product\nCCO,CC=O\n", "--column"),
        ('smiles,name\nCCO,"open\nCCC,b\n', "line 2.*quotation mark"),
        (b"\x1f\x8b\x08broken", "damaged gzip"),
        (b"PK\x03\x04broken", "not a readable workbook"),
        ("smiles\n" + "C" * 2_000_000, "over the limit"),
        ("smiles" + ",x" * 20_000 + "\nCCO\n", "20,001 columns"),
    ],
    ids=range(9),
)
def test_refusals_name_the_cause(tmp_path, content, message):
    with pytest.raises(OdorError, match=message):
        structures(read(tmp_path, content))


def test_a_row_with_too_many_cells_is_marked_and_loses_nothing(tmp_path):
    (row,) = read(tmp_path, "smiles,name\nCCO,2,3-x\n").rows
    assert row.cells == ["CCO", "2,3-x"]
    assert "3 cells" in row.problem


def test_the_size_limit_counts_after_decompression(tmp_path):
    with pytest.raises(OdorError, match="limit of 1 MB"):
        read(tmp_path, gzip.compress(b"CCO\n" * 10**6), "in.csv.gz", limit=10**6)
    with pytest.raises(OdorError, match="limit of 1 MB"):
        read(tmp_path, pd.DataFrame({"smiles": ["C" * 2000] * 1000}).to_parquet(), "in.parquet", limit=10**6)


def test_a_huge_molfile_is_rejected_unread_and_the_next_is_read(tmp_path):
    small = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO"))
    huge, after = read(tmp_path, small.replace("M  END", "x\n" * 4000 + "M  END") + "$$$$\n" + small, "in.sdf").rows
    assert ("over the limit" in huge.problem, after.cells[1]) == (True, "CCO")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,5", "1,250"], [0.5, 1.25]),
        (["10,000,000", "9,999"], [1e7, 9999]),
        (["1.234,5", "−2"], [1234.5, -2]),
        (["9 999 980", "1.5"], [9999980, 1.5]),
    ],
)
def test_numbers(cells, expected):
    assert [number(cell, decimal_mark(cells)) for cell in cells] == expected


def test_an_ambiguous_comma_is_not_guessed():
    with pytest.raises(OdorError, match="1,234"):
        decimal_mark(["1,234", "5"])


@given(st.lists(st.text("ab ,;\t|\"'\né=", max_size=8), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_text_survives_a_round_trip(tmp_path, notes, separator):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([["smiles", "note"], *(["CCO", note] for note in notes)])
    assert [row.cells[1] for row in read(tmp_path, buffer.getvalue()).rows] == notes


PIECES = [
    "smiles",
    "CCO",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    '"',
    "{",
    "}",
    "[",
    "]",
    ":",
    "1",
    "\0",
    "é",
    " ",
    "$$$$",
    "V2000",
]


@given(
    st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
    st.sampled_from(["f.csv", "f.sdf", "f.smi", "f"]),
)
def test_any_bytes_give_a_table_or_a_clear_error(tmp_path, content, name):
    with contextlib.suppress(OdorError):
        table = read(tmp_path, content, name)
        assert {len(row.cells) for row in table.sample(None)} == {len(table.columns)}
        assert structures(table)
