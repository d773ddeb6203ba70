"""Tag raw text, in pieces that are small enough for the tagger to hold.

A *passage* here is the text between two places at which a sentence certainly ends, usually a
paragraph. Text is cut only between passages where possible, so the cuts do not change the result.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.base.kernels import digests
from aanspark.corpus import foreign
from aanspark.corpus.documents import BatchDocuments
from aanspark.corpus.fields import NO_RECORDS, packed_records
from aanspark.corpus.formats import gutenberg
from aanspark.corpus.source import Batch, Remarks, Source, no_sentences
from aanspark.language.sentences import Sentences

if TYPE_CHECKING:
    from aanspark.corpus.tagger import Tagged, Tagger

PIECE_BYTES = 8 << 20
_SHORT_BYTES = 1500
"""A document of up to this size, with the blank line after it, is judged after it is tagged."""
_DRAWN_WHOLE = 1000  # Bytes. Drawing longer passages whole would make a sample's size erratic.


def passage_end(source: Source, within_lines: bool = False) -> re.Pattern[bytes]:
    """Return a pattern for the end of a passage. With `within_lines`, it may be inside a line.

    A blank line ends a passage, but many files have none. So does a line that ends in a long word
    and a full stop, if the next word is capitalised only when it starts a sentence. The tagger
    never looks past such a place.
    """
    if source.reading.sentence_per_line:
        return re.compile(rb"\n")
    return _passage_end(tuple(source.language.raw_text.sure_openers), within_lines)


@cache
def _passage_end(sure_openers: tuple[str, ...], within_lines: bool) -> re.Pattern[bytes]:
    openers = "|".join(map(re.escape, sure_openers)) or "(?!)"
    return re.compile(
        rb"[.\n](?:(?<=\n)[ \t\r]*\n|(?<=[a-z]{7}\.)%s(?=(?:%s) [a-z]))"
        % (rb" +" if within_lines else rb" *\r?\n", openers.encode())
    )


class Record(NamedTuple):
    """One document of a file that holds many.

    `text` is UTF-8, `fields` is the metadata, and `line` is where the document starts. `position`
    is a number that identifies its place in the file, from which samples are drawn.
    """

    text: bytes
    fields: dict[str, Any]
    line: int
    position: int


@dataclass(frozen=True)
class RawText:
    """Some UTF-8 text, with the origin of each of its records, which are lines or documents."""

    data: bytes
    starts: NDArray[np.int64]
    """Where each record starts in `data`. The first is negative if it began in an earlier text."""
    lines: NDArray[np.int64]
    positions: NDArray[np.int64]
    """Each record's place in the file, for sampling."""
    lines_read: int
    malformed: list[tuple[int, str]] = field(default_factory=list)
    fields: pa.Array = field(default_factory=lambda: NO_RECORDS)
    """Each record's packed metadata if the records are documents, and otherwise empty."""
    remarks: Remarks = field(default_factory=Remarks)
    is_cut: bool = False
    """Whether the last record goes on in the next text."""

    @classmethod
    def of(
        cls, records: list[Record], lines_read: int, malformed: list[tuple[int, str]]
    ) -> "RawText":
        """Join documents into one text, with a blank line after each.

        `lines_read` is the number of lines that the reader has consumed so far. `malformed` has the
        line and the reason of each record that it skipped since the last text.

        >>> RawText.of([Record(b"A big red car.", {"speaker": "Ann"}, 1, 0)], 1, []).data
        b'A big red car.\\n\\n'
        """
        texts, fields, lines, positions = zip(*records, strict=True) if records else [()] * 4
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 2
        places = np.asarray(lines, np.int64), np.asarray(positions, np.int64)
        data, packed = b"\n\n".join([*texts, b""]), packed_records(fields)
        return cls(data, np.cumsum(sizes) - sizes, *places, lines_read, malformed, packed)

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of bytes that each record has in this text."""
        return np.diff(np.maximum(self.starts, 0), append=len(self.data))

    @property
    def are_whole(self) -> NDArray[np.bool_]:
        """For each record, whether all of it is in this text."""
        are_whole = self.starts >= 0
        are_whole[-1:] &= not self.is_cut
        return are_whole

    @property
    def holds_documents(self) -> bool:
        return len(self.fields) > 0

    def documents(self, sentences: Sentences) -> BatchDocuments:
        """Return the documents that start in this text. `sentences` may be only a sample of it."""
        opens = np.flatnonzero(self.starts[: len(self.fields)] >= 0)
        bounds = np.concatenate([[0], self.starts[opens], [len(self.data)]])
        starts = np.searchsorted(sentences.lines, self.lines[opens])
        fields = self.fields[len(self.fields) - len(opens) :]  # Only the first may not open here.
        stretch_digests = digests.of_characters(self.data, bounds)
        return BatchDocuments(starts, self.lines[opens], fields, stretch_digests)


Texts = Callable[[Source, int, int | None], Iterator[RawText]]


def tagger_of(source: Source, model: bytes | None = None) -> "Tagger":
    """Load the source's tagger. It is imported here so that tagged corpora never pay for that."""
    from aanspark.corpus.tagger import Tagger

    return Tagger.load(source.language, model)


