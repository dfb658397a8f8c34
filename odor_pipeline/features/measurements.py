"""Check spectra and QCM runs, tie them to molecules, and combine replicates."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from odor_pipeline.curation.records import REJECT
from odor_pipeline.curation.structures import inchikey, skeleton
from odor_pipeline.errors import OdorError
from odor_pipeline.features import qcm, spectra
from odor_pipeline.names.directory import Directory
from odor_pipeline.sources.qcm import Run
from odor_pipeline.sources.spectra import Spectrum

Kept = tuple[pd.DataFrame, pd.DataFrame]  # rows, and rejects


def spectrum_records(source: str, found: Iterable[Spectrum], directory: Directory, published: bool = False) -> Kept:
    kept, rejects = [], []
    for number, spectrum in enumerate(found, 1):
        record = spectrum.first("accession") or f"spectrum {number}"
        vector, reason = spectra.checked_vector(spectrum, must_state_conditions=published)
        try:
            if reason:
                raise OdorError(reason)
            kept.append((source, record, _skeleton_of(spectrum, directory), vector, spectrum.first("chsmiles") or None))
        except OdorError as error:
            rejects.append((source, record, spectrum.first("chname") or spectrum.name, str(error)))
    columns = ["source", "record", "skeleton", "vector", "smiles"]
    return pd.DataFrame(kept, columns=columns), pd.DataFrame(rejects, columns=REJECT)


def _skeleton_of(spectrum: Spectrum, directory: Directory) -> str:
    if re.match(r"[A-Z]{14}(-|$)", key := spectrum.first("inchikey").removeprefix("InChIKey=")):
        return skeleton(key)
    reasons = []
    for identifier in spectrum.identifiers():
        try:
            return skeleton(inchikey(directory.resolve(identifier)))
        except OdorError as error:
            reasons.append(str(error))
    raise OdorError(reasons[0] if reasons else "no SMILES, InChIKey, CAS number or name")


def spectra_of(molecules: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    """Stereoisomers fragment alike, so a molecule gets the mean of its skeleton's spectra."""
    skeletons = molecules.inchikey.map(skeleton)
    groups = records[records.skeleton.isin(skeletons)].groupby("skeleton").vector
    combined = {key: (len(vectors), spectra.combined(list(vectors))) for key, vectors in groups}
    rows = [(smiles, *combined[key]) for smiles, key in zip(molecules.smiles, skeletons) if key in combined]
    return pd.DataFrame(rows, columns=["smiles", "replicates", "vector"])


def run_records(source: str, runs: list[Run], directory: Directory) -> Kept:
    usable, rejects = [], []
    for run in runs:
        try:
            if run.problem:
                raise OdorError(run.problem)
            usable.append(replace(run, sample=directory.resolve(run.sample)))
        except OdorError as error:
            rejects.append((source, run.record, run.sample, str(error)))
    rows = [(source, r.record, r.instrument, r.sample, r.channels, r.times, r.readings.ravel()) for r in usable]
    columns = ["source", "record", "instrument", "smiles", "channels", "times", "readings"]
    return pd.DataFrame(rows, columns=columns), pd.DataFrame(rejects, columns=REJECT)


def as_runs(records: pd.DataFrame) -> list[Run]:
    return [
        Run(r.record, r.smiles, r.instrument, list(r.channels), r.times, r.readings.reshape(-1, len(r.channels)))
        for r in records.itertuples()
    ]


def qcm_vectors(molecules: pd.DataFrame, records: pd.DataFrame) -> Kept:
    """The mean response of each compound on each instrument, and the molecule whose labels it takes."""
    runs = as_runs(records)
    layouts = Counter((run.instrument, tuple(run.channels)) for run in runs)
    commonest_last = sorted(layouts, key=lambda layout: (layouts[layout], len(layout[1])))
    channels = {instrument: list(names) for instrument, names in commonest_last}
    reasons = {
        i: f"its channels differ from the other runs of {r.instrument}"
        for i, r in enumerate(runs)
        if r.channels != channels[r.instrument]
    }
    consistent = [i for i in range(len(runs)) if i not in reasons]
    for copy, other in qcm.copies([runs[i] for i in consistent]).items():
        reasons[consistent[copy]] = f"its readings repeat those of {runs[consistent[other]].record}, another compound"
    rejects = records.iloc[list(reasons)].rename(columns={"smiles": "input"}).assign(reason=list(reasons.values()))

    own, by_skeleton = set(molecules.smiles), dict(zip(molecules.inchikey.map(skeleton), molecules.smiles))
    rows = []
    for (instrument, smiles), group in records.drop(index=rejects.index).groupby(["instrument", "smiles"]):
        vector = np.mean([qcm.response(run) for run in as_runs(group)], axis=0)
        labelled_as = smiles if smiles in own else by_skeleton.get(skeleton(inchikey(smiles)))
        rows.append((smiles, instrument, len(group), channels[instrument], vector, labelled_as))
    columns = ["smiles", "instrument", "replicates", "channels", "vector", "labelled_as"]
    return pd.DataFrame(rows, columns=columns), rejects[REJECT]
