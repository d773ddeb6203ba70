"""The sums of several tasks on their way through the shuffle, and into a frequency table.

Strings stay numbers throughout. A bucket gets each string that its rows use once from each task.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from aanspark.base.arrays import Positions, numbers
from aanspark.base.files.storage import Location
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.strings import StringTable, hashes
from aanspark.base.spark.exchange import packed, rows_by_bucket, unpacked
from aanspark.counting.sums import Ids, Rows
from aanspark.study.schemas.table import SUMS

_ROW_GROUP = 1_000_000
_USUAL_COUNT = 2**16 - 1


class Packet(NamedTuple):
    """What one task sends to one bucket."""

    strings: bytes
    tables: dict[str, tuple[bytes, Ids, Positions]]
    """`Rows`, with the keys and sums packed."""


def key_names(schema: pa.Schema) -> list[str]:
    """The columns of a frequency table that make up a key, in the key's order."""
    return [name for name in schema.names if name not in SUMS]


def numbered(table: StringTable, values: pa.Array | pa.ChunkedArray) -> Ids:
    """The place after the last answers for -1, which is null."""
    return np.append(table.add(values), np.int32(-1))


def packets(strings: pa.Array, tables: dict[str, Rows], buckets: int) -> Iterator[Packet]:
    """One for each bucket, so that equal keys meet. Keys are places in `strings`, or -1."""
    string_hashes = np.append(hashes(strings), np.uint64(0))
    shares = {name: _by_bucket(rows, string_hashes, buckets) for name, rows in tables.items()}
    renumbering = _Renumbering(strings)
    for _ in range(buckets):
        own = {}
        for name, share in shares.items():
            keys, sums, shared, documents = next(share)
            columns = [*map(renumbering, keys.T), *np.ascontiguousarray(sums.T)]
            table = pa.table(columns, names=[str(n) for n in range(len(columns))])
            own[name] = packed(table), shared, documents
        yield Packet(packed(pa.table({"strings": renumbering.finish()})), own)


def _by_bucket(rows: Rows, string_hashes: NDArray[np.uint64], buckets: int) -> Iterator[Rows]:
    spread = np.zeros(len(rows.keys), np.uint64)
    for column in rows.keys.T:
        spread = spread * np.uint64(31) + string_hashes.take(column)
    bucket = (spread >> 32) * np.uint64(buckets) >> 32
    places = [rows_by_bucket(own, buckets) for own in (bucket, bucket[rows.shared])]
    del spread, bucket
    for own, some in zip(*places, strict=True):
        shared = np.searchsorted(own, rows.shared[some]).astype(np.int32)
        yield Rows(rows.keys.take(own, 0), rows.sums.take(own, 0), shared, rows.documents[some])


class _Renumbering:
    """Numbers from 0 for those of many strings that some columns use."""

    def __init__(self, strings: pa.Array) -> None:
        self._strings, self._size = strings, 0
        self._new, self._old = np.zeros((2, len(strings) + 1), np.int32)

    def __call__(self, column: Ids) -> Ids:
        column = column.copy()
        self._size = _renumber(column, self._new, self._old, self._size)
        return column

    def finish(self) -> pa.Array:
        """The strings that were used. Numbers then start again."""
        used, self._size = self._old[: self._size], 0
        self._new[used] = 0
        return self._strings.take(used)


@kernel
def _renumber(column: Ids, new: Ids, old: Ids, size: int) -> int:
    """`new` has each string's number plus one, and `old` each number's string. -1 stays."""
    for row in range(len(column)):
        string = column[row]
        if string >= 0:
            if not new[string]:
                old[size], size = string, size + 1
                new[string] = size
            column[row] = new[string] - 1
    return size


class Merged:
    """A bucket's share of every table."""

    def __init__(self, arrived: Sequence[Packet]) -> None:
        table, self._arrived = StringTable(), arrived
        self._ids = [numbered(table, unpacked([own.strings])["strings"]) for own in arrived]
        self._renumbering = _Renumbering(table.strings().cast(pa.string()))

    def write(self, name: str, schema: pa.Schema, file: Location) -> tuple[int, int]:
        """The commonest rows first. Returns how many there are, and the sum of their counts."""
        keyed = list(map(schema.field, key_names(schema)))
        keys, sums = self._summed(name, len(keyed))
        order = _falling(sums["count"])
        # Without Arrow's own schema, readers take a dictionary's column for plain strings.
        coded = pa.schema(f.with_type(_coded(f.type)) for f in schema)
        options = {"compression": "zstd", "store_schema": False, "write_statistics": list(SUMS)}
        with file.create() as stream, pq.ParquetWriter(stream, coded, **options) as writer:
            for start in range(0, max(len(order), 1), _ROW_GROUP):
                rows = order[start : start + _ROW_GROUP]
                columns = {name: values.take(rows) for name, values in sums.items()}
                for field, ids in zip(keyed, keys.take(rows, 0).T, strict=True):
                    columns[field.name] = self._column(ids, field.type)
                writer.write_table(pa.table(columns, schema=coded))
        return len(order), int(sums["count"].sum())

    def _summed(self, name: str, width: int) -> tuple[Ids, Mapping[str, Positions]]:
        table, places, values, shared = StringTable(), [], [], []
        for packet, ids in zip(self._arrived, self._ids, strict=True):
            blob, rows, documents = packet.tables[name]
            columns = [numbers(column) for column in unpacked([blob]).columns]
            places.append(table.add_rows([ids.take(column) for column in columns[:width]]))
            values.append(columns[width:])
            shared.append(np.stack([places[-1][rows], documents]))
        sums = {name: np.zeros(len(table), np.int64) for name in SUMS}
        for own, columns in zip(places, values, strict=True):
            for total, column in zip(sums.values(), columns, strict=True):
                total[own] += column  # No task has a key twice.
        keys, documents = np.hstack(shared)
        order = np.lexsort((documents, keys))
        is_new = np.diff(np.stack([keys[order], documents[order]]), prepend=-1).any(axis=0)
        sums["documents"] += np.bincount(keys[order[is_new]], minlength=len(table))
        return table.rows(width), sums

    def _column(self, ids: Ids, kind: pa.DataType) -> pa.Array:
        places = self._renumbering(ids)
        places, values = pa.array(places, mask=places < 0), self._renumbering.finish()
        if kind == pa.string():
            return pa.DictionaryArray.from_arrays(places, values, safe=False)
        return values.cast(kind).take(places)


def _coded(kind: pa.DataType) -> pa.DataType:
    return pa.dictionary(pa.int32(), kind) if kind == pa.string() else kind


def _falling(counts: Positions) -> Positions:
    """A radix sort, and a slower one for the few counts that are too large for it."""
    order = np.argsort(~np.minimum(counts, _USUAL_COUNT).astype(np.uint16), kind="stable")
    top = order[: np.count_nonzero(counts >= _USUAL_COUNT)]
    top[:] = top[np.argsort(-counts[top], kind="stable")]
    return order
