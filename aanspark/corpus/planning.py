"""Sharing corpus files out among tasks: big ones are cut, small ones are packed together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from aanspark.corpus.source import Source
from aanspark.io.archives import Archive, stream_of

Item = TypeVar("Item")

# Work is measured in bytes of plain tagged text. The factors need only be roughly right.
_TASK_WORK = 512 << 20
_LEAST_TASK_WORK = 16 << 20
_COMPRESSION = 4
_TAGGING = 8
_TASKS_OF_A_STREAM = 8


@dataclass(frozen=True)
class Piece:
    """A byte range of one source. The reader moves both ends to sentence boundaries."""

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
        return (piece.end - piece.start) * factor

    gaps = _gaps(sources, finished)
    total = sum(map(work, gaps))
    if partitions:
        share = math.ceil(total / partitions)
    else:
        rounds = max(math.ceil(total / (cores * _TASK_WORK)), 1)
        share = max(math.ceil(total / (cores * rounds)), _LEAST_TASK_WORK)
    pieces = []
    streams: dict[Archive, list[Piece]] = {}
    for gap in gaps:
        if stream := stream_of(sources[gap.key].file.location):
            streams.setdefault(stream, []).append(gap)
            continue
        cuts = math.ceil(work(gap) / max(share, 1)) if sources[gap.key].splittable else 1
        cuts = max(min(cuts, gap.end - gap.start), 1)
        ends = [gap.start + (gap.end - gap.start) * i // cuts for i in range(cuts + 1)]
        pieces += [Piece(gap.key, ends[i], ends[i + 1]) for i in range(cuts)]
    tasks = pack(pieces, [work(piece) for piece in pieces], share)
    for members in streams.values():
        # Each task of a compressed tar decompresses all before its part, so they are few.
        sizes = [work(member) for member in members]
        tasks += pack(members, sizes, max(share, (sum(sizes) + 1) / min(cores, _TASKS_OF_A_STREAM)))
    return sorted(tasks, key=lambda task: -sum(map(work, task)))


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
        if position < source.file.size or key not in covered:
            gaps.append(Piece(key, position, source.file.size))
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
