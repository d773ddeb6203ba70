"""The Spark job that counts words and phrases. Each task sums its own; only sums are shuffled."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.compiled import kernel
from aanspark.counting.exchange import by_bucket, packed, part_name, unpacked
from aanspark.counting.patterns import PATTERNS
from aanspark.counting.text import Text, group_shards
from aanspark.progress import Advance
from aanspark.storage import Location
from aanspark.strings import StringTable, hashes
from aanspark.study.output import write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import Shard

if TYPE_CHECKING:
    from aanspark.cluster.tasks import Cluster

COUNTED = ("words", *PATTERNS)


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
    lemmas = StringTable()
    found: dict[str, list[pa.Table]] = {name: [] for name in COUNTED}
    lemma_columns = {"words": ["lemma"]}
    for shard in shards:
        text = Text.load(shard)
        lemma_of_type = lemmas.add(text.types["lemma"])
        counts = _count_types(text.tokens, len(text.types))
        words = pa.table({"lemma": lemma_of_type, "pos": text.types["pos"], "count": counts})
        found["words"].append(words.filter(counts > 0))
        for name, pattern in PATTERNS.items():
            columns = pattern(text)
            lemma_columns[name] = [key for key in columns if isinstance(columns[key], np.ndarray)]
            for key in lemma_columns[name]:
                at = columns[key]
                columns[key] = pa.array(lemma_of_type.take(text.tokens.take(at)), mask=at < 0)
            once = np.ones(len(next(iter(columns.values()))), np.int64)
            found[name].append(pa.table({"count": once} | columns))
    strings = lemmas.strings().cast(pa.string())
    lemma_hashes = hashes(strings)
    for name in COUNTED:
        sums = _summed(pa.concat_tables(found.pop(name)))
        spread = np.zeros(len(sums), np.uint64)
        for key in lemma_columns[name]:
            known = sums[key].is_valid().to_numpy()
            spread = (
                spread * np.uint64(31) + lemma_hashes[sums[key].fill_null(0).to_numpy()] * known
            )
        for bucket, rows in by_bucket(sums, spread % np.uint64(buckets)):
            for key in lemma_columns[name]:
                rows = rows.set_column(rows.column_names.index(key), key, strings.take(rows[key]))
            yield bucket, (name, packed(rows))


def _summed(table: pa.Table) -> pa.Table:
    keys = [name for name in table.column_names if name != "count"]
    sums = table.group_by(keys, use_threads=False).aggregate([("count", "sum")])
    return sums.rename_columns({"count_sum": "count"})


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


@kernel
def _count_types(tokens: NDArray[np.int32], types: int) -> NDArray[np.int64]:
    counts = np.zeros(types, np.int64)
    for token in tokens:
        counts[token] += 1
    return counts
