import subprocess
import sys
from math import nan

import pandas as pd
import pytest

import odor_pipeline
from odor_pipeline import OdorError
from odor_pipeline.serving.perceived import odors
from odor_pipeline.serving.screening import BATCH
from odor_pipeline_tests.support import CASES

pytestmark = pytest.mark.usefixtures("in_starter")

DIGITOXIN = "CC1OC(OC2C(C)OC(OC3C(C)OC(OC4CCC5(C)C(CCC6C5CCC5(C)C(C7=CC(=O)OC7)CCC65O)C4)CC3O)CC2O)CC(O)C1O"


def test_awkward_rows_alone_and_together():
    found = odor_pipeline.predict(CASES / "awkward_rows.csv")
    p = found.filter(regex="^p_")
    assert len(found) == 14
    assert found.status.tolist() == found.expected.tolist()
    assert (found.reason.notna() == (found.status == "rejected")).all()
    assert found.id.iloc[-1] == "007"
    assert p.iloc[0].equals(p.iloc[1])
    for row in found.index[found.status == "ok"]:
        assert odor_pipeline.predict(found.smiles[row]).filter(regex="^p_").iloc[0].equals(p.iloc[row])


def test_the_other_cases():
    europe = odor_pipeline.predict(str(CASES / "excel_europe.csv"))
    assert europe.Name.tolist() == ["Vanillin", "2,3-Butandion", "Essigsäureethylester"]
    assert (set(europe.status), europe["Dose %"].tolist()) == ({"ok"}, ["0,5", "1,25", "10"])
    assert odor_pipeline.predict(CASES / "one_molecule.smi")["name"].tolist() == ["isoamyl acetate"]
    by_number = odor_pipeline.predict(CASES / "by_identifier.csv")
    assert by_number.nearest_name.tolist()[:2] == ["vanillin", "linalool"]
    assert "check digit" in by_number.reason[2]


def test_one_more_than_a_batch_in_worker_processes(monkeypatch):
    monkeypatch.setenv("ODOR_JOBS", "2")
    found = odor_pipeline.predict(["junk!"] * BATCH + ["CCO"])
    assert found.status.tolist() == ["rejected"] * BATCH + ["ok"]


def test_the_users_columns_come_back_whatever_their_names():
    own = pd.DataFrame({"SMILES": ["CCO", None], "Status": [1, 2], "p_sweet": ["a", "b"]}, index=[7, 7])
    found = odor_pipeline.predict(own)
    pd.testing.assert_frame_equal(found.iloc[:, :3], own)
    assert found.odor_status.tolist() == ["ok", "rejected"]
    assert 0 < found.odor_p_sweet.iloc[0] < 1


def test_domain_flags_and_embeddings():
    asked = [
        "vanillin",
        "CCCCCCCCOC(=O)CC",
        DIGITOXIN,
        "NCC(=O)NCC(=O)NCC(=O)O",
        "N.N.Cl[Pt]Cl",
        "CC(=O)[O-].[Na+]",
        "CCO.CCCO",
    ]
    found = odor_pipeline.predict(asked, embeddings=True)
    assert found.known.tolist() == [True] + [False] * 6
    assert found.in_domain.tolist() == [True, True, False, False, False, False, False]
    assert [each.split(";")[0] for each in found["flags"][-2:]] == ["salt", "mixture"]
    assert found.filter(regex="^(embedding|map)_").notna().all(axis=None)
    assert found.notice.str.contains("starter").all()


def test_the_starter_model_invents_no_figures():
    found = odor_pipeline.predict("vanillin", ratings=True)
    assert found[["character", "odorous", "intensity", "note", "r_vanilla"]].isna().all(axis=None)
    assert "no figures for intensity" in found.notice.item()
    with pytest.raises(OdorError, match="cannot filter"):
        odor_pipeline.find("rose", note="top")


@pytest.mark.parametrize(
    ("called", "odorous", "shown"),
    [
        (["odorless", "sulfurous"], 0.9, "sulfurous"),
        (["sweet"], 0.1, "odorless"),
        (["odorless", "sweet"], nan, "odorless"),
        (["sweet", "odorless"], nan, "sweet"),
    ],
)
def test_odorless_never_stands_beside_an_odor(called, odorous, shown):
    assert odors(called, odorous) == shown


def test_known_goes_by_skeleton():
    found = odor_pipeline.predict(
        ["CC(C)=CCC[C@@](C)(O)C=C", "CCCC(=O)[O-]", "[13CH3]COC(C)=O", "CC(C)=CCCC(CC)(O)C=C"]
    )
    assert found.known.tolist() == [True, True, True, False]
    assert found.nearest_name.tolist()[:3] == ["linalool", "butyric acid", "ethyl acetate"]


def test_rdkit_says_nothing(capfd):
    odor_pipeline.predict(["[H].CCO", "[H+].[Cl-]", "[H][CH2:1]C.[H-]", "C[S@](=O)CC=[N@H]"])
    assert capfd.readouterr().err == ""


def test_find():
    known = odor_pipeline.find(["Sulphurous"], without="garlic", top=5)
    assert known.smiles.str.contains("S").all()
    assert not known.recorded_odors.str.contains("garlic").any()
    ranked = odor_pipeline.find("sulfurous", library=["CCCCCCOC(C)=O", "junk!", "CCCSSCC"])
    assert ranked.input.tolist() == ["CCCSSCC", "CCCCCCOC(C)=O"]
    with pytest.raises(OdorError, match="did you mean rose"):
        odor_pipeline.find("roze")


def test_predicting_imports_nothing_heavy():
    script = (
        "import sys; from odor_pipeline.cli.main import app; app(['predict', 'CCO'], standalone_mode=False);"
        "print('heavy:', sorted({'dagster', 'torch', 'duckdb', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("heavy: []\n")
