import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.errors import OdorError
from odor_pipeline.features.measurements import qcm_vectors, run_records
from odor_pipeline.features.qcm import copies, response
from odor_pipeline.input_kinds import read_runs
from odor_pipeline.names.directory import Directory
from odor_pipeline.sources.qcm import Run
from odor_pipeline_tests.support import CASES

WIDE = pd.read_csv(CASES / "qcm_traces.csv")
FORMS = {
    "wide": WIDE.to_csv(index=False),
    "long": WIDE.melt(["smiles", "replicate", "time_s"], var_name="Sensor", value_name="Frequency").to_csv(index=False),
    "shifted": WIDE.assign(ch1=WIDE.ch1 - 1e7, ch2=WIDE.ch2 - 9e6).to_csv(index=False),
    "shuffled": WIDE.sample(frac=1, random_state=0)[["ch2", "time_s", "ch1", "replicate", "smiles"]].to_csv(),
    "european": WIDE.assign(time_s=WIDE.time_s / 2, ch1=WIDE.ch1 + 0.5).to_csv(index=False, sep=";", decimal=","),
    "named once": WIDE.assign(smiles=WIDE.smiles.where(WIDE.time_s == 0)).to_csv(index=False),
    "vectors": "CAS,ch1,ch2\n64-17-5,-40,6\n64-17-5,-50,8\n",
}


def runs_of(tmp_path, content):
    (tmp_path / "in.csv").write_text(content)
    return read_runs(tmp_path / "in.csv")


@pytest.mark.parametrize("form", FORMS)
def test_responses(tmp_path, form):
    runs = runs_of(tmp_path, FORMS[form])
    assert [run.channels for run in runs] == [["ch1", "ch2"]] * 2
    assert np.mean([response(run) for run in runs], axis=0).tolist() == [-45, 7]


def test_faulty_runs_are_named_and_spare_the_others(tmp_path):
    first, second = runs_of(tmp_path, FORMS["wide"].replace("9999970,9000005", "oops,9000005", 1))
    assert (first.problem, second.problem) == ("row 6: 'oops' is not a number", "")
    with pytest.raises(OdorError, match="`replicate` column"):
        runs_of(tmp_path, WIDE.drop(columns="replicate").to_csv(index=False))


def test_a_first_row_that_lacks_a_channel_is_the_one_rejected(tmp_path):
    runs = runs_of(tmp_path, "smiles,ch1,ch2\nCCO,,6\nCCS,-50,8\n")
    molecules = pd.DataFrame({"smiles": ["CCO"], "inchikey": ["LFQSCWFLJHTTHZ"]})
    vectors, rejects = qcm_vectors(molecules, run_records("file", runs, Directory({}))[0])
    assert (vectors.smiles.tolist(), rejects.input.tolist()) == (["CCS"], ["CCO"])


def test_the_copy_is_the_run_unlike_its_own_replicates():
    def run(sample, peak):
        return Run("", sample, "nose", ["a"], np.arange(2), np.array([[0.0], [peak]]))

    assert copies([run("A", 10), run("A", 11), run("B", 50), run("B", 10)]) == {3: 0}
    assert copies([run("A", 10), run("B", 10)]) == {0: 1, 1: 0}
    assert copies([run("A", 0), run("B", 0)]) == {}


@given(st.lists(st.integers(-999, 999), min_size=2), st.integers(0, 10**7))
def test_a_response_ignores_the_base_frequency_and_follows_the_sign(shifts, base):
    readings = np.array(shifts, float)[:, None] * [1, -1] + base
    up, down = response(Run("", "", "", [], np.arange(len(shifts)), readings))
    assert up == -down
    assert abs(up) == max(abs(shift - shifts[0]) for shift in shifts)


CELLS = st.sampled_from(
    ["smiles", "time", "channel", "value", "run", "ch1", "CCO", "0", "1", "2,5", "-3.5", "", "1e999"]
)


@given(st.lists(st.lists(CELLS, min_size=1, max_size=5), max_size=6))
def test_any_table_gives_runs_or_a_clear_error(tmp_path, rows):
    with contextlib.suppress(OdorError):
        for run in runs_of(tmp_path, "\n".join(map(";".join, rows))):
            assert run.problem or np.isfinite(response(run)).sum() == len(run.channels)
