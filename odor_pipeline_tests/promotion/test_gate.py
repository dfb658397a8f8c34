"""What a refresh serves, through the command line, on the starter set."""

import shutil

import numpy as np

from odor_pipeline.curation.dataset import Dataset
from odor_pipeline_tests.support import CASES, SMALL_MODEL, Odor, shuffled_labels


def test_the_first_model_is_judged_too(starter, tmp_path):
    odor = Odor(tmp_path)
    shutil.copytree(starter.root / "experiments", odor.root / "experiments")
    shutil.copy(starter.home.settings, odor.root)
    odor.write("inbox/shuffled.csv", shuffled_labels(starter))
    odor("run")
    assert odor.sql("FROM promotions ORDER BY turn").decision.tolist() == ["refused", "promoted"]
    assert odor.served() == starter.served()
    baseline = "SELECT version FROM current_versions WHERE asset = 'structure_baseline'"
    assert odor.one(baseline) == starter.one(baseline)  # trained here, and there taken from the served model


def test_a_file_that_cannot_be_read_does_not_change_what_is_served(odor):
    first = odor.served()
    (odor.root / "experiments" / "predictor-curated.yaml").unlink()
    odor.write("experiments/mine.yaml", "name: predictor-{set}\ngrid: {set: [curated]\n" + SMALL_MODEL % 15)
    assert "mine.yaml" in odor("run", ok=False).stderr
    assert odor.served() == first


def test_zeros_are_negatives_blanks_beside_them_unknown_and_contradictions_reported(odor):
    shutil.copy(CASES / "negatives.csv", odor.home.inbox)
    odor.write("inbox/labels/panel.csv", "smiles,vanilla,rose\nvanillin,0,\nCCCCCCCCCCCCCS,,0\n")
    odor.write("inbox/.hidden.csv", "x")
    odor("run")
    dataset = Dataset(*(odor.sql(f"FROM {table} WHERE dataset = 'curated'") for table in Dataset.table_names()))
    y = {smiles: dict(zip(dataset.descriptors, row)) for smiles, row in zip(dataset.smiles, dataset.targets())}
    musks = dataset.provenance.query("source == 'inbox/negatives.csv'").sort_values("record").smiles
    assert [y[smiles]["musk"] for smiles in musks] == [1, 0, 0]
    assert [name for name, value in y["CCCCCCCCCCCCCS"].items() if not np.isnan(value)] == ["rose"]
    assert y["COc1cc(C=O)ccc1O"]["vanilla"] == 1
    found = odor.sql("SELECT source, record, descriptor, recorded_by FROM contradictions")
    assert found.values.tolist() == [["inbox/labels/panel.csv", "row 2", "vanilla", "starter"]]
    assert "hidden" in odor.one("SELECT reason FROM inbox_files WHERE file = '.hidden.csv'")
