"""Steps that make the data sets."""

from collections.abc import Callable

import pandas as pd

from odor_pipeline.curation import recipes
from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.definition import BENCHMARK_SOURCES, MIN_MOLECULES
from odor_pipeline.steps.sources import dataset_artifact, pinned_records
from odor_pipeline.steps.step import Check, Given, NoConfig, step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.summary import Summary

PUBLISHED_SIZE = Check("published_size", "It has as many molecules and descriptors as were published.", blocking=True)
NO_CONTRADICTIONS = Check("no_contradictions", "No 0 in the inbox denies a descriptor that another record gives.")


def _benchmark(given: Given[NoConfig], recipe: Callable[[pd.DataFrame], Dataset], **expected: int) -> Artifact:
    sources = [given.table("records", f"raw_{source}") for source in BENCHMARK_SOURCES[given.key.asset]]
    if any(records.empty for records in sources):
        return Artifact(summary=Summary({"molecules": 0}, "it needs more than the `sources` in settings.yaml"))
    artifact = dataset_artifact(given.key.asset, recipe(pd.concat(sources, ignore_index=True)))
    found = artifact.summary.figures
    wrong = [f"{found[what]:,} {what}, not {count:,}" for what, count in expected.items() if found[what] != count]
    if wrong:
        artifact.summary.faults[PUBLISHED_SIZE.name] = "; ".join(wrong)
    return artifact


@step("molecules", checks=[PUBLISHED_SIZE], published=True)
def gslf(given: Given[NoConfig]) -> Artifact:
    return _benchmark(given, recipes.gslf, molecules=5788, descriptors=154, labels=26042)


@step("molecules", checks=[PUBLISHED_SIZE], published=True)
def openpom(given: Given[NoConfig]) -> Artifact:
    return _benchmark(given, recipes.openpom, molecules=4983, descriptors=138)


@step("molecules", checks=[PUBLISHED_SIZE], published=True)
def leffingwell(given: Given[NoConfig]) -> Artifact:
    return _benchmark(given, recipes.leffingwell, molecules=3523, descriptors=113)


@step("molecules", checks=[NO_CONTRADICTIONS])
def curated(given: Given[NoConfig]) -> Artifact:
    own = given.table("records", "inbox").merge(given.table("record_negatives", "inbox"), "left", ["source", "record"])
    records = pd.concat([pinned_records(given), own], ignore_index=True)
    dataset = recipes.curated(records)
    if len(dataset.molecules) < MIN_MOLECULES:
        raise OdorError(
            f"a model needs {MIN_MOLECULES} labelled molecules, and the `sources` in settings.yaml leave "
            f"{len(dataset.molecules)}; put your own in inbox/labels/, and see the view `rejects`"
        )
    new = recipes.new_descriptors(records, dataset)
    disputed = recipes.contradictions(records, dataset)
    artifact = dataset_artifact("curated", dataset, new_descriptors=new, contradictions=disputed)
    if len(disputed):
        first = "; ".join(
            f"{row.source}, {row.record}: not {row.descriptor}, against {row.recorded_by}"
            for row in disputed.head(5).itertuples()
        )
        artifact.summary.faults[NO_CONTRADICTIONS.name] = f"{len(disputed)} in `contradictions`: {first}"
    if len(new):
        artifact.summary.note = "new descriptors, with their molecules: " + ", ".join(
            f"{row.descriptor} ({row.molecules}{'' if row.learned else ', too few to learn'})"
            for row in new.nlargest(20, "molecules").itertuples()
        )
    return artifact
