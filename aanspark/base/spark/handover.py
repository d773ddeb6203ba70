"""In local mode, hand the values of a shuffle from task to task through files.

Spark's own shuffle copies each byte from Python to Java, to disk, and back again, which takes about
ten times as long as writing it to a file and reading it. When all tasks run on one machine, each
writes its values to a file, and Spark shuffles only their addresses. Spark still decides which
attempt at a task counts, since only that attempt's addresses arrive.

The files hold pickles, as Spark's shuffle does, so their folder must be private.
"""

import os
import pickle
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple


class Address(NamedTuple):
    """Where a value has been stored."""

    file: str
    position: int


def through_files(
    folder: str, step: Callable[..., Iterable[tuple[int, Any]]], *arguments: Any
) -> Iterator[tuple[int, Address]]:
    """Run a step that yields `(bucket, value)` pairs, and yield each value's address instead."""
    path, addresses = os.path.join(folder, uuid.uuid4().hex), []
    with open(path, "wb") as file:
        for bucket, value in step(*arguments):
            addresses.append((bucket, Address(path, file.tell())))
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
    yield from addresses


def received(value: Any) -> Any:
    """Return a value that has come through the shuffle, or the value at this address."""
    if not isinstance(value, Address):
        return value
    with open(value.file, "rb") as file:
        file.seek(value.position)
        return pickle.load(file)
