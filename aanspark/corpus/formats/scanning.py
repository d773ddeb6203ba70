"""Kernels that classify each line of a vertical or CoNLL-U file.

The scanner turns each line into an *event*: a kind, which says what the line does to the current
sentence, and for a token the span of its bytes. `assembling` makes sentences of the events.

Lines are searched 64 bytes at a time, in the manner of SIMD parsers. `places_of` returns a bit mask
whose bit i is set if byte i is the one sought, so counting tabs is a population count and finding a
newline is a count of trailing zeros. The data always ends in `PADDING`, so the kernels may read a
little past the end of a line. `byte | 32` lower-cases an ASCII letter.
"""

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

# The kinds of event. Kernels compare them by size, so their order matters.
TOKEN = 0  # Adds a token to the current sentence.
FIRST_TOKEN = 1  # Ends the sentence, and is the first token of the next.
IGNORED = 2
OPEN = 3  # Ends the sentence, and starts one that no BREAK or full stop can end, as `<s>` does.
CLOSE = 4  # Ends the sentence, as `</s>` does.
BREAK = 5  # Ends the sentence unless that began with OPEN, as a blank line or `<p>` does.
# The remaining kinds are malformed lines.
BAD_LINE = 6  # The line could not be read at all.
BAD_ID = 7  # A CoNLL-U line starts with neither a token's number nor `#`.
BAD_WIDTH = 8  # The line has the wrong number of columns.
BAD_COMMENT = 9  # An XML comment is too long, or ends in the middle of a line.
_COMMENT_STARTS = 10  # `_markup` adds this to the kind of a line that leaves a comment open.

MAX_COMMENT_LINES = 1000
_TAB, _NEWLINE, _SPACE, _QUOTE, _HASH, _DASH, _DOT, _SLASH = b'\t\n "#-./'
_LESS, _EQUALS, _GREATER, _BANG, _ZERO, _ONE, _NINE, _APOSTROPHE = b"<=>!019'"


def name_code(name: str) -> int:
    """Pack the last seven bytes of an element's name into an integer, as `element_at` does.

    Kernels can then compare names without making strings.
    """
    return int.from_bytes(name.lower().encode()[-7:], "big")


# These are the first bytes of the commonest lines of markup, as `load_word` returns them.
_OPENING_LINE, _CLOSING_LINE = (
    np.uint64(int.from_bytes(s, "little")) for s in (b"<s>\n", b"</s>\n")
)
_SENTENCES = (name_code("s"), name_code("sentence"))
_DOCUMENTS = (name_code("text"), name_code("doc"))
_DOCUMENT_COMMENTS = tuple(np.uint64(int.from_bytes(s, "little")) for s in (b"newd", b"meta"))
_TURN_NAMES = "u utterance sp speech turn speaker"
_PARAGRAPH_NAMES = """
p para paragraph head heading h1 h2 h3 h4 h5 h6 div div1 div2 div3 chapter section article post
posting comment message tweet list item li table row tr cell td th caption stage lg stanza"""
_TURNS = tuple(map(name_code, _TURN_NAMES.split()))
_PARAGRAPHS = tuple(map(name_code, _PARAGRAPH_NAMES.split()))


@inlined
def element_at(data: Bytes, position: int) -> int:
    """Return the `name_code` of the element name that starts at `position`, ignoring its case."""
    code = 0
    while data[position] > _SPACE and data[position] != _GREATER and data[position] != _SLASH:
        code = (code << 8 | data[position] | 32) & 0xFFFFFFFFFFFFFF
        position += 1
    return code


@kernel
def _comment_end(data: Bytes, start: int, end: int) -> int:
    """Return the position after the first `-->` between `start` and `end`, or -1 if there is
    none."""
    for i in range(start, end - 2):
        if data[i] == _DASH and data[i + 1] == _DASH and data[i + 2] == _GREATER:
            return i + 3
    return -1


@inlined
def _tag_end(data: Bytes, position: int, end: int) -> int:
    """Return the position of the `>` that ends a tag, or `end` if there is none.

    Attributes may quote markup, as in title="<s> and <p>". An apostrophe opens a value only after
    `=`, and does not close one before a letter.
    """
    quote = np.int64(0)
    while position < end and (quote or data[position] != _GREATER):
        byte = np.int64(data[position])
        if not quote:
            if byte == _QUOTE or (byte == _APOSTROPHE and data[position - 1] == _EQUALS):
                quote = byte
        elif byte == quote and (byte == _QUOTE or data[position + 1] <= _GREATER):
            quote = np.int64(0)
        position += 1
    return position


