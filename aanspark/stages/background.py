"""Stages that start before their turn, since all that they build on is finished."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Generic, Self, TypeVar

from aanspark.progress import Advance

Result = TypeVar("Result")


class Background(Generic[Result]):
    """On leaving its `with` block, what still runs is stopped when it next reports progress."""

    def __init__(self) -> None:
        self._pool, self._is_left = ThreadPoolExecutor(), False
        self._started: dict[str, Future[Result]] = {}
        self._shares: dict[str, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._is_left = True
        self._pool.shutdown()

    def start(self, name: str, work: Callable[[Advance], Result]) -> None:
        if name not in self._started:
            self._started[name] = self._pool.submit(work, partial(self._note, name))

    def result(self, name: str, work: Callable[[Advance], Result], advance: Advance) -> Result:
        """Work that was not started is done in this thread."""
        if name not in self._started:
            return work(advance)
        while not wait([self._started[name]], timeout=0.25).done:
            advance(self._shares.get(name, 0))
        return self._started[name].result()

    def _note(self, name: str, share: float) -> None:
        if self._is_left:
            raise CancelledError
        self._shares[name] = share
