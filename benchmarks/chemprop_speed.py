"""`odor predict`, by default and with --fast, beside Chemprop's single default model, each as a whole process.

    python -m venv /tmp/chemprop && /tmp/chemprop/bin/pip install chemprop==2.3.1
    python -m benchmarks.chemprop_speed /tmp/chemprop/bin/chemprop

It needs a home after `odor run`. Chemprop trains for one pass on a few molecules: its weights do not affect its speed.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import ODOR, generated_molecules, measure, stored, write_library


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chemprop")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, dataset = Path(name), stored("openpom").dataset
        labelled = pd.DataFrame(dataset.targets(), pd.Index(dataset.smiles, name="smiles"), dataset.descriptors)
        labelled.head(300).to_csv(folder / "train.csv")
        training = ["-t", "classification", "--epochs", 1, "--warmup-epochs", 0, "-o", folder / "model"]
        measure(options.chemprop, "train", "-i", folder / "train.csv", *training)
        molecules, files = generated_molecules(10**5), ["predict", "-i", folder / "in.csv", "-o", folder / "out.csv"]
        commands = {
            "chemprop": [options.chemprop, *files, "--model-paths", folder / "model"],
            "odor": [ODOR, *files],
            "odor --fast": [ODOR, *files, "--fast"],
        }
        for count in (1, len(molecules)):
            write_library(molecules[:count], folder / "in.csv")
            times = {}
            for label, command in commands.items():
                times[label], memory = min(measure(*command) for _ in range(3 if count == 1 else 1))
                figures = f"{times[label]:8.2f} s {memory:6.0f} MB {times['chemprop'] / times[label]:6.2f} times"
                print(f"{count:>9,} molecules  {label:<12}{figures}", flush=True)


if __name__ == "__main__":
    main()
