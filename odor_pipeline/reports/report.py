"""One self-contained page of all that the warehouse holds."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from odor_pipeline.reports import accuracy, debnath, perception, xie
from odor_pipeline.reports.cards import mapped, odor_map
from odor_pipeline.reports.pages import Block, write_page
from odor_pipeline.reports.pictures import pictures
from odor_pipeline.serving.card import STARTER_NOTICE
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.warehouse.models import training_version
from odor_pipeline.warehouse.store import Warehouse

_DATASETS = """
SELECT dataset, count(DISTINCT smiles) AS molecules, count(DISTINCT descriptor) AS descriptors, count(*) AS labels
FROM labels GROUP BY ALL ORDER BY ALL
"""
_REJECTS = """
SELECT dataset, source, split_part(reason, ':', 1) AS reason, count(*) AS records
FROM rejects GROUP BY 1, 2, 3 ORDER BY dataset = 'inbox' DESC, dataset, source, records DESC LIMIT 200
"""


def write_report(warehouse: Warehouse, states: dict[str, str], target: Path) -> None:
    """`states` says, of each experiment that is defined, whether it is up to date."""
    leaderboard = warehouse.frame("FROM leaderboard").dropna(axis=1, how="all")
    if len(leaderboard):
        leaderboard.insert(1, "state", leaderboard.experiment.map(states).fillna("not defined"))
    text = "Held-out scores. Compare only experiments on the same data set and split, and none that is stale."
    sections = {
        "Leaderboard": [Block(text=text, table=leaderboard)],
        "Served model": list(_served(warehouse)),
        "Data": [
            Block(text="The published data are not licensed for commercial use.", table=warehouse.frame(_DATASETS)),
            Block("Rejects", table=warehouse.frame(_REJECTS), folded=True),
        ],
        "Xie et al. 2025": list(xie.blocks(warehouse)),
        "Debnath et al. 2023": list(debnath.blocks(warehouse)),
    }
    figures = [figure for blocks in sections.values() for block in blocks for figure in block.figures]
    drawn = pictures(figures, warehouse.home.folder("reports/pictures"))
    write_page("report.html", target, title="Odor pipeline report", sections=sections, cell=_cell, picture=drawn.get)


def _served(warehouse: Warehouse) -> Iterator[Block]:
    if not warehouse.home.served().exists():
        yield Block(text="No model is served yet.")
        return
    predictor = Predictor(ModelFile.load(warehouse.home.served()))
    card = predictor.card
    versions = card.model_version, training_version(warehouse.resolve(card.model_version))

    def stored(table: str) -> pd.DataFrame:
        return warehouse.table(table, *versions).drop(columns="experiment")

    notice = f", {STARTER_NOTICE}" if card.starter else ""
    text = f"{card.experiment}, version {card.model_version}{notice}."
    descriptors = stored("descriptor_metrics").drop(columns="number").sort_values("support", ascending=False)
    drawn = [
        partial(accuracy.curves, stored("learning_curves"), stored("reliability")),
        partial(accuracy.by_support, descriptors, stored("domain_metrics")),
    ]
    yield Block(text=text, table=stored("metrics").drop(columns="samples"), figures=drawn)
    yield Block("Scores for each descriptor", table=descriptors, folded=True)
    for kind, part in card.parts.items():
        scores = warehouse.table("metrics", part.version).drop(columns=["experiment", "samples"])
        figure = partial(perception.agreement, warehouse.table("estimates", part.training_version))
        text = f"{part.experiment}, version {part.version}."
        yield Block(f"The {kind} model", text=text, table=scores, figures=[figure])
    log = warehouse.frame("SELECT * EXCLUDE (turn, basis, files, newest) FROM promotions ORDER BY turn DESC LIMIT 50")
    yield Block("Promotions", table=log, folded=True)
    if predictor.model.arrays["map/points"].any():
        yield Block("Odor map", figures=[partial(odor_map, *mapped(predictor), {})])


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 1e-4 else f"{value:.4f}"
    return f"{value:,}" if isinstance(value, int) and not isinstance(value, bool) else str(value)
