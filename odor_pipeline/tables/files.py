"""From a path or standard input to plain bytes and text."""

import gzip
import re
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from odor_pipeline.errors import OdorError

MAX_LINE = 1_000_000  # characters
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251", "cp932"]
_BLOCK = 1 << 20


@contextmanager
def unpacked(path: Path, limit: int | None = None) -> Iterator[Path]:
    """A seekable, uncompressed file of the same name. `-` is standard input; `limit` is in bytes, once unpacked."""
    with ExitStack() as stack:

        def spool(stream: IO[bytes] | gzip.GzipFile, name: str) -> Path:
            target = Path(stack.enter_context(tempfile.TemporaryDirectory())) / name
            with target.open("wb") as out:
                for block in iter(partial(stream.read, _BLOCK), b""):
                    out.write(block)
                    check_size(name, out.tell(), limit)
            return target

        if str(path) == "-":
            path = spool(sys.stdin.buffer, "stdin")
        elif not path.is_file():  # a pipe, or an error that names the path
            path = spool(stack.enter_context(path.open("rb")), path.name)
        if magic(path).startswith(b"\x1f\x8b"):
            try:
                path = spool(stack.enter_context(gzip.open(path)), path.stem if path.suffix else path.name)
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise OdorError(f"{path.name} is a damaged gzip file: {error}") from error
        _refuse_raw_run(path)
        check_size(path.name, path.stat().st_size, limit)
        yield path


def _refuse_raw_run(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(1024)
    is_xml = start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") and re.search(
        rb"<(indexedmzML|mzML|mzXML|mzData)", start
    )
    if is_xml or start.startswith((b"CDF\x01", b"CDF\x02")):
        raise OdorError(
            f"{path.name} is a raw run ({'mzML or mzXML' if is_xml else 'ANDI netCDF'}), with every scan; "
            "pick its peaks first, as MZmine or AMDIS does, and export their spectra as MSP or MGF"
        )


def check_size(name: str, size: int, limit: int | None) -> None:
    if limit and size > limit:
        raise OdorError(f"{name} is over the limit of {limit // 10**6} MB, counted after decompression")


def magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def lines(path: Path) -> Iterator[str]:
    """The lines of a text file, with their line ends."""
    import chardet

    with path.open("rb") as file:  # only a block that is not plain ASCII says anything about the encoding
        sample = next((b for b in iter(partial(file.read, _BLOCK), b"") if not b.isascii() or b"\0" in b), b"")
    if b"\0" not in sample:  # and only its lines that are not: among many others, they count for too little
        sample = b"".join(line for line in sample.splitlines(keepends=True) if not line.isascii())
    encoding = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=_BLOCK)["encoding"]
    if encoding is None:
        raise OdorError(f"{path.name} is not a text file")
    try:
        with path.open(encoding=encoding, newline="") as decoded:
            for line in iter(partial(decoded.readline, MAX_LINE + 1), ""):
                if len(line) > MAX_LINE:
                    raise OdorError(f"{path.name} has a line over the limit of {MAX_LINE:,} characters")
                yield line
    except UnicodeError as error:
        raise OdorError(f"{path.name} is not {encoding} text throughout; save it as UTF-8") from error
