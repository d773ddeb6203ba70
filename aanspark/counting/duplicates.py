"""The Spark job that finds every sentence whose exact words have occurred earlier in the corpus."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from aanspark.counting.exchange import by_bucket, packed, part_name, unpacked
from aanspark.counting.text import Text, joined
from aanspark.progress import Advance
from aanspark.storage import Location
from aanspark.strings import hashes
from aanspark.study.output import write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import Shard

if TYPE_CHECKING:
    from aanspark.cluster.tasks import Cluster

_BUCKET_TOKENS = 100_000_000


def find_duplicates(
    cluster: "Cluster", shards: list[Shard], folder: Location, advance: Advance
) -> list[tuple[str, int]]:
    """Write one part for each shard, and return each part's name and number of rows."""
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
    text = Text.load(shard)
    sentences = joined(text.forms())
    # With 128 bits, ten billion sentences hold a false match by a chance of about 1 in 10^18.
    high, low = hashes(sentences, seed=1), hashes(sentences, seed=2)
    columns = {
        "high": high,
        "low": low,
        "order": shard.corpus_order(text.rows),
        "shard": np.full(len(text.rows), number, np.int32),
        "row": text.rows,
    }
    for bucket, rows in by_bucket(pa.table(columns), high % np.uint64(buckets)):
        yield bucket, packed(rows)


def _later_copies(_bucket: int, blobs: list[bytes]) -> Iterator[tuple[int, bytes]]:
    if blobs:
        rows = unpacked(blobs).sort_by([(key, "ascending") for key in ("high", "low", "order")])
        high, low = rows["high"].to_numpy(), rows["low"].to_numpy()
        copies = rows.slice(1).filter((high[1:] == high[:-1]) & (low[1:] == low[:-1]))
        for shard, own in by_bucket(copies.select(["row"]), copies["shard"].to_numpy()):
            yield shard, packed(own)


def _write_rows(
    folder: Location, names: list[str], shard: int, blobs: list[bytes]
) -> Iterator[tuple[str, int]]:
    rows = np.sort(unpacked(blobs)["row"].to_numpy()) if blobs else np.empty(0, np.int64)
    table = pa.table([pa.repeat(names[shard], len(rows)), rows], schema=TABLES["duplicates"].schema)
    name = part_name(shard)
    write_parquet(folder / name, table)
    yield name, len(rows)
