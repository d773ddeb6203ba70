"""Work on all the driver's cores, cut into pieces that do not depend on how many there are.

BLAS's own threads sum in an order that does, and leave all other array work to one core. So a
stage that uses these holds BLAS to one thread, and gives the same result on any number of cores.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST = 8  # Each holds a piece of the work in memory.


def in_turn(work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """The results in order. Only a few are worked out ahead, so a search can stop early."""
    threads, running = min(_MOST, pa.cpu_count()), deque[Future[Result]]()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                running.append(pool.submit(work, item))
                if len(running) > threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def each(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """As `in_turn`, where all are wanted."""
    items = list(items)
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(min(_MOST, pa.cpu_count())) as pool:
        return list(pool.map(work, items))


def pieces(size: int, most: int) -> list[slice]:
    """Equal ones, and an even number of them if there are several."""
    count = 1 if size <= most else 2 * -(-size // (2 * most))
    return [slice(*ends) for ends in pairwise(size * at // count for at in range(count + 1))]
