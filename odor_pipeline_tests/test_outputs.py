"""No command that writes a file can destroy one by mistake."""

import openpyxl
import pytest


@pytest.mark.parametrize(
    ("command", "target"),
    [
        (["export"], "odor.duckdb"),
        (["export"], "served/structure.odor"),
        (["report", "-o"], "served/structure.odor"),
        (["sql", "SELECT 1", "-o"], "inbox/mine.csv"),
        (["predict", "CCO", "-o"], "link.csv"),
        (["export"], "notes.csv"),
        (["map"], "notes.csv"),
        (["predict", "C1C", "-o"], "notes.csv"),
        (["predict", "CCO", "C1C", "--strict", "-o"], "notes.csv"),
        (["predict", "CCO", "-o"], "book.xlsx"),
    ],
)
def test_an_existing_file_is_kept(odor, command, target):
    odor.write("inbox/mine.csv", "mine")
    odor.write("notes.csv", "mine")
    (odor.root / "link.csv").symlink_to(odor.home.warehouse)
    book = openpyxl.Workbook()
    book.create_sheet("second")
    book.save(odor.root / "book.xlsx")
    before = (odor.root / target).read_bytes()
    odor(*command, odor.root / target, ok=False)
    assert (odor.root / target).read_bytes() == before


def test_a_new_file_is_written_with_its_reasons_and_our_own_output_can_be_replaced(starter, tmp_path):
    starter("predict", "C1C", "-o", tmp_path / "out.xlsx", ok=False)
    assert "rejected" in [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]]
    starter("predict", "CCO", "-o", tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == "CCO"