@kernel
def _markup(data: Bytes, start: int, end: int) -> int:
    """Return the kind of a line that starts with `<`, and is stripped of white space.

    Such a line may well be a token, such as `<` or `<crule2>`. If it holds several tags, the last
    one that marks a sentence or starts a document decides.
    """
    first_tab, opening_brackets, has_attribute = end, 0, False
    for i in range(start, end):
        opening_brackets += data[i] == _LESS
        has_attribute |= data[i] == _EQUALS
        if data[i] == _TAB:
            first_tab = min(first_tab, i)
    is_comment = data[start + 1] == _BANG and data[start + 2] == _DASH and data[start + 3] == _DASH
    # A line with a tab is a token, unless the tab lies inside one tag or one comment.
    if first_tab < end:
        is_tag = opening_brackets == 1 and has_attribute and data[first_tab - 1] != _GREATER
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
            tag_end = _tag_end(data, i, end)
            if name in _SENTENCES:
                kind = CLOSE if closes or data[i + 2] == _SLASH else OPEN
            elif name in _DOCUMENTS and not closes:
                kind = CLOSE
            elif name in _TURNS and not closes and kind != OPEN and data[i + 2] != _GREATER:
                kind = CLOSE  # A new speaker ends even an open sentence. A bare <u> may underline.
            elif kind == IGNORED and (name in _DOCUMENTS or name in _PARAGRAPHS or name in _TURNS):
                kind = BREAK
            i = tag_end
    return kind if data[end - 1] == _GREATER else TOKEN


@inlined
def _conllu_id(data: Bytes, start: int) -> tuple[int, int]:
    """Return the kind of a CoNLL-U line that is not blank, and where its word starts.

    The id 1 starts a sentence. Comments, a header, multiword ranges such as `3-4` and empty nodes
    such as `3.1` are ignored.
    """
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
    """Skip a UTF-8 byte order mark at `start`. Concatenated files may have one on any line."""
    is_mark = (data[start] == 0xEF) & (data[start + 1] == 0xBB) & (data[start + 2] == 0xBF)
    return start + 3 * is_mark


@inlined
def _trimmed(data: Bytes, first: int, last: int, tabs: int) -> tuple[int, int, int]:
    """Strip the span `first:last` of white space, and subtract its trailing tabs from `tabs`."""
    while first < last and data[first] <= _SPACE:
        first += 1
    while first < last and data[last - 1] <= _SPACE:
        last -= 1
        tabs -= data[last] == _TAB
    return first, last, tabs


@inlined
def _unquoted(data: Bytes, first: int, last: int) -> tuple[int, int]:
    """Strip the quotes that a spreadsheet puts around markup, or writes as `""` for a blank row."""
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
    """Return the kind of a vertical's line that may not be a token, and the new `comment_lines`.

    `comment_lines` counts the lines so far of an XML comment that is still open, and is otherwise
    0.
    """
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
    """Return the kind of a CoNLL-U line, and where its word starts.

    A token's line must have `width` tabs. It may have more if some of them are `doubled`.
    """
    first, last, tabs = _trimmed(data, start, end, tabs)
    if first == last:
        return OPEN, start
    kind, word = _conllu_id(data, first)
    has_wrong_width = tabs < width or (tabs > width and not doubled)
    return (BAD_WIDTH if kind <= FIRST_TOKEN and has_wrong_width else kind), word


@inlined
def _bare_sentence_mark(first_bytes: np.uint64) -> int:
    """Recognise the lines `<s>` and `</s>` by their first eight bytes. Return `TOKEN` for
    others."""
    if first_bytes & np.uint64(0xFFFFFFFF) == _OPENING_LINE:
        return OPEN
    return CLOSE if first_bytes & np.uint64(0xFFFFFFFFFF) == _CLOSING_LINE else TOKEN


@inlined
def _line_starts(data: Bytes) -> Positions:
    """Return where each line of `data` starts, and then where the padding does.

    With these known in advance, the processor can work on several lines at once.
    """
    size = len(data) - len(PADDING)
    count = 0
    for position in range(0, size, 64):
        count += bit_count(places_of(data, position, _NEWLINE))
    starts, count = np.empty(count + 9, np.int64), 1
    starts[0] = 0
    for position in range(0, size, 64):
        newlines = places_of(data, position, _NEWLINE)
        filled = count
        count += bit_count(newlines)
        while (
            filled < count
        ):  # Eight are stored at a time, even if fewer are left, to save branches.
            for i in range(8):
                starts[np.uint64(filled + i)] = position + lowest_bit(newlines) + 1
                newlines &= newlines - 1
            filled += 8
    return starts[: count - -size % 64]


