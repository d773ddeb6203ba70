"""Split Arrow tables into buckets for a shuffle, and store them between jobs.

A bucket is one partition of a shuffle: all the values sent to it reach the same task.
"""

import uuid
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.base.arrays import Positions
from aanspark.base.files.storage import Location

_FILTER_SIZE = 1 << 23


def part_name(bucket: int) -> str:
    """Return a name for the Parquet file that a bucket's task writes.

    Names sort by bucket. They have a random ending, so two attempts at one task never collide.
    """
    return f"part-{bucket:06}-{uuid.uuid4().hex[:12]}.parquet"


def write_tables(file: Location, tables: Iterable[pa.Table]) -> None:
    """Store tables for a later job, one after another in Arrow's stream format."""
    with file.create() as stream:
        for table in tables:
            with pa.ipc.new_stream(stream, table.schema) as writer:
                writer.write_table(table)


def read_tables(file: Location) -> Iterator[pa.Table]:
    """Yield the tables that `write_tables` has stored."""
    with file.open() as stream:
        while stream.tell() < stream.size():
            yield pa.ipc.open_stream(stream).read_all()


def rows_by_bucket(buckets: NDArray[np.integer], count: int = 0) -> list[Positions]:
    """Return for each bucket the indices of its rows, in ascending order.

    `buckets` has the bucket of each row. The result has at least `count` entries.
    """
    sizes = np.bincount(buckets.astype(np.intp), minlength=count)
    # On a small enough integer type, a stable sort is a radix sort.
    order = np.argsort(buckets.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return np.split(order, np.cumsum(sizes))[:-1]


def by_bucket(table: pa.Table, buckets: NDArray[np.integer]) -> Iterator[tuple[int, pa.Table]]:
    """Yield each bucket that has any rows, with those rows of the table."""
    table = table.combine_chunks()  # Otherwise each `take` would combine them again.
    for bucket, rows in enumerate(rows_by_bucket(buckets)):
        if len(rows):
            yield bucket, table.take(rows)


def spread(rows: pa.Table, buckets: int) -> Iterator[tuple[int, pa.Table]]:
    """Yield `(bucket, rows)`, so that rows with equal digests go to the same bucket.

    The columns `high` and `low` hold the two halves of each row's digest.
    """
    return by_bucket(rows, (rows["high"].to_numpy() >> np.uint64(32)) % buckets)


def repeated(rows: pa.Table, order: str) -> tuple[pa.Table, pa.Table]:
    """Find the rows whose digest (`high`, `low`) has already occurred in an earlier row.

    The column named by `order` says which row is earlier. Return two tables of equal length: the
    repeats, and for each repeat the first row with its digest.
    """
    # Sorting by three columns is slow. So first sort `high` alone, mark its repeated values in a
    # hash table of flags, and keep only the few rows that hit a mark.
    high = np.sort(rows["high"].to_numpy())
    suspects = np.zeros(_FILTER_SIZE, bool)
    suspects[high[1:][high[1:] == high[:-1]] % _FILTER_SIZE] = True
    rows = rows.filter(suspects[(rows["high"].to_numpy() % _FILTER_SIZE).view(np.int64)])
    rows = rows.sort_by([(key, "ascending") for key in ("high", "low", order)])
    high, low = rows["high"].to_numpy(), rows["low"].to_numpy()
    is_repeat = np.zeros(len(rows), bool)
    is_repeat[1:] = (high[1:] == high[:-1]) & (low[1:] == low[:-1])
    firsts = np.maximum.accumulate(np.where(is_repeat, 0, np.arange(len(rows))))
    return rows.filter(is_repeat), rows.take(firsts[is_repeat])
