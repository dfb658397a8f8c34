"""The whole pipeline on the real data."""

import re

import numpy as np
import pandas as pd
import pytest

import odor_pipeline
from odor_pipeline.curation.structures import inchikey
from odor_pipeline.model_choice import open_model
from odor_pipeline.models.inputs import scoped
from odor_pipeline.names import building, library, spelling
from odor_pipeline_tests.support import CASES, SKIPPED, UNREACHABLE, shuffled_spectra, simulated_traces

pytestmark = pytest.mark.usefixtures("in_published")

QCM_FOREST = "{dataset: curated, input: qcm, instrument: %s, members: [{family: forest}]}"


def skeleton_of(smiles):
    return inchikey(smiles)[:14]


def test_the_data_sets(published, mirror):
    sizes = odor_pipeline.query(
        "SELECT dataset, count(DISTINCT smiles), count(DISTINCT descriptor), count(*) FROM labels GROUP BY 1"
    )
    found = {name: rest for name, *rest in sizes.itertuples(index=False)}
    assert found["gslf"] == [5788, 154, 26042]
    assert (found["openpom"][:2], found["leffingwell"][:2]) == ([4983, 138], [3523, 113])
    assert found["openpom"][2] == pd.read_csv(next((mirror / "openpom").iterdir())).iloc[:, 2:].sum().sum()
    assert published.one("SELECT count(*) FROM labels WHERE dataset = 'gslf' AND descriptor = 'fruit'") == 2059
    assert published.one("SELECT count(*) FROM molecules WHERE dataset = 'leffingwell' AND test") == 722
    accounted = "SELECT count(*) FROM (FROM provenance UNION ALL BY NAME FROM rejects) WHERE dataset = 'gslf'"
    assert published.one(accounted) == 4626 + 3522


@pytest.mark.slow
def test_the_starter_set_is_gone_and_never_comes_back(real):
    assert real.one("SELECT count(*) FROM molecules WHERE sources LIKE '%starter%'") == 0
    assert "starter" not in real("run", ODOR_MIRROR=UNREACHABLE).stderr
    assert "not licensed for commercial use" in real("card").stdout
    served = real.served()
    assert "never replaces" in real("rollback", ok=False).stderr
    real.home.warehouse.unlink()
    assert "Connection refused" in real("run", ODOR_MIRROR=UNREACHABLE, ok=False).stderr
    assert real.served() == served


def test_held_out_predictions_keep_skeletons_together_and_give_the_metric(published):
    from sklearn.metrics import roc_auc_score

    rows = published.sql(
        "SELECT fold, left(inchikey, 14) AS skeleton, probability, labels.smiles IS NOT NULL AS y "
        "FROM predictions JOIN molecules USING (smiles) LEFT JOIN labels USING (dataset, smiles, descriptor) "
        "WHERE experiment = 'predictor-curated' AND dataset = 'curated' AND descriptor = 'fruity'"
    )
    assert rows.groupby("skeleton").fold.nunique().max() == 1
    stored = published.one(
        "SELECT auroc FROM descriptor_metrics WHERE experiment = 'predictor-curated' AND descriptor = 'fruity'"
    )
    assert stored == pytest.approx(
        np.mean([roc_auc_score(each.y, each.probability) for _, each in rows.groupby("fold")])
    )


def test_what_a_chemist_gets():
    found = odor_pipeline.predict(["vanillin", "78-70-6"])
    assert "p_vanilla" in found.filter(regex="^p_").iloc[0].nlargest(3)
    assert found.nearest_name.tolist() == ["vanillin", "linalool"]
    assert odor_pipeline.predict("coumarin")[["nearest_strength", "nearest_substantivity_hours"]].notna().all(axis=None)


def test_everyday_names_and_numbers():
    found = odor_pipeline.predict(CASES / "names.csv", column="material")
    assert list(map(skeleton_of, found.canonical_smiles)) == list(map(skeleton_of, found.expected))
    disputed = odor_pipeline.predict(["habanolide", "25265-71-8"]).canonical_smiles
    assert disputed.tolist() == ["O=C1CCCCCCCCCC=CCCCO1", "CC(O)COCC(C)O"]


def test_each_trade_name_has_the_structure_of_its_cas_number(published):
    recorded = published.sql("SELECT DISTINCT unnest(aliases) AS cas, left(inchikey, 14) AS skeleton FROM records")
    known = {(spelling.cas_number(cas), skeleton) for cas, skeleton in recorded.values}
    arrays = scoped(open_model(None).directory.arrays, "library")
    table = building.trade_names()
    known |= {(cas, each.skeleton) for cas in table.cas for each in library.look_up(arrays, cas)}
    assert [row.names[0] for row in table.itertuples() if (row.cas, row.skeleton) not in known] == []
    assert not table.names.explode().map(spelling.key_of).duplicated().any()


def test_neighbours_have_real_names_ring_sizes_and_stereoisomers():
    assert sum(bool(name) and spelling.is_code(name) for name in open_model(None).known["name"]) < 10
    found = odor_pipeline.predict(["O=C1" + "C" * 26 + "C1", "l-carvone"])
    assert found.nearest_similarity[0] < 0.7
    assert "d-carvone" in found.stereoisomers[1]


def test_spectra_and_qcm(published):
    assert published.sql("SELECT count(*), count(DISTINCT vector) FROM benchmark_spectra").iloc[0].tolist() == [
        1663,
        1373,
    ]
    assert published.sql("SELECT count(*) AS n FROM qcm_vectors GROUP BY instrument").n.tolist() == [9, 9]
    assert (
        published.one("SELECT record FROM rejects WHERE reason LIKE '%repeat%'")
        == "03.05.16-6/propanol-1/measurement-3.xlsx"
    )
    assert "too few molecules to rank" in published.log
    assert published.one("SELECT count(f1) FROM svm_scores WHERE status != 'scored'") == 0
    found = odor_pipeline.predict_spectrum(CASES / "dialects.msp")
    assert found.status.tolist() == ["ok"] * 4 + ["rejected", "ok"]
    assert found.p_fruity.nunique() == 1