@inlined
def _measure(data: Bytes, start: int, columns: int) -> tuple[int, int, int, bool]:
    """Measure the line that begins at `start`.

    Return where it ends, where its first `columns` columns end, its number of tabs, and whether it
    has an empty column before a tab. If it has, the columns may have shifted, so the whole line is
    kept.
    """
    position, cut, count, doubled, after_tab = start, -1, 0, 0, 1
    while True:
        newlines = places_of(data, position, _NEWLINE)
        # `x & -x` is the lowest set bit, so this keeps only the tabs before the first newline.
        tabs = places_of(data, position, _TAB) & ((newlines & -newlines) - 1)
        doubled |= tabs & (tabs << 1 | after_tab)
        tabs_here = bit_count(tabs)
        if count < columns <= count + tabs_here:
            later_tabs = tabs
            # Clear the lowest bits until the tab after the last wanted column is the lowest.
            for _ in range(columns - count - 1):
                later_tabs &= later_tabs - 1
            cut = position + lowest_bit(later_tabs)
        count += tabs_here
        if newlines:
            end = position + lowest_bit(newlines)
            return end, (end if cut < 0 or doubled else cut), count, doubled != 0
        # The mask is negative if its top bit is set, that is, if the last byte was a tab.
        position, after_tab = position + 64, int(tabs < 0)


@kernel
def scan_lines(
    data: Bytes, is_conllu: bool, columns: int, width: int, comment_lines: int
) -> tuple[NDArray[np.int8], Positions, Positions, Positions, int]:
    """Classify each line of a block.

    `data` holds whole lines followed by `PADDING`. `columns` is the number of leading columns that
    are needed, and `width` the number that a token's line usually has. Neither counts CoNLL-U's id.
    `comment_lines` counts the lines of an XML comment that the previous block left open.

    Return four arrays with an entry for each line, and the new value of `comment_lines`. The arrays
    are the kind, the start of the line, and the start and end of the needed columns. That span is
    empty for a line that is no token.
    """
    line_starts = _line_starts(data)
    count = len(line_starts) - 1
    kinds = np.empty(count, np.int8)
    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    data, needs_whole_lines = borrowed(data), columns == width and not is_conllu
    for line in range(count):
        start = line_starts[line]
        first_byte = data[np.uint64(start)]
        may_be_no_token = first_byte <= _HASH or first_byte in (_LESS, 0xEF) or comment_lines > 0
        if needs_whole_lines and not may_be_no_token:  # The usual case, which needs no measuring.
            kinds[line], starts[line], ends[line] = TOKEN, start, line_starts[line + 1] - 1
            continue
        end, columns_end, tabs, doubled = _measure(data, start, columns + is_conllu)
        if is_conllu:
            kind, start = _conllu_line(data, _after_mark(data, start), end, tabs, doubled, width)
        else:
            if tabs + 1 != width:
                columns_end = end  # Only the whole line can tell whether its columns have shifted.
            kind = TOKEN
            if may_be_no_token:
                kind = _bare_sentence_mark(load_word(data, start))
                if kind == TOKEN or comment_lines:
                    start = _after_mark(data, start)
                    kind, comment_lines = _vertical_line(data, start, end, tabs, comment_lines)
        kinds[line], starts[line] = kind, start
        ends[line] = max(columns_end, start) if kind <= FIRST_TOKEN else start
    return kinds, line_starts[:count], starts, ends, comment_lines


@kernel
def marked_lines(
    data: Bytes, is_conllu: bool, kinds: NDArray[np.int8], line_starts: Positions
) -> Positions:
    """Return the indices of the few lines that may open a document or give its metadata.

    In CoNLL-U these are the comments that start with `newd` or `meta`. In a vertical they are the
    lines with a `<text>` or `<doc>` tag.
    """
    marked_indices, count = np.empty(len(kinds), np.int64), 0
    for line in range(len(kinds)):
        if not IGNORED <= kinds[line] <= CLOSE:
            continue
        i, marked = line_starts[line], False
        if is_conllu:
            while data[i] in (_HASH, _SPACE, _TAB, _QUOTE, 0xEF, 0xBB, 0xBF):
                i += 1
            first_letters = load_word(data, i) & np.uint64(0xFFFFFFFF) | np.uint64(0x20202020)
            marked = first_letters in _DOCUMENT_COMMENTS
        elif kinds[line] != IGNORED and _bare_sentence_mark(load_word(data, i)) == TOKEN:
            while data[i] != _NEWLINE:
                if data[i] == _LESS and element_at(data, i + 1) in _DOCUMENTS:
                    marked = True
                i += 1
        marked_indices[count] = line
        count += marked
    return marked_indices[:count]
