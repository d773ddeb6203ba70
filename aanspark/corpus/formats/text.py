"""Plain text. A file is one document."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import numpy as np

from aanspark.corpus import foreign, lines
from aanspark.corpus.formats.raw import RawText, passage_end, tag_texts, tagger_of
from aanspark.corpus.source import Batch, Remarks, Source

_HEAD_BYTES, _HEADS = 1 << 18, 128


def prepared(source: Source, head: str, whole: bool) -> Source:
    """A file whose start has no end of a passage is read whole."""
    return (
        source if passage_end(source).search(head.encode()) else replace(source, splittable=False)
    )


def read_text(source: Source, start: int, end: int | None) -> Iterator[Batch]:
    return tag_texts(source, _unless_foreign(source, start, end))


def _unless_foreign(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    if not source.reading.check_language:
        yield from file_texts(source, start, end)
        return
    judged = cache(partial(_foreignness, source))  # A range may be empty.
    for text in file_texts(source, start, end):
        score = judged()
        remarks = Remarks(language=foreign.weighed(np.array([score]), np.array([len(text.data)])))
        opens = not text.positions[0]  # What counts once is told by the task that has the start.
        remarks.language["evidence"] *= opens
        if score >= foreign.SURE:
            remarks.foreign = [(1, True)] * opens
            text = RawText.of([], text.lines_read, text.malformed)
        yield replace(text, remarks=remarks)


def _foreignness(source: Source) -> int:
    """By the file's start or, if that is foreign, by much more: it may be a mere preface."""
    tagger, encoding = tagger_of(source), lines.block_encoding(source)
    heads = (head.decode(encoding, "ignore").encode() for head in _heads(source))
    first = next(heads)
    score = foreign.judge(tagger, [first])[0]
    if score >= foreign.SURE and (rest := b"".join(islice(heads, _HEADS))):
        score = foreign.judge(tagger, [first + rest])[0]
    return int(score)


def _heads(source: Source) -> Iterator[bytes]:
    """The file in parts of one size, however it is compressed."""
    held = b""
    for chunk in lines.content(source, size=_HEAD_BYTES):
        held += chunk
        while len(held) >= _HEAD_BYTES:
            yield held[:_HEAD_BYTES]
            held = held[_HEAD_BYTES:]
    yield held


def file_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    lines_read = 0
    for block in lines.blocks(source, start, end):
        positions = _line_starts(block.data)
        data = lines.as_utf8(block.data, source)
        if not block.position and data.startswith(codecs.BOM_UTF8):
            data = b"   " + data[3:]  # Or the file would pass for another text than its copy.
        starts = positions if len(data) == len(block.data) else _line_starts(data)
        numbers = np.arange(lines_read + 1, lines_read + 1 + len(starts))
        lines_read += len(starts)
        malformed = [(lines_read, block.fault)] if block.fault else []
        yield RawText(data, starts, numbers, positions + block.position, lines_read, malformed)


def _line_starts(data: bytes) -> np.ndarray:
    return np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1)


def next_passage(source: Source, position: int) -> int:
    """The first line that starts a passage, as the lines from `position` on show."""
    if source.reading.sentence_per_line:
        return lines.next_line(source, position)
    before = b""
    for block in lines.blocks_after(source, position):
        data = before + block.data
        for match in passage_end(source).finditer(data):
            if data[match.end() - 1] == ord("\n") and match.end() < len(data):
                return block.position + match.end() - len(before)
        # The last two lines, since a blank one is known by the line end before it.
        before = data[data.rfind(b"\n", 0, max(data.rfind(b"\n", 0, -1), 0)) + 1 :]
    return lines.END
