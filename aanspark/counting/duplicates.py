"""The Spark job that finds every sentence whose exact words have occurred earlier in the corpus."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.files.storage import Location
from aanspark.base.progress import Advance
from aanspark.base.spark.exchange import by_bucket, packed, part_name, repeated, spread, unpacked
from aanspark.counting.tasks import cores_for
from aanspark.study.output import write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import SENTENCES, Shard, read_file, shard_file
from aanspark.study.text import documents_of

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

_BUCKET_TOKENS = 100_000_000


class Part(NamedTuple):
    name: str
    sentences: int
    tokens: int


def find_duplicates(
    cluster: "Cluster", shards: list[Shard], folder: Location, advance: Advance
) -> list[Part]:
    """Write one part for each shard."""
    buckets = max(
        cores_for(shards, cluster.cores), sum(shard.tokens for shard in shards) // _BUCKET_TOKENS
    )
    names = [shard.name for shard in shards]
    return cluster.run(
        list(enumerate(shards)),
        partial(_spread_digests, buckets),
        (buckets, _later_copies),
        (len(shards), partial(_write_rows, folder, names)),
        advance=advance,
    )


def _spread_digests(buckets: int, task: tuple[int, Shard]) -> Iterator[tuple[int, bytes]]:
    number, shard = task
    stored = read_file(shard_file(shard.root, SENTENCES, shard.name), ["start", "high", "low"])
    rows = np.arange(len(stored))
    columns = {
        "high": stored["high"],
        "low": stored["low"],
        "order": shard.corpus_order(rows),
        "shard": np.full(len(rows), number, np.int32),
        "row": rows.astype(np.int32),
        "tokens": np.diff(stored["start"].to_numpy(), append=shard.tokens).astype(np.int32),
    }
    yield from spread(pa.table(columns).filter(documents_of(shard, len(rows))[0] >= 0), buckets)


def _later_copies(_bucket: int, blobs: list[bytes]) -> Iterator[tuple[int, bytes]]:
    if blobs:
        copies, _ = repeated(unpacked(blobs), "order")
        for shard, own in by_bucket(copies.select(["row", "tokens"]), copies["shard"].to_numpy()):
            yield shard, packed(own)


def _write_rows(
    folder: Location, names: list[str], shard: int, blobs: list[bytes]
) -> Iterator[Part]:
    rows, tokens = np.asarray(unpacked(blobs)).T if blobs else np.empty((2, 0), np.int64)
    columns = [pa.repeat(names[shard], len(rows)), np.sort(rows)]
    part = Part(part_name(shard), len(rows), int(tokens.sum()))
    write_parquet(folder / part.name, pa.table(columns, schema=TABLES["duplicates"].schema))
    yield part
