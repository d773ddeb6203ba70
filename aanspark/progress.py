"""Progress and remarks, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

Advance = Callable[[float], None]
"""Told what share of a piece of work is done, from 0 to 1."""

# Messages quote users' text, which must not be read as markup.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    console.print(message)


@contextmanager
def progress(label: str) -> Iterator[Advance]:
    """A bar while the work runs, on a terminal, and one line when it has ended well."""
    columns = (TextColumn(f"{label:<14}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    started = time.monotonic()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda share: bar.update(task, total=1.0, completed=share)
    say(f"{label:<14} done in {time.monotonic() - started:.1f} s")
