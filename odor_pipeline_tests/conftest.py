import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from odor_pipeline_tests.support import MIRROR, SKIPPED, SMALL_MODEL, STUDENT, UNREACHABLE, Odor, require

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("quick"), max_examples=20_000, derandomize=False)
settings.load_profile("quick")

# The first builds the home of real data, which the last three need; those between keep the other workers busy.
SLOWEST = ["test_published.py", "test_refresh.py", "test_automation.py", "test_commands.py", "test_gate.py"]
SLOWEST += ["test_migrations.py", "test_student.py", "test_names.py", "test_cluster.py"]
SLOWEST += ["test_ui.py", "test_own_data.py", "test_perception.py"]


def pytest_collection_modifyitems(items):
    """The long files start first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: SLOWEST.index(item.path.name) if item.path.name in SLOWEST else len(SLOWEST))


@pytest.fixture(autouse=True, scope="session")
def _isolated(tmp_path_factory):
    """No test reads the developer's home or the network, and small jobs start no worker processes."""
    os.environ |= {"ODOR_HOME": str(tmp_path_factory.mktemp("home")), "ODOR_MIRROR": UNREACHABLE, "ODOR_JOBS": "1"}
    for name in ("ODOR_DASK_SCHEDULER", "ODOR_DEVICE"):
        os.environ.pop(name, None)


def _built_once(tmp_path_factory, name, mirror, build):
    """One home for all of pytest-xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    odor, log = Odor(shared / name, mirror), shared / f"{name}.log"
    with FileLock(shared / f"{name}.lock"):
        if not log.exists():
            log.write_text(build(odor))
    odor.log = log.read_text()
    return odor


@pytest.fixture(scope="session")
def mirror():
    require(MIRROR and MIRROR.is_dir(), "ODOR_MIRROR does not name a folder with the published data")
    return MIRROR


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    """A home after `odor run` with no network. Read it only."""

    def build(odor):
        odor.write("experiments/predictor-curated.yaml", SMALL_MODEL % 15)
        odor.write("settings.yaml", f"skip: {STUDENT}")
        return odor("run").stderr

    return _built_once(tmp_path_factory, "starter", UNREACHABLE, build)


@pytest.fixture(scope="session")
def published(tmp_path_factory, starter, mirror):
    """That home after a run that reached the real data, with small models. Read it only."""

    def build(odor):
        shutil.copytree(starter.root, odor.root, dirs_exist_ok=True)
        odor.write("experiments/predictor-curated.yaml", SMALL_MODEL % 5)
        odor.write("experiments/predictor-spectra.yaml", SMALL_MODEL % 15 + "input: spectrum")
        odor.write("experiments/perception-served.yaml", "{kind: perception, trees: 20, max_readings: 600}")
        odor.write("experiments/blend-served.yaml", "{kind: blend, trees: 20}")
        study = "{kind: study, dataset: gslf, features: [hume], descriptors: 4, groups: [4], folds: 2, repeats: 1}"
        odor.write("experiments/debnath-quick.yaml", study)
        odor.write("settings.yaml", f"skip: {SKIPPED}")
        return odor("run", ODOR_JOBS="2").stderr

    return _built_once(tmp_path_factory, "published", str(mirror), build)


def _copied(odor, tmp_path):
    shutil.copytree(odor.root, tmp_path / "home")
    return Odor(tmp_path / "home", odor.mirror)


@pytest.fixture
def odor(starter, tmp_path):
    return _copied(starter, tmp_path)


@pytest.fixture
def real(published, tmp_path):
    return _copied(published, tmp_path)


@pytest.fixture
def in_starter(starter, monkeypatch):
    monkeypatch.setenv("ODOR_HOME", str(starter.root))


@pytest.fixture
def in_published(published, monkeypatch):
    monkeypatch.setenv("ODOR_HOME", str(published.root))
