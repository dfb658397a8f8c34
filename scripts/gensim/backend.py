"""A build backend that gives pip a wheel of gensim, whose own release has none for Python 3.14.

That release's generated C does not compile there. This has Cython generate it again, and leaves out the one extension
that comes without its source: Levenshtein similarity, which FastText does not use.
"""

import contextlib
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from setuptools import build_meta

VERSION = "4.4.0"
SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(_source(Path(folder))):
        for generated in [*Path("gensim").rglob("*.c"), *Path("gensim").rglob("*.cpp")]:
            generated.unlink()
        _drop_lines(Path("setup.py"), "fastss")
        _drop_lines(Path("gensim/similarities/__init__.py"), "levenshtein")
        Path("setup.cfg").write_text("[build_ext]\nparallel = 4\n")
        return build_meta.build_wheel(wheel_directory)


def _source(folder: Path) -> Path:
    """The release, unpacked. pip fetches it, so that the user's own index is used."""
    requirements = folder / "requirements.txt"
    requirements.write_text(f"gensim=={VERSION} --hash=sha256:{SHA256}")
    options = ["--no-deps", "--no-binary=gensim", "--no-build-isolation", "--dest", folder, "-r", requirements]
    subprocess.run([sys.executable, "-m", "pip", "download", *options], check=True)
    with tarfile.open(folder / f"gensim-{VERSION}.tar.gz") as archive:
        archive.extractall(folder)
    return folder / f"gensim-{VERSION}"


def _drop_lines(path: Path, word: str) -> None:
    lines = path.read_text("utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if word not in line), "utf-8")
