"""The settings of each learner. They refuse unknown keys, and are stored with the model that they made."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

Share = Annotated[float, Field(ge=0, lt=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Learner(Settings):
    seeds: PositiveInt = 1  # fits on each training set
    soften: Share = 0.5  # how far co-occurring descriptors raise an unrecorded one's target
    min_molecules: PositiveInt = 20  # that must have a fingerprint position for it to be an input


class Network(Learner):
    epochs: PositiveInt = 30
    batch_size: Annotated[int, Field(ge=2)] = 128
    learning_rate: PositiveFloat = 2e-3  # the peak of one cycle
    weight_decay: NonNegativeFloat = 0.1
    patience: PositiveInt = 15  # epochs without a better validation score; only a `holdout` experiment stops early


class Mlp(Network):
    family: Literal["mlp"] = "mlp"
    hidden: Annotated[list[PositiveInt], Field(min_length=1)] = [256, 512]
    input_dropout: Share = 0.3
    dropout: Share = 0.45
    mixup: bool = False  # train on random blends of two molecules and of their labels


class Forest(Learner):
    family: Literal["forest"] = "forest"
    soften: Share = 0.4
    trees: PositiveInt = 100
    min_leaf: PositiveInt = 2
    feature_share: Annotated[float, Field(gt=0, le=1)] = 0.05
    components: PositiveInt = 32  # principal components of the labels, on which splits are chosen


class Kernel(Learner):
    family: Literal["kernel"] = "kernel"
    landmarks: PositiveInt = 4096  # bounds time and size on large data (the Nyström method)
    gamma: PositiveFloat = 1.5  # of the RBF kernel, over the mean squared distance
    rbf_share: Share = 0.65  # the rest is the fingerprints' Tanimoto kernel
    penalty: PositiveFloat = 0.2
    label_coupling: Share = 0.9  # how far correlated descriptors share their coefficients


class Cil(Settings):
    """Xie et al.'s constants, and the readings of their equations. The second choice of each is as printed."""

    weighting: Literal["positive", "both"] = "positive"  # Eq. 8
    similarity: Literal["cosine", "frobenius"] = "cosine"  # Eq. 9
    class_term: Literal["mean", "sum"] = "mean"  # Eq. 14
    tau: float = 0.7
    c: float = 0.2
    e1: float = 1.0
    e2: float = 1.0
    lambdas: tuple[float, float, float, float] = (0.3, 0.3, 0.5, 0.3)


class Graph(Network):
    family: Literal["graph"] = "graph"
    network: Literal["gcn", "sage", "mpnn", "gine"] = "mpnn"
    encoding: Literal["none", "hmfm", "grff", "rff", "pe", "lee"] = "none"
    loss: Literal["bce", "hil", "mtl", "cil"] = "bce"
    cil: Cil = Cil()
    sigma: PositiveFloat = 1.0  # σ′ of HMFM, and the spread of GRFF's and RFF's frequencies
    groups: Annotated[int, Field(ge=2)] = 6  # of descriptors, for HIL
    width: PositiveInt = 128
    layers: PositiveInt = 3
    head: PositiveInt = 512
    dropout: Share = 0.3
    side_task: NonNegativeFloat = 0.5  # the weight of also predicting the molecular descriptors
    soften: Share = 0.0
    epochs: PositiveInt = 40
    batch_size: Annotated[int, Field(ge=2)] = 64
    learning_rate: PositiveFloat = 3e-3
    weight_decay: NonNegativeFloat = 1.5


Member = Annotated[Mlp | Forest | Kernel | Graph, Field(discriminator="family")]


class Teacher(Settings):
    """A model whose answers for generated analogues another one learns, in place of the labels."""

    features: list[str]
    members: Annotated[list[Member], Field(min_length=1)]


class ModelSettings(Settings):
    """All that defines a model, apart from its data."""

    kind: Literal["model"] = "model"
    dataset: str
    input: str = "structure"
    instrument: str | None = None  # for a QCM input
    molecules: str = "all"  # or `with_spectra`, or only those in a file of features
    features: list[str]
    members: Annotated[list[Member], Field(min_length=1)]
    split: Literal["skeleton", "hash", "stratified", "scaffold", "published"]
    folds: Annotated[int, Field(ge=3, le=10)] = 5
    holdout: bool = False
    taught: bool = False  # a spectrum model also learns a structure model's probabilities
    teacher: Teacher | None = None
    calibrate: bool = True
    seed: NonNegativeInt = 0


class PerceptionSettings(Settings):
    """The perception model's. Its kernels' weights are not settings: each fit finds its own."""

    catalogues: bool = True  # whether the structure model's probabilities are among its inputs
    trees: PositiveInt = 100
    max_readings: Annotated[int, Field(ge=50)] = 5000  # of each quantity; the time is cubic in them
    seed: NonNegativeInt = 0
