"""Time every command, Python call and asset, with peak memory, on a small input and on one ten times the usual size.

    ODOR_MIRROR=... python -m benchmarks.everything [--start-from HOME] [--light] [--sizes 10 51000]

Each size is a number of generated molecules, labelled at random, that the inbox adds to the published 7,098. Without
`--start-from`, a cold `odor run` makes the home first. `--light` shortens training, whose time is linear in epochs.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import dagster as dg
import numpy as np
import pandas as pd

from benchmarks.measure import ODOR, generated_molecules, measure
from odor_pipeline.defs.instance import open_instance
from odor_pipeline.home import Home
from odor_pipeline.steps.pipeline import STEPS

EXAMPLES = Path(__file__).parents[1] / "data" / "examples"
LIGHT = "{dataset: curated, members: [{family: mlp, epochs: 2}, {family: forest, trees: 7}]}"
WORDS = ["fruity", "green", "sweet", "floral", "woody", "herbal", "fatty", "rose", "citrus", "spicy", "waxy", "apple"]


def report(home: Path, label: str, *command: object) -> None:
    seconds, memory = measure(*command, ODOR_HOME=str(home))
    print(f"{label:<44}{seconds:8.2f} s {memory:6.0f} MB", flush=True)


def report_assets(home: Path, seen: set[int]) -> None:
    with open_instance(Home(home)) as instance:
        for name in STEPS:
            for record in reversed(instance.fetch_materializations(dg.AssetKey(name), 1000).records):
                found = {key: value.value for key, value in record.asset_materialization.metadata.items()}
                if record.storage_id not in seen and not found["reused"]:
                    print(f"  {record.partition_key or name:<42}{found['step_seconds']:8.2f} s", flush=True)
                seen.add(record.storage_id)


def trial(base: Path, folder: Path, size: int, light: bool, seen: set[int]) -> None:
    home, library = shutil.copytree(base, folder / "home"), folder / "library.csv"
    rng, molecules = np.random.default_rng(0), generated_molecules(size, seed=1)
    labels = [";".join(rng.choice(WORDS, 3)) for _ in molecules]
    pd.DataFrame({"smiles": molecules, "odor": labels}).to_csv(home / "inbox" / "generated.csv", index=False)
    library.write_text("\n".join(["smiles", *generated_molecules(size, seed=2)]))
    spectra, out = folder / "spectra.msp", folder / "out"
    spectra.write_text((EXAMPLES / "spectra.msp").read_text() * (size // 10))
    (home / "settings.yaml").write_text("promotion_margin: 1")  # random labels would be refused
    if light:
        (home / "experiments" / "predictor-curated.yaml").write_text(LIGHT)

    print(f"\n{size:,} new molecules, a library of as many, and {size // 10:,} spectra")
    report(home, "odor run", ODOR, "run")
    report_assets(home, seen)
    commands = {
        "run, with nothing changed": ["run"],
        "backfill, with nothing changed": ["backfill", "debnath-quick"],
        "--help": ["--help"],
        "predict vanillin": ["predict", "vanillin"],
        "predict -i, to CSV": ["predict", "-i", library, "-o", f"{out}.csv"],
        "predict --spectrum": ["predict", "--spectrum", spectra, "-o", f"{out}.csv"],
        "find": ["find", "rose"],
        "sql": ["sql", "SELECT dataset, count(*) FROM labels GROUP BY 1"],
        "diff": ["diff", "-o", f"{out}.csv"],
        "trace": ["trace", "predictor-curated"],
        "export": ["export", f"{out}.odor"],
        "map": ["map", f"{out}.png"],
        "serve": ["serve", "predictor-curated"],
    } | {name: [name] for name in ("versions", "experiments", "card", "snapshot", "report")}
    for label, arguments in commands.items():
        report(home, f"odor {label}", ODOR, *arguments)
    calls = {
        "predict": repr(str(library)),
        "find": "'rose'",
        "predict_spectrum": repr(str(spectra)),
        "query": "'FROM labels'",
    }
    for name, argument in calls.items():
        report(home, f"odor_pipeline.{name}", sys.executable, "-c", f"import odor_pipeline as o; o.{name}({argument})")
    for name in ("rollback", "prune"):
        report(home, f"odor {name}", ODOR, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start-from", type=Path, help="a home after `odor run`; it is only copied")
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 51_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        base, seen = options.start_from or Path(folder) / "base", set()
        if not options.start_from:
            report(base, "odor run, cold", ODOR, "run")
        report_assets(base, seen)
        for size in options.sizes:
            trial(base, Path(tempfile.mkdtemp(dir=folder)), size, options.light, set(seen))


if __name__ == "__main__":
    main()
