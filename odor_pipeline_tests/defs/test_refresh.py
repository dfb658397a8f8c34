import json
import shutil

import dagster as dg

from odor_pipeline.defs.instance import open_instance
from odor_pipeline_tests.support import CASES, STUDENT, shuffled_labels

FOREST = "dataset: curated\nfolds: 3\nmembers: [{family: forest, trees: 5}]\n"


def test_the_life_of_an_inbox_file(odor):
    first = odor.served()
    shutil.copy(CASES / "inbox_labels.csv", odor.home.inbox)
    odor.write("inbox/broken.csv", "colour,price\nred,3\n")
    odor.write("inbox/it's.csv", "name,smiles,odor\n=1+1,CCCCCCCCCCCCCS,sulfurous;zorgy\n")
    log = odor("run").stderr
    assert "3 computed" in log
    assert "zorgy (1, too few to learn)" in log
    labels = odor.sql(
        "SELECT list(descriptor ORDER BY descriptor) AS odors FROM labels JOIN molecules USING (dataset, smiles) "
        "WHERE sources = 'inbox/inbox_labels.csv' GROUP BY smiles ORDER BY odors"
    )
    assert list(map(list, labels.odors)) == [["fruity", "green", "pear", "waxy"], ["sulfurous", "tropical"]]
    assert odor.sql("SELECT record FROM rejects WHERE dataset = 'inbox' ORDER BY 1").record.tolist() == [
        "row 5",
        "row 6",
        "the file",
    ]
    assert odor.one("SELECT name FROM molecules WHERE sources = 'inbox/it''s.csv'") == "=1+1"
    assert (odor.home.inbox / "inbox_labels.csv").read_bytes() == (CASES / "inbox_labels.csv").read_bytes()
    with open_instance(odor.home) as instance:
        check = instance.get_latest_asset_check_evaluation_record(
            dg.AssetCheckKey(dg.AssetKey("inbox"), "nothing_rejected")
        )
        assert not check.evaluation.passed

    second = odor.served()
    assert second != first
    assert odor.table("diff").query("kind == 'molecule'").change.tolist() == ["added"] * 3
    traced = odor.table("trace", second).set_index("asset").config
    assert len(json.loads(traced["inbox"])["files"]["inbox_labels.csv"]) == 64

    assert "Set aside inbox_labels.csv, it's.csv" in odor("rollback").stderr
    (odor.home.inbox / "it's.csv").rename(odor.home.inbox / "labels" / "renamed.csv")
    odor("run")
    assert odor.table("versions").query("served == 'true'").version.tolist() == [odor.served()] == [first]
    assert odor.one("SELECT reason FROM inbox_files WHERE file = 'labels/renamed.csv'").startswith("set aside")

    odor("serve", second)
    odor("run")
    odor("prune", "--keep", "2")
    assert odor.one("SELECT count(*) FROM inbox_files WHERE starts_with(reason, 'set aside')") == 0
    shutil.rmtree(odor.home.inbox)
    assert "structure_model (predictor-curated): reused" in odor("run").stderr
    assert odor.served() == first


def test_the_user_can_overrule_a_refusal(odor):
    first = odor.served()
    odor.write("inbox/shuffled.csv", shuffled_labels(odor))
    assert "set aside shuffled.csv" in odor("run").stderr
    assert odor.served() == first
    assert "the user accepted shuffled.csv" in odor("accept", odor.home.inbox / "shuffled.csv").stderr
    chosen = odor.served()
    odor.write("inbox/later.csv", "smiles,odor\nCCCCCC(C)OC(=O)C1CC1,fruity\n")
    odor.write("settings.yaml", f"{{promotion_margin: 0.02, skip: {STUDENT}}}")
    odor("run")
    assert len({first, chosen, odor.served()}) == 3
    odor("rollback", first)
    assert odor.one("SELECT model_version FROM served") == odor.served() == first
    assert odor.sql("FROM inbox_decisions").decision.tolist() == ["set aside"] * 2


def test_a_backfill_goes_on_past_failures_and_skips_what_is_done(odor):
    odor.write("experiments/try.yaml", FOREST + "grid: {seed: [1, 2]}")
    odor.write("experiments/try-0-typo.yaml", FOREST + "sede: 1")
    odor.write("experiments/try-0-wild.yaml", "{dataset: curated, members: [{family: mlp, learning_rate: 1.0e+30}]}")
    log = odor("backfill", "try-*", ok=False).stderr
    assert "sede: unknown key" in log
    assert "diverged" in log
    assert odor.one("SELECT count(macro_auroc) FROM leaderboard WHERE experiment LIKE 'try-%'") == 2
    assert "nothing was recomputed" in odor("backfill", "try-[12]").stderr
    odor.write("experiments/try.yaml", FOREST + "grid: {seed: [1]}\ncalibrate: false")
    assert odor.table("experiments").set_index("experiment").state["try-1"] == "stale"
    odor("prune")
    assert odor.sql("FROM history.experiments WHERE experiment LIKE 'try-%'").experiment.tolist() == ["try-1"]


def test_a_refresh_is_one_run_of_the_job(starter):
    with open_instance(starter.home) as instance:
        (first, *_) = instance.get_runs(ascending=True)
        made = instance.all_logs(first.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION)
    assert first.job_name == "refresh"
    assert {"starter", "served_model", "leaderboard"} <= {entry.step_key for entry in made}


def test_serving_another_experiment_moves_it_into_the_served_models_assets(odor):
    odor.write("experiments/other.yaml", FOREST + "features: [morgan]")
    odor("serve", "other")
    chosen = odor.served()
    odor.write("inbox/a.csv", "smiles,odor\nCCCCCC(C)OC(=O)C1CC1,fruity\n")
    odor("run")
    assert odor.one("SELECT experiment FROM served") == "other"
    assert odor.served() != chosen
    assert dict(odor.sql("SELECT experiment, state FROM standings").values) == {
        "other": "up to date",
        "predictor-curated": "stale",
    }
    odor("report")
    assert "<td>predictor-curated</td><td>stale</td>" in (odor.root / "reports" / "report.html").read_text()
    with open_instance(odor.home) as instance:
        partitions = instance.get_dynamic_partitions("curated_experiments")
    assert ("other" in partitions, "predictor-curated" in partitions) == (False, True)
