"""What a model predicts from, and how each such input is read, featurised, split and served."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from odor_pipeline.errors import OdorError
from odor_pipeline.features import qcm, spectra
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.features.signatures import PROBE_MOLECULES, Signature, signature
from odor_pipeline.names.molecule_column import expected
from odor_pipeline.sources import columns, spectrum_records, spectrum_tables
from odor_pipeline.sources import qcm as qcm_files
from odor_pipeline.sources import spectra as spectrum_files
from odor_pipeline.sources.inbox import MAX_BYTES
from odor_pipeline.tables.files import lines, unpacked
from odor_pipeline.tables.read import read_table
from odor_pipeline.tables.table import key, text

PURE_ONLY = "validated on pure compounds only"
MIN_SPECTRUM_POSITIVES = 20


class InputKind(ABC):
    name: str  # as an experiment's `input` gives it
    holds: str  # what the inbox's files for it hold
    measurement: str | None = None  # what a molecule needs, besides labels, to take part
    splits: tuple[str, ...] = ("skeleton", "hash", "stratified", "scaffold", "published")
    notice: str | None = None  # said with every prediction

    def served_as(self, instrument: str | None = None) -> str:
        """The name of its served file."""
        return f"{self.name}-{instrument}" if instrument else self.name

    @abstractmethod
    def signatures(self, features: Sequence[str]) -> dict[str, Signature]:
        """The identity of each featurizer that a model with these `features` uses."""


class Structure(InputKind):
    """Read as any table of molecules, and featurised by the representations that the experiment names."""

    name = "structure"
    holds = "labels"

    def signatures(self, features: Sequence[str]) -> dict[str, Signature]:
        used = sorted({*features, "morgan"})  # neighbours are found on Morgan counts
        return {name: signature(matrix_of(name, PROBE_MOLECULES)) for name in used}


@dataclass(frozen=True)
class Sample:
    """One unknown in a user's file of measurements."""

    name: str
    vector: np.ndarray
    problem: str = ""
    channels: list[str] = field(default_factory=list)
    instrument: str | None = None
    names_instrument: bool = True  # if not, `instrument` is the name of its file


class Measured(InputKind):
    """An instrument's reading, which needs no structure."""

    measurement: str
    notice = PURE_ONLY
    splits = ("skeleton", "hash", "scaffold")  # stereoisomers share a spectrum, and so must share a fold
    min_positives: int  # that a descriptor needs among the measured molecules

    @abstractmethod
    def read(self, path: Path) -> list[Sample]: ...

    @abstractmethod
    def features(self, vectors: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def probe(self) -> np.ndarray:
        """The vector of a fixed, made-up measurement."""

    def signatures(self, features: Sequence[str]) -> dict[str, Signature]:
        return {self.name: signature(self.features(self.probe()[None]))}


def read_spectra(path: Path) -> list[spectrum_files.Spectrum]:
    with unpacked(path, MAX_BYTES) as plain:
        if spectrum_records.holds_records(plain):
            return list(spectrum_records.parse_records(lines(plain)))
        with read_table(plain, expected(), MAX_BYTES) as table:
            return spectrum_tables.from_table(table)


def read_runs(path: Path) -> list[qcm_files.Run]:
    """The runs of one instrument, of which at least one is usable."""
    with read_table(path, expected(), MAX_BYTES) as table:
        naming = [i for i, name in enumerate(table.columns) if key(name) in columns.IDENTITY | columns.SAMPLE]
        runs = qcm_files.from_table(table, (lambda row: text(row.cells[naming[0]])) if naming else None)
    instruments = {run.instrument for run in runs if not run.problem}
    if not instruments:
        raise OdorError(f"{path.name}: {runs[0].problem}")
    if len(instruments) > 1:
        raise OdorError(f"{path.name} has runs of several instruments; give one file for each")
    return runs


class Spectrum(Measured):
    name = "spectrum"
    holds = measurement = "spectra"
    min_positives = MIN_SPECTRUM_POSITIVES

    def read(self, path: Path) -> list[Sample]:
        if not (found := read_spectra(path)):
            raise OdorError(f"{path.name} holds no spectrum")
        return [
            Sample(each.name or f"spectrum {number}", *spectra.checked_vector(each))
            for number, each in enumerate(found, 1)
        ]

    def features(self, vectors: np.ndarray) -> np.ndarray:
        return spectra.model_features(vectors)

    def probe(self) -> np.ndarray:
        return spectra.binned([(12 + 1.37 * peak, 1.6 ** (peak * 7 % 17)) for peak in range(200)])


class SensorArray(Measured):
    """Each instrument has a model of its own."""

    name = holds = measurement = "qcm"
    min_positives = 5

    def read(self, path: Path) -> list[Sample]:
        """The mean of each sample's replicates."""
        replicates = defaultdict(list)
        for run in read_runs(path):
            replicates[run.sample or run.record].append(run)
        return [self._mean(name, group) for name, group in replicates.items()]

    def _mean(self, name: str, runs: list[qcm_files.Run]) -> Sample:
        first = runs[0]
        problem = next((run.problem for run in runs if run.problem), "")
        if not problem and any(run.channels != first.channels for run in runs):
            problem = "its replicates have different channels"
        vector = np.empty(0) if problem else np.mean([qcm.response(run) for run in runs], axis=0)
        return Sample(name, vector, problem, first.channels, first.instrument, first.names_instrument)

    def features(self, vectors: np.ndarray) -> np.ndarray:
        return qcm.model_features(vectors)

    def probe(self) -> np.ndarray:
        readings = np.array([[90.0, 5, 0], [92, 7, 1], [60, 9, -4], [71, 30, 3]])
        return qcm.response(qcm_files.Run("", "", "", [], np.arange(-2.0, 2), readings))


INPUT_KINDS: dict[str, InputKind] = {"structure": Structure(), "spectrum": Spectrum(), "qcm": SensorArray()}
