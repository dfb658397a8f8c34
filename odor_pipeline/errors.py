"""Errors that a user can act on."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class OdorError(Exception):
    """A mistake in the input or a fault in the surroundings. The message is shown as it is, with no traceback."""

    def __str__(self) -> str:
        return printable(super().__str__())


def printable(text: str) -> str:
    """With no control characters, which could drive a terminal. A file's name may hold any."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def unknown(kind: str, name: str, known: Iterable[str]) -> OdorError:
    """The error for a name that does not exist, with the nearest that do."""
    close = get_close_matches(name, list(known))
    return OdorError(f"unknown {kind} {name!r}" + (f"; did you mean {', '.join(close)}?" if close else ""))
