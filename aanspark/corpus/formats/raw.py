"""Raw text to tagged sentences, in pieces that the tagger can hold."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus import sampling
from aanspark.corpus.documents import Documents, Opening
from aanspark.corpus.formats.assembling import SENTENCE_TOO_LONG
from aanspark.corpus.source import Batch, Source, no_sentences
from aanspark.kernels import digests
from aanspark.language.sentences import MAX_SENTENCE_TOKENS, Sentences

if TYPE_CHECKING:
    from aanspark.corpus.tagger import Tagger

PIECE_BYTES = 8 << 20
_DRAWN_WHOLE = 1000  # Bytes. Drawing longer passages whole would make a sample's size erratic.


def passage_end(source: Source) -> re.Pattern[bytes]:
    """Many files have no blank line. They are cut where no splitter could doubt that a sentence
    ends: at a full stop after a whole word and before a word that only a sentence starts with a
    capital."""
    if source.reading.sentence_per_line:
        return re.compile(rb"\n")
    openers = "|".join(map(re.escape, source.language.raw_text.sure_openers)) or "(?!)"
    return re.compile(
        rb"[.\n](?:(?<=\n)[ \t\r]*\n|(?<=[a-z]{7}\.)(?: *\r?\n| +)(?=(?:%s) [a-z]))"
        % openers.encode()
    )


class Record(NamedTuple):
    """A document of a file that holds many."""

    text: bytes
    fields: dict[str, Any]
    line: int
    position: int


@dataclass(frozen=True)
class RawText:
    """UTF-8 text, and where each of its records (lines or documents) came from."""

    data: bytes
    starts: NDArray[np.int64]
    """Where each record starts in `data`. The first may have begun before it."""
    lines: NDArray[np.int64]
    positions: NDArray[np.int64]
    """Each record's place in the file, for sampling."""
    lines_read: int
    malformed: list[tuple[int, str]] = field(default_factory=list)
    fields: list[dict[str, Any]] = field(default_factory=list)
    """Each record's metadata, if the records are documents."""

    @classmethod
    def of(
        cls, records: list[Record], lines_read: int, malformed: list[tuple[int, str]]
    ) -> "RawText":
        sizes = np.array([len(record.text) + 2 for record in records], np.int64)
        numbers = np.array([record.line for record in records], np.int64)
        positions = np.array([record.position for record in records], np.int64)
        data = b"\n\n".join([*(record.text for record in records), b""])
        fields = [record.fields for record in records]
        return cls(
            data, np.cumsum(sizes) - sizes, numbers, positions, lines_read, malformed, fields
        )

    def documents(self, sentences: Sentences) -> Documents:
        """Of all this text, some of whose sentences are given."""
        opens = np.flatnonzero(self.starts[: len(self.fields)] >= 0)
        openings = [Opening(int(self.lines[at]), self.fields[at]) for at in opens]
        bounds = np.concatenate([[0], self.starts[opens], [len(self.data)]])
        starts = np.searchsorted(sentences.lines, self.lines[opens])
        return Documents(starts, openings, digests.of_characters(self.data, bounds))


def _tagger(source: Source) -> "Tagger":
    """Imported late, so that tagged corpora never pay for it."""
    from aanspark.corpus.tagger import Tagger

    return Tagger.load(source.language)


def tag_texts(source: Source, texts: Iterable[RawText]) -> Iterator[Batch]:
    """Sentences run on from one text into the next, unless it ends in a blank line."""
    ends = passage_end(source)
    limit = source.batch_bytes or PIECE_BYTES
    held: list[RawText] = []
    malformed: list[tuple[int, str]] = []
    size = lines_read = 0
    for text in texts:
        held.append(text)
        size, lines_read = size + len(text.data), text.lines_read
        malformed += text.malformed
        if malformed and (not source.reading.skip_malformed or len(malformed) > 100_000):
            yield Batch(no_sentences(), malformed, lines_read)
            malformed = []
        if size > limit:
            whole, done = _joined(held), 0
            held.clear()
            while size - done > limit:
                cut = _cut(whole.data, done, done + limit, ends)
                yield _tag(source, _part(whole, done, cut), ends, malformed)
                done, malformed = cut, []
            held, size = [_part(whole, done, size)], size - done
    if size:
        yield _tag(source, _joined(held), ends, malformed)
    else:
        yield Batch(no_sentences(), malformed, lines_read)


