"""Steps that make the data sets."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from odor_pipeline.curation import recipes
from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.steps.sources import LABEL_STEPS, dataset_artifact, pinned_records
from odor_pipeline.steps.step import Check, Code, Context, Step
from odor_pipeline.warehouse.artifact import Artifact

_CODE = Code(tuple(f"curation/{name}" for name in ("recipes.py", "records.py", "vocabulary.py", "synonyms.toml")))


def _benchmark(recipe: Callable[[pd.DataFrame], Dataset], context: Context) -> Artifact:
    return dataset_artifact(recipe.__name__, recipe(context.table("records")))


def _curated(context: Context) -> Artifact:
    records = pd.concat([pinned_records(context), context.table("records", "inbox")], ignore_index=True)
    dataset = recipes.curated(records)
    new = recipes.new_descriptors(records, dataset)
    artifact = dataset_artifact("curated", dataset, new_descriptors=new)
    if len(new):
        artifact.summary["note"] = "new descriptors, with their molecules: " + ", ".join(
            f"{row.descriptor} ({row.molecules}{'' if row.learned else ', too few to learn'})"
            for row in new.nlargest(20, "molecules").itertuples()
        )
    return artifact


def _has_size(**expected: int) -> Check:
    def fault(found: dict[str, Any]) -> str:
        return "; ".join(
            f"{found[what]:,} {what}, not {count:,}" for what, count in expected.items() if found[what] != count
        )

    return Check(
        "published_size", ", ".join(f"{count:,} {what}" for what, count in expected.items()), fault, blocking=True
    )


STEPS = [
    *(
        Step(
            recipe.__name__,
            "datasets",
            f"One row is a molecule of {what}.",
            "molecules",
            partial(_benchmark, recipe),
            _CODE,
            deps=tuple(f"{source}_records" for source in sources),
            checks=(check,),
            published=True,
        )
        for recipe, what, sources, check in [
            (
                recipes.gslf,
                "Xie et al.'s 5,788, from GoodScents and Leffingwell",
                ["goodscents", "leffingwell"],
                _has_size(molecules=5788, descriptors=154, labels=26042),
            ),
            (
                recipes.openpom,
                "OpenPOM's benchmark, as published",
                ["openpom"],
                _has_size(molecules=4983, descriptors=138),
            ),
            (
                recipes.leffingwell,
                "Leffingwell's table, with its published split",
                ["leffingwell"],
                _has_size(molecules=3523, descriptors=113),
            ),
        ]
    ),
    Step(
        "curated",
        "datasets",
        "One row is a molecule from any source or the inbox, with synonyms merged. The served model trains on these.",
        "molecules",
        _curated,
        _CODE,
        deps=(*LABEL_STEPS, "starter", "inbox"),
    ),
]
