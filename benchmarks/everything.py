"""Time every command, Python call and asset, with peak memory, on a small input and on one ten times the usual size.

    ODOR_MIRROR=... python -m benchmarks.everything [--start-from HOME] [--sizes 10 51000]

Each size is a number of generated molecules that the inbox adds to the published 7,098. Their labels are the served
model's predictions, and all spectra and QCM vectors are made up. Without `--start-from`, a cold `odor run` makes the
home first. A small size also has a file of shuffled labels refused, and then accepted.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import dagster as dg
import numpy as np
import pandas as pd
import psutil

from benchmarks.measure import ODOR, generated_molecules, measure
from odor_pipeline.defs.instance import open_instance
from odor_pipeline.home import Home
from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.warehouse.store import Warehouse

EXAMPLES = Path(__file__).parents[1] / "data" / "examples"
CHANNELS, MEASURED = 35, 114  # of the QCM instrument, as in Debnath et al.
SMALL = 1000  # new molecules
LABELS = """
SELECT smiles, string_agg(descriptor, ';' ORDER BY descriptor) AS odor FROM labels WHERE dataset = 'curated'
GROUP BY smiles ORDER BY hash(smiles)
"""


@dataclass
class Timer:
    home: Home
    seen: set[int] = field(default_factory=set)  # the materialisations that have been printed

    def time(self, label: str, *command: object) -> None:
        seconds, memory = measure(*command, ODOR_HOME=str(self.home.root))
        print(f"{label:<52}{seconds:8.2f} s {memory:6.0f} MB", flush=True)

    def odor(self, *arguments: object, note: str = "") -> None:
        shown = [each.name if isinstance(each, Path) else str(each)[:20] for each in arguments]
        self.time(" ".join(["odor", *shown]) + f", {note}" * bool(note), ODOR, *arguments)

    def python(self, function: str, *arguments: object) -> None:
        call = f"odor_pipeline.{function}(*{list(map(str, arguments))})"
        self.time(f"odor_pipeline.{function}", sys.executable, "-c", f"import odor_pipeline; {call}")

    def assets(self) -> None:
        """The steps that have been computed since the last call."""
        with open_instance(self.home) as instance:
            for name in STEPS:
                for record in reversed(instance.fetch_materializations(dg.AssetKey(name), 1000).records):
                    found = {key: value.value for key, value in record.asset_materialization.metadata.items()}
                    if record.storage_id not in self.seen and not found["reused"]:
                        print(f"  {name:<50}{found['step_seconds']:8.2f} s", flush=True)
                    self.seen.add(record.storage_id)

    def ui(self) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        began, environment = time.perf_counter(), os.environ | {"ODOR_HOME": str(self.home.root)}
        server = psutil.Popen([ODOR, "ui", "--port", str(port)], env=environment, stderr=subprocess.DEVNULL)
        while server.poll() is None and not _listening(port):
            time.sleep(0.1)
        seconds, tree = time.perf_counter() - began, [server, *server.children(recursive=True)]
        memory = sum(each.memory_info().rss for each in tree) / 1e6
        for each in tree:
            each.kill()
        print(f"{'odor ui, until it listens':<52}{seconds:8.2f} s {memory:6.0f} MB", flush=True)


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def qcm_vectors(samples: list[str], column: str) -> pd.DataFrame:
    responses = np.random.default_rng(len(samples)).normal(-30, 10, (len(samples), CHANNELS)).round(1)
    return pd.DataFrame(responses).add_prefix("ch").assign(**{column: samples}, instrument="generated")


def trial(timer: Timer, folder: Path, size: int) -> None:
    print(f"\n{size:,} new molecules, a library of as many, and a tenth as many unknown spectra and QCM samples")
    library, table, model = folder / "library.csv", folder / "out.csv", folder / "model.odor"
    spectra, samples, unknowns = folder / "spectra.msp", folder / "qcm.csv", max(size // 10, 1)
    library.write_text("\n".join(["smiles", *generated_molecules(size, seed=1)]))
    measure(ODOR, "predict", "-i", library, "-o", table, ODOR_HOME=str(timer.home.root))
    predicted = pd.read_csv(table)
    labels = predicted.odors.fillna(predicted.filter(regex="^p_").idxmax(axis=1).str.removeprefix("p_"))
    predicted[["smiles"]].assign(odor=labels).to_csv(timer.home.inbox / "generated.csv", index=False)
    shutil.copy(timer.home.inbox / "generated.csv", folder / "labels.csv")
    timer.odor("run", note="with the new molecules")
    timer.assets()

    measured = Warehouse(timer.home).frame(LABELS).smiles[:MEASURED].tolist()
    qcm_vectors(measured, "smiles").to_csv(timer.home.inbox / "measured.csv", index=False)
    timer.odor("run", note=f"with {MEASURED} new QCM vectors")
    timer.assets()

    library.write_text("\n".join(["smiles", *generated_molecules(size, seed=2)]))
    spectra.write_text((EXAMPLES / "spectra.msp").read_text() * unknowns)
    qcm_vectors([f"sample {number}" for number in range(unknowns)], "sample").to_csv(samples, index=False)
    timer.odor("run", note="with nothing changed")
    timer.odor("backfill", "debnath-quick", note="with nothing changed")
    for arguments in [
        ["--help"],
        ["predict", "vanillin"],
        *(["predict", "-i", library, "-o", table.with_suffix(suffix)] for suffix in (".csv", ".xlsx")),
        ["predict", "--spectrum", spectra, "-o", table],
        ["predict", "--qcm", samples, "-o", table],
        ["predict", "-i", library, "--ratings", "-o", table],
        ["predict", "-i", library, "--fast", "-o", table],
        ["evaluate", folder / "labels.csv"],
        ["blend", EXAMPLES / "formula.csv"],
        ["find", "rose"],
        ["find", "rose", "--note", "base"],
        ["find", "rose", "-i", library],
        ["sql", "SELECT dataset, count(*) FROM labels GROUP BY 1"],
        ["diff", "-o", table],
        ["trace", "predictor-curated"],
        ["export", model],
        ["map", folder / "map.png"],
        *([name] for name in ("versions", "experiments", "card", "snapshot", "report")),
    ]:
        timer.odor(*arguments)
    timer.python("predict", library)
    timer.python("find", "rose")
    timer.python("blend", EXAMPLES / "formula.csv")
    timer.python("evaluate", folder / "labels.csv")
    timer.python("predict_spectrum", spectra)
    timer.python("predict_qcm", samples)
    timer.python("query", "FROM labels")
    timer.python("snapshot")
    timer.odor("rollback")
    timer.odor("serve", "predictor-curated")
    timer.odor("prune")
    timer.ui()
    sizes = (path.stat().st_size / 1e6 for path in (timer.home.warehouse, model))
    print("The warehouse is {:.0f} MB, and the model {:.0f} MB.".format(*sizes))


def refusal(timer: Timer) -> None:
    labels = Warehouse(timer.home).frame(LABELS)
    labels.assign(odor=np.roll(labels.odor, 1)).to_csv(timer.home.inbox / "shuffled.csv", index=False)
    timer.odor("run", note="with shuffled labels")
    print(Warehouse(timer.home).rows("SELECT decision, reason FROM promotions ORDER BY turn DESC LIMIT 1")[0])
    timer.odor("accept")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start-from", type=Path, help="a home after `odor run`; it is only copied")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 51_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        base = Timer(Home(options.start_from or Path(folder) / "base"))
        if not options.start_from:
            base.odor("run", note="cold")
        base.assets()
        for size in options.sizes:
            own = Path(tempfile.mkdtemp(dir=folder))
            timer = Timer(Home(shutil.copytree(base.home.root, own / "home")), set(base.seen))
            trial(timer, own, size)
            if size < SMALL:
                refusal(timer)


if __name__ == "__main__":
    main()
