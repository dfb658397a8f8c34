import hashlib
import io
import shutil
import ssl
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.sources.download import Source, fetch, why_offline
from odor_pipeline_tests.support import require

CONTENT = b"a,b\n1,2\n" * 100
SOURCE = Source("demo", "", "", "", {"table.csv": hashlib.sha256(CONTENT).hexdigest()})


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("odor_pipeline.sources.download.time", SimpleNamespace(sleep=seconds.append))
    return seconds


@pytest.fixture
def replies(monkeypatch, waits):
    """What a server on loopback has yet to answer: a status, a body, the length that it claims, headers."""
    waiting = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length, *headers = waiting.pop(0)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.send_header("Content-Length", length)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("ODOR_MIRROR", f"http://127.0.0.1:{server.server_port}")
        yield waiting
        server.shutdown()


def test_retries_and_then_uses_the_cache(replies, tmp_path):
    replies += [(503, b"", 0), (200, CONTENT[:9], len(CONTENT)), (200, CONTENT, len(CONTENT))]
    assert fetch(SOURCE, Home(tmp_path)) == fetch(SOURCE, Home(tmp_path)) == {"table.csv": CONTENT}
    assert not replies


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((404, b"", 0), "404"),
        ((200, b"other", 5), "digest"),
        ((200, b"a,b", 800), "cut off"),
        ((200, b"<html>", 6, ("Content-Type", "text/html")), "captive portal"),
        ((511, b"", 0), "captive portal"),
        ((407, b"", 0), "wants a password"),
        ((429, b"", 0, ("Retry-After", "3600")), "wait of 3600 s"),
    ],
)
def test_a_bad_answer_is_an_error_and_is_not_cached(replies, tmp_path, reply, message):
    replies += [reply] * 3
    assert not why_offline(SOURCE, Home(tmp_path))
    with pytest.raises(OdorError, match=message):
        fetch(SOURCE, Home(tmp_path))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_only_a_failed_connection_counts_as_offline(tmp_path, monkeypatch):
    assert "which ODOR_MIRROR names (Connection refused)" in why_offline(SOURCE, Home(tmp_path))
    monkeypatch.setenv("ODOR_MIRROR", str(tmp_path / "absent"))
    assert not why_offline(SOURCE, Home(tmp_path))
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


def test_it_waits_as_long_as_it_is_asked_to(replies, waits, tmp_path):
    replies += [(429, b"", 0, ("Retry-After", "7")), (200, CONTENT, len(CONTENT))]
    assert (fetch(SOURCE, Home(tmp_path)), waits) == ({"table.csv": CONTENT}, [7])


@contextmanager
def serving(handler, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_proxy_that_wants_a_password_is_not_being_offline(tmp_path, monkeypatch, waits):
    class Proxy(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_error(407)

    with serving(Proxy) as address:
        for name, value in {"https_proxy": f"http://{address}", "no_proxy": "", "NO_PROXY": ""}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("ODOR_MIRROR", "https://127.0.0.1:9")
        assert not why_offline(SOURCE, Home(tmp_path))
        with pytest.raises(OdorError, match="the proxy wants a password"):
            fetch(SOURCE, Home(tmp_path))


def test_an_untrusted_certificate_is_named(tmp_path, monkeypatch):
    require(shutil.which("openssl"), "there is no openssl on PATH")
    pem = tmp_path / "self-signed.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*request, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with serving(BaseHTTPRequestHandler, tls) as address:
        monkeypatch.setenv("ODOR_MIRROR", f"https://{address}")
        assert not why_offline(SOURCE, Home(tmp_path))
        with pytest.raises(OdorError, match=r"certificate is not trusted \(self.signed"):
            fetch(SOURCE, Home(tmp_path))
