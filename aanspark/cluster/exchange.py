"""Tables on their way through a shuffle, and out of it into a study."""

import uuid
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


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


def by_bucket(table: pa.Table, buckets: NDArray[np.integer]) -> Iterator[tuple[int, pa.Table]]:
    """The rows of each bucket that has any."""
    if len(table):
        sizes = np.bincount(buckets.astype(np.intp))
        # On a small enough integer type, a stable sort is a radix sort.
        table = table.take(
            np.argsort(buckets.astype(np.min_scalar_type(len(sizes))), kind="stable")
        )
        for bucket, (size, end) in enumerate(zip(sizes, np.cumsum(sizes), strict=True)):
            if size:
                yield bucket, table.slice(end - size, size)
