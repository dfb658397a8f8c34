"""The pipeline as a whole: every step, by the name of its asset, and what a home needs of them."""

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.promotion.served_files import serves_real_data
from odor_pipeline.sources.download import SOURCES, why_offline
from odor_pipeline.steps import baselines, comparison, experiments, serving, student
from odor_pipeline.steps.freshness import DATA_STEPS, stands
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Step
from odor_pipeline.warehouse.store import Entry

STEPS = DATA_STEPS | {
    each.name: each
    for module in (experiments, baselines, comparison, serving, student)
    for each in vars(module).values()
    if isinstance(each, Step)
}


def probed(home: Home) -> State:
    """The home's state, after trying the published sources if it has never read them.

    A home that serves a model of real data never falls back on the starter set: its downloads fail, and say why.
    """
    state = State(home)
    if not state.online and not serves_real_data(home):
        state.why_offline = why_offline(SOURCES["goodscents"], home)
    state.reachable = not state.why_offline
    return state


def standing_results(state: State, asset: str, partition: str = "") -> list[Entry] | None:
    """An asset's current results, or None if it has work to do. That includes a mistake for its step to report."""
    try:
        plans = STEPS[asset].plans(state, partition)
    except OdorError:
        return None
    if not all(stands(plan, state) for plan in plans):
        return None
    return [state.current[plan.key] for plan in plans]


def unserved(state: State) -> list[str]:
    """What the chosen sources and the inbox are too little for."""
    if state.options.sources is None:
        return []
    held = [name for kind in ("perception", "blend", "spectrum") for name in state.held_in(kind)]
    return [why for name in held if (why := state.lacks_data(name))]


def faults(state: State) -> list[str]:
    """What the checks found in the current results, and the mistakes in experiment files."""
    in_use = [entry for key, entry in state.current.items() if not key.partition or key.partition in state.files]
    found = [fault for entry in in_use for fault in entry.summary.faults.values()]
    return found + list(dict.fromkeys(state.catalogue.mistakes.values()))
