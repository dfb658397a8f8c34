import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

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
