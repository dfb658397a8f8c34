"""Fetch the manifest's files, from upstream or ODOR_MIRROR, and check their digests."""

import hashlib
import os
import re
import tarfile
import tomllib
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.progress import console

CONNECT_TIMEOUT, READ_TIMEOUT, RETRIES = 4, 60, 2


@dataclass(frozen=True)
class Source:
    name: str
    url: str
    credit: str
    licence: str
    files: dict[str, str]  # name to SHA-256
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


def offline(source: Source, home: Home) -> bool:
    """Whether the source needs a connection that cannot be made. Any answer at all, even a bad one, is a connection."""
    import requests

    file = next(iter(source.files))
    if not _is_url(source.address(file)) or _cached(source, file, home).exists():
        return False
    try:
        requests.head(source.address(file), timeout=CONNECT_TIMEOUT)
    except requests.RequestException as error:
        from urllib3.exceptions import ConnectTimeoutError, ProxyError  # the first covers refusals and DNS too

        return isinstance(getattr(error.args[0], "reason", None), ConnectTimeoutError | ProxyError)
    return False


def _is_url(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def _local(address: str) -> Path:
    return Path(address.removeprefix("file://")).expanduser()


def _cached(source: Source, file: str, home: Home) -> Path:
    return home.root / "downloads" / source.name / f"{source.files[file][:12]}-{file}"


def _download(address: str, target: Path) -> Path:
    import pooch
    import requests
    from tqdm import tqdm

    pooch.get_logger().setLevel("ERROR")
    store = pooch.create(target.parent, "", registry={target.name: None}, urls={target.name: address})
    store.retry_if_failed = RETRIES

    def downloader(*arguments: Any) -> None:
        with tqdm(desc=f"  {address.rpartition('/')[2][:30]}", unit="B", unit_scale=True, file=console.file) as bar:
            bar.total = 1  # pooch takes the bar's truth value, which tqdm has only once it has a total
            pooch.HTTPDownloader(progressbar=bar, timeout=(CONNECT_TIMEOUT, READ_TIMEOUT))(*arguments)

    try:
        return Path(store.fetch(target.name, downloader=downloader))
    except requests.HTTPError as error:
        raise OdorError(f"download failed: {error}") from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise OdorError(f"the download of {address} was cut off") from error
    except requests.RequestException as error:
        raise OdorError(f"cannot reach {address} ({type(error).__name__}); check the network or ODOR_MIRROR") from error


def _members(path: Path, pattern: str) -> dict[str, bytes]:
    found = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                inner = member.name.partition("/")[2]
                if re.fullmatch(pattern, inner) and (file := archive.extractfile(member)):
                    found[inner] = file.read()
    except (tarfile.TarError, EOFError, zlib.error):
        return {}  # which has the wrong digest
    return dict(sorted(found.items()))
