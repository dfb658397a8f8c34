"""Tables to a terminal or a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from odor_pipeline.errors import printable

if TYPE_CHECKING:
    import pyarrow as pa
    from rich.console import Console

Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", help="Write a .csv, .tsv, .parquet, .json, .jsonl or .xlsx file; - is CSV on standard output."
    ),
]
MAX_SHOWN = 200  # rows at a terminal


def terminal() -> Console:
    """Users' text is never markup. Piped output is not squeezed to a terminal's width."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000
    return console


def say(line: str, style: str | None = None) -> None:
    """On standard error. Rich is imported only now, which keeps `odor --help` quick."""
    from odor_pipeline import progress

    progress.say(line, style)


def plain(value: Any) -> str:
    """A cell with no control characters, which could drive the terminal."""
    text = "" if value is None else f"{value:.4g}" if isinstance(value, float) and abs(value) < 1000 else str(value)
    return printable(text)


def emit(rows: pa.Table | list[dict[str, Any]], output: Path | None) -> None:
    if output:
        import pyarrow as pa

        from odor_pipeline.tables.write import write_tables

        return write_tables([pa.Table.from_pylist(rows) if isinstance(rows, list) else rows], output)
    from rich import box
    from rich.table import Table

    console = terminal()
    limit = MAX_SHOWN if console.is_terminal else None
    if isinstance(rows, list):
        names, cells = list(rows[0] if rows else []), [list(row.values()) for row in rows[:limit]]
    else:
        names, cells = rows.column_names, list(map(list, zip(*(c.to_pylist() for c in rows.slice(0, limit).columns))))
    if len(cells) > 10 * MAX_SHOWN:  # laying out a table that long takes seconds, and nobody reads it by eye
        return emit(rows, Path("-"))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in names:
        table.add_column(plain(name), overflow="fold")
    for row in cells:
        table.add_row(*map(plain, row))
    console.print(table)
    if len(cells) < len(rows):
        console.print(f"{len(rows) - len(cells):,} more rows; -o FILE writes them all", style="dim")
    return None
