"""An index of the lemmas in each shard, which lets a search skip most shards.

The index is a sorted list of *marks*, which are 31-bit hashes of the lemmas. A look-up reads a few
kilobytes. Two lemmas may share a mark, so a hit means only that the shard may hold the lemma.

The index serves word forms too, because the table `forms` says which lemmas a form can have.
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
    """Return the marks of a few lemmas, for `marks_held`."""
    with uncompiled():  # Loading numba would take longer than the search.
        return np.asarray(_marks(strings(lemmas))).tolist()


def marks_held(shard: Shard, marks: list[int]) -> set[int]:
    """Return those of the marks that the shard's index has. It lacks the lemmas of the others.

    A shard that has no index (see `migrations`) may hold any lemma.
    """
    index_file = shard_file(shard.root, LEMMAS, shard.name)
    if not index_file.exists():
        return set(marks)
    with opened(index_file) as stream:
        file = pq.ParquetFile(stream)
        # The marks are sorted, so each can lie in only one row group. Only those are read.
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        highest_marks = [group.column(0).statistics.max for group in groups]
        wanted_groups = sorted(set(np.searchsorted(highest_marks[:-1], marks).tolist()))
        stored = numbers(file.read_row_groups(wanted_groups, use_threads=False)["mark"])
    nearest = stored[np.searchsorted(stored[:-1], np.array(marks, stored.dtype))]
    return set(marks).intersection(nearest.tolist())
