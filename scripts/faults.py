"""Kill runs, race them, fill the disk and cut the network, and check that nothing is lost.

    python scripts/faults.py [--quick]

It works in temporary homes on the starter set with a small model, and uses no address but loopback.
"""

import argparse
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from odor_pipeline.home import Home
from odor_pipeline.serving.model_file import version_in
from odor_pipeline.warehouse.store import Warehouse

ODOR = [sys.executable, "-m", "odor_pipeline"]
MODEL = "dataset: curated\nfolds: 3\nmembers: [{family: forest, trees: 20}]\n"
NEW_DATA = "smiles,odor\nCCCCCC(C)OC(=O)C1CC1,fruity\nCCCCCCCCCS,sulfurous\n"


def start(home: Path, *arguments: str, limit: int | None = None, **env: str) -> subprocess.Popen[str]:
    settings = {"ODOR_HOME": str(home), "ODOR_MIRROR": "http://127.0.0.1:9", "ODOR_JOBS": "1"} | env
    process = subprocess.Popen([*ODOR, *arguments], env=os.environ | settings, stdout=-1, stderr=-2, text=True)
    if limit:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    return process


def finish(process: subprocess.Popen[str], fails_with: str = "") -> None:
    output = process.communicate()[0]
    assert bool(process.returncode) == bool(fails_with) and fails_with in output and "Traceback" not in output, output


def state(home: Path) -> tuple[dict[tuple[str, str], str], str | None]:
    current = Warehouse(Home(home)).current()
    return {key: entry.version for key, entry in current.items()}, version_in(Home(home).served())


class Trial:
    """A home with a served model and new data waiting, and what an undisturbed run makes of it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.base = folder, folder / "base"
        (self.base / "experiments").mkdir(parents=True)
        (self.base / "experiments" / "predictor-curated.yaml").write_text(MODEL)
        (self.base / "experiments" / "race.yaml").write_text(MODEL + f"grid: {{seed: {list(range(8))}}}")
        finish(start(self.base, "run"))
        (self.base / "inbox" / "new.csv").write_text(NEW_DATA)
        undisturbed, began = self.copy(), time.monotonic()
        finish(start(undisturbed, "run"))
        self.seconds, self.before, self.after = time.monotonic() - began, state(self.base), state(undisturbed)
        assert self.before[1] != self.after[1]

    def copy(self) -> Path:
        return shutil.copytree(self.base, Path(tempfile.mkdtemp(dir=self.folder)) / "home")

    def recovers(self, home: Path) -> None:
        assert state(home)[1] in (self.before[1], self.after[1])
        finish(start(home, "predict", "vanillin"))
        finish(start(home, "run"))
        assert state(home) == self.after
        shutil.rmtree(home)


def kills(trial: Trial, count: int) -> str:
    def once(seed: int) -> None:
        moments, longest = random.Random(seed), trial.seconds
        while True:  # until the kill lands on a live run
            home, began = trial.copy(), time.monotonic()
            process = start(home, "run")
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=moments.uniform(0, longest))
            process.kill()
            process.communicate()
            if process.returncode:
                return trial.recovers(home)
            longest = time.monotonic() - began  # the machine is less busy than when the trial was timed

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(once, range(count)))
    return f"{count} kills at random moments of a {trial.seconds:.0f} s run"


def races(trial: Trial, count: int) -> str:
    home, reads = trial.copy(), 0
    runs = [start(home, "run", f"race-{seed}") if seed % 2 else start(home, "run") for seed in range(count)]
    while any(run.poll() is None for run in runs):
        for reader in (start(home, "sql", "SELECT count(*) FROM labels"), start(home, "predict", "vanillin")):
            finish(reader)
            reads += 1
    for run in runs:
        finish(run)
    versions, served = state(home)
    raced = {partition for _, partition in versions.keys() - trial.after[0].keys()}
    assert raced == {f"race-{seed}" for seed in range(1, count, 2)}
    differing = {asset for (asset, _), _ in trial.after[0].items() - versions.items()}
    assert differing <= {"leaderboard"} and served == trial.after[1]  # the leaderboard has the racers too
    return f"{count} concurrent runs, with {reads} queries and predictions alongside"


def outside_client(trial: Trial) -> str:
    home = trial.copy()
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, home / "odor.duckdb"], stdin=-1, stdout=-1) as client:
        client.stdout.readline()
        finish(start(home, "run", ODOR_LOCK_TIMEOUT="1"), f"PID {client.pid}")
        finish(start(home, "predict", "vanillin"))
    assert state(home) == trial.before
    return "an outside client that holds the warehouse"


def full_disk(trial: Trial, limits: list[int]) -> str:
    """A cap on file size fails writes as a full disk does, and needs no privileges."""
    for limit in limits:
        home = trial.copy()
        process = start(home, "run", limit=limit)
        output = process.communicate()[0]
        # Under the larger caps a run may get through, with its commits left in DuckDB's log.
        assert "Traceback" not in output and ("error: " in output if process.returncode else limit > 10**5), output
        trial.recovers(home)
    return "a full disk"


def broken_downloads(trial: Trial) -> str:
    class CutOff(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if hang_up:
                return
            self.send_response(200)
            self.send_header("Content-Length", "100000")
            self.end_headers()
            self.wfile.write(b"Stimulus,")

        def log_message(self, *arguments: object) -> None:
            pass

    home = trial.copy()
    with ThreadingHTTPServer(("127.0.0.1", 0), CutOff) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for hang_up, message in ((False, "cut off"), (True, "cannot reach")):  # noqa: B007
            finish(start(home, "run", ODOR_MIRROR=f"http://127.0.0.1:{server.server_port}"), message)
            assert state(home) == trial.before
        server.shutdown()
    trial.recovers(home)
    return "a cut-off download, and a source that cannot be reached"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="2 kills and 3 concurrent runs, not 50 and 8")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder))
        print("passed:", outside_client(trial), flush=True)
        print("passed:", full_disk(trial, [10**4] if quick else [10**4, 10**5, 4 * 10**5, 10**6]), flush=True)
        print("passed:", broken_downloads(trial), flush=True)
        print("passed:", races(trial, 3 if quick else 8), flush=True)
        print("passed:", kills(trial, 2 if quick else 50), flush=True)


if __name__ == "__main__":
    main()
