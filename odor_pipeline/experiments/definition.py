"""What an experiment file may say."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.models.settings import Forest, Graph, Mlp, ModelSettings, PerceptionSettings, Settings

DatasetName = Literal["gslf", "openpom", "leffingwell", "curated", "starter"]
BENCHMARKS = ("gslf", "openpom", "leffingwell")
MIN_QCM_MOLECULES = 40  # labelled compounds that one instrument needs for a model, or for a ranking of representations

FINGERPRINTS = ["morgan", "atom_pairs", "stereo", "ecfp6_bits", "ecfp6_counts", "path_bits"]
# Each representation, and how the name of the asset that computes it ends.
FEATURE_ASSETS = {"mordred": "mordred", "hume": "hume", **dict.fromkeys(FINGERPRINTS, "fps"), "graph": "graphs"}

PRESETS: dict[str, dict[str, Any]] = {
    "default": {"features": ["hume", "morgan", "atom_pairs"], "members": [Mlp(), Forest()]},
    "thorough": {
        "features": ["hume", "morgan", "atom_pairs", "graph"],
        "members": [
            Mlp(),
            Mlp(hidden=[512, 512], epochs=60, input_dropout=0.4, dropout=0.5, mixup=True),
            Forest(trees=200, feature_share=0.1, min_molecules=8),
            Graph(network="gine", layers=4, soften=0.3, weight_decay=1),
        ],
    },
}


class ModelExperiment(ModelSettings):
    """Cross-validate a model, and keep it."""

    target: ClassVar[str] = "presence"

    dataset: DatasetName
    input: Literal["structure", "spectrum", "qcm"] = "structure"

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
        given = dict(given)
        preset = given.pop("preset", "default")
        if not isinstance(preset, str) or preset not in PRESETS:
            raise ValueError(f"preset: must be one of {', '.join(PRESETS)}")
        defaults = PRESETS[preset] | {"split": "hash" if given.get("dataset") == "curated" else "skeleton"}
        if given.get("input", "structure") != "structure":
            defaults["features"] = []
        return defaults | given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        families, structure = {member.family for member in self.members}, self.input == "structure"
        dense = "hume" in self.features or "mordred" in self.features
        sparse = "fps" in map(FEATURE_ASSETS.get, self.features)
        graphs = [member for member in self.members if isinstance(member, Graph)]
        _require(set(self.features) <= set(FEATURE_ASSETS), f"features: choose from {', '.join(FEATURE_ASSETS)}")
        _require(bool(self.features) == structure, "features: needed for a structure input, and for no other")
        _require(
            self.dataset in BENCHMARKS or "mordred" not in self.features, "features: mordred is for the benchmarks"
        )
        _require(not graphs or "graph" in self.features, "features: a graph member needs `graph`")
        _require(families == {"graph"} or dense or sparse or not structure, "features: only graph members read `graph`")
        _require(sparse or all(each.loss != "cil" for each in graphs), "features: the cil loss needs a fingerprint")
        _require(
            dense or not any(each.side_task for each in graphs),
            "features: a graph member needs hume, or `side_task: 0`",
        )
        _require(self.holdout or all(each.loss != "hil" for each in graphs), "holdout: must be true for the hil loss")
        _require(
            self.split != "published" or self.dataset == "leffingwell", "split: only leffingwell has a published one"
        )
        splits = INPUT_KINDS[self.input].splits
        _require(self.split in splits, f"split: a {self.input} input takes one of {', '.join(splits)}")
        _require((self.input == "qcm") == bool(self.instrument), "instrument: needed for a qcm input, and for no other")
        _require_measured(self.dataset, self.measurement)
        return self

    @property
    def measurement(self) -> str | None:
        """The measurement that a molecule needs to take part."""
        return INPUT_KINDS[self.input].measurement or (None if self.molecules == "all" else "spectra")


class Study(Settings):
    """Debnath et al.'s comparison of representations, with SVMs, on the molecules that have a measurement."""

    kind: Literal["study"]
    dataset: DatasetName
    measurement: Literal["spectra", "qcm"] = "spectra"
    features: list[Literal["mordred", "hume", "ecfp6_bits", "ecfp6_counts", "path_bits"]] = [
        "mordred",
        "ecfp6_bits",
        "ecfp6_counts",
        "path_bits",
    ]
    descriptors: NonNegativeInt | None = None  # only this many of the most frequent
    groups: list[Literal[4, 5, 6, 7]] = []
    min_positives: Annotated[int, Field(ge=2)] = 10
    folds: Annotated[int, Field(ge=2)] = 10
    repeats: PositiveInt = 3
    samples: NonNegativeInt = 0  # study this many random samples in place of all the molecules
    sample_size: Annotated[int, Field(ge=10)] = 80
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _require_measured(self.dataset, self.measurement)
        return self


class PerceptionExperiment(PerceptionSettings):
    """Test the perception model on the structure model's folds, or on one source's own test set."""

    dataset: ClassVar[str] = "observations"
    measurement: ClassVar[str] = "observations"  # which only the published sources have

    kind: Literal["perception"]
    split: Literal["folds", "dream2015", "physprop"] = "folds"


class BlendExperiment(Settings):
    """Test the blend model on folds of all the rated blends and pairs, or on one published test."""

    dataset: ClassVar[str] = "blends"
    measurement: ClassVar[str] = "blends"

    kind: Literal["blend"]
    split: Literal["folds", "dream2025", "dream2025-unrated", "pommix"] = "folds"
    trees: PositiveInt = 200  # for the distance
    seed: NonNegativeInt = 0


Experiment = ModelExperiment | Study | PerceptionExperiment | BlendExperiment
KINDS: dict[str, type[Experiment]] = {
    "model": ModelExperiment,
    "study": Study,
    "perception": PerceptionExperiment,
    "blend": BlendExperiment,
}


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _require_measured(dataset: str, measurement: str | None) -> None:
    _require(measurement != "spectra" or dataset in ("gslf", "curated"), "dataset: gslf and curated have spectra")
    _require(measurement != "qcm" or dataset == "curated", "dataset: only curated has QCM vectors")
