"""Reclaim disk, while no step that could be using it runs."""

import shutil
from contextlib import ExitStack

from odor_pipeline.home import Home
from odor_pipeline.steps.judging import JUDGED, served_stack
from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.warehouse import history
from odor_pipeline.warehouse.connection import lock, require
from odor_pipeline.warehouse.models import decisions
from odor_pipeline.warehouse.store import Warehouse


def prune(home: Home, keep: int) -> tuple[int, int]:
    """Returns the number of versions removed, and the warehouse's size before."""
    require(home)
    with ExitStack() as stack:
        names = {f"{name}-" for name in STEPS} | {
            path.stem for path in home.folder("locks").glob("*_experiments-*.lock")
        }
        for name in sorted(names):  # `measurement_models` takes its own lock before that of `served_model`
            stack.enter_context(lock(home.lock(name)))
        warehouse, before = Warehouse(home), home.warehouse.stat().st_size
        served = (each for kind in JUDGED for each in served_stack(decisions(warehouse, kind))[-1 - keep :])
        removed = history.prune(warehouse, {each.model_version for each in served})
        with lock(home.lock("warehouse")):
            shutil.rmtree(home.folder("snapshots"))
            for leftover in [*home.root.glob(".*.part*"), *home.served().parent.glob(".*.part")]:  # of killed runs
                leftover.unlink()
    return removed, before
