"""Steps for descriptor groups, PCA and feature-space clusters."""

from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments import materials
from odor_pipeline.models.packing import pack, unpack
from odor_pipeline.semantics import vectors
from odor_pipeline.steps.materials import materials_for
from odor_pipeline.steps.sources import pinned_records
from odor_pipeline.steps.state import State
from odor_pipeline.steps.step import Given, NoConfig, step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.summary import Summary

PCA_FEATURES = ["ecfp6_bits", "ecfp6_counts", "path_bits", "mordred"]


class Pretrained(BaseModel):
    """The user's file of word vectors, if there is one. It is too big to hash."""

    file: str | None = None
    bytes: int | None = None
    modified: float | None = None


@step("corpus_words")
def fasttext(given: Given[NoConfig]) -> Artifact:
    corpus = vectors.sentences(pinned_records(given).description)
    if not corpus:
        return Artifact(summary=Summary({"corpus_words": 0}, "none of the sources has descriptions"))
    model = vectors.train(corpus)
    summary = Summary({"corpus_words": sum(map(len, corpus)), "vocabulary": len(model["vectors"])})
    words = pd.DataFrame(Counter(chain(*corpus)).most_common(), columns=["word", "uses"])
    return Artifact({"corpus_words": words}, summary, pack(model))


def _pretrained(state: State) -> Pretrained:
    if not state.options.word_vectors:
        return Pretrained()
    path = state.home.root / Path(state.options.word_vectors).expanduser()
    if not path.is_file():
        raise OdorError(f"word_vectors: there is no file {path}")
    return Pretrained(file=str(path), bytes=path.stat().st_size, modified=path.stat().st_mtime)


def _descriptor_groups(given: Given[Pretrained]) -> Artifact:
    from odor_pipeline.semantics import groups

    labels = given.table("labels")
    if labels.empty or (not given.config.file and given.table("corpus_words").empty):
        return Artifact(summary=Summary({"descriptors": 0}, "there are no word vectors, or no descriptors, to group"))
    if given.config.file:
        wanted = {word for descriptor in labels.descriptor.unique() for word in vectors.words_of(descriptor)}
        lookup = vectors.pretrained_lookup(Path(given.config.file), wanted)
    else:
        lookup = vectors.trained_lookup(unpack(given.blob(Key("fasttext"))))
    found, grouped = [], []
    for dataset, rows in labels.groupby("dataset"):
        descriptors = sorted(rows.descriptor.unique())
        known = vectors.descriptor_vectors(descriptors, lookup)
        if len(known) < max(groups.GROUP_COUNTS):
            raise OdorError(f"only {len(known)} of the descriptors of {dataset} have word vectors; too few to group")
        tree = groups.tree(np.array(list(known.values())))
        found += [(dataset, descriptor, known.get(descriptor)) for descriptor in descriptors]
        for count in groups.GROUP_COUNTS:
            grouped += [(dataset, count, *pair) for pair in zip(known, groups.cut(tree, count).tolist())]
    missing = sorted({descriptor for _, descriptor, vector in found if vector is None})
    tables = {
        "word_vectors": pd.DataFrame(found, columns=["dataset", "descriptor", "vector"]),
        "descriptor_groups": pd.DataFrame(grouped, columns=["dataset", "n_groups", "descriptor", "group_id"]),
    }
    note = f"no word vector, and so no group, for {', '.join(missing)}" if missing else ""
    return Artifact(tables, Summary({"descriptors": labels.descriptor.nunique(), "missing": len(missing)}, note))


@step("descriptor_groups", _pretrained, published=True)
def benchmark_groups(given: Given[Pretrained]) -> Artifact:
    return _descriptor_groups(given)


@step("descriptor_groups", _pretrained)
def curated_groups(given: Given[Pretrained]) -> Artifact:
    return _descriptor_groups(given)


@step("pca_dimensions", published=True, FEATURIZERS=PCA_FEATURES)
def pca(given: Given[NoConfig]) -> Artifact:
    from odor_pipeline.experiments import feature_space

    curated = materials_for(given, "curated")
    cohorts = [cohort for kind in ("spectra", "qcm") for cohort in materials.cohorts(curated, kind, PCA_FEATURES)]
    tables = feature_space.principal_components(cohorts)
    return Artifact(tables, Summary({"cohorts": len(cohorts), "projections": len(tables["pca_dimensions"])}))


@step("feature_clusters", published=True)
def feature_clusters(given: Given[NoConfig]) -> Artifact:
    from odor_pipeline.experiments import feature_space

    tables = feature_space.clusters(given.table("pca_scores"), given.table("labels")[["smiles", "descriptor"]])
    return Artifact(tables, Summary({"clusterings": int(tables["cluster_elbow"].chosen.sum()) if tables else 0}))
