"""How often `odor find -i`, which has the student draw up a shortlist, gives the exhaustive top 100; and its time.

    python -m benchmarks.finding [--million]

It needs a home after `odor run`. The exhaustive ranking is made from `odor predict` on the whole library.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import ODOR, generated_molecules, measure, write_library
from odor_pipeline.curation.structures import without_stereo
from odor_pipeline.model_choice import open_model
from odor_pipeline.serving.wishes import Smell

TOP = 100
WISHES = [(["musk"], []), (["rose", "citrus"], ["sulfurous"]), (["muguet"], []), (["coffee"], []), (["sandalwood"], [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--million", action="store_true", help="also time it on a million distinct molecules")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        library, predicted, found = (Path(name) / each for each in ("library.csv", "all.parquet", "found.csv"))
        molecules = generated_molecules(10**6 if options.million else 10**5, seed=3)
        write_library(molecules[: 10**5], library)
        measure(ODOR, "predict", "-i", library, "-o", predicted)
        predictor, table = open_model(None), pd.read_parquet(predicted)
        p = table.filter(regex="^p_").set_index(table.canonical_smiles.map(without_stereo))
        for wanted, unwanted in WISHES:
            merit = pd.Series(Smell(predictor, wanted, unwanted, None).merit(p.to_numpy()), p.index)
            exhaustive = merit.sort_values(ascending=False, kind="stable").index.unique()[:TOP]
            without = [f"--without={word}" for word in unwanted]
            seconds, memory = measure(ODOR, "find", *wanted, *without, "-i", library, "-n", TOP, "-o", found)
            shared = len(set(exhaustive) & set(pd.read_csv(found).canonical_smiles.map(without_stereo)))
            print(f"{' '.join(wanted + without):<32}{shared:4} of {TOP} {seconds:7.1f} s {memory:6.0f} MB", flush=True)
        if options.million:
            write_library(molecules, library)
            seconds, memory = measure(ODOR, "find", "musk", "-i", library, "-n", TOP, "-o", found)
            print(f"{'musk, in a million':<43} {seconds:7.1f} s {memory:6.0f} MB")


if __name__ == "__main__":
    main()
