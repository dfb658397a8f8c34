"""The user's own decisions about what is served."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.promotion.candidates import as_candidate
from odor_pipeline.promotion.served_files import serving_lock, write_served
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
    files_marked,
    record,
    served_stack,
    still_set_aside,
)
from odor_pipeline.warehouse.store import Entry, Warehouse


def choose(home: Home, reference: str) -> Decision:
    """Serve a model whatever its score, and follow its experiment from now on."""
    warehouse = Warehouse(home)
    entry = warehouse.resolve(reference)
    with serving_lock(home, _judged_input(entry, reference)):
        return _serve(home, replace(as_candidate(warehouse, entry), decision=CHOSEN, reason="chosen by the user"))


def rollback(home: Home, reference: str | None = None) -> Decision:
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
    aside = still_set_aside(warehouse)
    chosen = [_meant(given, aside) for given in names] or list(aside)
    if not chosen or "" in chosen:
        raise OdorError(f"the files that are set aside are: {', '.join(aside) or 'none'}")
    record(warehouse, None, ACCEPTED, {name: aside[name] for name in chosen})
    return chosen


def _judged_input(entry: Entry, reference: str) -> str:
    if entry.config.get("input") != "structure" and entry.partition_key != JUDGED["spectrum"]:
        raise OdorError(f"{reference} is not a model that predicts from structures, nor {JUDGED['spectrum']}")
    return str(entry.config["input"])


def _meant(given: str, names: Iterable[str]) -> str:
    """The longest name in the inbox that a path ends with, or nothing."""
    return max((name for name in names if f"/{Path(given).as_posix()}".endswith(f"/{name}")), key=len, default="")


def _serve(home: Home, decision: Decision) -> Decision:
    """Going back from a model also takes back the acceptance of its files, or they would spoil the next one."""
    warehouse = Warehouse(home)
    stack = served_stack(decisions(warehouse, decision.input))
    withdrawn = {}
    if stack and stack[-1].basis == decision.basis:
        left_behind = stack[-1].files.items() - decision.files.items()
        withdrawn = dict(left_behind & files_marked(warehouse, ACCEPTED))
    record(warehouse, decision, SET_ASIDE, withdrawn)
    write_served(home, decision.input, decision.model_version)
    return decision
