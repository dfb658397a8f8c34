"""Predictions as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from odor_pipeline.curation.structures import read_structures
from odor_pipeline.errors import OdorError
from odor_pipeline.models.ensemble import Prediction
from odor_pipeline.names.directory import Resolved
from odor_pipeline.serving.perceived import Request, odors
from odor_pipeline.serving.predictor import Predictor

DECIMALS = 5
FULL_MODEL = "the full model"


def identified(
    predictor: Predictor, written: Sequence[str], problems: Sequence[str]
) -> tuple[list[Resolved], list[str]]:
    """Each SMILES, InChI, name or CAS number that is usable, and a reason for every row, empty for those.

    One with a problem is rejected unread. With every row rejected, a stand-in gives the columns their types.
    """
    resolved, reasons = [], list(problems)
    rows = [row for row, problem in enumerate(problems) if not problem]
    for row, read in zip(rows, read_structures([written[row] for row in rows])):
        try:
            resolved.append(predictor.directory.resolved(written[row], read))
        except OdorError as error:
            reasons[row] = str(error)
    return resolved or [Resolved("C")], reasons


def of_molecules(predictor: Predictor, written: Sequence[str], problems: Sequence[str], request: Request) -> pa.Table:
    resolved, reasons = identified(predictor, written, problems)
    (prediction, perceived, place), molecules, morgan = predictor.answers(resolved, request)
    smiles, student = [each.smiles for each in resolved], predictor.card.student if request.fast else None
    details = perceived.columns() | predictor.neighbours.columns(smiles, molecules, morgan, perceived.flags())
    details["taken_for"] = pa.array([each.name for each in resolved], pa.string())
    details["taken_from"] = pa.array([each.sources for each in resolved], pa.string())
    details["answered_by"] = pa.repeat(f"the student {student.version}" if student else FULL_MODEL, len(smiles))
    table = of_prediction(
        predictor, prediction, reasons, {"canonical_smiles": pa.array(smiles)}, details, perceived.odorous
    )
    extra = perceived.rating_columns() if request.ratings else {}
    if request.embeddings:
        names = ["map_x", "map_y", *(f"embedding_{i}" for i in range(prediction.embeddings.shape[1]))]
        extra |= dict(zip(names, rounded_columns(np.hstack([place, prediction.embeddings]))))
    if not extra:
        return table
    return pa.table(table.columns + scattered(pa.table(extra), reasons).columns, [*table.column_names, *extra])


def of_prediction(
    predictor: Predictor,
    prediction: Prediction,
    reasons: list[str],
    first: dict[str, Any],
    details: dict[str, Any],
    odorous: np.ndarray,
) -> pa.Table:
    """The output's columns. The prediction has a row for each empty reason; the others get blanks."""
    p, card = prediction.values, predictor.card
    found = first | {"odors": pa.array(list(map(odors, predictor.called(p), odorous.tolist())))}
    found |= details | {"spread": prediction.likeliest_spread().round(3)}
    probabilities = dict(zip((f"p_{name}" for name in predictor.descriptors), rounded_columns(p)))
    table = scattered(pa.table(found | probabilities), reasons)
    about = {"notice": predictor.notice.removeprefix("was "), "model_version": card.model_version}
    about["perception_version"] = card.perception.version if card.perception else ""
    for name, text in reversed(about.items()):
        if text:
            table = table.add_column(len(found), name, pa.repeat(text, len(reasons)))
    table = table.add_column(len(first), "reason", pa.array([reason or None for reason in reasons], pa.string()))
    return table.add_column(len(first), "status", pa.array(["rejected" if each else "ok" for each in reasons]))


def rounded_columns(values: np.ndarray) -> list[np.ndarray]:
    return list(np.array(values.T, float, order="C").round(DECIMALS))


def scattered(table: pa.Table, reasons: list[str]) -> pa.Table:
    if not any(reasons):
        return table
    rejected = np.array([bool(reason) for reason in reasons])
    return table.take(pa.array(np.cumsum(~rejected) - 1, mask=rejected))
