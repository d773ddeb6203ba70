"""An index of the lemmas in each shard, which lets a search skip most shards.

The index is a sorted list of *marks*, which are 31-bit hashes of the lemmas. A look-up reads a few
kilobytes. Two lemmas may share a mark, so a hit means only that the shard may hold the lemma.
"""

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
"""The Parquet options for writing an index, so that a look-up needs only one small row group."""


def _marks(lemmas: Column) -> np.ndarray:
    """Return each lemma's mark. Stored studies hold these, so the hash must never change."""
    return (hashes(lemmas) >> np.uint64(33)).astype(np.int32)


def lemma_index(lemmas: Column) -> pa.Table:
    """Return the index of a shard that has these lemmas: their distinct marks, sorted."""
    marks = np.sort(_marks(lemmas))
    return pa.table({"mark": marks[np.diff(marks, prepend=-1) > 0]})


def marks_of(lemmas: list[str]) -> list[int]:
    """Return the marks of a few lemmas, for `may_hold`."""
    with uncompiled():  # Loading numba would take longer than the search.
        return np.asarray(_marks(strings(lemmas))).tolist()


def may_hold(shard: Shard, marks: list[int]) -> bool:
    """Return False if the shard certainly lacks one of the lemmas that have these marks.

    A shard that has no index (see `migrations`) may hold any lemma.
    """
    index_file = shard_file(shard.root, LEMMAS, shard.name)
    if not index_file.exists():
        return True
    with opened(index_file) as stream:
        file = pq.ParquetFile(stream)
        # The marks are sorted, so each can lie in only one row group. Only that one is read.
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        highest_marks = [group.column(0).statistics.max for group in groups]
        group_of_mark = np.searchsorted(highest_marks[:-1], marks).tolist()
        return all(
            mark in numbers(file.read_row_group(group, use_threads=False)["mark"])
            for mark, group in zip(marks, group_of_mark, strict=True)
        )
