"""Helpers for running the real command line in a temporary home."""

import io
import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from odor_pipeline.home import Home
from odor_pipeline.names.directory import Directory, Entry
from odor_pipeline.warehouse.sql import query as answer

ROOT = Path(__file__).parents[1]
CASES = Path(__file__).with_name("cases")
MIRROR = Path(os.environ["ODOR_MIRROR"]).resolve() if os.environ.get("ODOR_MIRROR") else None
UNREACHABLE = "http://127.0.0.1:9"
ODOR = [sys.executable, "-m", "odor_pipeline"]

# The homes that the tests share leave these slow assets to the tests that are about them.
STUDENT = ["fast_model", "served_fast"]
SKIPPED = ["benchmark_mordred", "spectrum_teacher", *STUDENT]

SMALL_MODEL = """
dataset: curated
folds: 3
members:
  - {family: mlp, hidden: [48], epochs: %d, learning_rate: 0.01}
  - {family: forest, trees: 12, components: 8}
"""


def require(available, reason):
    if not available:
        assert not os.environ.get("CI"), f"CI may not skip a test, but {reason}"
        pytest.skip(reason)


def directory_of(structures):
    return Directory.of(Entry(name, smiles, "a catalogue") for name, smiles in structures.items())


def eventually(condition, seconds=150):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Odor:
    root: Path
    mirror: str = UNREACHABLE

    @property
    def home(self):
        return Home(self.root)

    @property
    def env(self):
        return os.environ | {"ODOR_HOME": str(self.root), "ODOR_MIRROR": self.mirror}

    def __call__(self, *arguments, ok=True, stdin=None, **env):
        command = [*ODOR, *map(str, arguments)]
        done = subprocess.run(command, env=self.env | env, input=stdin, capture_output=True, text=True, timeout=900)
        assert (done.returncode == 0) == ok, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def table(self, *arguments, **options):
        written = self(*arguments, "-o", "-", **options).stdout
        return pd.read_csv(io.StringIO(written), dtype=str, keep_default_na=False)

    def sql(self, query):
        return answer(self.home, query).to_pandas()

    def one(self, query):
        return self.sql(query).iloc[0, 0]

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    def served(self, kind="structure"):
        from odor_pipeline.serving.model_file import version_in

        return version_in(self.home.served(kind))


def shuffled_labels(odor):
    """Every molecule of `curated`, with another's descriptors."""
    table = odor.sql(
        "SELECT smiles, string_agg(descriptor, ';' ORDER BY descriptor) AS odor FROM labels "
        "WHERE dataset = 'curated' GROUP BY smiles ORDER BY smiles"
    )
    return table.assign(odor=np.random.default_rng(0).permutation(table.odor)).to_csv(index=False)


def shuffled_spectra(odor):
    """Every molecule that has a spectrum, with another's."""
    table = odor.sql("SELECT smiles, vector FROM spectra ORDER BY smiles")
    peaks = pd.DataFrame(np.stack(table.vector)[:, :150].round(2), columns=range(1, 151))
    return peaks.assign(smiles=np.random.default_rng(0).permutation(table.smiles)).to_csv(index=False)


def simulated_traces(smiles, planted, channels=35, readings=300, replicates=3):
    """Made-up QCM traces, in which the first third of the channels respond more where `planted` is true."""
    rng, time, parts = np.random.default_rng(0), np.arange(readings) / 10, []
    shape = np.clip(time - 0.2, 0, None) * np.exp(-time / 8)
    for molecule, signal in zip(smiles, planted):
        size = rng.uniform(20, 40, channels) + 40 * signal * (np.arange(channels) < channels // 3)
        for replicate in range(replicates):
            values = 1e7 - np.outer(shape / shape.max(), size) + rng.normal(0, 0.3, (readings, channels))
            part = pd.DataFrame(values.round(1)).add_prefix("ch")
            parts.append(part.assign(smiles=molecule, replicate=replicate, time=time))
    return pd.concat(parts)
