"""The shape of the asset graph."""

import dagster as dg
import pytest

from odor_pipeline.defs.project import project
from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.steps import cleaning, experiments
from odor_pipeline.steps.execution import Execution
from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.steps.state import State

STAGES = ["sources", "cleaning", "features", "analysis", "training", "evaluation", "serving"]


def graph_of(root):
    return project(State(Home(root))).resolve_asset_graph()


def upstream(graph, name):
    return {key.to_user_string() for key in dg.AssetSelection.assets(name).upstream(include_self=False).resolve(graph)}


def test_stages_read_from_left_to_right_and_names_fit_their_boxes(tmp_path):
    graph = graph_of(tmp_path)
    assert {key.to_user_string() for key in graph.materializable_asset_keys} == set(STEPS)
    for node in graph.asset_nodes:
        assert len(node.key.to_user_string()) <= 18
        assert node.description
        for parent in node.parent_keys:
            assert STAGES.index(graph.get(parent).group_name) <= STAGES.index(node.group_name)
    assert not list(tmp_path.iterdir())


def test_the_served_model_has_only_its_real_inputs(tmp_path):
    catalogues = {"raw_goodscents", "raw_leffingwell", "raw_arctander", "raw_openpom", "starter"}
    own = {
        "names",
        "inbox",
        "curated",
        "curated_hume",
        "curated_fps",
        "structure_model",
        "structure_scores",
        "structure_baseline",
    }
    assert upstream(graph_of(tmp_path), "served_model") == catalogues | own


def test_its_inputs_and_the_order_of_steps_follow_its_experiment(tmp_path):
    (tmp_path / "experiments").mkdir()
    (tmp_path / "experiments" / "predictor-curated.yaml").write_text("{dataset: curated, preset: thorough}")
    job = project(State(Home(tmp_path))).resolve_job_def("refresh")
    waits_for = {each.node for inputs in job.dependencies.values() for each in inputs.values() if hasattr(each, "node")}
    assert "curated_graphs" in waits_for & upstream(graph_of(tmp_path), "structure_model")


def test_every_built_in_experiment_reads_only_what_its_asset_declares(tmp_path):
    graph, state = graph_of(tmp_path), State(Home(tmp_path))
    for name in state.catalogue.experiments:
        plan = experiments.training_plan(state, name)
        assert {dg.AssetKey(state.asset_of(key)) for key in plan.reads} <= graph.get(
            dg.AssetKey(state.asset_of(plan.key))
        ).parent_keys


@pytest.mark.parametrize(
    ("step", "declared", "message"),
    [
        (cleaning.curated, ["starter", "inbox"], "reads raw_goodscents, which is not among its inputs"),
        (experiments.structure_model, ["curated", "curated_fps"], "would read curated_hume"),
    ],
)
def test_a_step_cannot_read_what_its_asset_does_not_declare(odor, step, declared, message):
    with pytest.raises(OdorError, match=message):
        Execution(step, odor.home, "", declared, "run").run()
