"""The Spark job that reads corpus files into shards.

Each task reads some pieces of files, writes shards, and finally writes a receipt. A job that is
repeated after an interruption takes the receipts as checkpoints, and reads only the other pieces.
"""

import uuid
from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, groupby
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from aanspark.base.errors import InputError
from aanspark.base.files.compression import Unpacking
from aanspark.base.files.storage import Location
from aanspark.base.progress import Advance
from aanspark.corpus import small_files
from aanspark.corpus.formats.raw import tagger_of
from aanspark.corpus.listing import check_size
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
    malformed: list[tuple[int, str]] = Field(default_factory=list)
    lines: int = 0
    remarks: Remarks = Field(default_factory=Remarks)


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
    shards, results = _Shards(root, attempt), list[PieceRead]()
    for are_small, alike in groupby(pieces, lambda pair: small_files.is_small(*pair)):
        results += (_read_small_files if are_small else _read_singly)(list(alike), shards)
    shards.close()
    receipt = Receipt(results=results)
    receipt_file = root / CORPUS / RECEIPTS / f"{attempt}.json"
    receipt_file.write_bytes(receipt.model_dump_json(by_alias=True).encode())
    return receipt


class _Shards:
    """The shards that one attempt at a task writes, one after another."""

    def __init__(self, root: Location, attempt: str) -> None:
        self._writers = (ShardWriter(root, f"{attempt}-{number}") for number in count())
        self._writer = next(self._writers)

    def with_room(self) -> ShardWriter:
        """Return the shard to add to. If the last one is full, write it and start another."""
        if self._writer.is_full:
            self._writer.close()
            self._writer = next(self._writers)
        return self._writer

    def close(self) -> None:
        self._writer.close()


def _read_singly(pieces: list[tuple[Piece, Source]], shards: _Shards) -> Iterator[PieceRead]:
    """Read each piece by itself. Those of one compressed file share a decompressor."""
    for _, group in groupby(pieces, lambda pair: pair[0].key):
        pieces_of_file = list(group)
        source = pieces_of_file[0][1]
        if source.compressed:
            source = replace(source, unpacking=Unpacking(source.file.location, source.compression))
        for piece, _ in pieces_of_file:
            result = PieceRead(piece=piece)
            for batch in read(source, piece.start, piece.end):
                result.malformed += batch.malformed
                result.remarks.add(batch.remarks)
                result.lines = batch.lines_read
                shard = shards.with_room()
                if not result.segments or result.segments[-1].shard != shard.name:
                    result.segments.append(shard.new_segment())
                shard.add(batch, result.segments[-1])
            yield result
        check_size(source)


def _read_small_files(pieces: list[tuple[Piece, Source]], shards: _Shards) -> Iterator[PieceRead]:
    sources = dict(pieces)
    for group in small_files.in_groups(pieces):
        if isinstance(group, Piece):
            yield from _read_singly([(group, sources[group])], shards)
            continue
        files = small_files.read_together(group)
        segments = shards.with_room().add_files(files.batch)
        for file, segment, lines, remarks in zip(
            group, segments, files.lines, files.remarks, strict=True
        ):
            yield PieceRead(piece=file.piece, runs=[segment], lines=lines, remarks=remarks)
