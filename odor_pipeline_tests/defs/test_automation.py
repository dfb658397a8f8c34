"""The sensor and the schedule, and the runs that they ask for."""

import subprocess
import time
from types import SimpleNamespace

import dagster as dg
import psutil
import pytest

from odor_pipeline.defs import automation, processes
from odor_pipeline.defs.instance import open_instance
from odor_pipeline.defs.processes import PROCESS_TAG, clear_killed_runs, process_tag
from odor_pipeline.defs.project import project
from odor_pipeline.sources import inbox
from odor_pipeline.steps.state import State
from odor_pipeline_tests.support import ODOR, SMALL_MODEL, shuffled_labels

NEW = "smiles,odor\nCCCCCC(C)OC(=O)C1CC1,fruity\n"


class Daemon:
    def __init__(self, odor, instance):
        self.instance, self.defs = instance, project(State(odor.home))
        self.given = {"resources": self.defs.resources, "repository_def": self.defs.get_repository_def()}

    def tick(self):
        """The run that the sensor asks for, if any."""
        with dg.build_sensor_context(self.instance, **self.given) as context:
            return next(iter(automation.inbox_sensor.evaluate_tick(context).run_requests), None)

    def launch(self, request):
        return self.defs.resolve_job_def("refresh").execute_in_process(
            instance=self.instance, asset_selection=request.asset_selection, tags=request.tags, raise_on_error=False
        )


@pytest.fixture
def daemon(odor, monkeypatch):
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 0)
    with open_instance(odor.home) as instance:
        yield Daemon(odor, instance)


def materialised(result):
    return [event.asset_key.to_user_string() for event in result.get_asset_materialization_events()]


def test_the_sensor_follows_an_edit_and_its_undoing(odor, daemon):
    first = odor.served()
    assert daemon.tick() is None
    odor.write("inbox/a.csv", NEW)
    order = materialised(daemon.launch(daemon.tick()))
    assert "structure_baseline" not in order
    assert (order[0], order.index("served_model"), order[-1]) == ("inbox", 6, "leaderboard")
    assert odor.served() != first
    assert daemon.tick() is None
    (odor.home.inbox / "a.csv").unlink()
    daemon.launch(daemon.tick())
    assert (odor.served(), daemon.tick()) == (first, None)


@pytest.mark.parametrize("how", ["killed", "terminated"])
def test_an_interrupted_refresh_resumes(odor, daemon, how):
    first = odor.served()
    odor.write("inbox/a.csv", NEW)
    with subprocess.Popen([*ODOR, "run"], env=odor.env, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("curated_hume"))
        (run,) = daemon.instance.get_runs(limit=1)
        if how == "killed":
            process.kill()
        else:
            assert daemon.instance.run_coordinator.cancel_run(run.run_id)
        assert process.wait(60)
    assert odor.served() == first
    request = daemon.tick()
    assert (
        daemon.instance.get_run_by_id(run.run_id).status.value == {"killed": "FAILURE", "terminated": "CANCELED"}[how]
    )
    assert "curated" not in materialised(daemon.launch(request))
    assert odor.served() != first
    assert daemon.tick() is None


def test_a_failing_refresh_backs_off_until_a_file_changes(odor, daemon, monkeypatch):
    odor.write("experiments/predictor-curated.yaml", "{dataset: curated, sede: 1}")

    def tick_after(seconds):
        with monkeypatch.context() as later:
            later.setattr(automation, "time", SimpleNamespace(time=lambda: time.time() + seconds))
            return daemon.tick()

    assert not daemon.launch(daemon.tick()).success
    assert daemon.tick() is None
    assert not daemon.launch(tick_after(31)).success
    assert (tick_after(31), bool(tick_after(61))) == (None, True)
    odor.write("experiments/predictor-curated.yaml", SMALL_MODEL % 15)  # as it was, so only the failure is to mend
    assert "served_model" in materialised(daemon.launch(daemon.tick()))
    assert daemon.tick() is None


def test_a_refusal_ends_its_run_and_the_next_goes_on_without_the_file(odor, daemon):
    first = odor.served()
    odor.write("inbox/shuffled.csv", shuffled_labels(odor))
    assert materialised(daemon.launch(daemon.tick()))[-1] == "served_model"
    assert materialised(daemon.launch(daemon.tick()))[0] == "inbox"
    assert (odor.served(), odor.one("SELECT accepted FROM inbox_files"), daemon.tick()) == (first, 0, None)


def test_the_schedule_launches_the_refresh_less_what_is_skipped(odor, daemon):
    odor.write("settings.yaml", "skip: [curated_graphs, fast_model, served_fast]")
    with dg.build_schedule_context(daemon.instance, **daemon.given) as context:
        (request,) = automation.daily_refresh.evaluate_tick(context).run_requests
    stored = odor.one("SELECT count(*) FROM artifacts WHERE asset != 'served_model'")
    made = materialised(daemon.launch(request))
    assert ("served_model" in made, "curated_graphs" in made) == (True, False)
    assert odor.one("SELECT count(*) FROM artifacts WHERE asset != 'served_model'") == stored


def test_the_whole_job_runs_offline_and_skips_what_needs_the_sources(daemon):
    result = daemon.defs.resolve_job_def("refresh").execute_in_process(instance=daemon.instance)
    assert ("served_model" in materialised(result), "gslf" in materialised(result)) == (True, False)


def test_a_mistake_in_an_experiment_file_is_a_skipped_tick(odor, daemon):
    odor.write("experiments/mine.yaml", "{dataset: curated, sede: 1}")
    with dg.build_sensor_context(daemon.instance, **daemon.given) as context:
        assert "sede: unknown key" in automation.experiment_sensor.evaluate_tick(context).skip_message
    assert daemon.instance.get_settings("retention")["sensor"] == {"purge_after_days": 7}


def test_setting_the_clock_does_not_end_a_live_run(odor, monkeypatch):
    with open_instance(odor.home) as instance:
        for tags in ({PROCESS_TAG: process_tag()}, {}):
            instance.add_run(dg.DagsterRun("refresh", status=dg.DagsterRunStatus.STARTED, tags=tags))
        clear_killed_runs(instance)
        booted, now = psutil.boot_time(), time.time()
        monkeypatch.setattr(psutil._psplatform, "boot_time", lambda: booted + 7200)
        monkeypatch.setattr(processes, "time", SimpleNamespace(time=lambda: now + 7200))
        clear_killed_runs(instance)
        assert [run.status.value for run in instance.get_runs(limit=2)] == ["STARTED"] * 2


def test_a_killed_run_is_cleared(odor):
    with open_instance(odor.home) as instance:
        run = instance.add_run(dg.DagsterRun("refresh", status=dg.DagsterRunStatus.STARTED, tags={PROCESS_TAG: "1@0"}))
    with open_instance(odor.home) as instance:
        assert instance.get_run_by_id(run.run_id).is_failure
