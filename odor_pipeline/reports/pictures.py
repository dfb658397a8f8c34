"""The report's pictures. Drawing is most of its time, so each is kept until its data or its code change."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import joblib
from matplotlib.figure import Figure

from odor_pipeline.code_versions import Code
from odor_pipeline.home import replacing
from odor_pipeline.parallel import parallel_map
from odor_pipeline.reports.drawing import data_uri

type Drawing = partial[Figure]  # a top-level function, and its data


def pictures(drawings: Sequence[Drawing], folder: Path) -> dict[Drawing, str]:
    """Each as a data URI. Afterwards the folder has these, and no others."""
    files = {each: folder / f"{_identity(each)}.uri" for each in drawings}
    found = {each: file.read_text() for each, file in files.items() if file.exists()}
    missing = [each for each in files if each not in found]
    for each, picture in zip(missing, parallel_map(_drawn, missing, local=True), strict=True):
        found[each] = picture
        with replacing(files[each]) as unfinished:
            unfinished.write_text(picture)
    for outdated in set(folder.glob("*.uri")) - set(files.values()):
        outdated.unlink(missing_ok=True)
    return found


def _identity(drawing: Drawing) -> str:
    return joblib.hash([Code.of(drawing.func).version, Code.of(data_uri).version, drawing.args])


def _drawn(drawing: Drawing) -> str:
    return data_uri(drawing())
