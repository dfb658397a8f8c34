"""Time `odor blend` on one formula and on many, beside `odor predict` on one molecule.

ODOR_HOME=... python -m benchmarks.blends [--palette 3000]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.measure import ODOR, generated_molecules, measure


def formulas(palette: list[str], count: int, size: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    chosen = np.concatenate([rng.choice(len(palette), size, replace=False) for _ in range(count)])
    parts = rng.lognormal(2, 1.5, len(chosen)).round(3) + 0.001
    return pd.DataFrame({"blend": np.arange(count).repeat(size), "smiles": np.array(palette)[chosen], "parts": parts})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--palette", type=int, default=3000, help="distinct molecules to draw the ingredients from")
    palette = generated_molecules(parser.parse_args().palette, seed=3)
    with tempfile.TemporaryDirectory() as folder:
        one, many, out = (Path(folder) / name for name in ("one.csv", "many.csv", "out.csv"))
        formulas(palette, 1, 50).to_csv(one, index=False)
        formulas(palette, 10_000, 10).to_csv(many, index=False)
        for label, repeats, arguments in [
            ("one molecule", 5, ["predict", "vanillin"]),
            ("a formula of 50", 5, ["blend", one]),
            ("10,000 blends of ten", 1, ["blend", many, "-o", out]),
            ("their ingredients", 1, ["blend", many, "--ingredients", "-o", out]),
            ("their distances to one", 1, ["blend", many, "--against", one, "-o", out]),
        ]:
            seconds, memory = map(median, zip(*(measure(ODOR, *arguments) for _ in range(repeats))))
            print(f"{label:<24}{seconds:8.2f} s {memory:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
