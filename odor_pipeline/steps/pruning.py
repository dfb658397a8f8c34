"""Reclaim disk, while no step that could be using it runs."""

from contextlib import ExitStack

from odor_pipeline.home import Home
from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.steps.state import State
from odor_pipeline.warehouse import history
from odor_pipeline.warehouse.connection import lock, require
from odor_pipeline.warehouse.decisions import served_versions
from odor_pipeline.warehouse.store import Warehouse


def prune(home: Home, keep: int) -> tuple[int, int]:
    """Returns the number of versions removed, and the warehouse's size before."""
    require(home)
    with ExitStack() as stack:
        names = {f"{name}-" for name in STEPS} | {path.stem for path in home.folder("locks").glob("*-*.lock")}
        for name in sorted(names):
            stack.enter_context(lock(home.lock(name)))
        warehouse, before = Warehouse(home), home.warehouse.stat().st_size
        if deleted := _deleted_experiments(State(home)):
            history.retire(warehouse, deleted)
        removed = history.prune(warehouse, served_versions(warehouse, keep + 1))
        with lock(home.lock("warehouse")):  # snapshots, and what killed runs left half written
            for pattern in ("snapshots/*odor-*.duckdb*", ".odor.duckdb.*.part*", "served/.*.odor.*.part"):
                for path in home.root.glob(pattern):
                    path.unlink()
    return removed, before


def _deleted_experiments(state: State) -> list[str]:
    """And the files that none names any more. None while a file cannot be read, since it may define any of them."""
    catalogue = state.catalogue
    if catalogue.unread:
        return []
    kept = {"", *catalogue.experiments, *catalogue.mistakes, *state.held_in("structure"), *state.files}
    return sorted({key.partition for key in state.current} - kept)
