"""Where networks train."""

import os
import re

from odor_pipeline.errors import OdorError


def device_name() -> str:
    """The CPU unless the user asks for a GPU: torch may find one that its build cannot drive, or that others need."""
    name = os.environ.get("ODOR_DEVICE") or "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise OdorError(f"ODOR_DEVICE must be cpu, cuda, or one card such as cuda:1, not {name!r}")
    return name


def is_shared() -> bool:
    """Whether fits must take turns in one process, since each process would open the GPU for itself."""
    return device_name() != "cpu"
