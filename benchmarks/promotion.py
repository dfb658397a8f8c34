"""What the promotion gate makes of honest inbox files and of a poisoned one, with the served model's settings.

    ODOR_MIRROR=... python -m benchmarks.promotion FOLDER [--only 5 100 1000]

GoodScents' records of 1,000 random skeletons are withheld from the pinned data, and come back as ten inbox files of
real molecules with their real labels. The poisoned file calls 300 sulfurous molecules `rose`. Each model takes about
three minutes on two cores, and is kept in FOLDER, so that a second run resumes.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from odor_pipeline.curation import recipes
from odor_pipeline.curation.records import with_structures
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.experiments.definition import ModelExperiment
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.experiments.training import Trained, train
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.home import Home
from odor_pipeline.promotion.comparison import harms
from odor_pipeline.sources import published
from odor_pipeline.sources.download import SOURCES, fetch
from odor_pipeline.targets.presence import Presence

WITHHELD, POISONED = 1000, 300
SIZES = [5, 10, 20, 30, 50, 100, 200, 300, 500, 1000]  # skeletons in each honest file


def trained(folder: Path, name: str, records: pd.DataFrame) -> Trained:
    path = folder / f"{name}.safetensors"
    if not path.exists():
        dataset = recipes.curated(records.reset_index(drop=True))
        materials = Materials(dataset, matrix_of, None)
        model, _ = train(name, ModelExperiment.model_validate({"dataset": "curated"}), materials)
        path.write_bytes(model.to_bytes())
    return Trained.from_bytes(path.read_bytes())


def table(model: Trained, values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, model.data.smiles, model.data.descriptors)


def main(folder: Path, only: list[int]) -> None:
    readers = [published.goodscents, published.leffingwell, published.arctander, published.openpom]
    records = pd.concat([with_structures(read(fetch(SOURCES[read.__name__], Home(folder)))) for read in readers])
    skeletons, rng = records.inchikey.map(skeleton), np.random.default_rng(0)
    usable = (records.source == "goodscents") & (records.reason == "") & (records.terms.map(len) > 0)
    withheld = rng.permutation(np.unique(skeletons[usable]))[:WITHHELD]
    pinned = records[~skeletons.isin(withheld)]
    sulfurous = pinned[pinned.terms.map(lambda terms: "sulfurous" in terms)].drop_duplicates("smiles")[:POISONED]
    files = {"rose": sulfurous.assign(terms=[["rose"]] * len(sulfurous))}
    for size in SIZES:
        drawn = rng.permutation(withheld)[:size]  # for each size, so that a file is the same in any run
        if size in only:
            files[f"honest-{size}"] = records[usable & skeletons.isin(drawn)]

    baseline = trained(folder, "baseline", pinned)
    for name, rows in files.items():
        candidate = trained(folder, name, pd.concat([pinned, rows.assign(source=f"inbox/{name}.csv")]))
        labels = table(baseline, baseline.held_out.y)
        predicted = (table(each, each.held_out.predicted) for each in (baseline, candidate))
        found = harms(labels, np.array(baseline.data.skeletons), *predicted)
        before, after = (each.held_out.score(Presence(), each.held_out.pinned) for each in (baseline, candidate))
        worst = next((harm for harm in found if harm.matters), found[0])
        print(
            f"{name:<12} macro AUROC {after - before:+.4f}; {sum(harm.counts for harm in found)} harms count; "
            f"the nearest is {worst.standard_errors:.1f} standard errors: {worst}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", type=int, nargs="+", choices=SIZES, default=SIZES)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    main(options.folder, options.only)
