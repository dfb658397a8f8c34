"""The user's own decisions about what is served."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.definition import is_file
from odor_pipeline.home import Home
from odor_pipeline.promotion.candidates import as_candidate
from odor_pipeline.promotion.served_files import (
    refuse_other_sources,
    refuse_starter_over_real,
    serving_lock,
    write_served,
)
from odor_pipeline.sources import inbox
from odor_pipeline.warehouse.connection import require
from odor_pipeline.warehouse.decisions import (
    ACCEPTED,
    CHOSEN,
    JUDGED,
    REFUSED,
    ROLLED_BACK,
    SET_ASIDE,
    Decision,
    decisions,
    judged_as,
    marks_on_files,
    record,
    served_stack,
)
from odor_pipeline.warehouse.store import Entry, Warehouse


@dataclass(frozen=True)
class Overruling:
    decision: Decision
    set_aside: list[str]  # the inbox files that came since that model


def choose(home: Home, reference: str) -> Overruling:
    """Serve a model whatever its score, and follow its experiment from now on."""
    warehouse = Warehouse(home)
    entry = warehouse.resolve(reference)
    with serving_lock(home, _judged_input(entry, reference)):
        return _serve(home, replace(as_candidate(warehouse, entry), decision=CHOSEN, reason="chosen by the user"))


def rollback(home: Home, reference: str | None = None) -> Overruling:
    """Serve an earlier model: the one named, or the structure model before the present one."""
    require(home)
    warehouse = Warehouse(home)
    named = warehouse.resolve(reference) if reference else None
    kind = _judged_input(named, str(reference)) if named else "structure"
    with serving_lock(home, kind):
        log = decisions(warehouse, kind)
        stack = served_stack(log)
        earlier = stack[:-1]
        if named:
            earlier = [each for each in log if each.model_version == named.version and each.decision != REFUSED]
        if not earlier:
            never = f"{reference} has never been served; `odor serve {reference}` serves it"
            raise OdorError(never if reference else "there is no earlier model to roll back to")
        if not warehouse.entries("version = ?", earlier[-1].model_version):
            raise OdorError(f"the earlier model, {earlier[-1].model_version}, has been pruned")
        newest = warehouse.resolve(earlier[-1].experiment).version
        reason = f"from {stack[-1].model_version}"
        return _serve(home, replace(earlier[-1], decision=ROLLED_BACK, reason=reason, newest=newest))


def accept(home: Home, names: list[str]) -> list[str]:
    """Overrule the setting aside of these inbox files, or of all."""
    require(home)
    warehouse = Warehouse(home)
    marked = marks_on_files(warehouse).set_aside
    aside = {name: digest for name, digest in inbox.settled(home.inbox).files.items() if digest in marked}
    chosen = [_meant(given, aside) for given in names] or list(aside)
    if not chosen or "" in chosen:
        raise OdorError(f"the files that are set aside are: {', '.join(aside) or 'none'}")
    record(warehouse, None, {ACCEPTED: {name: aside[name] for name in chosen}})
    return chosen


def _judged_input(entry: Entry, reference: str) -> str:
    kind = judged_as(entry.partition_key)
    if kind == "structure" and entry.config.get("input") != "structure":
        others = " or ".join(name for each, name in JUDGED.items() if each != "structure")
        raise OdorError(f"{reference} is not a model that predicts descriptors from structures, nor {others}")
    if own := [name for name in [entry.config.get("dataset", ""), *entry.config.get("features", [])] if is_file(name)]:
        raise OdorError(f"{reference} reads {own[0]}, and is not for serving; the served model's data go in the inbox")
    return kind


def _meant(given: str, names: Iterable[str]) -> str:
    """The longest name in the inbox that a path ends with, or nothing."""
    return max((name for name in names if f"/{Path(given).as_posix()}".endswith(f"/{name}")), key=len, default="")


def _serve(home: Home, decision: Decision) -> Overruling:
    """The inbox follows the model, or the next refresh would undo the user's decision."""
    warehouse = Warehouse(home)
    refuse_starter_over_real(home, decision.model_version)
    refuse_other_sources(home, decision.model_version)
    stack = served_stack(decisions(warehouse, decision.input))
    came_since = {}
    if stack and (stack[-1].basis == decision.basis or stack[-1].experiment == decision.experiment):
        left_behind = set(stack[-1].files.values()) - set(decision.files.values())
        came_since = {name: digest for name, digest in inbox.settled(home.inbox).files.items() if digest in left_behind}
    aside = marks_on_files(warehouse).set_aside
    taken_back = {name: digest for name, digest in decision.files.items() if digest in aside}
    record(warehouse, decision, {SET_ASIDE: came_since, ACCEPTED: taken_back})
    write_served(home, decision.input, decision.model_version)
    return Overruling(decision, list(came_since))
