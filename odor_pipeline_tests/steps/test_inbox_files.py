import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.steps.inbox_files import FOLDERS, Reader
from odor_pipeline_tests.support import CASES, ROOT, directory_of

READER = Reader(
    directory_of({"64-17-5": ["CCO"], "ethanol": ["CCO"]}), {"fruity", "winey", "woody", "floral", "rose", "musk"}
)


def read(tmp_path, content, folder="."):
    (tmp_path / folder).mkdir(exist_ok=True)
    (tmp_path / folder / "in.csv").write_text(content)
    return READER.read(tmp_path, f"{folder}/in.csv".removeprefix("./"))


@pytest.mark.parametrize(
    "content",
    [
        'smiles,odor\nOCC,"Fruity, winey."',
        "CAS;Descriptors;MW;bp;dose\n64-17-5;['fruit', 'vinous'];46,07;78;0,5",
        "Name\tOdour 1\tOdour 2\nEthanol\tfruity\twiney",
        "smiles,Fruity,winey,woody,MW\nCCO,1,1.0,0,46.07",
        "smiles,fruity,winey,woody\nCCO,x,TRUE,",
        "smiles,odor,mass,intensity,Time (min),odor (ppb)\nCCO,fruity winey,46,3,1.5,0.5",
        "label,smiles,fruity,chemical,winey\nA1,CCO,1,0,1",
    ],
)
def test_label_tables(tmp_path, content):
    ((table, (kept, rejects)),) = read(tmp_path, content, "labels").items()
    assert (table, kept.smiles.tolist(), len(rejects)) == ("records", ["CCO"], 0)
    assert [trade_term(term) for term in kept.terms.item()] == ["fruity", "winey"]


def test_a_table_of_labels_and_vectors_gives_both(tmp_path):
    found = read(tmp_path, f"CAS,odor,{','.join(f'M{i}' for i in range(35))}\n64-17-5,sweet{',2.5' * 35}", "qcm")
    assert (found["records"][0].terms.item(), len(found["qcm_runs"][0].readings.item())) == (["sweet"], 35)


@pytest.mark.parametrize(
    ("folder", "content", "message"),
    [
        ("labels", "smiles,fruity,woody\nCCO,4,2", "holds ratings"),
        ("qcm", "smiles,time,a\nCCo,0,5\nCCO,1,9\nCCO,2,7", "row 2: a trace of one reading"),
        (".", "name,mz,intensity\nethanl,31,9\nethanol,45,5\nEthanol,46,2", "row 2: a spectrum of one peak"),
        ("labels", "smiles,mw,logp\nCCO,46,-0.3", "no column of descriptors"),
        ("labels", "Name: ethanol\nNum Peaks: 1\n31 100", "move it into spectra/"),
        ("qcm", "smiles,tick,ch1\n" + "".join(f"CCO,{n},{n * n + 2}\n" for n in range(5)), "call it `time`"),
    ],
)
def test_a_file_that_is_not_of_its_kind(tmp_path, folder, content, message):
    with pytest.raises(OdorError, match=message):
        read(tmp_path, content, folder)


def test_traces_and_peaks_keep_their_labels(tmp_path):
    assert list(read(tmp_path, "smiles,odor,time_min,a\nCCO,rose,0,5\nCCO,,1,9", "qcm")) == ["qcm_runs", "records"]
    found = read(tmp_path, "id,smiles,odor,mz,intensity\n1,CCO,rose,31,5\n2,CCO,rose,45,9")
    assert (len(found["spectrum_records"][0]), set(found["records"][0].smiles)) == (1, {"CCO"})


def test_files_of_one_name_in_two_folders_are_two_instruments(tmp_path):
    (tmp_path / "qcm" / "lab").mkdir(parents=True)
    (tmp_path / "qcm" / "lab" / "nose.v2.csv").write_text("smiles,ch1,ch2\nCCO,4,5")
    assert READER.read(tmp_path, "qcm/lab/nose.v2.csv")["qcm_runs"][0].instrument.item() == "lab/nose.v2"


def test_moving_a_file_into_its_folder_keeps_its_instrument(tmp_path):
    assert read(tmp_path, "smiles,ch1,ch2\nCCO,4,5", "qcm")["qcm_runs"][0].instrument.item() == "in"


@pytest.mark.parametrize(
    "content",
    [
        (CASES / "raters.csv").read_text(),
        (CASES / "checked_column.csv").read_text(),
        "smiles,rose,checked\nCCO,1,x",
        "smiles,mw,logp\nCCO,46,-0.3",
        "smiles,label\nCCO,bottle",
        "smiles,odor,ch1,ch2\nCCO,rose,4,5",
        "smiles,time,area\nCCO,1.5,200",
        "smiles,odor,mass,intensity\nCCO,rose,46,3",
    ],
)
def test_at_the_top_what_could_be_mistaken_is_refused(tmp_path, content):
    with pytest.raises(OdorError, match="labels/, ratings/, blends/, spectra/, qcm/ or names/"):
        read(tmp_path, content)


@pytest.mark.parametrize("folder", [".", "labels", "qcm", "spectra"])
@pytest.mark.parametrize("column", ["model_version", "odor_model_version", "p_rose", "in_domain"])
def test_our_own_predictions_are_refused(tmp_path, folder, column):
    with pytest.raises(OdorError, match="our own predictions"):
        read(tmp_path, f"smiles,odors,{column}\nCCO,rose,1", folder)


def test_a_stray_value_in_a_flag_column_rejects_its_row(tmp_path):
    kept, rejects = read(tmp_path, "smiles,rose\n" + "CCO,1.0E+00\nCCC,#N/A")["records"]
    assert (len(kept), rejects.record.item()) == (1, "row 3")


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("labels.csv", "records"),
        ("label_columns.csv", "records"),
        ("spectra.msp", "spectrum_records"),
        ("qcm_traces.csv", "qcm_runs"),
        ("qcm_vectors.csv", "qcm_runs"),
    ],
)
def test_the_examples(name, table):
    found = READER.read(ROOT / "data" / "examples", name)
    assert [(each, len(kept) > 0, len(rejects)) for each, (kept, rejects) in found.items()] == [(table, True, 0)]


CELLS = st.sampled_from(
    ["smiles", "odor", "name", "mz", "intensity", "time", "a", "CCO", "rose", "0", "1", "55", "2,5", ""]
)


def test_an_empty_odor_column_beside_peaks_holds_no_labels(tmp_path):
    assert list(read(tmp_path, "smiles,odor,mz,intensity\nCCO,,31,100\nCCO,,45,50\n")) == ["spectrum_records"]


@given(st.lists(st.lists(CELLS, min_size=1, max_size=5), max_size=6), st.sampled_from([".", *FOLDERS]))
def test_any_table_is_read_or_refused_clearly(tmp_path, rows, folder):
    with contextlib.suppress(OdorError):
        found = read(tmp_path, "\n".join(map(";".join, rows)), folder)
        assert all(len(kept) + len(rejects) for kept, rejects in found.values())
