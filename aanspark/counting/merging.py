"""Carry each task's sums through the shuffle, and merge them into the frequency tables.

Before the shuffle, `make_packets` assigns each row to a bucket by a hash of its key, so that the
same key from every task reaches the same bucket. After it, `BucketMerger` adds up equal keys and
writes them.

Keys stay integers throughout, because strings would cost far more to send and to compare. Each task
has its own ids for strings, so a packet also lists the strings that its rows use, once each, and
the bucket translates the packet's ids to its own.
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
from aanspark.counting.sums import Ids, SummedRows
from aanspark.study.schemas.table import SUMS

_ROW_GROUP = 1_000_000
_COUNT_CAP = 2**16 - 1


class Packet(NamedTuple):
    """All that one task sends to one bucket."""

    strings: bytes
    """A packed table of the strings that the keys use. A string's id is its row in that table."""
    tables: dict[str, tuple[bytes, Ids, Positions]]
    """For each frequency table, the fields of `SummedRows`, with keys and sums packed together."""


def key_names(schema: pa.Schema) -> list[str]:
    """Return the columns of a frequency table that make up its key, in order."""
    return [name for name in schema.names if name not in SUMS]


def intern_strings(table: StringTable, values: pa.Array | pa.ChunkedArray) -> Ids:
    """Map strings to ids. A trailing -1 is appended, so that index -1 (null) maps to -1."""
    return np.append(table.add(values), np.int32(-1))


def make_packets(
    strings: pa.Array, tables: dict[str, SummedRows], buckets: int
) -> Iterator[Packet]:
    """Split a task's sums into one packet for each bucket. Keys are indices into `strings`."""
    string_hashes = np.append(hashes(strings), np.uint64(0))  # The last is the hash of null.
    partitions = {name: _partition(rows, string_hashes, buckets) for name, rows in tables.items()}
    renumbering = _Renumbering(strings)
    for _ in range(buckets):
        packed_tables = {}
        for name, partition in partitions.items():
            rows = next(partition)
            columns = [renumbering.apply(column) for column in rows.keys.T]
            columns += list(np.ascontiguousarray(rows.sums.T))
            table = pa.table(columns, names=[str(n) for n in range(len(columns))])
            packed_tables[name] = packed(table), rows.split_rows, rows.split_documents
        yield Packet(packed(pa.table({"strings": renumbering.finish()})), packed_tables)


def _partition(
    rows: SummedRows, string_hashes: NDArray[np.uint64], buckets: int
) -> Iterator[SummedRows]:
    """Yield the rows of each bucket in turn.

    The bucket depends on a hash of the key's strings and not of their ids, which differ by task.
    """
    key_hashes = np.zeros(len(rows.keys), np.uint64)
    for column in rows.keys.T:
        key_hashes = key_hashes * np.uint64(31) + string_hashes.take(column)
    # Scale the top 32 bits to the number of buckets, which is faster than a remainder.
    bucket_of_row = ((key_hashes >> 32) * np.uint64(buckets)) >> 32
    bucket_rows = rows_by_bucket(bucket_of_row, buckets)
    bucket_splits = rows_by_bucket(bucket_of_row[rows.split_rows], buckets)
    del key_hashes, bucket_of_row
    for members, splits in zip(bucket_rows, bucket_splits, strict=True):
        yield SummedRows(
            rows.keys.take(members, 0),
            rows.sums.take(members, 0),
            np.searchsorted(members, rows.split_rows[splits]).astype(np.int32),
            rows.split_documents[splits],
        )


class _Renumbering:
    """Gives new ids, counting from 0, to just those strings that some columns use.

    Call `apply` for each column and then `finish`. The work depends on the size of the columns
    and not on the number of all strings, so one object can be reused for many small batches.
    """

    def __init__(self, strings: pa.Array) -> None:
        self._strings, self._size = strings, 0
        self._new_ids, self._old_ids = np.zeros((2, len(strings) + 1), np.int32)

    def apply(self, column: Ids) -> Ids:
        """Return the column with new ids in place of the old."""
        column = column.copy()
        self._size = _renumber(column, self._new_ids, self._old_ids, self._size)
        return column

    def finish(self) -> pa.Array:
        """Return the strings in order of their new ids, and start numbering from 0 again."""
        used, self._size = self._old_ids[: self._size], 0
        self._new_ids[used] = 0
        return self._strings.take(used)


