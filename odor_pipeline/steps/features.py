"""Steps that compute representations. Each exists twice, so that new inbox data leave the benchmarks fresh."""

import hashlib
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from odor_pipeline.curation.structures import skeleton
from odor_pipeline.experiments.definition import BENCHMARKS, FEATURE_ASSETS
from odor_pipeline.features import measurements
from odor_pipeline.features.molecular import FEATURIZERS, Vectors, featurize
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.progress import track
from odor_pipeline.steps.step import Code, Context, Step
from odor_pipeline.warehouse import feature_cache
from odor_pipeline.warehouse.artifact import Artifact

_FILES = ("features/molecular.py", "features/graphs.py")
_MEASUREMENTS = Code(("features/measurements.py", "features/spectra.py", "features/qcm.py"))
_DESCRIPTIONS = {
    "mordred": "Mordred's 1,613 descriptors",
    "fast_descriptors": "mol-hume's 622 descriptors",
    "fingerprints": "Morgan, atom-pair and path fingerprints",
    "graphs": "Graphs of atoms and bonds",
}


def load(context: Context, representation: str, smiles: list[str]) -> Any:
    """A representation's matrix, as the featurizer version of the step's input made it."""
    sets = context.table("feature_sets").set_index("representation")
    return FEATURIZERS[representation].matrix(feature_cache.load(context.home, sets.featurizer[representation], smiles))


def _featurize(task: tuple[str, list[str]]) -> Vectors:
    return featurize(*task)


def _features(names: list[str], context: Context) -> Artifact:
    measured = [*context.table("spectra").smiles, *context.table("qcm_vectors").labelled_as.dropna()]
    smiles = sorted({*context.table("molecules").smiles, *measured})
    keys = {name: f"{name}@{Code(_FILES, FEATURIZERS[name].libraries).version}" for name in names}
    tasks = [
        (name, batch)
        for name, key in keys.items()
        for batch in batched(feature_cache.missing(context.home, key, smiles), FEATURIZERS[name].batch)
    ]
    results = track(parallel_map(_featurize, tasks), ", ".join(names)[:24], len(tasks)) if tasks else []
    rows = (
        (keys[name], each, vector)
        for (name, batch), vectors in zip(tasks, results, strict=True)
        for each, vector in zip(batch, vectors)
    )
    for some in batched(rows, 2000 * len(names)):  # stored as they come, so that an interrupted run loses little
        feature_cache.add(context.home, some)
    sets = []
    for name, key in keys.items():
        digest = hashlib.sha256()
        for vector in feature_cache.load(context.home, key, smiles) if smiles else []:
            digest.update(np.asarray(vector).tobytes())
        sets.append((name, key, FEATURIZERS[name].layout, FEATURIZERS[name].names(), digest.hexdigest()))
    table = pd.DataFrame(sets, columns=["representation", "featurizer", "layout", "names", "digest"])
    computed = len({each for _, batch in tasks for each in batch})
    summary = {"molecules": len(smiles), "computed": computed, "columns": int(table.names.map(len).sum())}
    return Artifact({"feature_sets": table, "featurized": pd.DataFrame({"smiles": smiles})}, summary)


def _spectra(table: str, context: Context) -> Artifact:
    molecules, records = context.table("molecules"), context.table("spectrum_records")
    found = measurements.spectra_of(molecules, records)
    matched = records.skeleton.isin(molecules.inchikey.map(skeleton))
    summary = {
        "molecules": len(found),
        "skeletons": records.skeleton[matched].nunique(),
        "spectra": int(matched.sum()),
        "unmatched": int((~matched).sum()),
    }
    unmatched = records[~matched & (table == "spectra")].rename(columns={"skeleton": "input"})
    rejects = unmatched.assign(reason="the molecule has no odor labels", dataset="spectra")
    return Artifact({table: found, "rejects": rejects}, summary)


def _qcm_vectors(context: Context) -> Artifact:
    vectors, rejects = measurements.qcm_vectors(context.table("molecules"), context.table("qcm_runs"))
    labelled = {name: rows.labelled_as.nunique() for name, rows in vectors.groupby("instrument")}
    channels = {name: list(each) for name, each in zip(vectors.instrument, vectors.channels)}
    summary = {"vectors": len(vectors), "rejects": len(rejects), "labelled": labelled, "channels": channels}
    return Artifact({"qcm_vectors": vectors, "rejects": rejects.assign(dataset="qcm")}, summary)


def _feature_step(pool: str, asset: str, of: str, deps: tuple[str, ...], published: bool) -> Step:
    names = [name for name, made_by in FEATURE_ASSETS.items() if made_by == asset]
    libraries = sorted({library for name in names for library in FEATURIZERS[name].libraries})
    description = f"{_DESCRIPTIONS[asset]} for {of}, cached per structure. One row of the view `features` is a vector."
    compute, code = partial(_features, names), Code(_FILES, tuple(libraries))
    return Step(
        f"{pool}_{asset}", f"{pool}_features", description, "feature_sets", compute, code, deps, published=published
    )


STEPS = [
    Step(
        "benchmark_spectra",
        "measurements",
        "One row is a molecule of gslf and its mean MassBank spectrum.",
        "benchmark_spectra",
        partial(_spectra, "benchmark_spectra"),
        _MEASUREMENTS,
        ("gslf", "massbank_records"),
        published=True,
    ),
    Step(
        "curated_spectra",
        "measurements",
        "One row is a molecule of curated and its mean spectrum, from MassBank and the inbox.",
        "spectra",
        partial(_spectra, "spectra"),
        _MEASUREMENTS,
        ("curated", "massbank_records", "inbox"),
        published=True,
    ),
    Step(
        "qcm_vectors",
        "measurements",
        "One row is a compound's mean base-to-peak response on one instrument.",
        "qcm_vectors",
        _qcm_vectors,
        _MEASUREMENTS,
        ("curated", "qcm_traces", "inbox"),
        published=True,
    ),
    *(_feature_step("benchmark", asset, "the benchmarks' molecules", BENCHMARKS, True) for asset in _DESCRIPTIONS),
    *(_feature_step("curated", asset, "curated", ("curated",), False) for asset in _DESCRIPTIONS if asset != "mordred"),
    # Mordred is a hundred times slower than mol-hume, and only the comparison of representations needs it here.
    _feature_step("curated", "mordred", "the measured molecules of curated", ("curated_spectra", "qcm_vectors"), True),
]
