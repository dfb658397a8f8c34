import threading
import time

from odor_pipeline.sources import inbox


def test_locks_and_growing_files_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 0.5)
    for name in ("a.csv", "~$a.xlsx", ".~lock.a.csv#", "b.csv.part", ".a.csv.swp", "a.csv~", "growing.csv"):
        (tmp_path / name).write_text("x")
    done = threading.Event()

    def copy():
        while not done.is_set():
            with (tmp_path / "growing.csv").open("a") as file:
                file.write("x")
            time.sleep(0.01)

    threading.Thread(target=copy).start()
    found = inbox.settled(tmp_path)
    done.set()
    assert (list(found.files), found.changing) == (["a.csv"], {"growing.csv"})
    assert {*found.files, *found.passed_over} == {path.name for path in tmp_path.iterdir()}


def test_links_are_followed_once_and_only_a_readme_is_one(tmp_path):
    folder, shared = tmp_path / "inbox", tmp_path / "shared"
    for path in (folder / "README.md", folder / "readme_panel_results.csv", shared / "a.csv"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("x")
    for name, target in {"labels": shared, "loop": folder, "up": tmp_path, "broken.csv": tmp_path / "gone"}.items():
        (folder / name).symlink_to(target)
    found = inbox.listing(folder)
    assert set(found.changed) == {"readme_panel_results.csv", "labels/a.csv"}
    assert set(found.passed_over) == {"README.md", "loop", "up", "broken.csv"}
