"""Writing batches of sentences as shards."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from aanspark.compiled import kernel
from aanspark.corpus.sentences import WORD_CLASSES, Sentences
from aanspark.storage import Location
from aanspark.strings import StringTable
from aanspark.study.shards import SENTENCES, TYPES, shard_file

SHARD_TOKENS = 24_000_000
_SEPARATOR = pa.scalar(b"\xff")  # Never part of UTF-8 text.
_CLASS_NAMES = pa.array(WORD_CLASSES)


class ShardWriter:
    """Gathers sentences under one numbering of their types, and stores them when closed."""

    def __init__(self, root: Location, name: str) -> None:
        self.name = name
        self.sentences = self.tokens = 0
        self._root = root
        self._known = StringTable()
        self._types: list[pa.Table] = []
        self._batches: list[pa.Table] = []

    def add(self, batch: Sentences) -> None:
        used = np.flatnonzero(_is_used(batch.tokens, len(batch.types)))
        types = batch.types.take(used)
        types = types.set_column(3, "pos", _CLASS_NAMES.take(types["pos"]))
        keys = pc.binary_join_element_wise(
            *(c.cast(pa.binary()) for c in types.columns), _SEPARATOR
        )
        before = len(self._known)
        ids = self._known.add(keys)
        # Ids are given in rising order, so a type is new where it beats every id before it.
        highest = np.maximum.accumulate(np.concatenate([[before - 1], ids]))
        self._types.append(types.filter(ids > highest[:-1]))
        renumbered = np.zeros(len(batch.types), np.int32)
        renumbered[used] = ids
        tokens = pa.ListArray.from_arrays(batch.offsets, renumbered.take(batch.tokens))
        self._batches.append(pa.table({"line": batch.lines, "types": tokens}))
        self.sentences += len(batch)
        self.tokens += len(batch.tokens)

    def close(self) -> None:
        self._write(TYPES, "type", pa.concat_tables(self._types), ["tag", "pos"])
        self._write(SENTENCES, "row", pa.concat_tables(self._batches), [])

    def _write(self, kind: str, number: str, table: pa.Table, few_values: list[str]) -> None:
        shard = pa.DictionaryArray.from_arrays(np.zeros(len(table), np.int8), [self.name])
        table = table.add_column(0, number, pa.array(np.arange(len(table), dtype=np.int32)))
        table = table.add_column(0, "shard", shard)
        rising = dict.fromkeys((number, "line"), "DELTA_BINARY_PACKED")
        buffer = pa.BufferOutputStream()
        pq.write_table(
            table,
            buffer,
            compression="zstd",
            use_dictionary=["shard", *few_values],
            column_encoding=rising,
            write_statistics=["shard"],
            row_group_size=len(table),
            store_schema=False,
        )
        shard_file(self._root, kind, self.name).write_bytes(buffer.getvalue())


@kernel
def _is_used(tokens: NDArray[np.int32], types: int) -> NDArray[np.bool_]:
    used = np.zeros(types, np.bool_)
    for token in tokens:
        used[token] = True
    return used