@kernel
def _renumber(column: Ids, new_ids: Ids, old_ids: Ids, size: int) -> int:
    """Replace the ids in `column`, except for -1, and return how many new ids are in use.

    `new_ids` has each string's new id plus one, or 0 if it has none. `old_ids[:size]` maps back.
    """
    for row in range(len(column)):
        string = column[row]
        if string >= 0:
            if not new_ids[string]:
                old_ids[size], size = string, size + 1
                new_ids[string] = size
            column[row] = new_ids[string] - 1
    return size


class BucketMerger:
    """Adds up the packets that reached one bucket, and writes its part of each frequency table."""

    def __init__(self, packets: Sequence[Packet]) -> None:
        strings, self._packets = StringTable(), packets
        self._string_ids = [
            intern_strings(strings, unpacked([packet.strings])["strings"]) for packet in packets
        ]
        """For each packet, the map from its string ids to the bucket's."""
        self._renumbering = _Renumbering(strings.strings().cast(pa.string()))

    def write(self, name: str, schema: pa.Schema, file: Location) -> tuple[int, int]:
        """Write one table, commonest rows first. Return its number of rows and its total count."""
        key_fields = [schema.field(column) for column in key_names(schema)]
        keys, sums = self._sum_table(name, len(key_fields))
        order = _descending_order(sums["count"])
        # Strings are written from dictionaries, which is fast. Arrow's own schema is not stored,
        # so that readers still get plain strings.
        coded = pa.schema(field.with_type(_as_dictionary(field.type)) for field in schema)
        options = {"compression": "zstd", "store_schema": False, "write_statistics": list(SUMS)}
        with file.create() as stream, pq.ParquetWriter(stream, coded, **options) as writer:
            for start in range(0, max(len(order), 1), _ROW_GROUP):
                rows = order[start : start + _ROW_GROUP]
                columns = {name: values.take(rows) for name, values in sums.items()}
                for field, ids in zip(key_fields, keys.take(rows, 0).T, strict=True):
                    columns[field.name] = self._key_column(ids, field.type)
                writer.write_table(pa.table(columns, schema=coded))
        return len(order), int(sums["count"].sum())

    def _sum_table(self, name: str, key_width: int) -> tuple[Ids, Mapping[str, Positions]]:
        """Return a table's distinct keys, and each of `SUMS` added up over all packets.

        A key is a row of `key_width` string ids. Each packet numbers its strings in its own way, so
        its keys are first translated to the shared ids. A packet's counts of documents leave out
        those that go on in another shard. It lists them with their keys instead.
        """
        keys, partial_sums, splits = StringTable(), [], []
        for packet, string_ids in zip(self._packets, self._string_ids, strict=True):
            blob, split_rows, split_documents = packet.tables[name]
            columns = [numbers(column) for column in unpacked([blob]).columns]
            key_ids = keys.add_rows([string_ids.take(column) for column in columns[:key_width]])
            partial_sums.append((key_ids, columns[key_width:]))
            splits.append(np.stack([key_ids[split_rows], split_documents]))
        sums = {name: np.zeros(len(keys), np.int64) for name in SUMS}
        for key_ids, columns in partial_sums:
            for total, column in zip(sums.values(), columns, strict=True):
                total[key_ids] += column  # This is safe, because no packet has a key twice.

        # A document that is split between shards counts once for each key.
        split_keys, documents = np.hstack(splits)
        order = np.lexsort((documents, split_keys))
        is_new = np.diff(np.stack([split_keys[order], documents[order]]), prepend=-1).any(axis=0)
        sums["documents"] += np.bincount(split_keys[order[is_new]], minlength=len(keys))
        return keys.rows(key_width), sums

    def _key_column(self, string_ids: Ids, data_type: pa.DataType) -> pa.Array:
        """Return a column of strings as a dictionary, or parse it into numbers or booleans."""
        codes = self._renumbering.apply(string_ids)
        indices, values = pa.array(codes, mask=codes < 0), self._renumbering.finish()
        if data_type == pa.string():
            return pa.DictionaryArray.from_arrays(indices, values, safe=False)
        return values.cast(data_type).take(indices)


def _as_dictionary(data_type: pa.DataType) -> pa.DataType:
    return pa.dictionary(pa.int32(), data_type) if data_type == pa.string() else data_type


def _descending_order(counts: Positions) -> Positions:
    """Return a stable order from the largest count to the smallest.

    numpy sorts 16-bit integers by radix sort, which is much faster than its usual sort. So counts
    are capped to 16 bits, and the few that reach the cap are sorted again.
    """
    order = np.argsort(~np.minimum(counts, _COUNT_CAP).astype(np.uint16), kind="stable")
    capped = order[: np.count_nonzero(counts >= _COUNT_CAP)]
    capped[:] = capped[np.argsort(-counts[capped], kind="stable")]
    return order
