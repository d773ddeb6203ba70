"""Read XML whose words carry a lemma and a tag, as in ELTeC's level 2, the DTA and ParlaMint.

A call of Python for each word would take ten times as long as tagging the text afresh. So a kernel
rewrites each word as the line that a vertical would have. It knows no DTD, and opens no entity.
"""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import Bytes, Positions
from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import PADDING
from aanspark.corpus import lines
from aanspark.corpus.formats import xml_elements as roles
from aanspark.corpus.formats.arcs import no_arcs
from aanspark.corpus.formats.assembling import Assembler, Events
from aanspark.corpus.formats.bnc import markup_end
from aanspark.corpus.formats.lexicon import BatchLexicon, decoded, lexicon_of_lines
from aanspark.corpus.formats.marks import DocumentMark, Opening, Openings, elements
from aanspark.corpus.formats.scanning import CLOSE, IGNORED, OPEN, TOKEN
from aanspark.corpus.formats.xml_headers import Fields, attribute_fields, header_fields
from aanspark.corpus.formats.xml_parsing import MAX_MARKUP_BYTES, XmlParser, truncated
from aanspark.corpus.source import Batch, Source, XmlLayout

_TAB, _NEWLINE, _SPACE, _QUOTE, _HASH, _APOSTROPHE, _SLASH, _COLON = b"\t\n \"#'/:"
_LESS, _EQUALS, _GREATER, _BANG, _QUERY, _BAR, _BRACKET = b"<=>!?|["
_NONE, _WORD, _PUNCTUATION, _SENTENCE, _BLOCK, _GAP, _LEFT_OUT, _HEADER, _AS_WRITTEN = range(9)
_CHOICE = 9
_SLOTS = 1 << 12
# The entries of a scan's state.
_DEPTH, _SKIPPED_FROM, _IN_SENTENCE, _CHOICE_DEPTH = range(4)


def _code(name: str) -> int:
    """Hash a name in lower case, as `_name` does."""
    code = 0
    for byte in name.encode():
        code = (code * 131 + (byte | 32)) & 0xFFFFFFFFFFFF
    return code


_FORMS = tuple(map(_code, ("norm", "word", "form")))


@inlined
def _name(data: Bytes, at: int) -> tuple[int, int]:
    """Return the `_code` of the name at this position, without its prefix, and where it ends."""
    code = 0
    while data[at] > _SPACE and data[at] != _GREATER and data[at] != _SLASH and data[at] != _EQUALS:
        code = 0 if data[at] == _COLON else (code * 131 + (data[at] | 32)) & 0xFFFFFFFFFFFF
        at += 1
    return code, at


@inlined
def _role(table: Positions, code: int) -> int:
    """Look a name up in an open hash table, whose entries are 16 times a code plus a role."""
    slot = code % _SLOTS
    while table[slot] and table[slot] >> 4 != code:
        slot = (slot + 1) % _SLOTS
    return table[slot] & 15


@inlined
def _attributes(data: Bytes, at: int, size: int, lemma: int, tag: int, spans: Positions) -> int:
    """Put the spans of a word's lemma, tag and form in `spans`. Return the tag's end, or -1."""
    spans[:] = 0
    while at < size and data[at] != _GREATER:
        if data[at] <= _SPACE or data[at] == _SLASH:
            at += 1
            continue
        code, at = _name(data, at)
        while at < size and data[at] != _QUOTE and data[at] != _APOSTROPHE and data[at] != _GREATER:
            at += 1
        if at >= size or data[at] == _GREATER:
            break
        quote, start = data[at], at + 1
        at = start
        while at < size and data[at] != quote:
            at += 1
        place = 0 if code == lemma else 2 if code == tag else 4 if code in _FORMS else -1
        if place >= 0:
            spans[place], spans[place + 1] = start, at
        at += 1
    return at + 1 if at < size else -1


@inlined
def _copy(data: Bytes, start: int, end: int, out: Bytes, used: int) -> int:
    """Append bytes to `out`, without line ends, tabs and the indentation after them."""
    is_indent = False
    for at in range(start, end):
        is_indent = data[at] < _SPACE or (is_indent and data[at] == _SPACE)
        if not is_indent:
            out[used] = data[at]
            used += 1
    return used


@inlined
def _finish_word(data: Bytes, spans: Positions, out: Bytes, first: int, used: int) -> int:
    """Add the lemma and the tag to the form that starts at `first`. A blank word is dropped."""
    while used > first and out[used - 1] == _SPACE:
        used -= 1
    if used == first:
        used = _copy(data, spans[4], spans[5], out, used)
    if used == first:
        return used
    out[used] = _TAB
    used = _copy(data, spans[0], spans[1], out, used + 1)
    out[used] = _TAB
    start, end = spans[2] + (data[spans[2]] == _HASH), spans[3]
    if end - start > 8 and data[start + 7] == _EQUALS:  # As in `UPosTag=ADJ|Degree=Pos`.
        start += 8
    stop = start
    while stop < end and data[stop] != _BAR and data[stop] > _SPACE:
        stop += 1
    return _copy(data, start, stop, out, used + 1)


