"""The Spark job that finds every sentence whose exact words have occurred earlier in the corpus."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.cluster.exchange import by_bucket, packed, part_name, repeated, spread, unpacked
from aanspark.io.storage import Location
from aanspark.kernels import digests
from aanspark.progress import Advance
from aanspark.study.output import write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import Shard
from aanspark.study.text import ShardText

if TYPE_CHECKING:
    from aanspark.cluster.tasks import Cluster

_BUCKET_TOKENS = 100_000_000


class Part(NamedTuple):
    name: str
    sentences: int
    tokens: int


def find_duplicates(
    cluster: "Cluster", shards: list[Shard], folder: Location, advance: Advance
) -> list[Part]:
    """Write one part for each shard."""
    buckets = max(cluster.cores, sum(shard.tokens for shard in shards) // _BUCKET_TOKENS)
    names = [shard.name for shard in shards]
    return cluster.run(
        list(enumerate(shards)),
        partial(_hash_sentences, buckets),
        (buckets, _later_copies),
        (len(shards), partial(_write_rows, folder, names)),
        advance=advance,
    )


def _hash_sentences(buckets: int, task: tuple[int, Shard]) -> Iterator[tuple[int, bytes]]:
    number, shard = task
    text = ShardText.load(shard)
    _, high, _, low = digests.of_words(text.types["form"], text.tokens, text.offsets).T
    columns = {
        "high": high,
        "low": low,
        "order": shard.corpus_order(text.rows),
        "shard": np.full(len(text.rows), number, np.int32),
        "row": text.rows.astype(np.int32),
        "tokens": np.diff(text.offsets).astype(np.int32),
    }
    yield from spread(pa.table(columns), buckets)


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
