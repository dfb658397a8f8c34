"""All the steps, and which of them a request needs."""

from collections.abc import Iterable

from odor_pipeline.home import Home
from odor_pipeline.steps import analysis, datasets, experiments, features, promotion, sources
from odor_pipeline.steps.step import Current, Plan, execute, intended, split_key
from odor_pipeline.warehouse.store import Entry, Warehouse

# In an order in which they can run.
STEPS = {
    step.name: step
    for module in (sources, datasets, features, analysis, experiments, promotion)
    for step in module.STEPS
}


def needed(home: Home, targets: Iterable[str], published: bool) -> dict[str, Plan]:
    """The plans of the targets and of all that they are made from, inputs first."""
    plans: dict[str, Plan] = {}
    waiting = list(targets)
    for reference in waiting:
        name, partition = split_key(reference)
        if reference not in plans and (published or not STEPS[name].published):
            plans[reference] = STEPS[name].plan(home, partition)
            waiting += plans[reference].inputs
    return dict(sorted(plans.items(), key=lambda item: list(STEPS).index(split_key(item[0])[0])))


def stale(plans: dict[str, Plan], current: Current) -> list[str]:
    """Those whose stored result no longer stands, or may not once their inputs have been brought up to date."""
    found: list[str] = []
    for reference, plan in plans.items():
        name, partition = key = split_key(reference)
        changed = key not in current or current[key].recipe != intended(STEPS[name], partition, plan, current).recipe
        if changed or set(plan.inputs) & set(found):
            found.append(reference)
    return found


def run_step(home: Home, name: str, partition: str, run_id: str) -> tuple[Entry, bool]:
    step, on_starter = STEPS[name], not sources.has_published(Warehouse(home).current())

    def optional(input_name: str) -> bool:
        return on_starter and input_name in sources.LABEL_STEPS and "starter" in step.deps

    return execute(step, home, partition, run_id, optional)


def experiment_states(home: Home) -> list[dict[str, str]]:
    """Whether each experiment is up to date, stale, missing or mistaken."""
    catalogue, current = experiments.catalogue(home), Warehouse(home).current()
    references = {name: experiments.reference(name, each) for name, each in catalogue.experiments.items()}
    outdated = stale(needed(home, references.values(), sources.has_published(current)), current)
    rows = []
    for name, each in catalogue.experiments.items():
        state = "stale" if references[name] in outdated else "up to date"
        state = state if split_key(references[name]) in current else "missing"
        rows.append({"experiment": name, "kind": each.kind, "dataset": each.dataset, "state": state})
    return rows + [
        {"experiment": name, "kind": "", "dataset": "", "state": why} for name, why in catalogue.mistakes.items()
    ]
