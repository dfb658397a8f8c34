"""Progress and messages, on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console

T = TypeVar("T")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items under a progress bar, which a log file gets once, when it is full."""
    from rich import progress

    if total == 1:
        yield from items
        return
    columns = progress.TextColumn("  {task.description}", markup=False), progress.BarColumn()
    counts = progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, *counts, console=console, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total, description=label)
