"""Steps that distil the served model, and put its student into its file."""

from dataclasses import replace

import pandas as pd
from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.experiments import distilling
from odor_pipeline.models.packing import as_array, pack
from odor_pipeline.promotion.served_files import write_served
from odor_pipeline.serving.model_file import card_in
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Check, Given, Plan, Step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.decisions import served_version
from odor_pipeline.warehouse.keys import STUDENT, Key
from odor_pipeline.warehouse.models import stored_model
from odor_pipeline.warehouse.store import Warehouse
from odor_pipeline.warehouse.summary import Figures, Summary

AGREES = Check(
    "agrees_with_teacher", "On molecules that it has not trained on, the student answers much as its teacher."
)


class Served(BaseModel):
    """Both are empty if no model is served."""

    model_version: str
    as_teacher: str


class Written(BaseModel):
    teacher: str
    student: str  # the version in the served file


def _distil(given: Given[Served]) -> Artifact:
    if not given.config.model_version:
        return Artifact(summary=Summary(note="no model is served"))
    warehouse = Warehouse(given.home)
    teacher = stored_model(warehouse, warehouse.resolve(given.config.model_version))
    needed = {name: each for name, each in teacher.arrays.items() if not name.startswith(("names/", "student/"))}
    arrays, card = distilling.distil(Predictor(replace(teacher, arrays=needed)))
    figures: Figures = {"teacher": teacher.card.as_teacher, "molecules": card.molecules, **card.agreement}
    summary = Summary(figures)
    if shortcomings := distilling.shortcomings(card.agreement):
        summary.faults[AGREES.name] = (
            f"the student is not served, and the full model answers --fast: {'; '.join(shortcomings)}"
        )
    about = as_array(card.model_dump() | {"teacher": teacher.card.as_teacher})
    return Artifact(summary=summary, blob=pack(arrays | {"card": about}))


def _distilling_plans(state: State, partition: str) -> list[Plan]:
    card = card_in(state.home.served())
    teacher = Served(model_version=card.model_version if card else "", as_teacher=card.as_teacher if card else "")
    reads = [key for key in (Key("served_model"), Key("served_perception")) if key in state.current]
    return [Plan(Key(STUDENT), _distil, teacher, Code.of(_distil), reads)]


def _serve(given: Given[Written]) -> Artifact:
    write_served(given.home, "structure", served_version(Warehouse(given.home), "structure"))
    card = card_in(given.home.served())
    if not card or not card.student:
        return Artifact(summary=Summary({"models": 0}))
    row = {"input": "fast", "experiment": STUDENT, "model_version": card.student.version}
    return Artifact(
        {"served": pd.DataFrame([row])}, Summary({"student": card.student.version, **card.student.agreement})
    )


def _serving_plans(state: State, partition: str) -> list[Plan]:
    card = card_in(state.home.served())
    written = Written(
        teacher=card.as_teacher if card else "", student=card.student.version if card and card.student else ""
    )
    return [Plan(Key("served_fast"), _serve, written, Code.of(_serve))]


fast_model = Step(STUDENT, _distilling_plans, [Code.of(_distil)], checks=[AGREES])
served_fast = Step("served_fast", _serving_plans, [Code.of(_serve)], acts=True)
