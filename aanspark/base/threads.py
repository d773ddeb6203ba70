"""Spread work over the driver's cores, so that the result does not depend on their number.

BLAS has threads of its own, but the order in which they add numbers depends on how many there are,
and they leave all other array work to one core. So the pipeline holds BLAS to one thread. Stages
cut their work into fixed `pieces`, and run those with `each` or `in_turn`.
"""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

MapOverTasks = Callable[[Callable[[Any], Any], list[Any]], list[Any]]
"""A function like `each`, which may also run the work on Spark."""

_MOST_THREADS = 8  # Each thread holds a piece of the work in memory.


def in_turn(work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """Apply `work` to the items in threads, and yield the results in the items' order.

    Only about one item for each thread is started ahead of the caller. So few results are in
    memory at once, and a search can stop early.

    >>> next(square for square in in_turn(lambda n: n * n, range(10**9)) if square > 10)
    16
    """
    return _in_pool(work, items, ahead=_thread_count())


def each(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `work` to all the items in threads, and return the results in the items' order.

    >>> each(len, ["big", "wooden"])
    [3, 6]
    """
    items = list(items)
    if len(items) < 2:
        return [work(item) for item in items]
    return list(_in_pool(work, items, ahead=len(items)))


def pieces(size: int, most: int) -> list[slice]:
    """Cut `range(size)` into nearly equal slices of at most `most` items.

    If one slice is not enough, their number is even, so that two threads finish together.

    >>> [(piece.start, piece.stop) for piece in pieces(12, 5)]
    [(0, 3), (3, 6), (6, 9), (9, 12)]
    """
    count = 1 if size <= most else 2 * math.ceil(size / (2 * most))
    bounds = [size * number // count for number in range(count + 1)]
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def _thread_count() -> int:
    return min(_MOST_THREADS, pa.cpu_count())


def _in_pool(
    work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[Result, None, None]:
    """Yield the results in order, with up to `ahead` more items submitted to a pool of threads.

    If `work` raises an error or the caller stops, the items that have not started are dropped.
    """
    submitted = deque[Future[Result]]()
    with ThreadPoolExecutor(_thread_count()) as pool:
        try:
            for item in items:
                submitted.append(pool.submit(work, item))
                if len(submitted) > ahead:
                    yield submitted.popleft().result()
            while submitted:
                yield submitted.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
