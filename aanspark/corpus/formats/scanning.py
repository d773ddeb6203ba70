"""Kernels that tell what each line of a vertical or CoNLL-U file is, 64 bytes at a time."""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import Bytes, Positions
from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import (
    PADDING,
    bit_count,
    borrowed,
    load_word,
    lowest_bit,
    places_of,
)

# What a line, or a piece of XML, does to the sentence in hand.
TOKEN = 0
FIRST_TOKEN = 1  # Ends the sentence, and is the first of the next.
IGNORED = 2
OPEN = 3  # Ends it, and starts one that only OPEN or CLOSE can end.
CLOSE = 4
BREAK = 5  # Ends it, unless it began with OPEN.
# The rest are malformed.
BAD_LINE = 6
BAD_ID = 7
BAD_WIDTH = 8
BAD_COMMENT = 9
_COMMENT_STARTS = 10

MAX_COMMENT_LINES = 1000
_TAB, _NEWLINE, _SPACE, _QUOTE, _HASH, _DASH, _DOT, _SLASH = b'\t\n "#-./'
_LESS, _EQUALS, _GREATER, _BANG, _ZERO, _ONE, _NINE = b"<=>!019"


def name_code(name: str) -> int:
    """An element's name as a number, as `element_at` gives it."""
    return int.from_bytes(name.lower().encode()[-7:], "big")


_OPENING_LINE, _CLOSING_LINE = (
    np.uint64(int.from_bytes(s, "little")) for s in (b"<s>\n", b"</s>\n")
)
_SENTENCES = (name_code("s"), name_code("sentence"))
_DOCUMENTS = (name_code("text"), name_code("doc"))
_DOCUMENT_COMMENTS = tuple(np.uint64(int.from_bytes(s, "little")) for s in (b"newd", b"meta"))
_PARAGRAPHS = (name_code("p"), name_code("head"))


@inlined
def element_at(data: Bytes, position: int) -> int:
    """The lower-cased name that starts here, by its last seven bytes."""
    code = 0
    while data[position] > _SPACE and data[position] != _GREATER and data[position] != _SLASH:
        code = (code << 8 | data[position] | 32) & 0xFFFFFFFFFFFFFF
        position += 1
    return code


@kernel
def _comment_end(data: Bytes, start: int, end: int) -> int:
    for i in range(start, end - 2):
        if data[i] == _DASH and data[i + 1] == _DASH and data[i + 2] == _GREATER:
            return i + 3
    return -1


@kernel
def _markup(data: Bytes, start: int, end: int) -> int:
    """What a line that starts with `<` does. It may well be a token, such as `<` or `<crule2>`."""
    first_tab, openings, has_attribute = end, 0, False
    for i in range(start, end):
        openings += data[i] == _LESS
        has_attribute |= data[i] == _EQUALS
        if data[i] == _TAB:
            first_tab = min(first_tab, i)
    is_comment = data[start + 1] == _BANG and data[start + 2] == _DASH and data[start + 3] == _DASH
    if first_tab < end:
        is_tag = openings == 1 and has_attribute and data[first_tab - 1] != _GREATER
        is_comment &= first_tab > start + 4 and data[end - 2] == _DASH
        if not (data[end - 1] == _GREATER and (is_tag or is_comment)):
            return TOKEN
    kind, i = IGNORED, start
    while i < end:
        if data[i] != _LESS:
            i += 1
        elif data[i + 1] == _BANG and data[i + 2] == _DASH and data[i + 3] == _DASH:
            i = _comment_end(data, i + 4, end)
            if i < 0:
                return _COMMENT_STARTS + kind
        else:
            closes = data[i + 1] == _SLASH
            name = element_at(data, i + 1 + closes)
            if name in _SENTENCES:
                kind = CLOSE if closes or data[i + 2] == _SLASH else OPEN
            elif name in _DOCUMENTS and not closes:
                kind = CLOSE
            elif kind == IGNORED and (name in _DOCUMENTS or name in _PARAGRAPHS):
                kind = BREAK
            # Attributes may quote markup, as in title="<s> and <p>".
            quoted = False
            while i < end and (quoted or data[i] != _GREATER):
                quoted ^= data[i] == _QUOTE
                i += 1
    return kind if data[end - 1] == _GREATER else TOKEN


