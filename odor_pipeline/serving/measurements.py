"""Predict from a mass spectrum or a QCM response, for an unknown or a mixture."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa

from odor_pipeline.curation.identifiers import Directory
from odor_pipeline.errors import OdorError
from odor_pipeline.features import qcm, spectra
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.sources import columns
from odor_pipeline.sources import qcm as qcm_files
from odor_pipeline.sources import spectra as spectrum_files
from odor_pipeline.sources.inbox import MAX_BYTES
from odor_pipeline.tables.files import lines, unpacked
from odor_pipeline.tables.read import read_table
from odor_pipeline.tables.table import key

PURE_ONLY = "validated on pure compounds only"


def read_spectra(path: Path) -> list[spectrum_files.Spectrum]:
    with unpacked(path, MAX_BYTES) as plain:
        if spectrum_files.holds_records(plain):
            return list(spectrum_files.parse_records(lines(plain)))
        with read_table(plain, Directory({}).expected, MAX_BYTES) as table:
            return spectrum_files.from_table(table)


def from_spectra(predictor: Predictor, path: Path) -> pa.Table:
    if not (found := read_spectra(path)):
        raise OdorError(f"{path.name} holds no spectrum")
    vectors, reasons = zip(*map(spectra.checked_vector, found))
    names = [each.name or f"spectrum {number}" for number, each in enumerate(found, 1)]
    return _predicted(predictor, names, list(reasons), spectra.model_features(np.array(vectors)))


def read_runs(path: Path) -> list[qcm_files.Run]:
    """The runs of one instrument, of which at least one is usable."""
    with read_table(path, Directory({}).expected, MAX_BYTES) as table:
        naming = [i for i, name in enumerate(table.columns) if key(name) in columns.IDENTITY | columns.SAMPLE]
        runs = qcm_files.from_table(table, naming[0] if naming else None)
    if not (instruments := {run.instrument for run in runs if not run.problem}):
        raise OdorError(f"{path.name}: {runs[0].problem}")
    if len(instruments) > 1:
        raise OdorError(f"{path.name} has runs of several instruments; give one file for each")
    return runs


def from_runs(predictor: Predictor, runs: list[qcm_files.Run]) -> pa.Table:
    """One row a sample, from the mean of its replicates."""
    channels = predictor.card["channels"]
    samples = defaultdict(list)
    for run in runs:
        samples[run.sample or run.record].append(run)
    wrong = f"the model is for the channels {', '.join(channels)[:200]}"
    reasons = [
        next((run.problem or wrong for run in group if run.problem or run.channels != channels), "")
        for group in samples.values()
    ]
    vectors = [
        np.ones(len(channels)) if reason else np.mean([qcm.response(run) for run in group], axis=0)
        for group, reason in zip(samples.values(), reasons)
    ]
    return _predicted(predictor, list(samples), reasons, qcm.model_features(np.array(vectors)))


def _predicted(predictor: Predictor, names: list[str], reasons: list[str], features: np.ndarray) -> pa.Table:
    usable = [row for row, reason in enumerate(reasons) if not reason] or [0]
    prediction = predictor.ensemble(Inputs.of([features[usable]]))
    table = predictor.table(prediction, reasons, {}, {"notice": pa.array([PURE_ONLY] * len(usable))})
    return table.add_column(0, "sample", pa.array(names))
