"""The student behind `--fast`, on the starter set."""

import numpy as np
import pandas as pd
import pytest

import odor_pipeline
from odor_pipeline.curation import recipes
from odor_pipeline.curation.analogues import analogues
from odor_pipeline.curation.records import with_structures
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.evaluation.splits import by_hash
from odor_pipeline.experiments import distilling, training
from odor_pipeline.experiments.definition import ModelExperiment
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.sources import published
from odor_pipeline.student import fitting
from odor_pipeline.student.model import Figures
from odor_pipeline_tests.support import STUDENT

RECORDS = with_structures(published.starter())


def test_it_answers_only_for_its_own_teacher_and_shortlists_a_library(odor, monkeypatch):
    monkeypatch.setenv("ODOR_HOME", str(odor.root))
    odor.home.settings.unlink()
    log = odor("run").stderr
    assert "not served" not in log
    library = analogues(RECORDS.smiles.tolist(), 600, seed=5)
    full, fast = (odor_pipeline.predict([*library, "C1C"], ratings=True, fast=each) for each in (False, True))
    assert list(full) == list(fast)
    assert (full.answered_by[0], fast.answered_by[0][:11]) == ("the full model", "the student")
    assert 0.9 < full.p_fruity.corr(fast.p_fruity) < 1
    pd.testing.assert_frame_equal(
        full.filter(regex="^(nearest|status|known)"), fast.filter(regex="^(nearest|status|known)")
    )
    assert "from the student" in odor("predict", "vanillin", "--fast").stderr

    monkeypatch.setattr("odor_pipeline.serving.finding.SHORTLIST", 100)
    listed, exhaustive = (
        odor_pipeline.find("fruity", library=["C1C", *library], top=5, exhaustive=each) for each in (False, True)
    )
    pd.testing.assert_frame_equal(listed, exhaustive)

    odor.write("settings.yaml", f"skip: {STUDENT}")
    odor.write("inbox/new.csv", "smiles,odor\nCCCCCC(C)OC(=O)C1CC1,fruity\n")
    odor("run")
    assert odor.table("predict", "CCO", "--fast").answered_by[0] == "the full model"
    untaught = odor.served()
    odor("rollback")
    assert odor.table("predict", "CCO", "--fast").answered_by[0] == fast.answered_by[0]
    odor("serve", untaught)
    assert odor.sql("FROM served").input.tolist() == ["structure"]


def test_figures_keep_their_order_and_bounds_and_what_the_teacher_lacks_stays_blank():
    size = RECORDS.smiles.str.len().to_numpy(float)[:, None, None].clip(0, 30)
    intensity = 2 * size + np.linspace(0, 20, 8)[:, None]
    figures = {
        "intensity": np.array([intensity, intensity - 10, intensity + 10]),
        "log_threshold_air": np.full((3, len(size), 1, 1), np.nan),
    }
    inputs, rows = Inputs.of([matrix_of("atom_pairs", RECORDS.smiles.tolist())]), np.arange(len(size))
    found = Figures(fitting.fit_figures(inputs, figures, rows[rows % 5 > 0], rows[::5]), with_ratings=False)(inputs)
    value, low, high = found["intensity"]
    assert fitting.figures_agreement(figures, found)["intensity_r2"] > 0.6
    assert (np.diff(value, axis=1) >= 0).all()
    assert ((low >= 0) & (low <= value) & (value <= high) & (high <= 100)).all()
    assert (high - low).mean() > 20
    assert np.isnan(found["log_threshold_air"]).all()


@pytest.mark.parametrize("fault", [{"called_auroc": 0.9}, {"intensity_r2": np.nan}, {"calibration_gap_above_0.1": 0.1}])
def test_a_student_that_disagrees_is_not_served(fault):
    agreement = {"called_auroc": 0.99, "probability_pearson": 0.98, "calibration_gap_above_0.1": 0, "intensity_r2": 0.9}
    assert (len(distilling.shortcomings(agreement)), len(distilling.shortcomings(agreement | fault))) == (0, 1)


def test_no_label_of_a_test_fold_reaches_its_student(monkeypatch):
    monkeypatch.setattr("odor_pipeline.experiments.distilling.FOR_EACH", 1)
    small = {"features": ["morgan"], "members": [{"family": "mlp", "hidden": [8], "epochs": 2}]}
    experiment = ModelExperiment(dataset="curated", folds=3, teacher=small, **small)
    in_fold, relabelled = by_hash(RECORDS.inchikey.map(skeleton), 3) == 0, RECORDS.copy()
    relabelled.loc[in_fold, "terms"] = np.roll(RECORDS.terms[in_fold], 1)
    before, after = (
        training.train("", experiment, Materials(recipes.curated(each), matrix_of, None))[0].held_out
        for each in (RECORDS, relabelled)
    )
    np.testing.assert_array_equal(before.predicted[before.fold == 0], after.predicted[before.fold == 0])
    assert not np.array_equal(before.predicted, after.predicted)
