import json
import re
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.errors import OdorError
from odor_pipeline.tables.write import write_tables

TEXTS = ["=1+1", "@SUM(A1)", "-2+3", "-0,5", "(+)-limonene", "007", "http://example.org"]
TABLE = pa.table({"=name": TEXTS, "value": [0.5, None, float("nan"), 1, 2, 3, 4]})


def test_csv_disarms_formulas_and_nothing_else(tmp_path):
    write_tables([TABLE], tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", dtype=str)["'=name"].tolist() == [f"'{t}" for t in TEXTS[:3]] + TEXTS[3:]


def test_xlsx_holds_text_as_text(tmp_path):
    write_tables([TABLE], tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=name", *TEXTS]]


def test_json_and_parquet_join_the_batches(tmp_path):
    write_tables([TABLE, TABLE], tmp_path / "out.json")
    write_tables([TABLE, TABLE], tmp_path / "out.parquet")
    rows = json.loads((tmp_path / "out.json").read_text())
    assert [row["=name"] for row in rows] == pd.read_parquet(tmp_path / "out.parquet")["=name"].tolist() == TEXTS * 2
    assert rows[2]["value"] is None


def test_a_failure_leaves_the_old_file(tmp_path):
    def failing():
        yield TABLE
        raise OdorError("midway")

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(OdorError, match="midway"):
        write_tables(failing(), tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_worksheet_may_be_larger_than_a_plain_zip_holds(tmp_path, monkeypatch):
    monkeypatch.setattr("zipfile.ZIP64_LIMIT", 100)
    write_tables([TABLE], tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active.max_row == 8


def test_xlsx_keeps_each_type(tmp_path):
    row = {
        "day": date(2020, 1, 2),
        "moment": datetime(2020, 1, 2, 3, 4, 5),
        "yes": True,
        "none": None,
        "whole": 7,
        "exact": Decimal("1.5"),
        "tiny": 1e-7,
        "list": [1, 2],
    }
    write_tables([pa.Table.from_pylist([row])] * 2, tmp_path / "out.xlsx")
    _, first, second = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert first == second == tuple((row | {"day": datetime(2020, 1, 2), "list": "[1, 2]"}).values())


@given(st.lists(st.text(min_size=1) | st.sampled_from(["_x0041_", " <&> ", "a\r\nb"]), min_size=1))
def test_any_text_comes_back_from_xlsx(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("xlsx") / "out.xlsx"
    write_tables([pa.table({"text": texts})], path)
    cells = openpyxl.load_workbook(path).active["A"][1:]
    assert [re.sub("_x([0-9A-F]{4})_", lambda found: chr(int(found[1], 16)), cell.value) for cell in cells] == texts