@kernel
def _scan(
    data: Bytes, table: Positions, codes: Positions, state: Positions
) -> tuple[Bytes, NDArray[np.int8], NDArray[np.int64], int]:
    """Find the events in a block of XML, and write each word as a line with three columns.

    `codes` are those of the document's element and of the attributes for lemma and tag. Return the
    lines, the events' kinds, a row for each event, and the number of bytes that were dealt with.
    A row has the event's span in the lines, and its span in `data` if it is a document's tag or a
    header. `state` is updated for the next block, which must begin with the remaining bytes.
    """
    size = len(data) - len(PADDING)
    out = np.empty(3 * size + 2 * len(PADDING), np.uint8)
    kinds, rows = np.empty(size + 2, np.int8), np.empty((size + 2, 4), np.int64)
    spans, saved = np.zeros(6, np.int64), state.copy()
    count = used = at = done = done_count = first = 0
    # These are where the open word and the open header start in `data`, or -1.
    word = header = -1
    word_depth = 0
    while at < size:
        if word < 0 and header < 0:
            done, done_count = at, count
            for entry in range(4):
                saved[entry] = state[entry]
        start = at
        if data[at] != _LESS:
            is_stray = word < 0 and not state[_SKIPPED_FROM]
            while is_stray and at < size and data[at] <= _SPACE:
                at += 1
            start = at
            while at < size and data[at] != _LESS and not (is_stray and data[at] <= _SPACE):
                at += 1
            if word >= 0 and not state[_SKIPPED_FROM]:
                used = _copy(data, start, at, out, used)
            elif is_stray and start < at < size and state[_DEPTH]:  # It is a token with no tag.
                kinds[count], rows[count, 0], rows[count, 2] = TOKEN, used, start
                used = _copy(data, start, at, out, used) + 2
                out[used - 2] = out[used - 1] = _TAB
                rows[count, 1], rows[count, 3] = used, start
                count += 1
            elif at == size and not (is_stray and start < at) and word < 0 and header < 0:
                done = size
            continue
        closes = data[at + 1] == _SLASH
        code, at = _name(data, at + 1 + closes)
        role = _role(table, code)
        is_word = role == _WORD or (role == _PUNCTUATION and word < 0)
        if is_word and not (closes or state[_SKIPPED_FROM]):
            at = _attributes(data, at, size, codes[1], codes[2], spans)
        else:
            at = markup_end(data, start, size)
        if at < 0:
            break
        if at == size and word < 0 and header < 0 and data[start + 1] in (_BANG, _QUERY):
            done = size
        if data[start + 1] in (_BANG, _QUERY):
            if word >= 0 and data[start + 2] == _BRACKET:  # A CDATA section.
                used = _copy(data, start + 9, at - 3, out, used)
            continue
        opens, ends = not closes, closes or data[at - 2] == _SLASH
        state[_DEPTH] += opens
        depth, kind, mark = state[_DEPTH], -1, at
        state[_DEPTH] -= ends
        if opens and not state[_SKIPPED_FROM]:
            if role == _CHOICE:
                state[_CHOICE_DEPTH] = depth
            is_passed = role == _AS_WRITTEN and state[_CHOICE_DEPTH] == depth - 1
            if is_passed or role in (_LEFT_OUT, _HEADER, _GAP):
                state[_SKIPPED_FROM] = depth
                header = start if role == _HEADER else -1
                if role == _GAP and word < 0:  # The words on either side are not neighbours.
                    kind = OPEN if state[_IN_SENTENCE] else CLOSE
        if role == _CHOICE and ends:
            state[_CHOICE_DEPTH] = 0
        if state[_SKIPPED_FROM]:
            if ends and depth == state[_SKIPPED_FROM]:
                state[_SKIPPED_FROM] = 0
                if header >= 0:
                    kind, mark, header = IGNORED, header, -1
        elif is_word and opens:  # The words within a word, as of a contraction, replace it.
            first = used = first if word >= 0 else used
            word, word_depth = start, depth
        elif code == codes[0] and word < 0:
            kind, mark, state[_IN_SENTENCE] = CLOSE, start if opens else at, 0
        elif role == _SENTENCE and word < 0:
            kind, state[_IN_SENTENCE] = CLOSE if ends else OPEN, not ends
        elif role == _BLOCK and word < 0:
            kind, state[_IN_SENTENCE] = CLOSE, 0
        if word >= 0 and ends and depth == word_depth:
            used = _finish_word(data, spans, out, first, used)
            kind, mark, start, word = TOKEN if used > first else -1, at, word, -1
        if kind >= 0:
            kinds[count], rows[count, 0] = kind, first if kind == TOKEN else used
            rows[count, 1], rows[count, 2] = used, min(mark, start)
            rows[count, 3] = at if mark < at else rows[count, 2]
            count += 1
        if at == size and word < 0 and header < 0:
            done, done_count = at, count
            saved[:] = state
    state[:] = saved
    out[used : used + len(PADDING)] = 0
    return out[: used + len(PADDING)], kinds[:done_count].copy(), rows[:done_count].copy(), done


