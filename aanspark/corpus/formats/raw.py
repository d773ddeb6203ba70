"""Raw text to tagged sentences, in pieces that the tagger can hold."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels import digests
from aanspark.corpus import foreign, sampling
from aanspark.corpus.documents import Documents, Opening
from aanspark.corpus.source import Batch, Remarks, Source, no_sentences
from aanspark.language.sentences import Sentences

if TYPE_CHECKING:
    from aanspark.corpus.tagger import Tagger

PIECE_BYTES = 8 << 20
_DRAWN_WHOLE = 1000  # Bytes. Drawing longer passages whole would make a sample's size erratic.


def passage_end(source: Source, within_lines: bool = False) -> re.Pattern[bytes]:
    """Many files have no blank line. They are cut where no splitter could doubt that a sentence
    ends: at a line that ends in a whole word and a full stop, before a word that only a sentence
    starts with a capital. The tagger looks past no such place."""
    if source.reading.sentence_per_line:
        return re.compile(rb"\n")
    openers = "|".join(map(re.escape, source.language.raw_text.sure_openers)) or "(?!)"
    return re.compile(
        rb"[.\n](?:(?<=\n)[ \t\r]*\n|(?<=[a-z]{7}\.)%s(?=(?:%s) [a-z]))"
        % (rb" +" if within_lines else rb" *\r?\n", openers.encode())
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
    remarks: Remarks = field(default_factory=Remarks)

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


Texts = Callable[[Source, int, int | None], Iterator[RawText]]


def tagger_of(source: Source, model: bytes | None = None) -> "Tagger":
    """Imported late, so that tagged corpora never pay for it."""
    from aanspark.corpus.tagger import Tagger

    return Tagger.load(source.language, model)


def tag_texts(source: Source, texts: Iterable[RawText]) -> Iterator[Batch]:
    """Sentences run on from one text into the next, unless it ends in a blank line."""
    limit = source.batch_bytes or PIECE_BYTES
    held: list[RawText] = []
    malformed: list[tuple[int, str]] = []
    remarks = Remarks()
    size = lines_read = 0
    for text in texts:
        if text.fields and source.reading.check_language:
            text = _without_foreign(source, text)
        held.append(text)
        size, lines_read = size + len(text.data), text.lines_read
        malformed += text.malformed
        remarks.add(text.remarks)
        if remarks.language["other"] > limit or (
            malformed and (not source.reading.skip_malformed or len(malformed) > 100_000)
        ):
            yield Batch(no_sentences(), malformed, lines_read, remarks=remarks)
            malformed, remarks = [], Remarks()
        if size > limit:
            whole, done = _joined(held), 0
            held.clear()
            while size - done > limit:
                cut = _cut(source, whole.data, done, done + limit)
                yield _tag(source, _part(whole, done, cut), malformed, remarks)
                done, malformed, remarks = cut, [], Remarks()
            held, size = [_part(whole, done, size)], size - done
    if size:
        yield _tag(source, _joined(held), malformed, remarks)
    else:
        yield Batch(no_sentences(), malformed, lines_read, remarks=remarks)


def _without_foreign(source: Source, text: RawText) -> RawText:
    """Of a text whose records are whole documents."""
    bounds, data = np.append(text.starts, len(text.data)), memoryview(text.data)
    records = [data[start:end] for start, end in pairwise(bounds.tolist())]
    scores, sizes = foreign.judge(tagger_of(source), records), np.diff(bounds)
    keep = scores < foreign.SURE
    left_out = [(line, True) for line in text.lines[~keep].tolist()]
    remarks = Remarks(foreign=left_out, language=foreign.weighed(scores, sizes))
    if keep.all():
        return replace(text, remarks=remarks)
    return replace(
        text,
        data=b"".join(compress(records, keep)),
        starts=np.cumsum(sizes[keep]) - sizes[keep],
        lines=text.lines[keep],
        positions=text.positions[keep],
        fields=[*compress(text.fields, keep)],
        remarks=remarks,
    )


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


def _cut(source: Source, data: bytes, start: int, limit: int) -> int:
    """The last end of a passage before `limit` or, in text that has none, the next best place.

    So a passage that is too long starts a piece, and is cut alike wherever reading began.
    """
    near, whole = max(start, limit - (1 << 16)), passage_end(source)
    for ends, begin in ((whole, near), (whole, start), (passage_end(source, True), near)):
        if cuts := [match.end() for match in ends.finditer(data, begin, limit)]:
            return cuts[-1]
    for mark in (b".\n", b".\r\n", b". ", b"\n", b" "):
        if (found := data.rfind(mark, start, limit)) >= 0:
            return found + len(mark)
    while data[limit] & 0xC0 == 0x80:
        limit -= 1
    return limit


def _sample(
    source: Source, text: RawText
) -> tuple[RawText, Callable[[NDArray[np.int64]], NDArray[np.bool_]]]:
    """The text that has to be tagged, and a test of the sentences that start at its bytes.

    A short passage is drawn whole, before it is tagged. Of a long one each sentence is drawn.
    """
    # A passage is known by its first word, for the blank lines before it may be cut anywhere.
    first = len(text.data) - len(text.data.lstrip())
    gaps = re.compile(passage_end(source).pattern + rb"\s*").finditer(text.data, first)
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
    source: Source, text: RawText, malformed: list[tuple[int, str]], remarks: Remarks
) -> Batch:
    whole, is_drawn, sentences = text, None, no_sentences()
    if source.reading.sample < 1:
        text, is_drawn = _sample(source, text)
    if text.data:
        per_line = source.reading.sentence_per_line
        tagged = tagger_of(source).tag(text.data, sentence_per_line=per_line)
        remarks.cleaned.update(tagged.cleaned)
        starts = tagged.starts[tagged.sentences.offsets[:-1]]
        lines = text.lines[np.searchsorted(text.starts, starts, "right") - 1]
        sentences = replace(tagged.sentences, lines=lines)
        keep = is_drawn(starts) if is_drawn else np.ones(len(starts), bool)
        if source.reading.check_language:
            keep &= foreign.own_sentences(tagged, lines, remarks)
        sentences = sentences if keep.all() else sentences.select(keep)
    return Batch(sentences, malformed, text.lines_read, whole.documents(sentences), remarks)