def _joined(texts: list[RawText]) -> RawText:
    shifts = np.cumsum([0, *(len(text.data) for text in texts[:-1])])
    return RawText(
        b"".join(text.data for text in texts),
        np.concatenate([text.starts + shift for text, shift in zip(texts, shifts, strict=True)]),
        np.concatenate([text.lines for text in texts]),
        np.concatenate([text.positions for text in texts]),
        texts[-1].lines_read,
        fields=[fields for text in texts for fields in text.fields],
    )


def _part(text: RawText, start: int, end: int) -> RawText:
    first = max(int(np.searchsorted(text.starts, start, "right")) - 1, 0)
    records = slice(first, np.searchsorted(text.starts, end))
    starts = text.starts[records] - start
    places = text.lines[records], text.positions[records]
    return RawText(text.data[start:end], starts, *places, text.lines_read, [], text.fields[records])


def _cut(data: bytes, start: int, limit: int, ends: re.Pattern[bytes]) -> int:
    """The last end of a passage before `limit` or, in text that has none, the next best place."""
    for begin in (max(start, limit - (1 << 16)), start):
        if cuts := [match.end() for match in ends.finditer(data, begin, limit)]:
            return cuts[-1]
    for mark in (b".\n", b".\r\n", b". ", b"\n", b" "):
        if (found := data.rfind(mark, start, limit)) >= 0:
            return found + len(mark)
    while data[limit] & 0xC0 == 0x80:
        limit -= 1
    return limit


def _sample(
    source: Source, text: RawText, ends: re.Pattern[bytes]
) -> tuple[RawText, Callable[[NDArray[np.int64]], NDArray[np.bool_]]]:
    """The text that has to be tagged, and a test of the sentences that start at its bytes.

    A short passage is drawn whole, before it is tagged. Of a long one each sentence is drawn.
    """
    # A passage is known by its first word, for the blank lines before it may be cut anywhere.
    first = len(text.data) - len(text.data.lstrip())
    gaps = re.compile(ends.pattern + rb"\s*").finditer(text.data, first)
    cuts = np.unique([first, *map(re.Match.end, gaps), len(text.data)])
    starts, stops = cuts[:-1], cuts[1:]
    long = stops - starts > _DRAWN_WHOLE
    long[long] = [
        len(text.data[start:stop].rstrip()) > _DRAWN_WHOLE
        for start, stop in zip(starts[long], stops[long], strict=True)
    ]
    keep = long | sampling.chosen(source, _places(text, starts))
    parts = []
    for start, stop in zip(starts[keep], stops[keep], strict=True):
        part = _part(text, start, stop)
        begins = np.maximum(part.starts, 0)
        places = part.positions + begins - part.starts
        parts.append(RawText(part.data + b"\n\n", begins, part.lines, places, text.lines_read))
    kept = _joined(parts) if parts else _part(text, 0, 0)
    part_ends = np.cumsum([len(part.data) for part in parts])

    def is_drawn(at: NDArray[np.int64]) -> NDArray[np.bool_]:
        whole = ~long[keep][np.searchsorted(part_ends, at, "right")]
        return whole | sampling.chosen(source, _places(kept, at))

    return kept, is_drawn


def _places(text: RawText, at: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where some bytes of the text stand in its file."""
    records = np.searchsorted(text.starts, at, "right") - 1
    return text.positions[records] + at - text.starts[records]


def _tag(
    source: Source, text: RawText, ends: re.Pattern[bytes], malformed: list[tuple[int, str]]
) -> Batch:
    whole, is_drawn = text, None
    if source.reading.sample < 1:
        text, is_drawn = _sample(source, text, ends)
    if not text.data:
        return Batch(no_sentences(), malformed, text.lines_read, whole.documents(no_sentences()))
    tagged = _tagger(source).tag(text.data, sentence_per_line=source.reading.sentence_per_line)
    found = tagged.sentences
    starts = tagged.starts[found.offsets[:-1]]
    lines = text.lines[np.searchsorted(text.starts, starts, "right") - 1]
    sentences = Sentences(found.types, found.tokens, found.offsets, lines)
    if is_drawn:
        # One that is too long is refused whatever the draw, since it may be the whole text.
        too_long = np.diff(sentences.offsets) > MAX_SENTENCE_TOKENS
        sentences = sentences.select(is_drawn(starts) | too_long)
    too_long = np.diff(sentences.offsets) > MAX_SENTENCE_TOKENS
    if too_long.any():
        reason = SENTENCE_TOO_LONG
        if not source.reading.sentence_per_line:
            reason += " (if each line is a sentence, --set reading.sentence_per_line=true)"
        malformed = sorted(malformed + [(int(line), reason) for line in sentences.lines[too_long]])
        sentences = sentences.select(~too_long)
    return Batch(sentences, malformed, text.lines_read, whole.documents(sentences))