def tag_texts(source: Source, texts: Iterable[RawText]) -> Iterator[Batch]:
    """Tag a stream of texts, and yield a batch for about every `PIECE_BYTES`.

    A sentence may continue from one text into the next, unless the first ends in a blank line.
    """
    limit = source.batch_bytes or PIECE_BYTES
    held: list[RawText] = []
    malformed: list[tuple[int, str]] = []
    remarks = Remarks()
    size = lines_read = 0
    for text in texts:
        if text.holds_documents:
            text = books_only(text)
            text = _without_foreign(source, text) if source.reading.check_language else text
        held.append(text)
        size, lines_read = size + len(text.data), text.lines_read
        malformed += text.malformed
        remarks.add(text.remarks)
        # Report these at once, without waiting for enough text to fill a piece.
        if remarks.language["other"] > limit or (
            malformed and (not source.reading.skip_malformed or len(malformed) > 100_000)
        ):
            yield Batch(no_sentences(), malformed, lines_read, remarks=remarks)
            malformed, remarks = [], Remarks()
        if size > limit:
            whole, done = joined(held), 0
            held.clear()
            while size - done > limit:
                cut = _cut(source, whole.data, done, done + limit)
                if whole.holds_documents:  # A short document stays in one piece.
                    opening = int(whole.starts[np.searchsorted(whole.starts, cut, "right") - 1])
                    cut = opening if max(done, cut - _SHORT_BYTES - 1) < opening else cut
                yield tag_piece(source, _part(whole, done, cut), malformed, remarks)
                done, malformed, remarks = cut, [], Remarks()
            held, size = [_part(whole, done, size)], size - done
    if size:
        yield tag_piece(source, joined(held), malformed, remarks)
    else:
        yield Batch(no_sentences(), malformed, lines_read, remarks=remarks)


def books_only(text: RawText) -> RawText:
    """Blank Project Gutenberg's header and licence in each document that has them."""
    if not (text.holds_documents and gutenberg.may_have_mark(text.data)):
        return text
    parts, remarks = [], Remarks()
    remarks.add(text.remarks)
    for start, end in pairwise([0, *text.starts[1:].tolist(), len(text.data)]):
        parts.append(text.data[start:end])
        if gutenberg.may_have_mark(parts[-1]):
            books = gutenberg.Books()
            parts[-1] = books.only(parts[-1])
            remarks.cleaned += Counter({gutenberg.KIND: books.removed})
    return replace(text, data=b"".join(parts), remarks=remarks)


def _judged_later(source: Source, text: RawText) -> NDArray[np.bool_]:
    """Return which documents are short enough to be judged by their tokens, once they are tagged.

    That spares tokenizing them twice. A sample may keep only a part of one, so it rules this out.
    """
    return text.are_whole & (text.sizes <= _SHORT_BYTES) & (source.reading.sample == 1)


