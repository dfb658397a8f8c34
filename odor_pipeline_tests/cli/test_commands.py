import shutil
import signal
import subprocess
import sys
import zipfile
from functools import partial

import pytest

from odor_pipeline.warehouse.connection import connect
from odor_pipeline_tests.support import CASES, ODOR, ROOT, Odor, eventually


def test_offline_it_says_that_it_uses_the_starter_set(starter):
    assert "model-labelled `starter` set" in starter.log
    assert "which ODOR_MIRROR names (Connection refused)" in starter.log
    shown = starter("predict", "vanillin")
    assert "starter set" in shown.stderr
    assert "vanilla" in [line.split()[0] for line in shown.stdout.splitlines()[1:4]]
    assert "needs the published sources" in starter("run", "predictor-openpom", ok=False).stderr


def test_a_second_run_recomputes_nothing(odor):
    assert "nothing was recomputed" in odor("run").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "C1CC"], "not a valid SMILES"),
        (["predict", "-i", "absent.csv"], "absent.csv"),
        (["predict", "CCO", "-o", "out.docx"], "use one of"),
        (["predict", "--qcm", CASES / "qcm_traces.csv"], "put 40 more"),
        (["sql", "SELECT nope FROM molecules"], "nope"),
        (["run", "predictor-opnpom"], "did you mean predictor-openpom"),
        (["rollback"], "no earlier model"),
    ],
)
def test_a_mistake_gets_one_line(starter, arguments, message):
    (line,) = [line for line in starter(*arguments, ok=False).stderr.splitlines() if not line.startswith("note")]
    assert message in line


def test_rejected_rows_fail_only_when_strict(starter):
    assert starter.table("predict", "-i", "-", stdin="CCO ethanol\nC1C broken\n").status.tolist() == ["ok", "rejected"]
    assert "1 of 2" in starter("predict", "CCO", "C1C", "--strict", ok=False).stderr


def test_text_stays_text(starter, tmp_path):
    names = starter.table("predict", "-i", CASES / "text_stays_text.csv")["name"]
    assert names.tolist() == ["'=1+1", "<b>bold</b>", "it's; --"]
    starter("predict", "-i", CASES / "text_stays_text.csv", "-o", tmp_path / "cards.html")
    page = (tmp_path / "cards.html").read_text()
    assert ("&lt;b&gt;bold" in page, "<b>bold" in page, page.count("image/svg")) == (True, False, 3)


def test_an_exported_model_predicts_with_no_warehouse(starter, tmp_path):
    starter("export", tmp_path / "m.odor")
    elsewhere = Odor(tmp_path / "empty")
    assert elsewhere.table("predict", "linalool", "--model", tmp_path / "m.odor").equals(
        starter.table("predict", "linalool")
    )
    assert "Model-labelled" in elsewhere("card", "--model", tmp_path / "m.odor").stdout
    assert not elsewhere.root.exists()


def test_predicting_is_not_blocked_by_a_writer(odor):
    with connect(odor.home, write=True):
        assert odor.table("predict", "CCO").status.tolist() == ["ok"]


def test_a_long_query_holds_nothing_up_and_stops_at_ctrl_c(odor):
    endless = "SELECT count(*) FROM labels, range(1000000000000) AS numbers(n) WHERE hash(n, smiles) = 1"
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    shutil.rmtree(odor.root / "snapshots", ignore_errors=True)
    with subprocess.Popen([*ODOR, "sql", endless], env=odor.env, preexec_fn=hear_ctrl_c) as process:
        try:
            eventually(lambda: list(odor.root.glob("snapshots/odor-*")))
            odor("prune")
            assert process.poll() is None
            process.send_signal(signal.SIGINT)
            assert process.wait(60)
        finally:
            process.kill()


def test_commands_that_only_read_create_no_home(tmp_path):
    for command in (
        "experiments",
        "versions",
        "snapshot",
        "report",
        "diff",
        "card",
        "sql 1",
        "trace 1234",
        "predict C",
    ):
        Odor(tmp_path / "home")(*command.split(), ok=command == "experiments")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["what?now", "a%20b"])
def test_a_home_that_dagster_would_misread_is_refused_before_anything_is_written(tmp_path, name):
    assert "no ? or %" in Odor(tmp_path / name)("run", ok=False).stderr
    assert not list(tmp_path.iterdir())


def test_a_files_name_cannot_drive_the_terminal(odor):
    odor.write("inbox/a\x1b[2Jb.csv", "colour\nred\n")
    said = odor("run").stderr + odor("predict", "-i", "c\x1b[2Jd.csv", ok=False).stderr
    assert ("a [2Jb.csv" in said, "c [2Jd.csv" in said, "\x1b" in said) == (True, True, False)


def test_a_run_that_trains_ends_with_its_own_last_line(starter):
    assert starter.log.splitlines()[-1] == "Up to date."


def test_the_wheel_runs_from_any_folder(starter, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    shipped = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("odor_pipeline/")}
    files = (path for path in (ROOT / "odor_pipeline").rglob("*.*") if path.suffix != ".pyc")
    assert shipped == {path.relative_to(ROOT).as_posix() for path in files}
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel], check=True
    )
    shutil.copytree(starter.root / "experiments", tmp_path / "data" / "experiments")
    shutil.copy(starter.home.settings, tmp_path / "data")
    env = starter.env | {"PYTHONPATH": str(site), "ODOR_HOME": ""}

    def run(*command):
        return subprocess.check_output(command, env=env, cwd=tmp_path, text=True)

    assert run(sys.executable, "-c", "import odor_pipeline.defs.definitions as d; print(d.__file__)").startswith(
        str(site)
    )
    run(site / "bin" / "odor", "run")
    assert starter.served() in run(site / "bin" / "odor", "predict", "vanillin", "-o", "-")
