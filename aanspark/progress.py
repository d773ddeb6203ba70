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
def bar(label: str) -> Iterator[Advance]:
    """Shown on a terminal, while the work runs."""
    columns = (TextColumn(f"{label:<14}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as shown:
        task = shown.add_task(label, total=None)
        yield lambda share: shown.update(task, total=1.0, completed=share)


def say_done(label: str, seconds: float) -> None:
    say(f"{label:<14} done in {seconds:.1f} s")


@contextmanager
def progress(label: str) -> Iterator[Advance]:
    """A bar while the work runs, and one line when it has ended well."""
    started = time.monotonic()
    with bar(label) as advance:
        yield advance
    say_done(label, time.monotonic() - started)
