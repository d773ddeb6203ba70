"""The Spark job that reads corpus files into shards.

Each task reads some pieces of files, writes shards, and finally writes a receipt. A job that is
repeated after an interruption takes the receipts as checkpoints, and reads only the other pieces.
"""

import uuid
from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from aanspark.base.errors import InputError
from aanspark.base.files.compression import Unpacking
from aanspark.base.files.storage import Location
from aanspark.base.progress import Advance
from aanspark.corpus.formats.raw import tagger_of
from aanspark.corpus.listing import changed
from aanspark.corpus.planning import Piece, plan_tasks
from aanspark.corpus.reading import read
from aanspark.corpus.sharding import Segment, ShardWriter
from aanspark.corpus.source import Remarks, Source
from aanspark.language.loading import tagger_model
from aanspark.study.shards import CORPUS, RECEIPTS, STRETCHES, stored_shards

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster


class PieceRead(BaseModel):
    """The result of reading one piece of a file. Line numbers count from the piece's start."""

    piece: Piece
    segments: list[Segment] = Field(default=[], alias="runs")
    """Receipts store these under the key `runs`."""
    malformed: list[tuple[int, str]] = []
    lines: int = 0
    remarks: Remarks = Remarks()


class Receipt(BaseModel):
    """The record of a finished task. It is written last, after all the task's shards."""

    results: list[PieceRead]


def tokenize(
    cluster: "Cluster",
    sources: dict[str, Source],
    root: Location,
    results: list[PieceRead],
    partitions: int | None,
    advance: Advance,
) -> list[PieceRead]:
    """Read all that the earlier `results` leave unread, and return every result in corpus order.

    `sources` maps each file's key to its source. The returned pieces cover each file exactly once.
    """
    tasks = plan_tasks(sources, [result.piece for result in results], cluster.cores, partitions)
    work = [[(piece, sources[piece.key]) for piece in task] for task in tasks]
    model = None
    for source in sources.values():
        if source.is_raw and source.language.tagger_file:
            model = cluster.broadcast(tagger_model(source.language))
            break
    for receipt in cluster.map(partial(_read_pieces, root, model), work, advance):
        results = results + receipt.results
    if model:
        model.unpersist()
    order = {key: position for position, key in enumerate(sources)}
    return sorted(results, key=lambda result: (order[result.piece.key], result.piece.start))


def earlier_results(sources: dict[str, Source], root: Location) -> list[PieceRead]:
    """Return the results of earlier attempts that can be used again.

    A receipt counts only if all its corpus files are unchanged, its shards are still stored, and it
    overlaps no receipt that was already accepted. A task that ran twice has left two receipts.
    """
    results: list[PieceRead] = []
    accepted: dict[str, list[tuple[int, int]]] = {key: [] for key in sources}

    stored, with_stretches = stored_shards(root), stored_shards(root, [STRETCHES])

    def is_stored(segment: Segment) -> bool:
        return segment.shard in with_stretches and (segment.shard in stored or not segment.tokens)

    def is_wanted(result: PieceRead) -> bool:
        piece = result.piece
        if piece.key not in accepted or not all(map(is_stored, result.segments)):
            return False
        ranges = accepted[piece.key]
        index = bisect_left(ranges, (piece.start, piece.end))
        return not any(
            (start, end) == (piece.start, piece.end) or (start < piece.end and piece.start < end)
            for start, end in ranges[max(index - 1, 0) : index + 1]
        )

    for file in (root / CORPUS / RECEIPTS).children():
        if file.name.endswith(".json"):
            try:
                receipt = Receipt.model_validate_json(file.read_bytes())
            except ValidationError:  # Another version wrote it, so its pieces are read again.
                continue
            if all(map(is_wanted, receipt.results)):
                results += receipt.results
                for result in receipt.results:
                    insort(accepted[result.piece.key], (result.piece.start, result.piece.end))
    return results


def _read_pieces(root: Location, model: Any, pieces: list[tuple[Piece, Source]]) -> Receipt:
    """Read one task's pieces into shards, and write its receipt.

    `model` is a Spark broadcast of the user's own tagger model, or None.
    """
    if not root.exists():
        raise InputError(
            f"{root}: an executor cannot see this folder. On a cluster, --out must be on a shared "
            "file system, or an s3:// or hdfs:// address."
        )
    if model:
        tagger_of(pieces[0][1], model.value)
    attempt = uuid.uuid4().hex[:16]
    shard, shards_closed = ShardWriter(root, f"{attempt}-0"), 0
    results = []
    for piece, source in _with_unpacking(pieces):
        result = PieceRead(piece=piece)
        for batch in read(source, piece.start, piece.end):
            result.malformed += batch.malformed
            result.remarks.add(batch.remarks)
            result.lines = batch.lines_read
            if shard.is_full:
                shard.close()
                shards_closed += 1
                shard = ShardWriter(root, f"{attempt}-{shards_closed}")
            if not result.segments or result.segments[-1].shard != shard.name:
                result.segments.append(shard.new_segment())
            shard.add(batch, result.segments[-1])
        results.append(result)
    shard.close()
    receipt = Receipt(results=results)
    receipt_file = root / CORPUS / RECEIPTS / f"{attempt}.json"
    receipt_file.write_bytes(receipt.model_dump_json(by_alias=True).encode())
    return receipt


def _with_unpacking(pieces: list[tuple[Piece, Source]]) -> Iterator[tuple[Piece, Source]]:
    """Yield the pieces, letting those of one compressed file share a decompressor.

    After the last piece of each file, check that the file's size has not changed.
    """
    for _, group in groupby(pieces, lambda pair: pair[0].key):
        pieces_of_file = list(group)
        source = pieces_of_file[0][1]
        location = source.file.location
        if source.compressed:
            source = replace(source, unpacking=Unpacking(location, source.compression))
        for piece, _ in pieces_of_file:
            yield piece, source
        if location.info().size != source.file.size:
            raise changed(location)
