"""Read BNC XML. A kernel finds the sentences and words, and each distinct word is parsed once."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import Bytes, Positions
from aanspark.base.errors import InputError
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import PADDING
from aanspark.corpus import lines, tagsets
from aanspark.corpus.file_starts import BNC
from aanspark.corpus.formats.arcs import no_arcs
from aanspark.corpus.formats.assembling import Assembler, Events
from aanspark.corpus.formats.lexicon import NO_TOKEN, BatchLexicon, decoded, make_lexicon
from aanspark.corpus.formats.marks import bnc_marks
from aanspark.corpus.formats.scanning import (
    BREAK,
    CLOSE,
    IGNORED,
    OPEN,
    TOKEN,
    element_at,
    name_code,
)
from aanspark.corpus.formats.xml_parsing import MAX_MARKUP_BYTES, truncated
from aanspark.corpus.source import Batch, Layout, Source

_NEWLINE, _QUOTE, _APOSTROPHE, _DASH, _SLASH, _LESS, _GREATER, _BANG, _QUERY = b"\n\"'-/<>!?"
_BRACKET, _CLOSING_BRACKET = b"[]"
_USUAL_WORD = (
    r'^<[wc] c5="(?P<tag>[A-Z0-9-]*)"(?: hw="(?P<lemma>[^"&<]*)" pos="[A-Z]*")?>'
    r"(?P<form>[^&<\r]*)</[wc]>$"
)
_WORDS = (name_code("w"), name_code("c"))
_SENTENCE = name_code("s")
_GAPS = (name_code("gap"), name_code("unclear"))
_DIVISIONS = tuple(map(name_code, ("p", "u", "head", "div", "bncDoc")))
_DESCRIBING = tuple(map(name_code, ("title", "creation", "classCode", "wtext", "stext")))
_MARK = re.compile(rb"""<(?:"[^"]*+"|'[^']*+'|[^"'>])*+>[^<]*""")


@kernel
def markup_end(data: Bytes, start: int, size: int) -> int:
    """Return the end of the tag, comment or CDATA section at `start`, or -1 if it is cut off."""
    if data[start + 1] == _BANG and data[start + 2] in (_DASH, _BRACKET):
        mark = _DASH if data[start + 2] == _DASH else _CLOSING_BRACKET
        for i in range(start + 6, size):
            if data[i] == _GREATER and data[i - 1] == mark and data[i - 2] == mark:
                return i + 1
        return -1
    quote = 0
    for i in range(start + 1, size):
        if quote:
            quote = 0 if data[i] == quote else quote
        elif data[i] in (_QUOTE, _APOSTROPHE):
            quote = data[i]
        elif data[i] == _GREATER or (data[i] == _BRACKET and data[start + 1] == _BANG):
            return i + 1
    return -1


@kernel
def _text_end(data: Bytes, start: int, size: int) -> int:
    """Return the position of the next `<`, or `size` if there is none."""
    while start < size and data[start] != _LESS:
        start += 1
    return start


