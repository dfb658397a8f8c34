"""The real web UI and daemon, in a real browser."""

import contextlib
import shutil
import signal
import socket
from functools import partial

import psutil
import pytest
import requests

from odor_pipeline.defs.instance import open_instance
from odor_pipeline_tests.support import ODOR, SKIPPED, eventually, free_port, require

GRID = "{dataset: leffingwell, folds: 3, members: [{family: forest, trees: 3}], grid: {seed: [1, 2]}}"


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def site(real):
    port = free_port()
    as_in_the_background = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    server = psutil.Popen([*ODOR, "ui", "--port", str(port)], env=real.env, preexec_fn=as_in_the_background)
    processes = [server]
    try:
        eventually(lambda: listening(port))
        processes += server.children(recursive=True)
        yield f"http://127.0.0.1:{port}"
        server.terminate()
        eventually(lambda: server.poll() is not None and not listening(port), 90)
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


@pytest.fixture
def page(site):
    from playwright.sync_api import expect, sync_playwright

    browser = shutil.which("chromium") or shutil.which("google-chrome")
    require(browser, "there is no Chromium on PATH")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(viewport={"width": 1700, "height": 1100})
        page.set_default_timeout(90_000)
        page.route(lambda url: not url.startswith(site), lambda route: route.abort())
        yield page


def stale_statuses(site, partition=None):
    query = "query($key: String) {assetNodes {assetKey {path} isPartitioned staleStatus(partition: $key)}}"
    nodes = requests.post(f"{site}/graphql", json={"query": query, "variables": {"key": partition}}, timeout=90)
    return {
        node["assetKey"]["path"][0]: node["staleStatus"]
        for node in nodes.json()["data"]["assetNodes"]
        if node["isPartitioned"] == bool(partition)
    }


@pytest.mark.slow
def test_a_refresh_by_the_sensor_and_a_backfill(real, site, page):
    with open_instance(real.home) as instance:
        follow_an_inbox_file(real, site, page, instance)
        backfill_a_grid(real, site, page, instance)


def test_the_served_models_lineage(site, page):
    from playwright.sync_api import expect

    page.goto(f"{site}/assets/served_model?view=lineage&lineageScope=upstream&lineageDepth=9")
    for name in ("structure_scores", "structure_model", "curated_fps", "curated", "inbox", "raw_goodscents"):
        expect(page.get_by_text(name, exact=True).first).to_be_visible()
    expect(page.get_by_text("curated_spectra", exact=True)).to_have_count(0)
    page.goto(f"{site}/assets/gslf")
    expect(page.get_by_text("5,788", exact=True).first).to_be_visible()


def follow_an_inbox_file(real, site, page, instance):
    from playwright.sync_api import expect

    before, first = {run.run_id for run in instance.get_runs()}, real.served()
    real.write("inbox/dropped.csv", "smiles,odor\nCCCCCC(C)OC(=O)C1CC1,fruity\n")
    (run,) = eventually(lambda: [run for run in instance.get_runs() if run.run_id not in before])
    assert (run.job_name, run.tags["dagster/sensor_name"]) == ("refresh", "inbox_sensor")
    page.goto(f"{site}/runs/{run.run_id}")
    expect(page.get_by_text("structure_model").first).to_be_visible()
    page.goto("about:blank")  # the run's page animates, and would take a core from the run
    eventually(lambda: instance.get_run_by_id(run.run_id).is_finished, 400)
    page.goto(f"{site}/runs/{run.run_id}")
    expect(page.get_by_text("Success", exact=True).first).to_be_visible()
    assert real.served() != first
    assert {run.run_id for run in instance.get_runs()} == {*before, run.run_id}
    statuses = stale_statuses(site)
    skipped = dict.fromkeys(SKIPPED, "MISSING")
    assert {name: status for name, status in statuses.items() if status != "FRESH"} == skipped


def choose_the_grid(site, page):
    """False if Dagster's dialog closed its list meanwhile, as it may on a busy machine while it is still opening."""
    from playwright.sync_api import TimeoutError as TimedOut

    page.goto(f"{site}/locations/odor_pipeline.defs.definitions/jobs/benchmark_experiments")
    page.get_by_role("button", name="Materialize").first.click()
    page.get_by_role("button", name="Confirm").click()  # that benchmark_mordred, which is skipped, is missing
    page.get_by_role("button", name="Confirm").wait_for(state="detached")  # closing, it takes the focus
    page.get_by_text("Select a partition or create one").click()
    try:
        page.get_by_placeholder("Filter partitions").fill("clicked", timeout=15_000)
        page.get_by_text("Select all (2)").click(timeout=15_000)
        page.get_by_text("Launch runs to materialize").click(timeout=15_000)
        page.get_by_role("button", name="Launch backfill").click(trial=True, timeout=15_000)
    except TimedOut:
        return False
    return True


def backfill_a_grid(real, site, page, instance):
    real.write("experiments/clicked.yaml", GRID)
    eventually(lambda: instance.has_dynamic_partition("benchmark_experiments", "clicked-2"))
    eventually(lambda: choose_the_grid(site, page), 200)
    page.get_by_role("button", name="Launch backfill").click()
    eventually(lambda: [each.status.value for each in instance.get_backfills()] == ["COMPLETED_SUCCESS"], 300)
    eventually(lambda: real.one("SELECT count(*) FROM standings WHERE experiment LIKE 'clicked-%'") == 2)
    assert stale_statuses(site, "clicked-1")["benchmark_scores"] == "FRESH"
    real.write("experiments/clicked.yaml", GRID.replace("trees: 3", "trees: 4"))
    eventually(lambda: stale_statuses(site, "clicked-1")["benchmark_models"] == "STALE")
