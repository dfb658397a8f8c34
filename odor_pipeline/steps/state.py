"""A home at one moment: what it stores, what its files ask for, and which assets hold which experiments."""

import re
from functools import cached_property
from typing import Literal

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.catalogue import Catalogue, read_catalogue
from odor_pipeline.experiments.definition import BENCHMARKS, MIN_QCM_MOLECULES, Experiment, ModelExperiment
from odor_pipeline.home import Home
from odor_pipeline.promotion.judging import followed
from odor_pipeline.sources.published import LABEL_ASSETS
from odor_pipeline.steps.options import Options, read_options
from odor_pipeline.warehouse.artifact import fingerprint
from odor_pipeline.warehouse.decisions import JUDGED, PARTS, Decision, decisions
from odor_pipeline.warehouse.instruments import instruments
from odor_pipeline.warehouse.keys import TRAINING, Key
from odor_pipeline.warehouse.store import Current, Warehouse

# Each experiment is held by one pair of assets, for training and evaluation. The last two pairs are partitioned.
Place = Literal["structure", "spectrum", "qcm", "perception", "blend", "routine", "benchmark", "curated"]
POOLS: tuple[Place, ...] = ("benchmark", "curated")
ASSETS: dict[Place, tuple[str, str]] = {
    "structure": ("structure_model", "structure_scores"),
    "spectrum": ("spectrum_model", "spectrum_scores"),
    "qcm": ("qcm_models", "qcm_scores"),
    "perception": ("perception_model", "perception_scores"),
    "blend": ("blend_model", "blend_scores"),
    "routine": ("routine_models", "routine_scores"),
    "benchmark": ("benchmark_models", "benchmark_scores"),
    "curated": ("curated_models", "curated_scores"),
}


def pool_of(experiment: Experiment) -> Place:
    return "benchmark" if experiment.dataset in BENCHMARKS else "curated"


class State:
    """Each part is read when it is first asked for. `reachable` says that the published sources answered a probe."""

    def __init__(self, home: Home, reachable: bool = False) -> None:
        self.home, self.warehouse, self.reachable = home, Warehouse(home), reachable
        self.why_offline = ""  # what that probe found, if they did not
        self._logs: dict[str, list[Decision]] = {}

    @cached_property
    def current(self) -> Current:
        return self.warehouse.current() if self.home.warehouse.exists() else {}

    @cached_property
    def published(self) -> bool:
        """Whether the published sources have been read."""
        sources = (self.current.get(Key(name)) for name in LABEL_ASSETS)
        return any(entry and entry.summary.figures["records"] for entry in sources)

    @property
    def online(self) -> bool:
        """If not, `starter` stands in for them."""
        return self.published or self.reachable

    @cached_property
    def options(self) -> Options:
        return read_options(self.home)

    def decisions(self, kind: str) -> list[Decision]:
        if kind not in self._logs:
            self._logs[kind] = decisions(self.warehouse, kind) if self.current else []
        return self._logs[kind]

    @cached_property
    def qcm_experiments(self) -> dict[str, str]:
        """By instrument, for those that have measured enough labelled compounds."""
        names = {}
        for each in instruments(self.warehouse) if self.current else []:
            if each.labelled >= MIN_QCM_MOLECULES:
                is_plain = re.fullmatch(r"[A-Za-z0-9_.-]{1,60}", each.name)
                names[each.name] = f"predictor-qcm-{each.name if is_plain else fingerprint(each.name)[:8]}"
        return names

    @cached_property
    def catalogue(self) -> Catalogue:
        found = read_catalogue(self.home.experiments)
        for instrument, name in self.qcm_experiments.items():
            settings = {"dataset": "curated", "input": "qcm", "instrument": instrument}
            if name not in found.experiments and name not in found.mistakes:
                found.experiments[name] = ModelExperiment.model_validate(settings)
                found.built_in.add(name)
        return found

    def held_in(self, place: Place) -> list[str]:
        """The experiments of a pair of assets."""
        if place == "structure":
            return [followed(self.decisions("structure"), "structure")]
        if place == "spectrum":
            wanted = JUDGED["spectrum"] in self.options.experiments or self.decisions("spectrum")
            return [JUDGED["spectrum"]] if wanted else []
        if place in PARTS:
            return [JUDGED[place]]
        if place == "qcm":
            return list(self.qcm_experiments.values())
        names = self.options.experiments if place == "routine" else self.catalogue.experiments
        return [name for name in dict.fromkeys(names) if self.place_of(name) == place]

    def definition(self, name: str) -> Experiment:
        try:
            experiment = self.catalogue[name]
        except OdorError as error:
            if name != JUDGED["structure"] and name in self.held_in("structure"):
                way_back = f"`odor serve {JUDGED['structure']}` returns to the default"
                raise OdorError(f"the served model is from {name}: {error}; {way_back}") from error
            raise
        last = self.current.get(Key(TRAINING, name))
        is_changed = last and last.config != experiment.model_dump(mode="json")
        if is_changed and name in self.catalogue.built_in and self.catalogue.unread:
            raise OdorError(f"{self.catalogue.unread[0]}; mend or remove it, since it may be what defined {name}")
        return experiment

    def place_of(self, name: str) -> Place:
        served: tuple[Place, ...] = ("structure", "spectrum", "qcm", "perception", "blend")
        for place in served:
            if name in self.held_in(place):
                return place
        return "routine" if name in self.options.experiments else pool_of(self.catalogue[name])

    def asset_of(self, key: Key) -> str:
        """The asset of Dagster's that makes a stored result."""
        if not key.partition:
            return key.asset
        training, evaluation = ASSETS[self.place_of(key.partition)]
        return training if key.asset == TRAINING else evaluation

    def can_run(self, name: str) -> bool:
        experiment = self.catalogue[name]
        return self.online or (pool_of(experiment) == "curated" and not experiment.measurement)
