"""Share corpus files among Spark tasks: large files are cut up, and small ones packed together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from aanspark.base.files.archives import Archive, stream_of
from aanspark.base.files.compression import RANGE_BYTES
from aanspark.corpus.source import Source

Item = TypeVar("Item")

# Work is measured in bytes of plain tagged text. The factors need only be roughly right.
_TASK_WORK = 512 << 20
_LEAST_TASK_WORK = 64 << 20
_LEAST_RANGE = 4 << 20
_COMPRESSION = 4  # A compressed byte is this much more work than a plain one.
_TAGGING = 8  # A byte of raw text is this much more work than a tagged one.
_TASKS_OF_A_STREAM = 8  # At most this many tasks decompress the same tagged file or tar.
_TASKS_OF_A_TABLE = 16  # At most this many pass over the same JSON, CSV or Arrow file.
# Each task gets this many pieces of a compressed file's `extent`. The content usually ends about a
# sixth of the way through the extent.
_ROUNDS = 128


@dataclass(frozen=True)
class Piece:
    """A byte range of one source's content. The reader moves both ends to the next boundary."""

    key: str
    """Identifies the file, its version and the settings with which it is read."""
    start: int
    end: int


def plan_tasks(
    sources: dict[str, Source], finished: list[Piece], cores: int, partitions: int | None
) -> list[list[Piece]]:
    """Return tasks for all that the `finished` pieces leave unread, the longest task first.

    There are about `partitions` tasks if that is given, and otherwise a multiple of `cores`.
    """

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
    tar_members: dict[Archive, list[Piece]] = {}
    compressed_gaps: dict[str, list[Piece]] = {}
    for gap in gaps:
        source = sources[gap.key]
        if stream := stream_of(source.file.location):
            tar_members.setdefault(stream, []).append(gap)
        elif source.splittable and source.reads_from_start:
            count = min(
                math.ceil(work(gap) / max(share, 1)), partitions or cores, _TASKS_OF_A_TABLE
            )
            pieces += _cut(gap, count)
        elif source.splittable and source.compressed:
            compressed_gaps.setdefault(gap.key, []).append(gap)
        else:
            pieces += _cut(gap, math.ceil(work(gap) / max(share, 1)) if source.splittable else 1)
    tasks = []
    # Each task of a compressed file unpacks all of it, so only one that would hold up the job
    # is shared, and not by many.
    fair = share if partitions else max(total / cores, _LEAST_TASK_WORK)
    for key, gaps_of_file in compressed_gaps.items():
        most_sharers = _TASKS_OF_A_STREAM * (_TAGGING if sources[key].is_raw else 1)
        sharers = min(round(sum(map(work, gaps_of_file)) / max(fair, 1)), most_sharers)
        if sharers < 2 and len(gaps_of_file) == 1:
            pieces += gaps_of_file
        else:
            tasks += _dealt(gaps_of_file, max(sharers, 1), 1 if partitions else _LEAST_RANGE)
    order = {key: place for place, key in enumerate(sources)}
    pieces.sort(key=lambda piece: order[piece.key])
    tasks += pack(pieces, [work(piece) for piece in pieces], share)
    for members in tar_members.values():
        sizes = [work(member) for member in members]
        tasks += pack(members, sizes, max(share, (sum(sizes) + 1) / min(cores, _TASKS_OF_A_STREAM)))
    return sorted(tasks, key=lambda task: -sum(map(work, task)))


def _cut(gap: Piece, count: int) -> list[Piece]:
    """Cut a range into `count` pieces of equal length."""
    count = max(min(count, gap.end - gap.start), 1)
    ends = [gap.start + (gap.end - gap.start) * index // count for index in range(count + 1)]
    return [Piece(gap.key, start, end) for start, end in pairwise(ends)]


def _dealt(gaps: list[Piece], sharers: int, least_bytes: int) -> list[list[Piece]]:
    """Cut a compressed file into small pieces, and deal them round-robin to `sharers` tasks.

    Its length is unknown, but this gives the tasks equal shares wherever the content ends.
    """
    size = sum(gap.end - gap.start for gap in gaps) / (sharers * _ROUNDS)
    size = min(max(size, least_bytes), RANGE_BYTES)
    pieces = [piece for gap in gaps for piece in _cut(gap, math.ceil((gap.end - gap.start) / size))]
    return [pieces[first::sharers] for first in range(min(sharers, len(pieces)))]


def _gaps(sources: dict[str, Source], finished: list[Piece]) -> list[Piece]:
    """Return the ranges of the sources that no finished piece covers."""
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
    """Group consecutive items so that the sizes in each group add up to about `share`.

    The running total is cut at multiples of `share`, and each item goes where its middle falls.
    """
    groups: dict[int, list[Item]] = {}
    before = 0
    for item, size in zip(items, sizes, strict=True):
        groups.setdefault(int((before + size / 2) // max(share, 1)), []).append(item)
        before += size
    return list(groups.values())
