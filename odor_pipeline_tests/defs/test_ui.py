"""The real web UI and daemon, in a real browser."""

import contextlib
import shutil
import socket
import subprocess
import time

import psutil
import requests

from odor_pipeline.defs.instance import open_instance
from odor_pipeline_tests.support import ODOR, free_port, require

GRID = "{dataset: leffingwell, folds: 3, members: [{family: forest, trees: 3}], grid: {seed: [1, 2]}}"


def eventually(condition, seconds=150):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def stale_status(port, experiment):
    query = '{assetNodes(assetKeys: {path: "benchmark_experiments"}) {staleStatus(partition: "%s")}}'
    answer = requests.post(f"http://127.0.0.1:{port}/graphql", json={"query": query % experiment}, timeout=90)
    return answer.json()["data"]["assetNodes"][0]["staleStatus"]


def test_lineage_a_backfill_and_the_sensor(real):
    from playwright.sync_api import expect, sync_playwright

    browser = shutil.which("chromium") or shutil.which("google-chrome")
    require(browser, "there is no Chromium on PATH")
    port = free_port()
    server = subprocess.Popen([*ODOR, "ui", "--port", str(port)], env=real.env)
    try:
        eventually(lambda: listening(port))
        expect.set_options(timeout=90_000)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=browser).new_page(
                viewport={"width": 1700, "height": 1100}
            )
            page.set_default_timeout(90_000)
            page.route(lambda url: not url.startswith(f"http://127.0.0.1:{port}"), lambda route: route.abort())
            page.goto(f"http://127.0.0.1:{port}/asset-groups?expanded=global@global:datasets")
            expect(page.get_by_text("gslf", exact=True).first).to_be_visible()
            page.goto(f"http://127.0.0.1:{port}/assets/gslf")
            expect(page.get_by_text("5,788", exact=True).first).to_be_visible()
            with open_instance(real.home) as instance:
                real.write("experiments/clicked.yaml", GRID)
                eventually(lambda: instance.has_dynamic_partition("benchmark_experiments", "clicked-2"))
                page.goto(f"http://127.0.0.1:{port}/assets/benchmark_experiments")
                page.get_by_role("button", name="Materialize").first.click()
                page.get_by_role(
                    "button", name="Confirm"
                ).click()  # that benchmark_mordred, which is skipped, is missing
                page.get_by_text("Select a partition or create one").click()
                page.get_by_placeholder("Filter").last.fill("clicked")
                page.get_by_text("Select all (2)").click()
                page.get_by_text("Launch runs to materialize").click()
                page.get_by_role("button", name="Launch backfill").click()
                eventually(lambda: [each.status.value for each in instance.get_backfills()] == ["COMPLETED_SUCCESS"])
        assert real.one("SELECT count(*) FROM leaderboard WHERE experiment LIKE 'clicked-%'") == 2
        assert stale_status(port, "clicked-1") == "FRESH"
        real.write("experiments/clicked.yaml", GRID.replace("trees: 3", "trees: 4"))
        real.write("inbox/dropped.csv", "colour,price\nred,3\n")
        eventually(lambda: stale_status(port, "clicked-1") == "STALE")
        eventually(lambda: real.one("SELECT count(*) FROM rejects WHERE source = 'inbox/dropped.csv'") == 1)
    finally:
        for process in [*psutil.Process(server.pid).children(recursive=True), server]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()
