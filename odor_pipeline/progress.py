"""Progress and messages, on standard error."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console

from odor_pipeline.errors import printable

LOG_SECONDS = 10  # between lines of progress in a run's log

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_log: ContextVar[Callable[[str], None]] = ContextVar("log", default=lambda line: None)


def say(line: str, style: str | None = None) -> None:
    console.print(printable(line), style=style)


@contextmanager
def logging_to(log: Callable[[str], None]) -> Iterator[None]:
    """Within the block, long work also reports its progress there."""
    token = _log.set(log)
    try:
        yield
    finally:
        _log.reset(token)


def track[T](items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield the items under a progress bar, which a log file gets once, when it is full."""
    from rich import progress

    if total <= 1:
        yield from items
        return
    columns = progress.TextColumn("  {task.description}", markup=False), progress.BarColumn()
    counts = progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    logged = time.monotonic()
    with progress.Progress(*columns, *counts, console=console, redirect_stdout=False) as bar:
        for done, item in enumerate(bar.track(items, total=total, description=label), 1):
            if time.monotonic() - logged > LOG_SECONDS:
                _log.get()(f"{label}: {done} of {total}")
                logged = time.monotonic()
            yield item
