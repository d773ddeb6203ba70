"""Work that starts before its stage's turn, since all that it needs is finished."""

import sys
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, Self

from aanspark.base.progress import Advance

_SWITCH_SECONDS = 0.0005
"""A thread of many short array operations waits this long after each, if another runs Python."""


class Background:
    """On leaving its `with` block, what still runs is stopped when it next reports progress."""

    def __init__(self) -> None:
        self._pool, self._is_left = ThreadPoolExecutor(), False
        self._started: dict[str, Future[Any]] = {}
        self._usual_switch = sys.getswitchinterval()
        self._shares: dict[str, float] = {}

    def __enter__(self) -> Self:
        sys.setswitchinterval(_SWITCH_SECONDS)
        return self

    def __exit__(self, *error: object) -> None:
        self._is_left = True
        self._pool.shutdown()
        sys.setswitchinterval(self._usual_switch)

    def start(self, name: str, work: Callable[[Advance], Any]) -> None:
        if name not in self._started:
            self._started[name] = self._pool.submit(work, partial(self._note, name))

    def __contains__(self, name: str) -> bool:
        return name in self._started

    def result(self, name: str, advance: Advance) -> Any:
        while not wait([self._started[name]], timeout=0.25).done:
            advance(self._shares.get(name, 0))
        return self._started.pop(name).result()

    def _note(self, name: str, share: float) -> None:
        if self._is_left:
            raise CancelledError
        self._shares[name] = share
