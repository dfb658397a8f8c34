"""The step that sets all the experiments' scores side by side."""

import pandas as pd
from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.steps.freshness import MISSING, STALE, Freshness
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Given, Plan, Step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.keys import EVALUATION, Key
from odor_pipeline.warehouse.summary import Summary

SHOWN = ["macro_auroc", "macro_auprc", "micro_f1", "best_svm_f1", "mean_score"]


class Entrants(BaseModel):
    """The experiments that have a result."""

    states: dict[str, str]
    assets: dict[str, str]  # that hold them


def _standings(given: Given[Entrants]) -> Artifact:
    scores = given.table("metrics").pivot(index="experiment", columns="metric", values="value")
    rows = given.table("experiments").join(scores.reindex(columns=SHOWN), on="experiment")
    rows["state"] = pd.Series(given.config.states, dtype=str).reindex(rows.experiment).to_numpy()
    order = ["kind", "dataset", "split", "macro_auroc", "experiment"]
    rows = rows.sort_values(order, ascending=[column != "macro_auroc" for column in order])
    return Artifact({"standings": rows}, Summary({"experiments": len(rows), "stale": int((rows.state == STALE).sum())}))


def _plans(state: State, partition: str) -> list[Plan]:
    states = {name: each for name, each in Freshness(state).of_experiments().items() if each != MISSING}
    reads = [Key(EVALUATION, name) for name in states]
    entrants = Entrants(states=states, assets={key.partition: state.asset_of(key) for key in reads})
    return [Plan(Key("leaderboard"), _standings, entrants, Code.of(_standings), reads)]


leaderboard = Step("leaderboard", _plans, [Code.of(_standings)], "standings")
