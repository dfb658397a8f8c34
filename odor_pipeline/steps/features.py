"""Steps that compute representations. Each exists twice, so that new inbox data leave the benchmarks fresh."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.experiments.definition import FINGERPRINTS, HUME
from odor_pipeline.features import measurements
from odor_pipeline.features.molecular import FEATURIZERS, Vectors, featurize
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.perception import blocks
from odor_pipeline.progress import track
from odor_pipeline.steps.materials import cache_key, dataset_in
from odor_pipeline.steps.step import Given, NoConfig, step
from odor_pipeline.warehouse import feature_cache
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.summary import Figures, Summary


def _featurize(task: tuple[str, list[str]]) -> Vectors:
    return featurize(*task)


def _featurized(given: Given[NoConfig], names: Sequence[str]) -> Artifact:
    """These representations of every molecule in the inputs. Only those that the cache lacks are computed."""
    smiles = sorted({*given.table("molecules").smiles, *given.table("observations").smiles.unique()})
    keys = {name: cache_key(name) for name in names}
    tasks = [
        (name, batch)
        for name, key in keys.items()
        for batch in batched(feature_cache.missing(given.home, key, smiles), FEATURIZERS[name].batch)
    ]
    results = track(parallel_map(_featurize, tasks), given.key.asset, len(tasks))
    rows = (
        (keys[name], each, vector)
        for (name, batch), vectors in zip(tasks, results, strict=True)
        for each, vector in zip(batch, vectors)
    )
    for some in batched(rows, 2000 * len(names)):  # stored as they come, so that an interrupted run loses little
        feature_cache.add(given.home, some)
    sets = []
    for name, key in keys.items():
        digest = hashlib.sha256()
        for vector in feature_cache.load(given.home, key, smiles) if smiles else []:
            digest.update(np.asarray(vector).tobytes())
        sets.append((name, key, FEATURIZERS[name].layout, FEATURIZERS[name].names(), digest.hexdigest()))
    table = pd.DataFrame(sets, columns=["representation", "featurizer", "layout", "names", "digest"])
    figures: Figures = {
        "molecules": len(smiles),
        "computed": len({each for _, batch in tasks for each in batch}),
        "columns": int(table.names.map(len).sum()),
    }
    return Artifact({"feature_sets": table, "featurized": pd.DataFrame({"smiles": smiles})}, Summary(figures))


@step("featurized", FEATURIZERS=HUME)
def curated_hume(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, HUME)


@step("featurized", FEATURIZERS=FINGERPRINTS)
def curated_fps(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, FINGERPRINTS)


@step("featurized", FEATURIZERS=["graph"])
def curated_graphs(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, ["graph"])


@step("featurized", published=True, FEATURIZERS=["mordred"])
def curated_mordred(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, ["mordred"])


@step("featurized", published=True, FEATURIZERS=HUME)
def benchmark_hume(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, HUME)


@step("featurized", published=True, FEATURIZERS=FINGERPRINTS)
def benchmark_fps(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, FINGERPRINTS)


@step("featurized", published=True, FEATURIZERS=["graph"])
def benchmark_graphs(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, ["graph"])


@step("featurized", published=True, FEATURIZERS=["mordred"])
def benchmark_mordred(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, ["mordred"])


@step("featurized", published=True, FEATURIZERS=blocks.FEATURES)
def observed_features(given: Given[NoConfig]) -> Artifact:
    return _featurized(given, blocks.FEATURES)


def _mean_spectra(molecules: pd.DataFrame, records: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, Summary]:
    """Each molecule's spectrum, and the records that match none."""
    found = measurements.spectra_of(molecules, records)
    matched = records.skeleton.isin(molecules.inchikey.map(skeleton))
    figures: Figures = {
        "molecules": len(found),
        "skeletons": records.skeleton[matched].nunique(),
        "spectra": int(matched.sum()),
        "unmatched": int((~matched).sum()),
    }
    return found, records[~matched], Summary(figures)


@step("benchmark_spectra", published=True)
def benchmark_spectra(given: Given[NoConfig]) -> Artifact:
    found, _, summary = _mean_spectra(given.table("molecules"), given.table("spectrum_records"))
    return Artifact({"benchmark_spectra": found}, summary)


def spectra_artifact(dataset: Dataset, records: pd.DataFrame) -> Artifact:
    """It has its molecules' labels too, so that what is trained on it need not follow all of `curated`."""
    found, unmatched, summary = _mean_spectra(dataset.molecules, records)
    rejects = unmatched.assign(input=unmatched.skeleton, reason="the molecule has no odor labels", dataset="spectra")
    return Artifact(dataset.only(found.smiles).tables("with_spectra") | {"spectra": found, "rejects": rejects}, summary)


@step("spectra", published=True)
def curated_spectra(given: Given[NoConfig]) -> Artifact:
    return spectra_artifact(dataset_in(given, "curated"), given.table("spectrum_records", "raw_massbank", "inbox"))


@step("qcm_vectors", published=True)
def qcm_vectors(given: Given[NoConfig]) -> Artifact:
    dataset = dataset_in(given, "curated")
    vectors, rejects = measurements.qcm_vectors(dataset.molecules, given.table("qcm_runs", "raw_qcm", "inbox"))
    summary = Summary({"vectors": len(vectors), "instruments": vectors.instrument.nunique(), "rejects": len(rejects)})
    labelled = dataset.only(vectors.labelled_as).tables("with_qcm")
    return Artifact(labelled | {"qcm_vectors": vectors, "rejects": rejects.assign(dataset="qcm")}, summary)
