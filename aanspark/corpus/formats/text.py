"""Read plain text, in which a file is one document, and WikiExtractor's text with `<doc>` lines.

Books from Project Gutenberg and pages of wiki markup are plain text once their noise is removed.
"""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import numpy as np

from aanspark.base.errors import InputError
from aanspark.corpus import foreign, lines
from aanspark.corpus.formats import gutenberg, wikitext
from aanspark.corpus.formats.marks import elements
from aanspark.corpus.formats.raw import RawText, Record, passage_end, tag_texts, tagger_of
from aanspark.corpus.source import Batch, Remarks, Source

_HEAD_BYTES, _HEADS = 1 << 18, 128

_WIKI_MARK = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*<(?:(/)doc|doc(?:[ \t].*)?)>[ \t\r]*\n")


def prepared(source: Source, head: str, head_is_all: bool) -> Source:
    """Mark a file as one to read whole if no passage ends in its head."""
    if not source.splittable or passage_end(source).search(head.encode()):
        return source
    return replace(source, splittable=False)


def read_text(source: Source, start: int, end: int | None) -> Iterator[Batch]:
    """Yield the tagged sentences in a byte range of a plain text file."""
    return tag_texts(source, _unless_foreign(source, start, end))


def _unless_foreign(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the texts of a range, emptied if the file is surely in another language."""
    if not source.reading.check_language:
        yield from file_texts(source, start, end)
        return
    judged = cache(partial(_foreignness, source))  # A range may be empty.
    for text in file_texts(source, start, end):
        score = judged()
        sums = foreign.weighed(np.array([score]), np.array([len(text.data)]))
        remarks = Remarks(text.remarks.cleaned, language=sums)
        # What counts once for the whole file is reported only with the file's first text.
        is_first = not text.positions[0]
        if not is_first:
            remarks.language["evidence"] = 0
        if score >= foreign.SURE:
            remarks.foreign = [(1, True)] if is_first else []
            text = RawText.of([], text.lines_read, text.malformed)
        yield replace(text, remarks=remarks)


def _foreignness(source: Source) -> int:
    """Score how foreign a file is by its start.

    If the start is foreign, much more is read, because it may be only a preface.
    """
    tagger, parts = tagger_of(source), _heads(source)
    first = next(parts)
    score = foreign.judge(tagger, [first])[0]
    if score >= foreign.SURE and (rest := b"".join(islice(parts, _HEADS))):
        score = foreign.judge(tagger, [first + rest])[0]
    return int(score)


def _heads(source: Source) -> Iterator[bytes]:
    """Yield the file as UTF-8 in parts of equal size, so that compression changes no score."""
    held, encoding = b"", lines.block_encoding(source)
    chunks = lines.content(source, size=_HEAD_BYTES)
    if source.format != "text":  # What is removed may be in another language than the rest.
        chunks, encoding = (text.data.strip() for text in file_texts(source, 0, None)), "utf-8"
    for chunk in chunks:
        held += chunk
        while len(held) >= _HEAD_BYTES:
            yield held[:_HEAD_BYTES].decode(encoding, "ignore").encode()
            held = held[_HEAD_BYTES:]
    yield held.decode(encoding, "ignore").encode()


def file_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the text of a byte range block by block, with each line as a record."""
    lines_read, books = 0, gutenberg.Books()
    blocks = lines.blocks(source, start, end)
    for block in _whole_templates(blocks) if source.format == "wikitext" else blocks:
        positions = line_starts(block.data)
        data, remarks = lines.as_utf8(block.data, source), Remarks()
        if not block.position and data.startswith(codecs.BOM_UTF8):
            data = b"   " + data[3:]  # Otherwise a copy without the mark would not match it.
        if source.format == "gutenberg":
            data = books.only(data)
            remarks.cleaned, books.removed = +Counter({gutenberg.KIND: books.removed}), 0
        elif source.format == "wikitext":
            data, count = wikitext.without_markup(data)
            remarks.cleaned = +Counter({wikitext.KIND: count})
        is_same = len(data) == len(block.data) and source.format != "wikitext"
        starts = positions if is_same else line_starts(data)
        numbers = np.arange(lines_read + 1, lines_read + 1 + len(starts))
        lines_read += len(starts)
        malformed = [(lines_read, block.fault)] if block.fault else []
        places = numbers, positions + block.position
        yield RawText(data, starts, *places, lines_read, malformed, remarks=remarks)


def _whole_templates(blocks: Iterator[lines.LineBlock]) -> Iterator[lines.LineBlock]:
    """Move the end of each block back to the start of any template or table that it would cut."""
    rest = lines.LineBlock(b"", 0)
    for block in blocks:
        if block.fault:
            yield from [rest, block] if rest.data else [block]
            rest = lines.LineBlock(b"", 0)
            continue
        data, position = rest.data + block.data, block.position - len(rest.data)
        cut = wikitext.finished_length(data) or len(data)
        yield lines.LineBlock(data[:cut], position)
        rest = lines.LineBlock(data[cut:], position + cut)
    yield from [rest] if rest.data else []


def line_starts(data: bytes) -> np.ndarray:
    return np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1)


def next_passage(source: Source, position: int) -> int:
    """Return the start of the first line after `position` that is seen to start a passage."""
    if source.reading.sentence_per_line:
        return lines.next_line(source, position)
    before = b""
    for block in lines.blocks_after(source, position):
        data = before + block.data
        for match in passage_end(source).finditer(data):
            if data[match.end() - 1] == ord("\n") and match.end() < len(data):
                return block.position + match.end() - len(before)
        # Keep the last two lines, since a blank line is recognised by the line end before it.
        before = data[data.rfind(b"\n", 0, max(data.rfind(b"\n", 0, -1), 0)) + 1 :]
    return lines.END


def wiki_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the documents of WikiExtractor's output. Text outside any `<doc>` is a document too."""
    document, parts, number = Record(b"", {}, 1, start), list[bytes](), 0

    def finished() -> list[Record]:
        text = lines.as_utf8(b"".join(parts), source)
        return [document._replace(text=text)] if text.strip() else []

    for block in lines.blocks(source, start, end):
        records, done = [], 0
        for mark in _WIKI_MARK.finditer(block.data):
            parts.append(block.data[done : mark.start()])
            records += finished()
            number += parts[-1].count(b"\n") + 1
            _, fields = next(elements(mark[0].decode(lines.block_encoding(source))), ("", {}))
            document = Record(b"", fields, number + bool(mark[1]), block.position + mark.end())
            parts, done = [], mark.end()
        parts.append(block.data[done:])
        number += parts[-1].count(b"\n")
        if block.position + len(block.data) - document.position > lines.MAX_LINE_BYTES:
            raise InputError(f"{source.file.location}: a <doc> is longer than 256 MB. Split it.")
        yield RawText.of(records, number, [(number, block.fault)] if block.fault else [])
    yield RawText.of(finished(), number, [])


def next_wiki_document(source: Source, position: int) -> int:
    """Return the start of the first `<doc>` line at or after `position`."""
    for block in lines.blocks_after(source, position):
        for mark in _WIKI_MARK.finditer(block.data):
            if not mark[1]:
                return block.position + mark.start()
    return lines.END
