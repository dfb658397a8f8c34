"""The names that results are stored under."""

from typing import NamedTuple

# An experiment has two results, with its name as their partition, whichever of Dagster's assets made them.
TRAINING, EVALUATION = "training", "evaluation"
# Each file that an experiment names is a result of one of these, with its path as the partition.
OWN_DATASETS, OWN_FEATURES = "own_datasets", "own_features"
STUDENT = "fast_model"


class Key(NamedTuple):
    asset: str
    partition: str = ""

    def __str__(self) -> str:
        return f"{self.asset}[{self.partition}]" if self.partition else self.asset

    @classmethod
    def parse(cls, written: str) -> Key:
        asset, _, partition = written.removesuffix("]").partition("[")
        return cls(asset, partition)
