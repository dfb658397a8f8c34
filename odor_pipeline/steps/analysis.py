"""Steps for descriptor groups, PCA and feature-space clusters."""

from collections import Counter
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.definition import BENCHMARKS
from odor_pipeline.home import Home
from odor_pipeline.semantics import vectors
from odor_pipeline.steps.options import read_options
from odor_pipeline.steps.sources import LABEL_STEPS, pinned_records
from odor_pipeline.steps.step import Code, Context, Step
from odor_pipeline.warehouse.artifact import Artifact

_SEMANTICS = Code(("semantics/*.py", "curation/vocabulary.py", "curation/synonyms.toml"), ("gensim", "scipy"))
_SPACE = Code(("experiments/feature_space.py", "experiments/materials.py", "models/pca.py"), ("scikit-learn",))


def _fasttext(context: Context) -> Artifact:
    corpus = vectors.sentences(pinned_records(context).description)
    model = vectors.train(corpus)
    summary = {"corpus_words": sum(map(len, corpus)), "vocabulary": len(model["vectors"])}
    words = pd.DataFrame(Counter(chain(*corpus)).most_common(), columns=["word", "uses"])
    return Artifact({"corpus_words": words}, summary, safetensors.numpy.save(model))


def _vector_source(home: Home) -> dict[str, Any]:
    if not (name := read_options(home).word_vectors):
        return {}
    path = home.root / Path(name).expanduser()
    if not path.is_file():
        raise OdorError(f"word_vectors: there is no file {path}")
    return {"file": str(path), "bytes": path.stat().st_size, "modified": path.stat().st_mtime}  # too big to hash


def _descriptor_groups(context: Context) -> Artifact:
    from odor_pipeline.semantics import groups

    labels = context.table("labels")
    if context.config:
        wanted = {word for descriptor in labels.descriptor.unique() for word in vectors.words_of(descriptor)}
        lookup = vectors.pretrained_lookup(context.home.root / context.config["file"], wanted)
    else:
        lookup = vectors.trained_lookup(
            safetensors.numpy.load(context.warehouse.blob(context.inputs["fasttext"]) or b"")
        )
    found, grouped = [], []
    for dataset, rows in labels.groupby("dataset"):
        descriptors = sorted(rows.descriptor.unique())
        known = vectors.descriptor_vectors(descriptors, lookup)
        if len(known) < max(groups.GROUP_COUNTS):
            raise OdorError(f"only {len(known)} of the descriptors of {dataset} have word vectors; too few to group")
        tree = groups.tree(np.array(list(known.values())))
        found += [(dataset, descriptor, known.get(descriptor)) for descriptor in descriptors]
        grouped += [
            (dataset, n, *pair) for n in groups.GROUP_COUNTS for pair in zip(known, groups.cut(tree, n).tolist())
        ]
    missing = sorted({descriptor for _, descriptor, vector in found if vector is None})
    tables = {
        "word_vectors": pd.DataFrame(found, columns=["dataset", "descriptor", "vector"]),
        "descriptor_groups": pd.DataFrame(grouped, columns=["dataset", "n_groups", "descriptor", "group_id"]),
    }
    note = {"note": f"no word vector, and so no group, for {', '.join(missing)}"} if missing else {}
    return Artifact(tables, {"descriptors": labels.descriptor.nunique(), "missing": len(missing)} | note)


def _principal_components(context: Context) -> Artifact:
    from odor_pipeline.experiments import feature_space, materials
    from odor_pipeline.steps.experiments import materials_for

    given, features = materials_for(context, "curated"), ["ecfp6_bits", "ecfp6_counts", "path_bits", "mordred"]
    cohorts = [cohort for kind in ("spectra", "qcm") for cohort in materials.cohorts(given, kind, features)]
    tables = feature_space.principal_components(cohorts)
    return Artifact(tables, {"cohorts": len(cohorts), "projections": len(tables["pca_dimensions"])})


def _feature_clusters(context: Context) -> Artifact:
    from odor_pipeline.experiments import feature_space

    tables = feature_space.clusters(context.table("pca_scores"), context.table("labels")[["smiles", "descriptor"]])
    return Artifact(tables, {"clusterings": int(tables["cluster_elbow"].chosen.sum())})


_groups_step = partial(
    Step,
    group="analysis",
    description="One row is a descriptor's group, for 4 to 7 groups, by the cosine similarity of word vectors.",
    table="descriptor_groups",
    compute=_descriptor_groups,
    code=_SEMANTICS,
    config=_vector_source,
)

STEPS = [
    Step(
        "fasttext",
        "analysis",
        "A FastText model of the sources' free-text odor descriptions. One row is a word that it learned from.",
        "corpus_words",
        _fasttext,
        _SEMANTICS,
        (*LABEL_STEPS, "starter"),
    ),
    _groups_step("benchmark_descriptor_groups", deps=("fasttext", *BENCHMARKS), published=True),
    _groups_step("curated_descriptor_groups", deps=("fasttext", "curated")),
    Step(
        "principal_components",
        "analysis",
        "One row is a representation of the measured molecules, and its components for 95% of the variance.",
        "pca_dimensions",
        _principal_components,
        _SPACE,
        ("curated", "curated_spectra", "qcm_vectors", "curated_mordred", "curated_fingerprints"),
        published=True,
    ),
    Step(
        "feature_clusters",
        "analysis",
        "One row is a molecule's cluster in a representation's principal components.",
        "feature_clusters",
        _feature_clusters,
        _SPACE,
        ("principal_components", "curated"),
        published=True,
    ),
]
