"""Tables on their way through a shuffle, and out of it into a study."""

import uuid
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.base.arrays import Positions

_SIEVE = 1 << 23


def part_name(bucket: int) -> str:
    """Sorts by bucket, and differs between two attempts at one task."""
    return f"part-{bucket:06}-{uuid.uuid4().hex[:12]}.parquet"


def packed(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def unpacked(blobs: list[bytes]) -> pa.Table:
    return pa.concat_tables(pa.ipc.open_stream(blob).read_all() for blob in blobs)


def rows_by_bucket(buckets: NDArray[np.integer], count: int = 0) -> list[Positions]:
    """For each bucket, of at least `count`, the rising places that have it."""
    sizes = np.bincount(buckets.astype(np.intp), minlength=count)
    # On a small enough integer type, a stable sort is a radix sort.
    order = np.argsort(buckets.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return np.split(order, np.cumsum(sizes))[:-1]


def by_bucket(table: pa.Table, buckets: NDArray[np.integer]) -> Iterator[tuple[int, pa.Table]]:
    """The rows of each bucket that has any."""
    table = table.combine_chunks()  # Or each `take` would.
    for bucket, rows in enumerate(rows_by_bucket(buckets)):
        if len(rows):
            yield bucket, table.take(rows)


def spread(rows: pa.Table, buckets: int) -> Iterator[tuple[int, bytes]]:
    """Rows with a digest, in the columns `high` and `low`, so that equal ones meet."""
    for bucket, own in by_bucket(rows, (rows["high"].to_numpy() >> np.uint64(32)) % buckets):
        yield bucket, packed(own)


def repeated(rows: pa.Table, order: str) -> tuple[pa.Table, pa.Table]:
    """The rows whose digest an earlier one has, by the column `order`, and for each the first."""
    # Sorting one plain column first leaves few rows for the sort by three.
    high = np.sort(rows["high"].to_numpy())
    suspects = np.zeros(_SIEVE, bool)
    suspects[high[1:][high[1:] == high[:-1]] % _SIEVE] = True
    rows = rows.filter(suspects[(rows["high"].to_numpy() % _SIEVE).view(np.int64)])
    rows = rows.sort_by([(key, "ascending") for key in ("high", "low", order)])
    high, low = rows["high"].to_numpy(), rows["low"].to_numpy()
    again = np.zeros(len(rows), bool)
    again[1:] = (high[1:] == high[:-1]) & (low[1:] == low[:-1])
    firsts = np.maximum.accumulate(np.where(again, 0, np.arange(len(rows))))
    return rows.filter(again), rows.take(firsts[again])
