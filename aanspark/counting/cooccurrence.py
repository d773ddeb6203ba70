"""The Spark job that counts which contexts share a sentence with each item."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.files.storage import Location
from aanspark.base.progress import Advance
from aanspark.base.spark.exchange import part_name
from aanspark.counting.examples import first_few, sightings
from aanspark.counting.frequencies import Wanted
from aanspark.counting.lookup import Lookup
from aanspark.counting.row_sums import Block, Index, Int64s, list_occurrences, merge_blocks
from aanspark.counting.tasks import cores_for, group_shards
from aanspark.phrases.matcher import Matcher
from aanspark.study.schemas import TABLES
from aanspark.study.shards import Shard
from aanspark.study.text import ShardText

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

_BUCKET_CELLS = 100_000_000
_ROW_GROUP_CELLS = 1_000_000
_CELLS_PER_OCCURRENCE = 4  # Only for sharing out the rows.


class Part(NamedTuple):
    name: str
    cells: int
    occurrences: Int64s
    """How often each of its items was met."""
    examples: list[dict[str, Any]]


def count_cooccurrences(
    cluster: "Cluster",
    shards: list[Shard],
    wanted: Wanted,
    items: pa.Table,
    contexts: pa.Table,
    folder: Location,
    partitions: int | None,
    advance: Advance,
) -> list[Part]:
    """Write the table's parts into `folder`. Each holds a range of items; they come in order."""
    tasks = group_shards(shards, cluster.cores, partitions)
    cores = cores_for(shards, cluster.cores)
    bounds = _item_ranges(items["count"].to_numpy(), len(contexts), len(tasks), cores, partitions)
    lookup = cluster.broadcast(Lookup(items, contexts))
    write = (len(bounds) - 1, partial(_write_part, folder, bounds, len(contexts)))
    try:
        return cluster.run(
            tasks,
            lambda task: _count_shards(wanted, lookup.value, bounds, task),
            write,
            advance=advance,
        )
    finally:
        lookup.unpersist()


def _item_ranges(
    counts: Int64s, contexts: int, tasks: int, cores: int, partitions: int | None
) -> Int64s:
    """Bounds between ranges of items that will take about equal work to merge and write."""
    cells = counts * _CELLS_PER_OCCURRENCE
    shuffled, written = np.minimum(cells, contexts * tasks), np.minimum(cells, contexts)
    work = np.cumsum(shuffled + 8 * written + contexts / 8)
    buckets = partitions or cores * math.ceil(shuffled.sum() / (cores * _BUCKET_CELLS) + 1e-9)
    inner = np.searchsorted(work, work[-1:] * np.arange(1, buckets) / buckets) if len(work) else []
    return np.concatenate([[0], inner, [len(counts)]]).astype(np.int64)


def _count_shards(
    wanted: Wanted, lookup: Lookup, bounds: Int64s, shards: list[Shard]
) -> Iterator[tuple[int, Any]]:
    occurrences = []
    seen: list[dict[str, Any]] = []
    rules = {kind: wanted.patterns[kind].rule for kind in lookup.phrases}
    for shard in shards:
        text = ShardText.load(shard)
        words, matcher = lookup.words_in(text), Matcher(text, wanted.language, rules.values())
        items, starts = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        for kind, rule in rules.items():
            ids, uses = lookup.phrases_in(text, words, kind, matcher.find(rule))
            items.append(ids)
            starts.append(uses.start)
            if (kept := lookup.is_kept[ids]).any():
                seen = sightings(text, ids[kept], uses.at(kept), seen)
        occurrences.append(
            list_occurrences(
                text.tokens,
                text.offsets,
                lookup.item_of(words),
                lookup.context_of(words),
                np.concatenate(items),
                text.sentence_of(np.concatenate(starts)),
                lookup.contexts,
            )
        )
        del text, matcher
    index = Index(occurrences, lookup.items)
    for bucket, (start, stop) in enumerate(pairwise(bounds)):
        yield bucket, index.counts[start:stop].copy()
        yield bucket, [row for row in seen if start <= row["id"] < stop]
        for block in index.blocks(int(start), int(stop), lookup.own_contexts, lookup.contexts):
            yield bucket, block


def _write_part(
    folder: Location, bounds: Int64s, contexts: int, bucket: int, values: list[Any]
) -> Iterator[Part]:
    blocks = [value for value in values if isinstance(value, Block)]
    seen = [row for value in values if isinstance(value, list) for row in value]
    occurrences = np.sum([value for value in values if isinstance(value, np.ndarray)], axis=0)
    name, schema = part_name(bucket), TABLES["cooccurrence"].schema
    options = {
        "compression": "zstd",
        "use_dictionary": ["count"],
        "column_encoding": dict.fromkeys(["item_id", "context_id"], "DELTA_BINARY_PACKED"),
        "write_statistics": ["item_id"],
    }
    total = 0
    with (folder / name).create() as stream, pq.ParquetWriter(stream, schema, **options) as writer:
        cells = merge_blocks(blocks, int(bounds[bucket]), int(bounds[bucket + 1]), contexts)
        for group in _row_groups(pa.table(list(columns), schema=schema) for columns in cells):
            writer.write_table(group, row_group_size=len(group))
            total += len(group)
    yield Part(name, total, occurrences, first_few(seen))


def _row_groups(pieces: Iterator[pa.Table]) -> Iterator[pa.Table]:
    waiting, size = [], 0
    for piece in pieces:
        waiting.append(piece)
        size += len(piece)
        if size >= _ROW_GROUP_CELLS:
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
    if size:
        yield pa.concat_tables(waiting)