def test_descriptor_groups(published):
    group = (
        published.sql("FROM descriptor_groups WHERE dataset = 'curated' AND n_groups = 6")
        .set_index("descriptor")
        .group_id
    )
    fruits, alliums = group[["apple", "pear", "banana", "pineapple"]], group[["onion", "garlic", "sulfurous"]]
    assert fruits.nunique() == alliums.nunique() == 1
    assert group["apple"] != group["onion"]
    assert published.one("SELECT count(*) FROM word_vectors WHERE vector IS NULL") == 0


@pytest.mark.slow
def test_graph_experiments_and_the_report(real):
    real.write(
        "experiments/xie.yaml",
        """
        name: xie-gcn-{encoding}-bce
        grid: {encoding: [none, hmfm]}
        dataset: gslf
        holdout: true
        features: [graph, hume]
        members: [{family: graph, network: gcn, encoding: "{encoding}", width: 16, head: 16, epochs: 2}]
        """,
    )
    real("run", "xie-gcn-none-bce", "xie-gcn-hmfm-bce")
    assert real.table("predict", "S", "--model", "xie-gcn-hmfm-bce").status.tolist() == ["ok"]
    real("report")
    page = (real.root / "reports" / "report.html").read_text()
    assert "Does HMFM help?" in page
    assert page.count("data:image/png") > 20
    assert not re.search(r'(src|href)="http', page)


@pytest.mark.slow
def test_false_labels_and_spectra_are_refused_and_good_data_behind_them_go_through(real):
    skipped = [*SKIPPED, "pca", "feature_clusters"]
    skipped += [
        name for part in ("perception", "blend") for name in (f"{part}_model", f"{part}_scores", f"served_{part}")
    ]
    real.write("settings.yaml", f"{{experiments: [], promotion_margin: 0.01, skip: {skipped}}}")
    first, from_spectra = real.served(), real.served("spectrum")
    sulfurous = real.sql("FROM labels WHERE dataset = 'curated' AND descriptor = 'sulfurous' ORDER BY smiles LIMIT 300")
    real.write("inbox/rose.csv", sulfurous[["smiles"]].assign(odor="rose").to_csv(index=False))
    real.write("inbox/misnamed.csv", shuffled_spectra(real))
    log = real("run").stderr
    assert re.search("the log loss of `rose` went from.*set aside rose.csv;", log)
    assert "set aside misnamed.csv;" in log
    assert (real.served(), real.served("spectrum")) == (first, from_spectra)

    molecules = real.sql("SELECT smiles FROM molecules WHERE dataset = 'curated' ORDER BY inchikey LIMIT 114").smiles
    fruity = molecules.isin(real.sql("FROM labels WHERE dataset = 'curated' AND descriptor = 'fruity'").smiles)
    traces = simulated_traces(molecules, fruity)
    traces.to_parquet(real.home.inbox / "simulated.parquet")
    noise = simulated_traces(molecules, np.zeros(len(molecules)), channels=8, readings=5, replicates=1)
    noise.to_parquet(real.home.inbox / "qcm" / "noise.parquet")
    real.write("experiments/predictor-qcm-noise.yaml", QCM_FOREST % "noise")
    real.write("inbox/good.csv", "smiles,odor\nCCCCCC(C)OC(=O)C1CC1,fruity\n")
    real.write("experiments/predictor-qcm-simulated.yaml", QCM_FOREST % "simulated")
    assert "predictor-qcm-noise was refused" in real("run").stderr
    assert (real.served("qcm-noise"), bool(real.served("qcm-simulated"))) == (None, True)
    assert real.served() != first
    assert real.table("experiments").set_index("experiment").state["debnath-quick"] == "up to date"

    real.write(
        "experiments/planted.yaml",
        "{kind: study, dataset: curated, measurement: qcm, features: [mordred], descriptors: 3, repeats: 1}",
    )
    real("run", "planted")
    f1 = (
        real.sql("FROM svm_scores WHERE cohort = 'qcm:simulated' AND target = 'fruity' AND svm = 'binary'")
        .set_index("representation")
        .f1
    )
    assert f1["qcm"] > 0.95 > f1["mordred"]
    simulated_traces(["a", "b"], [True, False]).rename(columns={"smiles": "sample"}).to_csv(real.root / "unknown.csv")
    planted, other = real.table("predict", "--qcm", real.root / "unknown.csv").p_fruity.astype(float)
    assert planted > 0.5 > other


def test_the_receptors_are_compared_on_the_same_molecules_and_are_no_qcm(real):
    study = "{kind: study, dataset: curated, measurement: receptors, features: [ecfp6_bits], descriptors: 3, folds: 3}"
    real.write("experiments/debnath-receptors.yaml", study.replace("}", ", repeats: 1}"))
    real("run", "debnath-receptors")
    tests = real.sql("FROM svm_tests WHERE experiment = 'debnath-receptors' AND svm = 'binary'")
    assert set(tests.cohort) == {"receptors:fly", "receptors:mosquito"}
    assert {*tests["first"], *tests.second} == {"receptors", "spectrum", "spectrum_full", "ecfp6_bits", "always yes"}
    assert real.sql("SELECT DISTINCT len(vector) AS n FROM receptor_responses ORDER BY n").n.tolist() == [24, 50]
    assert real.one("SELECT count(DISTINCT instrument) FROM qcm_vectors") == 2
