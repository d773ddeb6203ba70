"""Which shards may hold a lemma, told from a few kilobytes of each."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.arrays import Column, numbers, strings
from aanspark.base.kernels.compiling import uncompiled
from aanspark.base.kernels.strings import hashes
from aanspark.study.folder import opened
from aanspark.study.shards import LEMMAS, Shard, shard_file

FOR_LOOKING_UP: dict[str, Any] = {
    "row_group_size": 50_000,
    "write_statistics": True,
    "column_encoding": "DELTA_BINARY_PACKED",
}


def _marks(lemmas: Column) -> np.ndarray:
    """Stored studies hold these, so they must never change."""
    return (hashes(lemmas) >> np.uint64(33)).astype(np.int32)


def lemma_index(lemmas: Column) -> pa.Table:
    marks = np.sort(_marks(lemmas))
    return pa.table({"mark": marks[np.diff(marks, prepend=-1) > 0]})


def marks_of(lemmas: list[str]) -> list[int]:
    with uncompiled():  # Loading numba would take longer than the search.
        return np.asarray(_marks(strings(lemmas))).tolist()


def may_hold(shard: Shard, marks: list[int]) -> bool:
    """Whether it may have all those lemmas."""
    stored = shard_file(shard.root, LEMMAS, shard.name)
    if not stored.exists():
        return True
    with opened(stored) as stream:
        file = pq.ParquetFile(stream)
        groups = (file.metadata.row_group(at) for at in range(file.num_row_groups))
        lasts = [group.column(0).statistics.max for group in groups]
        places = np.searchsorted(lasts[:-1], marks).tolist()
        return all(
            mark in numbers(file.read_row_group(at, use_threads=False)["mark"])
            for mark, at in zip(marks, places, strict=True)
        )
