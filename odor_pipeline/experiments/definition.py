"""What an experiment file may say."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.models.settings import Forest, Graph, Mlp, ModelSettings, PerceptionSettings, Settings
from odor_pipeline.student import model as student

DatasetName = Literal["gslf", "openpom", "leffingwell", "curated", "starter"]
BENCHMARK_SOURCES = {"gslf": ["goodscents", "leffingwell"], "openpom": ["openpom"], "leffingwell": ["leffingwell"]}
BENCHMARKS = tuple(BENCHMARK_SOURCES)
MIN_MOLECULES = 40  # with labels, that a model or a ranking of representations needs

HUME = ["hume", "hume_quick"]
FINGERPRINTS = ["morgan", "atom_pairs", "stereo", "ecfp6_bits", "ecfp6_counts", "path_bits"]
# Each representation, and how the name of the asset that computes it ends.
FEATURE_ASSETS = {
    "mordred": "mordred",
    **dict.fromkeys(HUME, "hume"),
    **dict.fromkeys(FINGERPRINTS, "fps"),
    "graph": "graphs",
}

_DEFAULT = {"features": ["hume_quick", "morgan", "atom_pairs"], "members": [Mlp(), Forest()]}
PRESETS: dict[str, dict[str, Any]] = {
    "default": _DEFAULT,
    "fast": {"features": student.FEATURES, "members": [student.WORDS], "teacher": _DEFAULT},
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

_A_FILE = "the path of a file of your own from the home, such as own/table.csv"
_UNNAMED_ROWS = "a .npy array goes with the rows of your own data set; for another, save `smiles` beside it in a .npz"


def is_file(name: str) -> bool:
    """No name of a data set or a representation has a suffix."""
    return "." in name


class ModelExperiment(ModelSettings):
    """Cross-validate a model, and keep it."""

    target: ClassVar[str] = "presence"

    dataset: str  # one of `DatasetName`, or a file of the user's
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
        computed = [name for name in self.features if not is_file(name)]
        dense = bool({*HUME, "mordred"} & set(computed)) or computed != self.features
        sparse = "fps" in map(FEATURE_ASSETS.get, self.features)
        graphs = [member for member in self.members if isinstance(member, Graph)]
        self._check_files()
        _require(
            set(computed) <= set(FEATURE_ASSETS), f"features: choose from {', '.join(FEATURE_ASSETS)}, or {_A_FILE}"
        )
        _require(bool(self.features) == structure, "features: needed for a structure input, and for no other")
        has_mordred = self.dataset in BENCHMARKS or bool(self.files)
        _require(
            has_mordred or "mordred" not in self.features, "features: mordred is for the benchmarks and your files"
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
        if self.teacher:
            _require(
                [(each.family, each.seeds) for each in self.members] == [("mlp", 1)], "members: a student is one mlp"
            )
            computes_all = structure and not any(map(is_file, [*self.features, *self.teacher.features]))
            _require(computes_all, "teacher: both models must read only computed features")
            _require("graph" not in self.features, "features: a student reads no graph")
            ModelExperiment.model_validate(self.model_dump() | self.teacher.model_dump() | {"teacher": None})
        on_the_teachers_folds = (self.dataset, self.split, self.folds, self.holdout) == ("curated", "hash", 5, False)
        _require(
            not self.taught or (self.input == "spectrum" and on_the_teachers_folds),
            "taught: needs a spectrum input, and 5 hash folds of curated with no holdout",
        )
        return self

    def _check_files(self) -> None:
        datasets = get_args(DatasetName)
        _require(
            self.dataset in datasets or is_file(self.dataset), f"dataset: one of {', '.join(datasets)}, or {_A_FILE}"
        )
        _require(
            self.molecules in ("all", "with_spectra") or is_file(self.molecules),
            f"molecules: all, with_spectra, or {_A_FILE}",
        )
        for name in self.files:
            _require(not self.measurement, f"{name}: an experiment on spectra or QCM reads those from the inbox")
            _require(not name.endswith(".npy") or is_file(self.dataset), f"{name}: {_UNNAMED_ROWS}")
            _require(all(getattr(each, "loss", "") != "hil" for each in self.members), f"{name}: not with the hil loss")

    @property
    def measurement(self) -> str | None:
        """The measurement that a molecule needs to take part."""
        return INPUT_KINDS[self.input].measurement or ("spectra" if self.molecules == "with_spectra" else None)

    @property
    def feature_files(self) -> list[str]:
        """A molecule must be in each to take part."""
        return [name for name in dict.fromkeys([*self.features, self.molecules]) if is_file(name)]

    @property
    def files(self) -> list[str]:
        return [self.dataset, *self.feature_files] if is_file(self.dataset) else self.feature_files


class Study(Settings):
    """Debnath et al.'s comparison of representations, with SVMs, on the molecules that have a measurement."""

    kind: Literal["study"]
    dataset: DatasetName
    measurement: Literal["spectra", "qcm", "receptors"] = "spectra"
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


def files_of(experiment: Experiment) -> list[str]:
    """The user's own, outside the inbox."""
    return experiment.files if isinstance(experiment, ModelExperiment) else []


def sources_needed(experiment: Experiment) -> list[str]:
    """The published sources that it cannot run without."""
    if isinstance(experiment, PerceptionExperiment | BlendExperiment):
        return [] if experiment.split == "folds" else [experiment.split.removesuffix("-unrated")]
    if experiment.measurement == "receptors":
        return ["receptors", "massbank"]
    needed = BENCHMARK_SOURCES.get(experiment.dataset, [])
    return [*needed, "massbank"] if needed and experiment.measurement else needed


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _require_measured(dataset: str, measurement: str | None) -> None:
    _require(measurement != "spectra" or dataset in ("gslf", "curated"), "dataset: gslf and curated have spectra")
    _require(measurement != "qcm" or dataset == "curated", "dataset: only curated has QCM vectors")
    _require(measurement != "receptors" or dataset == "curated", "dataset: only curated has receptors")
