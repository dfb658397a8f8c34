"""A real Dask scheduler and two workers, on loopback, in folders of their own."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from odor_pipeline.errors import OdorError
from odor_pipeline.parallel import parallel_map
from odor_pipeline_tests.support import Odor, free_port


@pytest.fixture
def cluster(tmp_path):
    from distributed import Client

    port = free_port()
    address, env = f"tcp://127.0.0.1:{port}", os.environ | {"ODOR_HOME": str(tmp_path / "nowhere")}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", str(port)], *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *each, *local], env=env, cwd=tmp_path) for each in commands
    ]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert not (tmp_path / "nowhere").exists()


@pytest.mark.slow
def test_a_run_and_a_screening_give_the_same_results(cluster, starter, tmp_path):
    odor = Odor(tmp_path / "home")
    shutil.copytree(starter.root / "experiments", odor.root / "experiments")
    shutil.copy(starter.home.settings, odor.root)
    odor("run", ODOR_DASK_SCHEDULER=cluster[0])
    assert odor.served() == starter.served()
    library = odor.write("library.smi", "CCO\nCCCS\n" * 600)
    assert odor.table("predict", "-i", library, ODOR_DASK_SCHEDULER=cluster[0]).equals(
        starter.table("predict", "-i", library)
    )


def test_losing_one_worker_and_then_the_other(cluster, monkeypatch):
    address, workers = cluster
    monkeypatch.setenv("ODOR_DASK_SCHEDULER", address)
    monkeypatch.setenv("ODOR_DASK_TIMEOUT", "3")

    def run_and_kill(worker):
        results = parallel_map(lambda item: time.sleep(0.2) or (item, os.getpid()), range(12))
        first = next(results)
        worker.kill()
        return [first, *results]

    items, pids = zip(*run_and_kill(workers[0]))
    assert items == tuple(range(12))
    assert set(pids) <= {worker.pid for worker in workers}
    with pytest.raises(OdorError, match="no workers"):
        run_and_kill(workers[1])
