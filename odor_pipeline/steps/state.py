"""A home at one moment: what it stores, what its files ask for, and which assets hold which experiments."""

import re
from functools import cached_property
from typing import Literal, NamedTuple

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.catalogue import Catalogue, read_catalogue
from odor_pipeline.experiments.definition import (
    BENCHMARKS,
    MIN_MOLECULES,
    Experiment,
    ModelExperiment,
    files_of,
    sources_needed,
)
from odor_pipeline.home import Home
from odor_pipeline.options import Options, read_options
from odor_pipeline.perception.learnable import MIN_SKELETONS
from odor_pipeline.promotion.judging import followed
from odor_pipeline.sources.published import LABEL_ASSETS
from odor_pipeline.warehouse.artifact import fingerprint
from odor_pipeline.warehouse.decisions import JUDGED, PARTS, Decision, decisions
from odor_pipeline.warehouse.instruments import instruments
from odor_pipeline.warehouse.keys import EVALUATION, TRAINING, Key
from odor_pipeline.warehouse.store import Current, Warehouse

# Each experiment is held by one pair of assets, for training and evaluation. The last three pairs are partitioned.
Place = Literal["structure", "spectrum", "qcm", "perception", "blend", "routine", "benchmark", "curated", "own"]
POOLS: tuple[Place, ...] = ("benchmark", "curated", "own")
ASSETS: dict[Place, tuple[str, str]] = {
    "structure": ("structure_model", "structure_scores"),
    "spectrum": ("spectrum_model", "spectrum_scores"),
    "qcm": ("qcm_models", "qcm_scores"),
    "perception": ("perception_model", "perception_scores"),
    "blend": ("blend_model", "blend_scores"),
    "routine": ("routine_models", "routine_scores"),
    "benchmark": ("benchmark_models", "benchmark_scores"),
    "curated": ("curated_models", "curated_scores"),
    "own": ("own_models", "own_scores"),
}


class Need(NamedTuple):
    """A figure in an asset's summary that must reach some size. All the published sources together meet each."""

    asset: str
    figure: str
    least: int
    what: str


# By an experiment's measurement.
NEEDS = {
    "spectra": [Need("curated_spectra", "molecules", MIN_MOLECULES, f"{MIN_MOLECULES} labelled mass spectra")],
    "qcm": [Need("qcm_vectors", "vectors", 1, "QCM measurements")],
    "observations": [Need("observations", "learnable", 1, f"one quantity for {MIN_SKELETONS} molecules, in one file")],
    "blends": [
        Need("observations", "enough for blends", 1, "intensity, pleasantness, all 51 ratings and thresholds in water"),
        Need("blends", "fully rated", MIN_MOLECULES, f"{MIN_MOLECULES} blends rated for pleasantness and all 51 words"),
    ],
}


def pool_of(experiment: Experiment) -> Place:
    if files_of(experiment):
        return "own"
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
        return self.published or self.reachable or self.options.sources is not None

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
            if each.labelled >= MIN_MOLECULES:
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

    @cached_property
    def files(self) -> set[str]:
        """The user's data sets and features that experiments name."""
        return {name for each in self.catalogue.experiments.values() for name in files_of(each)}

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

    def running_in(self, place: Place) -> list[str]:
        """Those that have the data to run on. The structure model's own step says what it lacks."""
        return [name for name in self.held_in(place) if place == "structure" or not self.lacks_data(name)]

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
        if key.asset not in (TRAINING, EVALUATION):
            return key.asset
        training, evaluation = ASSETS[self.place_of(key.partition)]
        return training if key.asset == TRAINING else evaluation

    def lacks_sources(self, name: str) -> str:
        """Why an experiment cannot run on the sources that this home has; nothing if it can."""
        experiment = self.definition(name)
        if not self.online and (experiment.dataset in BENCHMARKS or experiment.measurement):
            return f"{name} needs the published sources, but {self.why_offline}"
        if missing := self.options.left_out(sources_needed(experiment)):
            return f"{name} needs {' and '.join(missing)} among the `sources` in settings.yaml"
        return ""

    def lacks_data(self, name: str) -> str:
        """Why it cannot run on those, or on the data as they were last cleaned."""
        experiment = self.definition(name)
        if self.options.sources is None or experiment.dataset in BENCHMARKS or self.lacks_sources(name):
            return self.lacks_sources(name)
        for need in NEEDS.get(experiment.measurement or "", []):
            entry = self.current.get(Key(need.asset))
            if entry and float(entry.summary.figures.get(need.figure) or 0) < need.least:
                return f"{name} needs {need.what}"
        return ""