def _role_table(layout: XmlLayout) -> Positions:
    """Return the hash table in which `_role` looks up names."""
    ours = {roles.BLOCK: _BLOCK, roles.LEFT_OUT: _LEFT_OUT, roles.GAP: _GAP, roles.HEADER: _HEADER}
    known = roles.TEI if layout.is_tei else roles.OTHER
    by_name = {name: ours[role] for name, role in known.items() if role in ours}
    by_name |= dict.fromkeys(roles.WORDS, _WORD) | dict.fromkeys(roles.PUNCTUATION, _PUNCTUATION)
    by_name |= dict.fromkeys(roles.AS_WRITTEN, _AS_WRITTEN)
    by_name |= {"choice": _CHOICE, "s": _SENTENCE, "sentence": _SENTENCE}
    by_name |= dict.fromkeys(layout.fields, _LEFT_OUT)
    table = np.zeros(_SLOTS, np.int64)
    for name, role in by_name.items():
        slot = _code(name) % _SLOTS
        while table[slot]:
            slot = (slot + 1) % _SLOTS
        table[slot] = _code(name) << 4 | role
    return table


def _events(source: Source) -> Iterator[Events]:
    """Yield the events of a file. It may be one long line, so blocks end between elements."""
    layout = source.xml
    assert layout is not None
    table, encoding = _role_table(layout), lines.block_encoding(source)
    codes = np.array([*map(_code, (layout.record, layout.lemma_attribute, layout.tag_attribute))])
    rest, position, line, state = b"", 0, 1, np.zeros(4, np.int64)
    for chunk in lines.content(source):
        text = rest + chunk
        data = np.frombuffer(text + PADDING, np.uint8)
        words, kinds, rows, done = _scan(data, table, codes, state)
        if done == len(text):
            done = len(text.rstrip(bytes(range(128, 256))))  # A character may have been cut.
        lines.check_encoding(source, text[:done], position)
        starts, ends, places, mark_ends = np.ascontiguousarray(rows.T)
        newlines = np.flatnonzero(data[:done] == _NEWLINE)
        numbers = line + np.searchsorted(newlines, places)
        line += len(newlines)
        marks = [
            (event, text[places[event] : mark_ends[event]].decode(encoding, "replace"))
            for event in np.flatnonzero(mark_ends > places).tolist()
        ]
        yield Events(words, kinds, starts, ends, places, position, line, numbers, None, marks)
        rest, position = text[done:], position + done
        if len(rest) > MAX_MARKUP_BYTES or b"\0" in chunk:
            raise truncated(source, line)
    if state[_DEPTH] or b"<" in rest:
        raise truncated(source, line)


class _Marks:
    """Reads the tags that open documents, and the headers that describe them."""

    def __init__(self, source: Source) -> None:
        assert source.xml is not None
        self._source, self._inherited = source, Fields()
        self._has_own_header = source.xml.record.startswith("tei")

    def __call__(self, marks: list[DocumentMark], _at_start: bool) -> Openings:
        openings: list[tuple[int, Opening]] = []
        for mark in marks:
            if not re.match(r"(?i)<(\w+:)?teiHeader", mark.text):
                _, attributes = next(elements(" ".join(mark.text.split())), ("", {}))
                fields = self._inherited | attribute_fields(attributes)
                openings.append((mark.sentence, Opening(mark.line, fields)))
            elif self._has_own_header and openings and openings[-1][0] == mark.sentence:
                openings[-1][1].fields.update(self._header(mark.text))
            else:
                self._inherited = self._inherited | self._header(mark.text)
        yield from openings

    def _header(self, text: str) -> Fields:
        builder = TreeBuilder()
        for _ in XmlParser(self._source).parse(builder, iter([text])):
            pass
        return header_fields(builder.close()[0])


def _lexicon(source: Source, keys: pa.Array) -> BatchLexicon:
    """Parse the distinct words. Punctuation and other tokens with no tag are given one."""
    assert source.layout is not None
    keys = decoded(keys, lines.block_encoding(source))
    if source.layout.tagset.marks_sentence_ends:
        keys = pc.replace_substring_regex(keys, "^([.!?]\t[^\t]*\t)$", r"\1.")
    keys = pc.if_else(pc.ends_with(keys, "\t"), pc.binary_join_element_wise(keys, "X", ""), keys)
    lexicon = lexicon_of_lines(keys, source.layout, "utf-8")
    lexicon.foreign[np.asarray(pc.ends_with(keys, "\tX"))] = False
    return lexicon


def checked(source: Source, _head: str, _head_is_all: bool) -> Source:
    if source.reading.arcs:
        raise no_arcs(source, "only the tags of XML are read")
    return source


def read_words(source: Source, _start: int, _end: int | None) -> Iterator[Batch]:
    """Yield the sentences of a file, which is always read whole."""
    bad_token = "a word has no form"
    assembler = Assembler(source, partial(_lexicon, source), {}, bad_token, _Marks(source), True)
    return assembler.batches(_events(source))
