"""A card for each prediction, and the odor map."""

import base64
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from rdkit import rdBase

from odor_pipeline.curation.structures import parsed
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.reports.drawing import data_uri, panels
from odor_pipeline.reports.pages import write_page
from odor_pipeline.serving import wording
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.screening import profile
from odor_pipeline.sources.columns import NAME
from odor_pipeline.tables.table import key, text

MAX_CARDS = 2000
MAP_FAMILIES = ["fruity", "floral", "green", "woody", "sulfurous", "roasted", "fatty", "minty", "odorless", "musk"]


def write_cards(
    predictor: Predictor, rows: Iterable[tuple[dict[str, Any], dict[str, Any]]], dilution: float, target: Path
) -> None:
    cards = [_card(own, ours, predictor.descriptors, dilution) for own, ours in islice(rows, MAX_CARDS + 1)]
    if len(cards) > MAX_CARDS:
        raise OdorError(f"a page holds at most {MAX_CARDS:,} cards; write a table, or shortlist with `odor find`")
    places = {str(n): (card["map_x"], card["map_y"]) for n, card in enumerate(cards, 1) if card.get("map_x")}
    about = {"credits": predictor.card.all_credits, "terms": predictor.card.terms, "notice": predictor.notice}
    picture = data_uri(odor_map(*mapped(predictor), places)) if places else None
    version = predictor.card.model_version
    write_page("cards.html", target, title="Predicted odors", cards=cards, map=picture, version=version, **about)


def mapped(predictor: Predictor) -> tuple[np.ndarray, list[str]]:
    """The known molecules' places, and their recorded odors."""
    points = predictor.model.arrays["map/points"]
    if not points.any():
        raise OdorError("this model has no network, and so no embeddings to map")
    return points, predictor.known["odors"]


def odor_map(points: np.ndarray, known_odors: list[str], places: dict[str, tuple[float, float]]) -> Figure:
    """The known molecules, coloured by recorded odor, with `places` marked."""
    recorded = [set(map(trade_term, odors.split("; "))) for odors in known_odors]
    figure, (axis,) = panels(1, size=(9, 6))
    axis.scatter(*points.T, s=4, color="#dddddd", linewidths=0)
    for family in MAP_FAMILIES:
        if members := [row for row, odors in enumerate(recorded) if family in odors]:
            axis.scatter(*points[members].T, s=7, alpha=0.7, linewidths=0, label=family)
    axis.scatter(*np.reshape(list(places.values()), (-1, 2)).T, s=45, color="black", edgecolors="white")
    for label, place in islice(places.items(), 60):
        axis.annotate(label, place, xytext=(4, 4), textcoords="offset points", weight="bold")
    axis.set(xlabel="first principal component of the embedding", ylabel="second", xticks=[], yticks=[])
    figure.legend(loc="outside right upper", frameon=False, markerscale=3)
    return figure


def _card(own: dict[str, Any], ours: dict[str, Any], descriptors: list[str], dilution: float) -> dict[str, Any]:
    given = {name: text(value) for name, value in own.items() if text(value)}
    titled = next((name for name in given if key(name) in NAME), next(iter(given), ""))
    card = {name: value for name, value in ours.items() if not name.startswith(("p_", "embedding_"))}
    card |= {"title": given.pop(titled, ""), "details": ", ".join(f"{name}: {value}" for name, value in given.items())}
    if not ours["reason"]:
        card |= {"profile": profile(ours, descriptors), "drawing": _drawing(ours.get("canonical_smiles"))}
        card |= {"headline": wording.headline(ours, dilution), "figures": wording.figures(ours)}
        card["rated"] = wording.top_ratings(ours)
    return card


def _drawing(smiles: str | None) -> str | None:
    from rdkit.Chem.Draw import rdMolDraw2D

    if not smiles:
        return None
    canvas = rdMolDraw2D.MolDraw2DSVG(300, 150)
    with rdBase.BlockLogs():
        rdMolDraw2D.PrepareAndDrawMolecule(canvas, parsed(smiles))
    canvas.FinishDrawing()
    return f"data:image/svg+xml;base64,{base64.b64encode(canvas.GetDrawingText().encode()).decode()}"
