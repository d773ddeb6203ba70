"""Writing batches of sentences as shards."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from aanspark.io.storage import Location
from aanspark.kernels.compiling import kernel
from aanspark.kernels.strings import StringTable
from aanspark.language.sentences import WORD_CLASSES, Sentences
from aanspark.study.shards import SENTENCES, TOKENS, TYPES, shard_file

SHARD_TOKENS = 24_000_000
_SEPARATOR = pa.scalar(b"\xff")  # Never part of UTF-8 text.
_TOKEN_SCHEMA = pa.schema([pa.field("type", pa.int32(), nullable=False)])
_CLASS_NAMES = pa.array(WORD_CLASSES)


class ShardWriter:
    """Gathers sentences under one numbering of their types, and stores them when closed."""

    def __init__(self, root: Location, name: str) -> None:
        self.name = name
        self.sentences = self.tokens = 0
        self._root = root
        self._known = StringTable()
        self._types: list[pa.Table] = []
        self._tokens: list[NDArray[np.int32]] = []
        self._sentences: list[pa.Table] = []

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
        self._tokens.append(renumbered.take(batch.tokens))
        starts = batch.offsets[:-1] + self.tokens
        self._sentences.append(pa.table({"start": starts, "line": batch.lines}))
        self.sentences += len(batch)
        self.tokens += len(batch.tokens)

    def close(self) -> None:
        tokens = pa.table([pa.chunked_array(self._tokens)], schema=_TOKEN_SCHEMA)
        self._write(TOKENS, tokens, column_encoding="BYTE_STREAM_SPLIT")
        self._write(TYPES, pa.concat_tables(self._types), use_dictionary=["tag", "pos"])
        self._write(
            SENTENCES, pa.concat_tables(self._sentences), column_encoding="DELTA_BINARY_PACKED"
        )

    def _write(self, kind: str, table: pa.Table, **encoding: Any) -> None:
        buffer = pa.BufferOutputStream()
        options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
        pq.write_table(table, buffer, row_group_size=len(table), **options | encoding)
        shard_file(self._root, kind, self.name).write_bytes(buffer.getvalue())


@kernel
def _is_used(tokens: NDArray[np.int32], types: int) -> NDArray[np.bool_]:
    used = np.zeros(types, np.bool_)
    for token in tokens:
        used[token] = True
    return used