@kernel
def _scan(data: Bytes, depth: int) -> tuple[NDArray[np.int8], Positions, Positions, int, int]:
    """Find the events in a block of XML. A token's span is its whole `<w>` or `<c>` element.

    `depth` is the number of `<bncDoc>` elements that are open. Return each event's kind, start and
    end, the number of bytes that were dealt with, and the new depth. The remaining bytes are an
    unfinished element, which the caller puts before the next block.
    """
    size = len(data) - len(PADDING)
    kinds = np.empty(size // 3 + 1, np.int8)
    starts, ends = np.empty(len(kinds), np.int64), np.empty(len(kinds), np.int64)
    # `word_start` is -1 unless a `<w>` or `<c>` element is open.
    count, i, word_start = 0, 0, -1
    while i < size:
        if data[i] != _LESS:
            i += 1
            continue
        end = markup_end(data, i, size)
        if end < 0:
            break
        start, i = i, end
        if data[start + 1] in (_BANG, _QUERY):
            continue
        closes, is_empty = data[start + 1] == _SLASH, data[end - 2] == _SLASH
        name = element_at(data, start + 1 + closes)
        if word_start >= 0 and (name == _SENTENCE or (name in _WORDS and not closes)):
            kinds[count], starts[count], ends[count] = (
                TOKEN,
                word_start,
                start,
            )  # Unclosed, so malformed.
            count, word_start = count + 1, -1
        if name in _WORDS:
            if closes:
                kinds[count], starts[count], ends[count] = (
                    TOKEN,
                    (start if word_start < 0 else word_start),
                    end,
                )
                count += 1
            word_start = -1 if closes or is_empty else start
        elif name in _DESCRIBING and not closes:
            if _text_end(data, end, size) == size:  # Its text may go on in the next block.
                i = start
                break
            kinds[count], starts[count], ends[count] = IGNORED, start, start
            count += 1
        elif (
            name in _GAPS and word_start < 0
        ):  # Words are missing, so those around are no neighbours.
            kinds[count], starts[count], ends[count] = OPEN, start, start
            count += 1
        elif name == _SENTENCE or name in _DIVISIONS:
            kinds[count] = BREAK if name != _SENTENCE else CLOSE if closes or is_empty else OPEN
            starts[count] = ends[count] = start
            count += 1
            if name == _DIVISIONS[-1] and not is_empty:
                depth += -1 if closes else 1
    return (
        kinds[:count].copy(),
        starts[:count],
        ends[:count],
        (i if word_start < 0 else word_start),
        depth,
    )


def _marks(
    text: bytes, kinds: NDArray[np.int8], starts: Positions, encoding: str
) -> list[tuple[int, str]]:
    """Return the event and text of each `<bncDoc>`, and of the header elements that give
    metadata."""
    is_named_b = np.frombuffer(text, np.uint8)[starts + 1] | 32 == ord("b")
    events = np.flatnonzero((kinds == IGNORED) | ((kinds == BREAK) & is_named_b)).tolist()
    matches = ((event, _MARK.match(text, starts[event])) for event in events)
    return [(event, mark[0].decode(encoding, "replace")) for event, mark in matches if mark]


def _events(source: Source) -> Iterator[Events]:
    """Yield the events of a file. It may be one long line, so blocks end between elements."""
    rest, position, line, depth, last_byte = b"", 0, 1, 0, b"\n"
    for chunk in lines.content(source):
        text, last_byte = rest + chunk, chunk[-1:] or last_byte
        data = np.frombuffer(text + PADDING, np.uint8)
        kinds, starts, ends, done, depth = _scan(data, depth)
        if done == len(text):
            done = len(text.rstrip(bytes(range(128, 256))))  # A character may have been cut.
        lines.check_encoding(source, text[:done], position)
        newlines = np.flatnonzero(data[:done] == _NEWLINE)
        numbers = line + np.searchsorted(newlines, starts)
        line += len(newlines)
        lines_read = line - (last_byte == b"\n")
        texts = _marks(text, kinds, starts, lines.block_encoding(source))
        yield Events(data, kinds, starts, ends, starts, position, lines_read, numbers, None, texts)
        rest, position = text[done:], position + done
        if len(rest) > MAX_MARKUP_BYTES or b"\0" in text:
            break
    else:
        if not (rest or depth):
            return
    raise truncated(source, line)


def _parsed(elements: list[str]) -> list[tuple[str, str, str]]:
    """Return the tag, lemma and form of each element, or empty strings for a malformed one.

    All are parsed together, and a failure is traced by bisection. The parser sees no DTD, so custom
    entities are never expanded.
    """
    with suppress(ElementTree.ParseError):
        root = ElementTree.fromstring(f"<r>{''.join(elements)}</r>")
        if len(root) == len(elements):
            return [
                (word.get("c5", ""), word.get("hw", ""), "".join(word.itertext())) for word in root
            ]
    if len(elements) == 1:
        return [("", "", "")]
    half = len(elements) // 2
    return _parsed(elements[:half]) + _parsed(elements[half:])


def _lexicon(source: Source, keys: pa.Array) -> BatchLexicon:
    """Parse the distinct elements: the usual ones by a regular expression, and the rest as XML."""
    assert source.layout is not None
    elements = decoded(keys, lines.block_encoding(source))
    usual = pc.extract_regex(elements, _USUAL_WORD)
    columns, is_unusual = usual.flatten(), usual.is_null()
    words = _parsed([element or "<w/>" for element in elements.filter(is_unusual).to_pylist()])
    for index, column in enumerate(columns):
        parsed = pa.array([word[index] for word in words], pa.string())
        columns[index] = pc.utf8_trim(pc.replace_with_mask(column, is_unusual, parsed), " \t\n")
    tags, lemmas, forms = columns
    lexicon = make_lexicon(forms, lemmas, tags, source.layout.tagset)
    # The BNC itself has a few elements with a tag and no text.
    lexicon.roles[np.asarray(pc.and_(pc.equal(forms, ""), pc.not_equal(tags, "")))] = NO_TOKEN
    return lexicon


def read_bnc(source: Source, _start: int, _end: int | None) -> Iterator[Batch]:
    """Yield the sentences of a BNC file, which is always read whole."""
    bad_token = (
        "a <w> or <c> element is not well-formed, has no c5 attribute, or holds an entity that "
        "XML does not predefine"
    )
    assembler = Assembler(source, partial(_lexicon, source), {}, bad_token, bnc_marks, True)
    return assembler.batches(_events(source))


def with_layout(source: Source, head: str, head_is_all: bool) -> Source:
    """Check that the file is BNC XML, and give it the CLAWS5 tagset or the user's own map."""
    if source.reading.arcs:
        raise no_arcs(source, "BNC XML has only tags")
    if not BNC.search(head):
        raise InputError(
            f"{source.file.location}: this is not BNC XML, because it has no <bncDoc> or <w c5>."
        )
    choices = tagsets.candidates(source.reading)
    has_own_map = len(choices) == 1 and source.reading.tags
    return replace(
        source, layout=Layout(choices[0] if has_own_map else tagsets.built_in()["claws5"])
    )
