"""Progress bars and messages. They go to standard error, since results go to standard output."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

Advance = Callable[[float], None]
"""A progress callback. Call it with the share of the work that is done, from 0 to 1."""


@cache
def _console() -> "Console":
    """Create the console on first use, so that queries that say nothing need not import rich."""
    from rich.console import Console

    # Messages quote users' text, which must not be read as markup.
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    """Print a message for the user on standard error."""
    _console().print(message)


@contextmanager
def bar(label: str) -> Iterator[Advance]:
    """Show a progress bar during the block, and yield the callback that moves it.

    The bar appears only on a terminal, and is erased at the end.
    """
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (TextColumn(f"{label:<14}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=_console(), transient=True, disable=not _console().is_terminal
    ) as display:
        task = display.add_task(label, total=None)
        yield lambda share: display.update(task, total=1.0, completed=share)


def say_done(label: str, seconds: float) -> None:
    """Print the line that says how long a finished piece of work took."""
    say(f"{label:<14} done in {seconds:.1f} s")


@contextmanager
def progress(label: str) -> Iterator[Advance]:
    """Show a bar as `bar` does, then print the time taken if the block raised no error."""
    started = time.monotonic()
    with bar(label) as advance:
        yield advance
    say_done(label, time.monotonic() - started)