def _without_foreign(source: Source, text: RawText) -> RawText:
    """Remove the documents that are surely in another language, apart from the short ones.

    One that is too long to come whole is left to the check of its passages.
    """
    is_later, sizes, data = _judged_later(source, text), text.sizes, memoryview(text.data)
    if is_later.all():
        return text
    judged = np.flatnonzero(text.are_whole & ~is_later)
    starts, scores = np.maximum(text.starts, 0), np.zeros(len(sizes), np.int64)
    spans = zip(starts[judged].tolist(), sizes[judged].tolist(), strict=True)
    if records := [data[start : start + size] for start, size in spans]:
        scores[judged] = foreign.judge(tagger_of(source), records)
    keep = scores < foreign.SURE
    left_out = [(line, True) for line in text.lines[~keep].tolist()]
    remarks = Remarks(foreign=left_out)
    remarks.language = foreign.weighed(scores[~is_later], sizes[~is_later])
    remarks.add(text.remarks)
    if keep.all():
        return replace(text, remarks=remarks)
    bounds = pairwise([*starts.tolist(), len(data)])
    return replace(
        text,
        data=b"".join(data[start:end] for start, end in compress(bounds, keep)),
        starts=np.cumsum(sizes[keep]) - sizes[keep] + np.minimum(text.starts[keep], 0),
        lines=text.lines[keep],
        positions=text.positions[keep],
        fields=text.fields.filter(keep),
        remarks=remarks,
    )


def _foreign_short_documents(
    source: Source, text: RawText, tagged: "Tagged", records: NDArray[np.int64], remarks: Remarks
) -> NDArray[np.bool_]:
    """Return which records are short documents in another language, and note them in `remarks`.

    `records` has the record of each sentence. A document scores the sum of its passages.
    """
    is_short = _judged_later(source, text)
    scores = np.bincount(records[tagged.passages[:-1]], tagged.foreignness, len(is_short))
    remarks.language.update(foreign.weighed(scores[is_short].astype(int), text.sizes[is_short]))
    is_foreign = is_short & (scores >= foreign.SURE)
    remarks.foreign += [(line, True) for line in text.lines[is_foreign].tolist()]
    return is_foreign


def joined(texts: list[RawText]) -> RawText:
    """Return the texts as one, without their malformed records and remarks."""
    if len(texts) == 1:
        return replace(texts[0], malformed=[], remarks=Remarks())
    shifts = np.cumsum([0, *(len(text.data) for text in texts[:-1])])
    texts = [texts[0], *map(_without_continued, texts[1:])]
    return RawText(
        b"".join(text.data for text in texts),
        np.concatenate([text.starts + shift for text, shift in zip(texts, shifts, strict=True)]),
        np.concatenate([text.lines for text in texts]),
        np.concatenate([text.positions for text in texts]),
        texts[-1].lines_read,
        fields=pa.concat_arrays([text.fields for text in texts]),
        is_cut=next((text.is_cut for text in reversed(texts) if text.data), False),
    )


def _without_continued(text: RawText) -> RawText:
    """Drop the entry of a first record that an earlier text has opened, but keep its bytes."""
    if not len(text.starts) or text.starts[0] >= 0:
        return text
    places = {name: getattr(text, name)[1:] for name in ("starts", "lines", "positions", "fields")}
    return replace(text, **places)


def _part(text: RawText, start: int, end: int) -> RawText:
    """Return the bytes `start:end` of a text, with the records that overlap them."""
    first = max(int(np.searchsorted(text.starts, start, "right")) - 1, 0)
    records = slice(first, np.searchsorted(text.starts, end))
    starts = text.starts[records] - start
    places = text.lines[records], text.positions[records]
    is_cut = text.is_cut if end >= len(text.data) else end not in text.starts[records.stop :][:1]
    fields = text.fields[records]
    return RawText(
        text.data[start:end], starts, *places, text.lines_read, [], fields, is_cut=is_cut
    )


def _cut(source: Source, data: bytes, start: int, limit: int) -> int:
    """Return the last end of a passage before `limit` or, if there is none, the next best place.

    A passage that is too long therefore starts a piece, and is cut alike wherever reading began.
    """
    near, between_lines = max(start, limit - (1 << 16)), passage_end(source)
    for ends, begin in (
        (between_lines, near),
        (between_lines, start),
        (passage_end(source, True), near),
    ):
        if cuts := [match.end() for match in ends.finditer(data, begin, limit)]:
            return cuts[-1]
    for mark in (b".\n", b".\r\n", b". ", b"\n", b" "):
        if (position := data.rfind(mark, start, limit)) >= 0:
            return position + len(mark)
    # As a last resort, cut between two characters. These are UTF-8's continuation bytes.
    while data[limit] & 0xC0 == 0x80:
        limit -= 1
    return limit