@inlined
def _conllu_id(data: Bytes, start: int) -> tuple[int, int]:
    """What a line that is not blank does, and where its word starts."""
    i = start
    while _ZERO <= data[i] <= _NINE:
        i += 1
    if i == start:
        is_comment = data[i + (data[i] == _QUOTE)] == _HASH
        is_header = (
            data[i] | 32 == ord("i") and data[i + 1] | 32 == ord("d") and data[i + 2] == _TAB
        )
        return (IGNORED if is_comment or is_header else BAD_ID), i
    if data[i] == _TAB:
        return (FIRST_TOKEN if i == start + 1 and data[start] == _ONE else TOKEN), i + 1
    is_range_or_empty_node = data[i] == _DASH or data[i] == _DOT
    return (IGNORED if is_range_or_empty_node and _ZERO <= data[i + 1] <= _NINE else BAD_ID), i


@inlined
def _after_mark(data: Bytes, start: int) -> int:
    """Joined files have a byte order mark on any line."""
    is_mark = (data[start] == 0xEF) & (data[start + 1] == 0xBB) & (data[start + 2] == 0xBF)
    return start + 3 * is_mark


@inlined
def _trimmed(data: Bytes, first: int, last: int, tabs: int) -> tuple[int, int, int]:
    """A line without the white space around it, and its tabs without those at its end."""
    while first < last and data[first] <= _SPACE:
        first += 1
    while first < last and data[last - 1] <= _SPACE:
        last -= 1
        tabs -= data[last] == _TAB
    return first, last, tabs


@inlined
def _unquoted(data: Bytes, first: int, last: int) -> tuple[int, int]:
    """Spreadsheets put quotes around markup, and may write a blank row as two quotes."""
    is_blank = data[first + 1] == _QUOTE and data[first + 2] <= _SPACE
    if first < last and data[first] == _QUOTE and (data[first + 1] == _LESS or is_blank):
        first += 1
        while first < last and data[last - 1] in (_QUOTE, _TAB):
            last -= 1
    return first, last


@inlined
def _vertical_line(
    data: Bytes, start: int, end: int, tabs: int, comment_lines: int
) -> tuple[int, int]:
    """What a line that may not be a token does, and the lines of the comment open after it."""
    first, last, tabs = _trimmed(data, start, end, tabs)
    first, last = _unquoted(data, first, last)
    if comment_lines:
        after = _comment_end(data, first, last)
        if after < 0 and comment_lines < MAX_COMMENT_LINES:
            return IGNORED, comment_lines + 1
        return (IGNORED if after == last else BAD_COMMENT), 0
    if first == last:
        return BREAK, 0
    if data[first] == _LESS:
        kind = _markup(data, first, last)
        return (kind - _COMMENT_STARTS, 1) if kind >= _COMMENT_STARTS else (kind, 0)
    return (IGNORED if data[first] == _HASH and tabs == 0 else TOKEN), 0


@inlined
def _conllu_line(
    data: Bytes, start: int, end: int, tabs: int, doubled: bool, width: int
) -> tuple[int, int]:
    """What a line does, and where its word starts."""
    first, last, tabs = _trimmed(data, start, end, tabs)
    if first == last:
        return OPEN, start
    kind, word = _conllu_id(data, first)
    misfits = tabs < width or (tabs > width and not doubled)
    return (BAD_WIDTH if kind <= FIRST_TOKEN and misfits else kind), word


