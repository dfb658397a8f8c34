"""The user's own decisions about what is served."""

from dataclasses import replace
from pathlib import Path

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.steps.judging import JUDGED, served_stack
from odor_pipeline.steps.promotion import as_candidate, serving_lock, set_aside, write_served
from odor_pipeline.warehouse.models import CHOSEN, REFUSED, ROLLED_BACK, Decision, decisions
from odor_pipeline.warehouse.store import Warehouse


def choose(home: Home, reference: str) -> Decision:
    """Serve a model whatever its score, and follow its experiment from now on."""
    warehouse = Warehouse(home)
    with serving_lock(home):
        entry = warehouse.resolve(reference)
        if entry.config.get("input") != "structure" and entry.partition_key != JUDGED["spectrum"]:
            raise OdorError(f"{reference} is not a model that predicts from structures, nor {JUDGED['spectrum']}")
        return _record(home, replace(as_candidate(warehouse, entry), decision=CHOSEN, reason="chosen by the user"))


def rollback(home: Home, reference: str | None = None) -> Decision:
    """Serve an earlier model: the one named, or the structure model before the present one."""
    warehouse = Warehouse(home)
    with serving_lock(home):
        named = warehouse.resolve(reference) if reference else None
        log = decisions(warehouse, named.config.get("input", "") if named else "structure")
        stack = served_stack(log)
        earlier = stack[:-1]
        if named:
            earlier = [each for each in log if each.model_version == named.version and each.decision != REFUSED]
        if not earlier:
            never = f"{reference} has never been served; `odor serve {reference}` serves it"
            raise OdorError(never if reference else "there is no earlier model to roll back to")
        if not warehouse.entries("version = ?", earlier[-1].model_version):
            raise OdorError(f"the earlier model, {earlier[-1].model_version}, has been pruned")
        return _record(home, replace(earlier[-1], decision=ROLLED_BACK, reason=f"from {stack[-1].model_version}"))


def accept(home: Home, names: list[str]) -> list[str]:
    """Overrule the setting aside of these inbox files, or of all."""
    warehouse = Warehouse(home)
    aside = set_aside(warehouse)
    chosen = [
        name
        for name in aside
        if not names or any(Path(given).parts[-len(Path(name).parts) :] == Path(name).parts for given in names)
    ]
    if len(chosen) < max(len(names), 1):
        raise OdorError(f"the files that are set aside are: {', '.join(aside) or 'none'}")
    warehouse.log(("inbox_decisions", ["accepted", name, aside[name]]) for name in chosen)
    return chosen


def _record(home: Home, decision: Decision) -> Decision:
    Warehouse(home).log([decision.row()])
    write_served(home, decision.input, decision.model_version)
    return decision
