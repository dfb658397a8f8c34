"""What the benchmarks share: generated molecules, and the time and memory of a whole process tree."""

import contextlib
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import psutil
from rdkit import Chem, rdBase

from odor_pipeline.home import Home
from odor_pipeline.steps.materials import materials_for
from odor_pipeline.steps.step import Given, NoConfig
from odor_pipeline.warehouse.keys import Key
from odor_pipeline.warehouse.store import Warehouse

ODOR = Path(sys.executable).with_name("odor")

_STARTS = ["C", "C", "CC(C)", "C=C", "O", "S", "O=C", "CC(=O)O", "CO", "c1ccccc1", "C1CCCCC1", "c1ccoc1", "CC(C)=C"]
_LINKS = ["C"] * 8 + ["C(C)", "C(C)(C)", "/C=C/", "/C=C\\", "C(=O)", "C(=O)O", "OC(=O)", "O", "C(O)", "S", "C(C)=C"]
_LINKS += ["c1ccc(cc1)", "C1CCC(CC1)", "C1CC=C(C1)", "c1cnc(cn1)", "c1ccc(o1)", "c1cc(OC)c(cc1)"]
_ENDS = ["C", "C", "CO", "C=O", "C(C)=O", "C(=O)OCC", "CS", "C#N", "C(=O)O", "C1CCC(=O)O1", "c1ccccc1", "C(C)C"]


def generated_molecules(count: int, seed: int = 0) -> list[str]:
    """Distinct, made-up structures of 8 to 20 heavy atoms. Their mean, about 16, is a little above an odorant's.

    As in a real library, their SMILES are not canonical.
    """
    rng, found, tried = random.Random(seed), {}, set()
    with rdBase.BlockLogs():
        while len(found) < count:
            written = "".join([rng.choice(_STARTS), *rng.choices(_LINKS, k=rng.randint(2, 7)), rng.choice(_ENDS)])
            if written in tried or not 8 <= sum(map(str.isalpha, written)) <= 20:  # each letter is an atom
                continue
            tried.add(written)
            if molecule := Chem.MolFromSmiles(written):
                found[Chem.MolToSmiles(molecule)] = written
    return list(found.values())


def write_library(molecules: list[str], path: Path) -> None:
    path.write_text("\n".join(["smiles", *molecules]))


def measure(*command: Any, **env: str) -> tuple[float, float]:
    """Wall seconds, and the peak of the summed resident memory of the process and its children, in MB."""
    with tempfile.TemporaryFile() as log:
        began, peak = time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), env=os.environ | env, stdout=log, stderr=log)
        waiter = threading.Thread(target=process.wait)
        waiter.start()
        while waiter.is_alive():
            with contextlib.suppress(psutil.Error):
                tree = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in [tree, *tree.children(recursive=True)]))
            waiter.join(0.1)
        seconds = time.perf_counter() - began
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{command} failed:\n{log.read().decode()[-2000:]}")
    return seconds, peak / 1e6


def stored(dataset: str, *assets: str) -> Any:
    """A data set and its features from ODOR_HOME, where `odor run` has put them."""
    current = Warehouse(Home.current()).current()
    versions = {Key(asset): current[Key(asset)].version for asset in (dataset, *assets)}
    return materials_for(Given(Home.current(), Key("benchmark"), versions, NoConfig()), dataset)
