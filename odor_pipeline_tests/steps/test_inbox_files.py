import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.curation.identifiers import Directory
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.steps.inbox_files import read_file
from odor_pipeline_tests.support import ROOT

DIRECTORY = Directory({"64-17-5": ["CCO"], "ethanol": ["CCO"]})


def read(tmp_path, content):
    (tmp_path / "in.csv").write_text(content)
    return read_file(tmp_path / "in.csv", "inbox/in.csv", DIRECTORY)


@pytest.mark.parametrize(
    "content",
    [
        'smiles,odor\nOCC,"Fruity, winey."',
        "CAS;Descriptors;MW;bp;dose\n64-17-5;['fruit', 'vinous'];46,07;78;0,5",
        "Name\tOdour 1\tOdour 2\nEthanol\tfruity\twiney",
        "smiles,Fruity,winey,woody,MW\nCCO,1,1.0,0,46.07",
        "smiles,fruity,winey,woody\nCCO,x,TRUE,",
    ],
)
def test_label_tables(tmp_path, content):
    ((table, (kept, rejects)),) = read(tmp_path, content).items()
    assert (table, kept.smiles.tolist(), len(rejects)) == ("records", ["CCO"], 0)
    assert [trade_term(term) for term in kept.terms.item()] == ["fruity", "winey"]


def test_a_table_of_labels_and_vectors_gives_both(tmp_path):
    found = read(tmp_path, f"CAS,odor,{','.join(f'M{i}' for i in range(35))}\n64-17-5,sweet{',2.5' * 35}")
    assert (found["records"][0].terms.item(), len(found["qcm_runs"][0].readings.item())) == (["sweet"], 35)


def test_a_stray_value_in_a_flag_column_rejects_its_row(tmp_path):
    kept, rejects = read(tmp_path, "smiles,rose\n" + "CCO,1\n" * 3 + "CCC,maybe")["records"]
    assert (len(kept), rejects.record.item()) == (3, "row 5")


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
    found = read_file(ROOT / "data" / "examples" / name, name, DIRECTORY)
    assert [(each, len(kept) > 0, len(rejects)) for each, (kept, rejects) in found.items()] == [(table, True, 0)]


CELLS = st.sampled_from(
    ["smiles", "odor", "name", "mz", "intensity", "time", "a", "CCO", "rose", "0", "1", "55", "2,5", ""]
)


@given(st.lists(st.lists(CELLS, min_size=1, max_size=5), max_size=6))
def test_any_table_is_read_or_refused_clearly(tmp_path, rows):
    with contextlib.suppress(OdorError):
        found = read(tmp_path, "\n".join(map(";".join, rows)))
        assert all(len(kept) + len(rejects) for kept, rejects in found.values())
