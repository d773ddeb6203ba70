"""Sharing corpus files out among tasks: big ones are cut, small ones are packed together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from aanspark.base.files.archives import Archive, stream_of
from aanspark.base.files.unpacking import RANGE_BYTES
from aanspark.corpus.source import Source

Item = TypeVar("Item")

# Work is measured in bytes of plain tagged text. The factors need only be roughly right.
_TASK_WORK = 512 << 20
_LEAST_TASK_WORK = 64 << 20
_LEAST_RANGE = 4 << 20
_COMPRESSION = 4
_TAGGING = 8
_TASKS_OF_A_STREAM = 8
_ROUNDS = 128  # Of a compressed file's `extent`, of which its content fills about a sixth.


@dataclass(frozen=True)
class Piece:
    """A byte range of one source's content. The reader moves both ends to boundaries."""

    key: str
    """Stands for the file as it is now and for how it is read."""
    start: int
    end: int


def plan_tasks(
    sources: dict[str, Source], finished: list[Piece], cores: int, partitions: int | None
) -> list[list[Piece]]:
    """Tasks for all that the `finished` pieces leave, the longest first."""

    def work(piece: Piece) -> int:
        source = sources[piece.key]
        factor = (_COMPRESSION if source.compressed else 1) * (_TAGGING if source.is_raw else 1)
        return (piece.end - piece.start) * factor * source.file.size // max(source.extent, 1)

    gaps = _gaps(sources, finished)
    total = sum(map(work, gaps))
    if partitions:
        share = math.ceil(total / partitions)
    else:
        rounds = max(math.ceil(total / (cores * _TASK_WORK)), 1)
        share = max(math.ceil(total / (cores * rounds)), _LEAST_TASK_WORK)
    pieces = []
    streams: dict[Archive, list[Piece]] = {}
    shared: dict[str, list[Piece]] = {}
    for gap in gaps:
        source = sources[gap.key]
        if stream := stream_of(source.file.location):
            streams.setdefault(stream, []).append(gap)
        elif source.splittable and source.compressed:
            shared.setdefault(gap.key, []).append(gap)
        else:
            pieces += _cut(gap, math.ceil(work(gap) / max(share, 1)) if source.splittable else 1)
    tasks = []
    # Each task of a compressed file unpacks all of it, so only one that would hold up the job
    # is shared, and not by many.
    fair = share if partitions else max(total / cores, _LEAST_TASK_WORK)
    for key, own in shared.items():
        most = _TASKS_OF_A_STREAM * (_TAGGING if sources[key].is_raw else 1)
        sharers = min(round(sum(map(work, own)) / max(fair, 1)), most)
        if sharers < 2 and len(own) == 1:
            pieces += own
        else:
            tasks += _dealt(own, max(sharers, 1), 1 if partitions else _LEAST_RANGE)
    order = {key: place for place, key in enumerate(sources)}
    pieces.sort(key=lambda piece: order[piece.key])
    tasks += pack(pieces, [work(piece) for piece in pieces], share)
    for members in streams.values():
        sizes = [work(member) for member in members]
        tasks += pack(members, sizes, max(share, (sum(sizes) + 1) / min(cores, _TASKS_OF_A_STREAM)))
    return sorted(tasks, key=lambda task: -sum(map(work, task)))


def _cut(gap: Piece, count: int) -> list[Piece]:
    count = max(min(count, gap.end - gap.start), 1)
    ends = [gap.start + (gap.end - gap.start) * at // count for at in range(count + 1)]
    return [Piece(gap.key, start, end) for start, end in pairwise(ends)]


def _dealt(gaps: list[Piece], sharers: int, least: int) -> list[list[Piece]]:
    """Like cards, so that the tasks get equal shares wherever the content turns out to end."""
    size = sum(gap.end - gap.start for gap in gaps) / (sharers * _ROUNDS)
    size = min(max(size, least), RANGE_BYTES)
    pieces = [piece for gap in gaps for piece in _cut(gap, math.ceil((gap.end - gap.start) / size))]
    return [pieces[first::sharers] for first in range(min(sharers, len(pieces)))]


def _gaps(sources: dict[str, Source], finished: list[Piece]) -> list[Piece]:
    covered: dict[str, list[Piece]] = {}
    for piece in sorted(finished, key=lambda piece: piece.start):
        covered.setdefault(piece.key, []).append(piece)
    gaps = []
    for key, source in sources.items():
        position = 0
        for piece in covered.get(key, []):
            if piece.start > position:
                gaps.append(Piece(key, position, piece.start))
            position = piece.end
        if position < source.extent or key not in covered:
            gaps.append(Piece(key, position, source.extent))
    return gaps


def pack(items: Sequence[Item], sizes: Sequence[int], share: float) -> list[list[Item]]:
    """Runs of neighbouring items, of about `share` each: the total is cut at its multiples, and an
    item goes where its middle falls."""
    groups: dict[int, list[Item]] = {}
    before = 0
    for item, size in zip(items, sizes, strict=True):
        groups.setdefault(int((before + size / 2) // max(share, 1)), []).append(item)
        before += size
    return list(groups.values())
