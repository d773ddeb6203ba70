"""Run work in other threads before its turn, as soon as everything that it needs is finished."""

import sys
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, Self

from aanspark.base.progress import Advance

_SWITCH_SECONDS = 0.0005
"""How long a thread may keep the GIL while another waits for it.

With Python's usual 5 ms, a thread that does many short array operations waits that long after each.
"""


class Background:
    """A context manager for named pieces of work that run in other threads.

    At the end of the block, work that is still running is cancelled when it next reports progress.
    """

    def __init__(self) -> None:
        self._pool, self._is_closed = ThreadPoolExecutor(), False
        self._started: dict[str, Future[Any]] = {}
        self._usual_switch = sys.getswitchinterval()
        self._shares: dict[str, float] = {}

    def __enter__(self) -> Self:
        sys.setswitchinterval(_SWITCH_SECONDS)
        return self

    def __exit__(self, *error: object) -> None:
        self._is_closed = True
        self._pool.shutdown()
        sys.setswitchinterval(self._usual_switch)

    def start(self, name: str, work: Callable[[Advance], Any]) -> None:
        """Start `work(advance)` under this name, unless it has been started already."""
        if name not in self._started:
            self._started[name] = self._pool.submit(work, partial(self._record_progress, name))

    def __contains__(self, name: str) -> bool:
        return name in self._started

    def wait_for(self, value: "Future[Any]") -> Any:
        """Return a value once it is set. Work that waits here is cancelled as running work is."""
        while not wait([value], timeout=0.25).done:
            if self._is_closed:
                raise CancelledError
        return value.result()

    def result(self, name: str, advance: Advance) -> Any:
        """Wait for the named work, passing its progress on to `advance`, and return its result."""
        while not wait([self._started[name]], timeout=0.25).done:
            advance(self._shares.get(name, 0))
        return self._started.pop(name).result()

    def _record_progress(self, name: str, share: float) -> None:
        if self._is_closed:
            raise CancelledError
        self._shares[name] = share
