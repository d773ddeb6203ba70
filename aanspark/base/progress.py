"""Progress and remarks, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

Advance = Callable[[float], None]
"""Told what share of a piece of work is done, from 0 to 1."""


@cache
def _console() -> "Console":
    """Made late, since most questions to a study have nothing to remark."""
    from rich.console import Console

    # Messages quote users' text, which must not be read as markup.
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    _console().print(message)


@contextmanager
def bar(label: str) -> Iterator[Advance]:
    """Shown on a terminal, while the work runs."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (TextColumn(f"{label:<14}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=_console(), transient=True, disable=not _console().is_terminal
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