@inlined
def _bare_sentence_mark(opening: np.uint64) -> int:
    """What the commonest markup does, by a line's first eight bytes. Any other gives `TOKEN`."""
    if opening & np.uint64(0xFFFFFFFF) == _OPENING_LINE:
        return OPEN
    return CLOSE if opening & np.uint64(0xFFFFFFFFFF) == _CLOSING_LINE else TOKEN


@inlined
def _count_lines(data: Bytes) -> int:
    count = len(data) % 64 - len(PADDING)
    for position in range(0, len(data) - 63, 64):
        count += bit_count(places_of(data, position, _NEWLINE))
    return count


@inlined
def _measure(data: Bytes, start: int, columns: int) -> tuple[int, int, int, bool]:
    """Where the line and its first `columns` columns end, its tabs, and whether any is doubled."""
    position, cut, count, doubled, after_tab = start, -1, 0, 0, 1
    while True:
        newlines = places_of(data, position, _NEWLINE)
        tabs = places_of(data, position, _TAB) & ((newlines & -newlines) - 1)
        doubled |= tabs & (tabs << 1 | after_tab)
        here = bit_count(tabs)
        if count < columns <= count + here:
            rest = tabs
            for _ in range(columns - count - 1):
                rest &= rest - 1
            cut = position + lowest_bit(rest)
        count += here
        if newlines:
            end = position + lowest_bit(newlines)
            return end, (end if cut < 0 or doubled else cut), count, doubled != 0
        position, after_tab = position + 64, int(tabs < 0)


@kernel
def scan_lines(
    data: Bytes, is_conllu: bool, columns: int, width: int, comment_lines: int
) -> tuple[NDArray[np.int8], Positions, Positions, Positions, int]:
    """What each line does, where it starts, and the span of a token's first `columns` columns.

    `data` is whole lines and then `PADDING`. `comment_lines` counts the lines of an XML comment
    that is still open; the last result is its new value.
    """
    count = _count_lines(data)
    kinds, lines = np.empty(count, np.int8), np.empty(count, np.int64)
    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    data, end = borrowed(data), -1
    for line in range(count):
        start = lines[line] = end + 1
        end, cut, tabs, doubled = _measure(data, start, columns + is_conllu)
        if is_conllu:
            kind, start = _conllu_line(data, _after_mark(data, start), end, tabs, doubled, width)
        else:
            if tabs + 1 != width:
                cut = end  # It takes the whole line to tell whether its columns have shifted.
            kind, lead = TOKEN, data[start]
            if lead <= _HASH or lead in (_LESS, 0xEF) or comment_lines:  # Else it is a token.
                kind = _bare_sentence_mark(load_word(data, start))
                if kind == TOKEN or comment_lines:
                    start = _after_mark(data, start)
                    kind, comment_lines = _vertical_line(data, start, end, tabs, comment_lines)
        kinds[line], starts[line] = kind, start
        ends[line] = max(cut, start) if kind <= FIRST_TOKEN else start
    return kinds, lines, starts, ends, comment_lines


@kernel
def marked_lines(
    data: Bytes, is_conllu: bool, kinds: NDArray[np.int8], lines: Positions
) -> Positions:
    """The few lines that may open a document or give its metadata."""
    found, count = np.empty(len(kinds), np.int64), 0
    for line in range(len(kinds)):
        if not IGNORED <= kinds[line] <= CLOSE:
            continue
        i, marked = lines[line], False
        if is_conllu:
            while data[i] in (_HASH, _SPACE, _TAB, _QUOTE, 0xEF, 0xBB, 0xBF):
                i += 1
            start = load_word(data, i) & np.uint64(0xFFFFFFFF) | np.uint64(0x20202020)
            marked = start in _DOCUMENT_COMMENTS
        elif kinds[line] != IGNORED and _bare_sentence_mark(load_word(data, i)) == TOKEN:
            while data[i] != _NEWLINE:
                if data[i] == _LESS and element_at(data, i + 1) in _DOCUMENTS:
                    marked = True
                i += 1
        found[count] = line
        count += marked
    return found[:count]
