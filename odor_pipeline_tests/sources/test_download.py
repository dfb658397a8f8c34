import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.sources.download import Source, fetch, offline

CONTENT = b"a,b\n1,2\n" * 100
SOURCE = Source("demo", "", "", "", {"table.csv": hashlib.sha256(CONTENT).hexdigest()})


@pytest.fixture
def replies(monkeypatch):
    """The answers that a server on loopback has yet to give: a status, a body, and the length that it claims."""
    waiting = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = waiting.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", length)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("ODOR_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
        yield waiting
        server.shutdown()


def test_retries_and_then_uses_the_cache(replies, tmp_path):
    replies += [(503, b"", 0), (200, CONTENT[:9], len(CONTENT)), (200, CONTENT, len(CONTENT))]
    assert fetch(SOURCE, Home(tmp_path)) == fetch(SOURCE, Home(tmp_path)) == {"table.csv": CONTENT}
    assert not replies


@pytest.mark.parametrize(
    ("reply", "message"), [((404, b"", 0), "404"), ((200, b"other", 5), "digest"), ((200, b"a,b", 800), "cut off")]
)
def test_a_bad_answer_is_an_error_and_is_not_cached(replies, tmp_path, reply, message):
    replies += [reply] * 3
    assert not offline(SOURCE, Home(tmp_path))
    with pytest.raises(OdorError, match=message):
        fetch(SOURCE, Home(tmp_path))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_only_a_failed_connection_counts_as_offline(tmp_path, monkeypatch):
    assert offline(SOURCE, Home(tmp_path))
    monkeypatch.setenv("ODOR_MIRROR", str(tmp_path / "absent"))
    assert not offline(SOURCE, Home(tmp_path))
    with pytest.raises(OdorError, match="the mirror has no"):
        fetch(SOURCE, Home(tmp_path))


def test_an_archive_is_checked_by_its_members(replies, tmp_path):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name in ("top/b.txt", "top/other.md", "top/a.txt"):
            member = tarfile.TarInfo(name)
            member.size = 1
            archive.addfile(member, io.BytesIO(name[4:5].encode()))
    replies.append((200, buffer.getvalue(), buffer.tell()))
    source = replace(SOURCE, files={"x.tar.gz": hashlib.sha256(b"ab").hexdigest()}, members=r".\.txt")
    assert fetch(source, Home(tmp_path)) == {"a.txt": b"a", "b.txt": b"b"}
