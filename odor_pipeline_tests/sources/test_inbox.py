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
    ready, changing = inbox.settled(tmp_path)
    done.set()
    assert (list(ready), changing) == (["a.csv"], {"growing.csv"})
