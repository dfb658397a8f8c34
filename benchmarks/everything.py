"""Time every command, Python call and asset, with peak memory, on small and large inputs.

    ODOR_MIRROR=... python -m benchmarks.everything HOME [--new 10] [--sizes 10 51000]

If HOME does not exist, a cold `odor run` makes it. All else is done in a copy, whose inbox gains `--new` generated
molecules, labelled with the served model's predictions. Each size is the number of molecules in a library. All spectra
and QCM vectors are made up. Last, a file of shuffled labels is refused, and then accepted.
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

from benchmarks.blends import formulas
from benchmarks.measure import ODOR, generated_molecules, measure, write_library
from odor_pipeline.defs.instance import open_instance
from odor_pipeline.home import Home
from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.warehouse.store import Warehouse

EXAMPLES = Path(__file__).parents[1] / "data" / "examples"
CHANNELS, MEASURED = 35, 114  # of the QCM instrument, as in Debnath et al.
LABELS = """
SELECT smiles, string_agg(descriptor, ';' ORDER BY descriptor) AS odor FROM labels WHERE dataset = 'curated'
GROUP BY smiles ORDER BY hash(smiles)
"""


@dataclass
class Timer:
    home: Home
    seen: set[int] = field(default_factory=set)  # the materialisations that have been printed

    def time(self, label: str, *command: object) -> None:
        try:
            seconds, memory = measure(*command, ODOR_HOME=str(self.home.root))
        except RuntimeError as error:  # the hour's other timings are still worth having
            print(error, flush=True)
            return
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


def qcm_vectors(samples: list[str], column: str, odors: pd.Series | None = None) -> pd.DataFrame:
    """With `odors`, each channel responds to one of the commonest words, so that a model beats chance and is served."""
    responses = np.random.default_rng(len(samples)).normal(-30, 3, (len(samples), CHANNELS)).round(1)
    if odors is not None:
        words = odors.str.get_dummies(";")
        responses -= 40 * words[words.sum().nlargest(CHANNELS).index].to_numpy()
    return pd.DataFrame(responses).add_prefix("ch").assign(**{column: samples}, instrument="generated")


def labelled(timer: Timer, molecules: list[str], folder: Path) -> pd.DataFrame:
    library, table = folder / "unlabelled.csv", folder / "predicted.parquet"
    write_library(molecules, library)
    measure(ODOR, "predict", "-i", library, "--fast", "-o", table, ODOR_HOME=str(timer.home.root))
    predicted = pd.read_parquet(table)
    likeliest = predicted.filter(regex="^p_").idxmax(axis=1).str.removeprefix("p_")
    return predicted[["smiles"]].assign(odor=predicted.odors.where(predicted.odors != "", likeliest))


def refreshes(timer: Timer, folder: Path, new: int) -> None:
    labelled(timer, generated_molecules(new, seed=1), folder).to_csv(timer.home.inbox / "generated.csv", index=False)
    timer.odor("run", note=f"with {new:,} new molecules")
    timer.assets()
    measured = Warehouse(timer.home).frame(LABELS)[:MEASURED]
    vectors = qcm_vectors(measured.smiles.tolist(), "smiles", measured.odor)
    vectors.to_csv(timer.home.inbox / "measured.csv", index=False)
    timer.odor("run", note=f"with {MEASURED} new QCM vectors")
    timer.assets()
    timer.odor("run", note="with nothing changed")
    timer.odor("backfill", "debnath-quick", note="with nothing changed")


def on_a_library(timer: Timer, folder: Path, size: int) -> None:
    print(f"\n{size:,} molecules, and a tenth as many blends of ten, spectra and QCM samples")
    library, labels, blends, table = (folder / f"{name}.csv" for name in ("library", "labels", "blends", "out"))
    spectra, molecules, tenth = folder / "spectra.msp", generated_molecules(size, seed=2), max(size // 10, 1)
    write_library(molecules, library)
    labelled(timer, molecules, folder).to_csv(labels, index=False)
    formulas(molecules[:3000], tenth, 10).to_csv(blends, index=False)
    spectra.write_text((EXAMPLES / "spectra.msp").read_text() * tenth)
    for arguments in [
        *(["predict", "-i", library, "-o", table.with_suffix(suffix)] for suffix in (".csv", ".xlsx", ".json")),
        ["predict", "-i", library, "--ratings", "-o", table],
        ["predict", "-i", library, "--fast", "-o", table],
        ["predict", "--spectrum", spectra, "-o", table],
        ["evaluate", labels],
        ["blend", blends, "-o", table],
        ["find", "rose", "-i", library],
    ]:
        timer.odor(*arguments)
    timer.python("predict", library)
    timer.python("blend", blends)
    timer.python("evaluate", labels)
    timer.python("predict_spectrum", spectra)
    samples = folder / "qcm.csv"
    qcm_vectors([f"sample {number}" for number in range(tenth)], "sample").to_csv(samples, index=False)
    timer.odor("predict", "--qcm", samples, "-o", table)
    timer.python("predict_qcm", samples)


def on_the_home(timer: Timer, folder: Path) -> None:
    print()
    model = folder / "model.odor"
    for arguments in [
        ["--help"],
        ["predict", "vanillin"],
        ["predict", "vanillin", "-o", folder / "card.html"],
        ["find", "rose"],
        ["find", "rose", "--note", "base"],
        ["sql", "SELECT dataset, count(*) FROM labels GROUP BY 1"],
        ["diff", "-o", folder / "out.csv"],
        ["trace", "predictor-curated"],
        ["export", model],
        ["map", folder / "map.png"],
        *([name] for name in ("versions", "experiments", "card", "snapshot", "report")),
    ]:
        timer.odor(*arguments)
    timer.odor("report", note="with nothing changed")
    timer.python("find", "rose")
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
    print(Warehouse(timer.home).rows("SELECT reason FROM promotions WHERE decision = 'refused'"))
    timer.odor("accept")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--new", type=int, default=10)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 51_000])
    options = parser.parse_args()
    base = Timer(Home(options.home.resolve()))
    if not options.home.exists():
        base.odor("run", note="cold")
    base.assets()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timer = Timer(Home(shutil.copytree(base.home.root, folder / "home")), base.seen)
        refreshes(timer, folder, options.new)
        for size in options.sizes:
            on_a_library(timer, folder, size)
        on_the_home(timer, folder)
        refusal(timer)


if __name__ == "__main__":
    main()
