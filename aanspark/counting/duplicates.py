"""The Spark job that finds every sentence whose exact words have occurred earlier in the corpus.

Each sentence was stored with a digest (a hash) of its words, in the columns `high` and `low`. A
first shuffle brings equal digests together, and all but the earliest of each are repeats. A second
shuffle returns the repeats to their shards, so that each shard gets one file that lists them.
"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.files.storage import Location
from aanspark.base.progress import Advance
from aanspark.base.spark.exchange import by_bucket, part_name, repeated, spread
from aanspark.counting.tasks import cores_for
from aanspark.study.output import write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import SENTENCES, Shard, read_file, shard_file
from aanspark.study.text import documents_of

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

_BUCKET_TOKENS = 100_000_000
"""A bucket gets the digests of about this many tokens, which bounds its memory."""


class DuplicatesPart(NamedTuple):
    """One written file of the table `duplicates`, with the amount of repeated text that it
    lists."""

    name: str
    sentences: int
    tokens: int


def find_duplicates(
    cluster: "Cluster", shards: list[Shard], folder: Location, advance: Advance
) -> list[DuplicatesPart]:
    """Write one part of `duplicates` for each shard into `folder`, and return them in order."""
    buckets = max(
        cores_for(shards, cluster.cores), sum(shard.tokens for shard in shards) // _BUCKET_TOKENS
    )
    names = [shard.name for shard in shards]
    return cluster.run(
        list(enumerate(shards)),
        partial(_spread_digests, buckets),
        (buckets, _find_later_copies),
        (len(shards), partial(_write_rows, folder, names)),
        advance=advance,
    )


def _spread_digests(buckets: int, task: tuple[int, Shard]) -> Iterator[tuple[int, pa.Table]]:
    """Send the digest and the place of each sentence of one shard to the digest's bucket."""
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
    documents, _ = documents_of(shard, len(rows))
    is_counted = documents >= 0  # A document that is a copy of another is left out already.
    table = pa.table(columns)
    yield from spread(table if is_counted.all() else table.filter(is_counted), buckets)


def _find_later_copies(_bucket: int, pieces: list[pa.Table]) -> Iterator[tuple[int, pa.Table]]:
    """Find the repeats among one bucket's digests, and send each to the bucket of its shard."""
    if pieces:
        copies, _ = repeated(pa.concat_tables(pieces), "order")
        yield from by_bucket(copies.select(["row", "tokens"]), copies["shard"].to_numpy())


def _write_rows(
    folder: Location, names: list[str], shard: int, pieces: list[pa.Table]
) -> Iterator[DuplicatesPart]:
    """Write the sorted rows of one shard's repeated sentences."""
    rows, tokens = np.asarray(pa.concat_tables(pieces)).T if pieces else np.empty((2, 0), np.int64)
    columns = [pa.repeat(names[shard], len(rows)), np.sort(rows)]
    part = DuplicatesPart(part_name(shard), len(rows), int(tokens.sum()))
    write_parquet(folder / part.name, pa.table(columns, schema=TABLES["duplicates"].schema))
    yield part
