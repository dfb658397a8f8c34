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
    parser.add_argument(
        "--million", action="store_true", help="instead, compare odor's memory at 100,000 and 1,000,000 rows"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, dataset = Path(name), stored("openpom").dataset
        labelled = pd.DataFrame(dataset.targets(), pd.Index(dataset.smiles, name="smiles"), dataset.descriptors)
        labelled.head(300).to_csv(folder / "train.csv")
        training = ["-t", "classification", "--epochs", 1, "--warmup-epochs", 0, "-o", folder / "model"]
        measure(options.chemprop, "train", "-i", folder / "train.csv", *training)
        molecules, files = generated_molecules(10**5), ["predict", "-i", folder / "in.csv", "-o", folder / "out.csv"]
        ours, theirs = [ODOR, *files], [options.chemprop, *files, "--model-paths", folder / "model"]
        trials = [(molecules[:count], command) for count in (1, 10**5) for command in (ours, theirs)]
        if options.million:  # nothing is cached, so small molecules, repeated, show how memory grows with rows
            trials = [(["CCO", "CCS", "CC=O", "CCN"] * (count // 4), ours) for count in (10**5, 10**6)]
        for rows, command in trials:
            (folder / "in.csv").write_text("\n".join(["smiles", *rows]))
            seconds, memory = min(measure(*command) for _ in range(3 if len(rows) == 1 else 1))
            print(f"{len(rows):>9,} molecules  {Path(command[0]).name:<9}{seconds:8.2f} s {memory:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
