"""Fetch the manifest's files, from upstream or ODOR_MIRROR, and check their digests."""

import hashlib
import os
import re
import tarfile
import time
import tomllib
import zlib
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home, replacing
from odor_pipeline.progress import console

if TYPE_CHECKING:
    from requests import RequestException

CONNECT_TIMEOUT, READ_TIMEOUT, LONGEST_WAIT = 4, 60, 120  # seconds
ATTEMPTS = 3
PASSING = {408, 429, 500, 502, 503, 504}  # the statuses that are worth another attempt


@dataclass(frozen=True)
class Source:
    name: str
    url: str
    credit: str
    licence: str
    files: dict[str, str]  # name to SHA-256
    commercial: bool = False  # whether its stated licence allows commercial use
    members: str | None = None  # for an archive: a pattern of the paths that matter, below its top folder

    def address(self, file: str) -> str:
        mirror = os.environ.get("ODOR_MIRROR", "").rstrip("/")
        return f"{mirror}/{self.name}/{file}" if mirror else f"{self.url}/{file}"


SOURCES = {
    name: Source(name, **entry)
    for name, entry in tomllib.loads(Path(__file__).with_name("manifest.toml").read_text("utf-8")).items()
}


def fetch(source: Source, home: Home) -> dict[str, bytes]:
    """The source's files by name or, for an archive, its selected members by path."""
    contents = {}
    for file, expected in source.files.items():
        address = source.address(file)
        path = _download(address, _cached(source, file, home)) if _is_url(address) else _local(address)
        if not path.is_file():
            raise OdorError(f"{source.name}: the mirror has no {path}")
        found = _members(path, source.members) if source.members else {file: path.read_bytes()}
        digest = hashlib.sha256(b"".join(found.values())).hexdigest()
        if digest != expected:
            _cached(source, file, home).unlink(missing_ok=True)
            raise OdorError(f"{address} has the digest {digest[:12]}, not the pinned {expected[:12]}")
        contents.update(found)
    return contents


def why_offline(source: Source, home: Home) -> str:
    """Why no connection to the source can be made, if it needs one. Any answer, even a bad one, is a connection."""
    import requests
    from urllib3.exceptions import ConnectTimeoutError  # it covers refusals and DNS too

    file = next(iter(source.files))
    if not _is_url(source.address(file)) or _cached(source, file, home).exists():
        return ""
    try:
        requests.head(source.address(file), timeout=CONNECT_TIMEOUT)
    except requests.RequestException as error:
        reason = getattr(error.args[0], "reason", None) if error.args else None
        if isinstance(getattr(reason, "original_error", reason), ConnectTimeoutError):  # a proxy's error wraps it
            return _cause(source.address(file), error)
    return ""


def _is_url(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def _local(address: str) -> Path:
    return Path(address.removeprefix("file://")).expanduser()


def _cached(source: Source, file: str, home: Home) -> Path:
    return home.root / "downloads" / source.name / f"{source.files[file][:12]}-{file}"


def _download(address: str, target: Path) -> Path:
    import requests
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    if target.exists():
        return target
    for attempt in range(1, ATTEMPTS + 1):
        try:
            _download_once(address, target)
            break
        except requests.RequestException as error:
            response, wait = error.response, float(attempt)
            is_final = isinstance(error, requests.exceptions.SSLError)
            if response is not None:
                is_final = response.status_code not in PASSING
                with suppress(InvalidHeader):
                    wait = Retry().parse_retry_after(response.headers.get("Retry-After", str(attempt)))
            if wait > LONGEST_WAIT:
                raise OdorError(f"{_cause(address, error)}, and asks for a wait of {wait:.0f} s; try later") from error
            if is_final or attempt == ATTEMPTS:
                raise OdorError(_cause(address, error)) from error
            time.sleep(wait)
    return target


def _download_once(address: str, target: Path) -> None:
    import requests
    from tqdm import tqdm

    with requests.get(address, stream=True, timeout=(CONNECT_TIMEOUT, READ_TIMEOUT)) as response:
        is_page = response.ok and response.headers.get("Content-Type", "").startswith("text/html")
        if is_page or response.status_code == HTTPStatus.NETWORK_AUTHENTICATION_REQUIRED:
            raise OdorError(
                f"{_host(response.url)} answered with a web page in place of {address.rpartition('/')[2]}; "
                "a captive portal or a proxy may want you to sign in"
            )
        response.raise_for_status()
        target.parent.mkdir(parents=True, exist_ok=True)
        label, size = f"  {address.rpartition('/')[2][:30]}", int(response.headers.get("Content-Length", 0))
        bar = tqdm(desc=label, total=size or None, unit="B", unit_scale=True, file=console.file)
        with bar, replacing(target) as partial, partial.open("wb") as file:
            for chunk in response.iter_content(1 << 16):
                bar.update(file.write(chunk))


def _host(address: str) -> str:
    """With no password."""
    return urlsplit(address).netloc.rpartition("@")[2]


def _cause(address: str, error: RequestException) -> str:
    from requests import exceptions

    host, file = _host(address), address.rpartition("/")[2]
    status = None if error.response is None else error.response.status_code
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED or "Tunnel connection failed: 407" in str(error):
        return f"the proxy wants a password for {host} (407); give it in HTTPS_PROXY, as http://user:password@host:port"
    if status:
        return f"{host} answered {status} for {file}"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return f"the download of {file} from {host} was cut off"
    root: BaseException = error
    while earlier := root.__cause__ or root.__context__:
        root = earlier
    detail = getattr(root, "verify_message", None) or getattr(root, "strerror", None) or root
    if isinstance(error, exceptions.SSLError):
        advice = "behind a proxy that inspects TLS, point REQUESTS_CA_BUNDLE at its certificate"
        return f"no secure connection to {host}, or its certificate is not trusted ({detail}); {advice}"
    if isinstance(error, exceptions.ProxyError):
        return f"cannot reach {host} through the proxy ({detail})"
    mirror = ", which ODOR_MIRROR names" if os.environ.get("ODOR_MIRROR") else ""
    return f"cannot reach {host}{mirror} ({detail})"


def _members(path: Path, pattern: str) -> dict[str, bytes]:
    found = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                inner = member.name.partition("/")[2]
                if re.fullmatch(pattern, inner) and (file := archive.extractfile(member)):
                    found[inner] = file.read()
    except tarfile.TarError, EOFError, zlib.error:
        return {}  # which has the wrong digest
    return dict(sorted(found.items()))
