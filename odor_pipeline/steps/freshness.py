"""Whether stored results still stand."""

from odor_pipeline.errors import OdorError
from odor_pipeline.steps import (
    analysis,
    blends,
    cleaning,
    experiments,
    features,
    observations,
    own_files,
    sources,
    teacher,
)
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Plan, Step
from odor_pipeline.warehouse.keys import EVALUATION, TRAINING, Key

# What experiments are made from.
DATA_STEPS = {
    each.name: each
    for module in (sources, observations, blends, own_files, cleaning, features, analysis, teacher)
    for each in vars(module).values()
    if isinstance(each, Step)
}
UP_TO_DATE, STALE, MISSING = "up to date", "stale", "missing"


def stands(plan: Plan, state: State) -> bool:
    """Whether its current result has this config and code, and was made from the current inputs."""
    entry = state.current.get(plan.key)
    if not entry or entry.code_version != plan.code.version or entry.config != plan.config.model_dump(mode="json"):
        return False
    current = {str(key): each.version for key, each in state.current.items()}
    return entry.inputs.items() <= current.items()


class Freshness:
    """A result is fresh if it stands, and so does all that it was made from."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._known: dict[Key, bool] = {}

    def of_experiments(self) -> dict[str, str]:
        states = {}
        for name in self.state.catalogue.experiments:
            key = Key(EVALUATION, name)
            if key not in self.state.current:
                states[name] = MISSING
            else:
                states[name] = UP_TO_DATE if self.is_fresh(key) else STALE
        return states

    def is_fresh(self, key: Key) -> bool:
        if key not in self._known:
            try:
                own = stands(self._plan(key), self.state)
            except OdorError:
                own = False
            self._known[key] = own and all(self.is_fresh(Key.parse(name)) for name in self.state.current[key].inputs)
        return self._known[key]

    def _plan(self, key: Key) -> Plan:
        if key.asset == TRAINING:
            return experiments.training_plan(self.state, key.partition)
        if key.asset == EVALUATION:
            return experiments.evaluation_plan(self.state, key.partition)
        for plan in DATA_STEPS[key.asset].plans(self.state, ""):
            if plan.key == key:
                return plan
        raise OdorError(f"no experiment names {key.partition}")
