"""The Spark job that counts words and phrases. Each task sums its own; only sums are shuffled."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.cluster.exchange import by_bucket, packed, part_name, unpacked
from aanspark.counting.patterns import PATTERNS
from aanspark.counting.tally import SUMS, Tally
from aanspark.counting.text import Text, group_shards
from aanspark.io.storage import Location
from aanspark.kernels.strings import StringTable, hashes
from aanspark.progress import Advance
from aanspark.study.output import write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import Shard

if TYPE_CHECKING:
    from aanspark.cluster.tasks import Cluster

COUNTED = tuple(PATTERNS)


class Part(NamedTuple):
    table: str
    name: str
    rows: int
    total: int


def count_frequencies(
    cluster: "Cluster",
    shards: list[Shard],
    folders: dict[str, Location],
    partitions: int | None,
    advance: Advance,
) -> list[Part]:
    """Write the parts of each table of `COUNTED` into its folder."""
    tasks = group_shards(shards, cluster.cores, partitions)
    buckets = partitions or len(tasks)
    write = (buckets, partial(_write_sums, folders))
    return cluster.run(tasks, partial(_count_shards, buckets), write, advance=advance)


def _count_shards(buckets: int, shards: list[Shard]) -> Iterator[tuple[int, tuple[str, bytes]]]:
    table, tallies, names = StringTable(), {name: Tally() for name in PATTERNS}, {}
    for shard in shards:
        text = Text.load(shard)
        lemmas = np.append(table.add(text.lemmas), np.int32(-1))
        for name, pattern in PATTERNS.items():
            uses = pattern(text)
            names[name] = list(uses.columns)
            keys = [
                (lemmas if values is text.lemmas else np.append(table.add(values), np.int32(-1)))[
                    rows
                ]
                for values, rows in uses.columns.values()
            ]
            tallies[name].add(np.column_stack(keys), uses, text)
    strings = table.strings().cast(pa.string())
    string_hashes = np.append(hashes(strings), np.uint64(0))
    for name, columns in names.items():
        ids, sums = tallies.pop(name).rows(len(columns))
        spread = np.zeros(len(ids), np.uint64)
        for column in ids.T:
            spread = spread * np.uint64(31) + string_hashes[column]
        numbered = {key: pa.array(at, mask=at < 0) for key, at in zip(columns, ids.T, strict=True)}
        for bucket, part in by_bucket(pa.table(numbered | sums), spread % np.uint64(buckets)):
            for place, key in enumerate(columns):
                part = part.set_column(place, key, strings.take(part[key]))
            yield bucket, (name, packed(part))


def _summed(table: pa.Table) -> pa.Table:
    keys = [name for name in table.column_names if name not in SUMS]
    sums = table.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in SUMS])
    return sums.rename_columns({f"{name}_sum": name for name in SUMS})


def _write_sums(
    folders: dict[str, Location], bucket: int, values: list[tuple[str, bytes]]
) -> Iterator[Part]:
    for name in COUNTED:
        schema = TABLES[name].schema
        blobs = [blob for table, blob in values if table == name]
        sums = _summed(unpacked(blobs)) if blobs else schema.empty_table()
        sums = sums.select(schema.names).cast(schema)
        part = Part(name, part_name(bucket), len(sums), pc.sum(sums["count"], min_count=0).as_py())
        write_parquet(folders[name] / part.name, sums.sort_by([("count", "descending")]))
        yield part
