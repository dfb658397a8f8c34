"""`odor predict` beside Chemprop's single default model, each as a whole process.

    python -m venv /tmp/chemprop && /tmp/chemprop/bin/pip install chemprop==2.3.1
    python -m benchmarks.chemprop_speed /tmp/chemprop/bin/chemprop [--million]

It needs a home after `odor run`. Chemprop trains for one pass on a few molecules: its weights do not affect its speed.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import ODOR, generated_molecules, measure, stored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chemprop")
    parser.add_argument("--million", action="store_true", help="also screen 1,000,000 molecules, with odor alone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, dataset = Path(name), stored("openpom").dataset
        labelled = pd.DataFrame(dataset.targets(), pd.Index(dataset.smiles, name="smiles"), dataset.descriptors)
        labelled.head(300).to_csv(folder / "train.csv")
        training = ["-t", "classification", "--epochs", 1, "--warmup-epochs", 0, "-o", folder / "model"]
        measure(options.chemprop, "train", "-i", folder / "train.csv", *training)
        molecules = generated_molecules(10**6 if options.million else 10**5)
        for count in (1, 100_000, *[10**6] * options.million):
            (folder / "in.csv").write_text("\n".join(["smiles", *molecules[:count]]))
            files = ["predict", "-i", folder / "in.csv", "-o", folder / "out.csv"]
            commands = {"odor": [ODOR, *files]}
            if count < 10**6:
                commands["chemprop"] = [options.chemprop, *files, "--model-paths", folder / "model"]
            for tool, command in commands.items():
                seconds, memory = min(measure(*command) for _ in range(5 if count == 1 else 1))
                print(f"{count:>9,} molecules  {tool:<9}{seconds:8.2f} s {memory:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
