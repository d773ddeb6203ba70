"""The Spark job that reads corpus files into shards, and never reads a finished piece again."""

import uuid
from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.files.unpacking import Unpacking
from aanspark.base.progress import Advance
from aanspark.corpus.formats.raw import tagger_of
from aanspark.corpus.listing import changed
from aanspark.corpus.planning import Piece, plan_tasks
from aanspark.corpus.reading import read
from aanspark.corpus.sharding import Run, ShardWriter
from aanspark.corpus.source import Remarks, Source
from aanspark.language.loading import tagger_model
from aanspark.study.shards import CORPUS, RECEIPTS, STRETCHES, stored_shards

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster


class PieceRead(BaseModel):
    """What became of a piece. Lines count from the piece's start."""

    piece: Piece
    runs: list[Run] = []
    malformed: list[tuple[int, str]] = []
    lines: int = 0
    remarks: Remarks = Remarks()


class Receipt(BaseModel):
    """A task writes this last, when all its shards are whole."""

    results: list[PieceRead]


def tokenize(
    cluster: "Cluster",
    sources: dict[str, Source],
    root: Location,
    results: list[PieceRead],
    partitions: int | None,
    advance: Advance,
) -> list[PieceRead]:
    """Add to `results` until they cover each source exactly once. Returns them in corpus order."""
    tasks = plan_tasks(sources, [result.piece for result in results], cluster.cores, partitions)
    work = [[(piece, sources[piece.key]) for piece in task] for task in tasks]
    own = next((s.language for s in sources.values() if s.is_raw and s.language.tagger_file), None)
    model = cluster.broadcast(tagger_model(own)) if own else None
    for receipt in cluster.map(partial(_read_pieces, root, model), work, advance):
        results = results + receipt.results
    if model:
        model.unpersist()
    order = {key: position for position, key in enumerate(sources)}
    return sorted(results, key=lambda result: (order[result.piece.key], result.piece.start))


def earlier_results(sources: dict[str, Source], root: Location) -> list[PieceRead]:
    """From receipts whose files are all unchanged. A task that ran twice has left two."""
    results: list[PieceRead] = []
    taken: dict[str, list[tuple[int, int]]] = {key: [] for key in sources}

    stored, described = stored_shards(root), stored_shards(root, [STRETCHES])

    def is_stored(run: Run) -> bool:
        return run.shard in described and (run.shard in stored or not run.tokens)

    def is_wanted(result: PieceRead) -> bool:
        piece = result.piece
        if piece.key not in taken or not all(map(is_stored, result.runs)):
            return False
        own = taken[piece.key]
        at = bisect_left(own, (piece.start, piece.end))
        return not any(
            (start, end) == (piece.start, piece.end) or (start < piece.end and piece.start < end)
            for start, end in own[max(at - 1, 0) : at + 1]
        )

    for file in (root / CORPUS / RECEIPTS).children():
        if file.name.endswith(".json"):
            try:
                receipt = Receipt.model_validate_json(file.read_bytes())
            except ValidationError:  # Another version's, whose pieces are read again in any case.
                continue
            if all(map(is_wanted, receipt.results)):
                results += receipt.results
                for result in receipt.results:
                    insort(taken[result.piece.key], (result.piece.start, result.piece.end))
    return results


def _read_pieces(root: Location, model: Any, pieces: list[tuple[Piece, Source]]) -> Receipt:
    """`model` is the broadcast of a tagger that does not ship with aanspark, if there is one."""
    if not root.exists():
        raise InputError(
            f"{root}: an executor cannot see this folder. On a cluster, --out must be on a shared "
            "file system, or an s3:// or hdfs:// address."
        )
    if model:
        tagger_of(pieces[0][1], model.value)
    attempt = uuid.uuid4().hex[:16]
    shard, closed = ShardWriter(root, f"{attempt}-0"), 0
    results = []
    for piece, source in _with_unpacking(pieces):
        result = PieceRead(piece=piece)
        for batch in read(source, piece.start, piece.end):
            result.malformed += batch.malformed
            result.remarks.add(batch.remarks)
            result.lines = batch.lines_read
            if shard.is_full:
                shard.close()
                closed += 1
                shard = ShardWriter(root, f"{attempt}-{closed}")
            if not result.runs or result.runs[-1].shard != shard.name:
                result.runs.append(shard.new_run())
            shard.add(batch, result.runs[-1])
        results.append(result)
    shard.close()
    receipt = Receipt(results=results)
    (root / CORPUS / RECEIPTS / f"{attempt}.json").write_bytes(receipt.model_dump_json().encode())
    return receipt


def _with_unpacking(pieces: list[tuple[Piece, Source]]) -> Iterator[tuple[Piece, Source]]:
    """The pieces of one file share the work of unpacking it, and a check that it is as it was."""
    for _, own in groupby(pieces, lambda pair: pair[0].key):
        ranges, (source, *_) = zip(*own, strict=True)
        location = source.file.location
        if source.compressed:
            source = replace(source, unpacking=Unpacking(location, source.compression))
        yield from ((piece, source) for piece in ranges)
        if location.info().size != source.file.size:
            raise changed(location)
