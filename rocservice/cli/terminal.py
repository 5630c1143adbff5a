"""Results, progress and refusals in a terminal. Users' text is never read as markup or escapes."""

import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table as Grid
from rich.text import Text

from rocservice.cli.columns import Column, columns_of, parts_within

if TYPE_CHECKING:
    from stats_engine.presentation.model import Presentation, Table
    from stats_engine.results import Caution

WIDEST_PROSE = 100
SECONDS_BEFORE_BAR = 1


def plain(text: str, style: str = "") -> Text:
    visible = ("�" if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)
    return Text("".join(visible), style=style)


def show(presentation: "Presentation", warnings: Sequence["Caution"], reading: str | None) -> None:
    show_finding(presentation.headline, warnings)
    for table in presentation.tables:
        show_table(table.leading)
    if reading:
        _show_paragraph("Data", "bold", reading)
    _show_paragraph("Methods", "bold", presentation.methods)


def show_finding(headline: str, warnings: Sequence["Caution"]) -> None:
    _show_prose(plain(headline, "bold"))
    for warning in warnings:
        _show_paragraph(f"Warning ({warning.code})", "yellow", warning.message)


def _show_paragraph(label: str, style: str, text: str) -> None:
    _show_prose(Text.assemble("\n", plain(f"{label}: ", style), plain(text)))


def _show_prose(text: Text) -> None:
    console = Console()
    console.print(text, width=min(console.width, WIDEST_PROSE))


def show_table(table: "Table", *, numeric: bool = True) -> None:
    console = Console()
    console.print(Text.assemble("\n", plain(table.title, "bold")))
    if table.rows:
        columns = columns_of(table, numeric=numeric)
        parts = parts_within(columns, table.n_keys, console.width) if numeric else [columns]
        for part in parts:
            if part is not parts[0]:
                console.print()
            console.print(_grid(part))
    if table.note:
        _show_prose(plain(table.note, "dim"))


def _grid(columns: Sequence[Column]) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        grid.add_column(
            plain(column.heading),
            justify="left" if column.has_words else "right",
            overflow="fold",
            width=column.width,
        )
    for row in zip(*(column.cells for column in columns), strict=True):
        grid.add_row(*map(plain, row))
    return grid


def show_refusal(message: str) -> None:
    Console(stderr=True).print(Text.assemble(("Error: ", "red"), plain(message)), soft_wrap=True)


def show_caution(message: str) -> None:
    text = Text.assemble(("Warning: ", "yellow"), plain(message))
    Console(stderr=True).print(text, soft_wrap=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """A bar on standard error that appears only if the work turns out to be long."""
    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task(title, total=1)
    reveal = threading.Timer(SECONDS_BEFORE_BAR, bar.start)
    reveal.start()
    try:
        yield lambda done: bar.update(task, completed=done)
    finally:
        reveal.cancel()
        reveal.join()
        if bar.live.is_started:
            bar.stop()