def _sample(
    source: Source, text: RawText
) -> tuple[RawText, Callable[[NDArray[np.int64]], NDArray[np.bool_]]]:
    """Return the part of the text that a sample needs tagged, and a test for its sentences.

    A short passage is drawn or dropped whole, before tagging. A long one is tagged, and each of its
    sentences is drawn separately. The test takes the offsets of sentences in the returned text, and
    says which are in the sample.
    """
    # A passage is known by its first word, for the blank lines before it may be cut anywhere.
    first = len(text.data) - len(text.data.lstrip())
    gaps = re.compile(passage_end(source).pattern + rb"\s*").finditer(text.data, first)
    cuts = np.unique([first, *map(re.Match.end, gaps), len(text.data)])
    starts, stops = cuts[:-1], cuts[1:]
    is_long = stops - starts > _DRAWN_WHOLE
    is_long[is_long] = [
        len(text.data[start:stop].rstrip()) > _DRAWN_WHOLE
        for start, stop in zip(starts[is_long], stops[is_long], strict=True)
    ]
    keep = is_long | source.in_sample(_places(text, starts))
    parts = []
    for start, stop in zip(starts[keep], stops[keep], strict=True):
        part = _part(text, start, stop)
        begins = np.maximum(part.starts, 0)
        places = part.positions + begins - part.starts
        parts.append(RawText(part.data + b"\n\n", begins, part.lines, places, text.lines_read))
    kept = joined(parts) if parts else _part(text, 0, 0)
    part_ends = np.cumsum([len(part.data) for part in parts])

    def is_drawn(offsets: NDArray[np.int64]) -> NDArray[np.bool_]:
        drawn_whole = ~is_long[keep][np.searchsorted(part_ends, offsets, "right")]
        return drawn_whole | source.in_sample(_places(kept, offsets))

    return kept, is_drawn


def _places(text: RawText, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Convert offsets in the text to positions in its file."""
    records = np.searchsorted(text.starts, offsets, "right") - 1
    return text.positions[records] + offsets - text.starts[records]


def tag_piece(
    source: Source, text: RawText, malformed: list[tuple[int, str]], remarks: Remarks
) -> Batch:
    """Tag one piece of text, keeping the sentences that are in the sample and the right
    language."""
    unsampled, is_drawn, sentences = text, None, no_sentences()
    if source.reading.sample < 1:
        text, is_drawn = _sample(source, text)
    is_left_out = np.zeros(len(text.starts), bool)
    if text.data:
        per_line = source.reading.sentence_per_line
        tagged = tagger_of(source).tag(text.data, sentence_per_line=per_line)
        remarks.cleaned.update(tagged.cleaned)
        starts = tagged.starts[tagged.sentences.offsets[:-1]]
        records = np.searchsorted(text.starts, starts, "right") - 1
        sentences = replace(tagged.sentences, lines=text.lines[records])
        keep = is_drawn(starts) if is_drawn else np.ones(len(starts), bool)
        if source.reading.check_language:
            if text.holds_documents:
                is_left_out = _foreign_short_documents(source, text, tagged, records, remarks)
                is_settled = is_left_out[records[tagged.passages[:-1]]]
                tagged = replace(tagged, foreignness=np.where(is_settled, 0, tagged.foreignness))
            keep &= foreign.own_sentences(tagged, sentences.lines, remarks) & ~is_left_out[records]
        sentences = sentences if keep.all() else sentences.select(keep)
    documents = unsampled.documents(sentences)
    if is_left_out.any():  # A document that is left out is no copy of another.
        documents.digests[1:][is_left_out[text.starts >= 0]] = digests.NOTHING
    return Batch(sentences, malformed, text.lines_read, documents, remarks)
