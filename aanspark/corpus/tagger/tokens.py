"""Cut UTF-8 text into tokens, much as the Penn Treebank does, but keep hyphenated words whole.

The rules see one chunk (a run without white space) at a time, so line wrapping cannot matter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import (
    CR,
    ELLIPSIS,
    LF,
    MARK,
    PARAGRAPH,
    SPACE,
    TAB,
    Bytes,
    decode,
    is_alphanumeric,
    is_digit,
    is_letter,
    is_lower,
    is_upper,
)
from aanspark.corpus.tagger.rules import LONGEST, Rules, pack
from aanspark.kernels.compiling import inlined, kernel
from aanspark.kernels.intrinsics import PADDING, borrowed, load_word

# What stands before a token.
NOTHING, BLANK, LINE, BREAK = range(4)

MAX_BYTES = 1 << 29
"""Keeps every offset within 32 bits."""

# Unicode's own limit for "stream-safe" text. Composing a longer run takes quadratic time.
MAX_MARKS = 30

_WWW, _SCHEME = pack("www."), pack("://")
_CASE_BITS = np.uint64(0x2020202020202020)
_PERIOD, _HYPHEN, _APOSTROPHE, _COMMA, _COLON, _SLASH = b".-',:/"
_AT, _UNDERSCORE, _AMPERSAND, _BANG, _QUERY, _CAPITAL_A, _HASH = b"@_&!?A#"
_UNREPEATED = tuple(b'"()[]{}')


class Tokens(NamedTuple):
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    gaps: Bytes
    """What stands before each token: `NOTHING`, a `BLANK`, a single `LINE` end, or a `BREAK`,
    which always ends a sentence."""


def padded(text: bytes) -> Bytes:
    if len(text) > MAX_BYTES:
        raise ValueError(f"Cannot tag {len(text):,} bytes at once: the limit is {MAX_BYTES:,}.")
    return np.frombuffer(b"".join([text, PADDING]), np.uint8)


def tokenize(text: Bytes, rules: Rules, sentence_per_line: bool) -> Tokens:
    """The tokens of a `padded` text."""
    # Room for the worst case costs nothing: the system maps only the pages that are written to.
    found = Tokens(*(np.empty(len(text), kind) for kind in ("i8", "i8", "u1")))
    codes, places = np.empty(len(text), np.uint8), np.empty(len(text), np.int32)
    count = _scan(text, *rules, 1 if sentence_per_line else 2, codes, places, *found)
    return Tokens(*(column[:count] for column in found))  # type: ignore[arg-type]


@inlined
def _packed(codes: Bytes, start: int, end: int, case_bit: int) -> int:
    value = 0
    for at in range(start, end):
        value = value << 8 | codes[at] | case_bit
    return value


@inlined
def _joins(before: int, code: int, after: int, second: int) -> bool:
    """Whether a punctuation mark that follows a letter or digit lies inside the word."""
    if not is_alphanumeric(after):
        # U.S.-based
        return code == _PERIOD and after == _HYPHEN and is_alphanumeric(second)
    if code == _PERIOD:
        # A space left out between sentences: "the end.Then"
        return not (is_lower(before) and is_upper(after) and is_lower(second))
    if code == _AMPERSAND:
        return is_upper(before) and is_upper(after)
    if code in (_COMMA, _COLON, _SLASH):
        return is_digit(before) and is_digit(after)
    return code in (_HYPHEN, _APOSTROPHE, _AT, _UNDERSCORE)


@inlined
def _is_listed(word: int, listed: NDArray[np.int64]) -> bool:
    low, high = 0, len(listed) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if listed[middle] < word else (low, middle)
    return listed[low] == word


@inlined
def _elided_end(codes: Bytes, start: int, elided: NDArray[np.int64], any_elided: bool) -> int:
    """The end of a word such as the "dell'" of "dell'antica", or 0."""
    end = start
    while is_letter(codes[end]):
        end += 1
    if codes[end] != _APOSTROPHE or end == start:
        return 0
    if any_elided and is_letter(codes[end + 1]):
        return end + 1
    is_listed = end - start <= LONGEST and _is_listed(_packed(codes, start, end, 32), elided)
    return end + 1 if is_listed else 0


@kernel
def _takes_period(
    codes: Bytes,
    start: int,
    end: int,
    with_period: NDArray[np.int64],
    not_initials: int,
    digits: int,
) -> bool:
    last = codes[end - 1]
    if end - start <= digits and is_digit(codes[start]) and is_digit(last):
        return True
    if end - start == 1 and is_upper(last):
        return not not_initials >> last - _CAPITAL_A & 1
    if end - start >= 3 and is_letter(last):
        if codes[end - 2] == _PERIOD or (codes[end - 2] == _HYPHEN and codes[end - 3] == _PERIOD):
            return True
        if end - start <= 5 and codes[end - 3] == _PERIOD and is_upper(codes[end - 2]):
            return True
    return end - start <= LONGEST and _is_listed(_packed(codes, start, end, 0), with_period)


@inlined
def _clitic_length(codes: Bytes, start: int, end: int, endings: NDArray[np.uint64]) -> int:
    """The length of the clitic that ends a word, or 0."""
    size = min(end - start, 8)
    last = (load_word(codes, end - size) | _CASE_BITS) << np.uint64(64 - 8 * size)
    for row in range(len(endings)):
        if last & endings[row, 1] == endings[row, 0]:
            return int(np.int64(endings[row, 2]))
    return 0


@inlined
def _word_end(
    codes: Bytes,
    start: int,
    size: int,
    with_period: NDArray[np.int64],
    not_initials: int,
    digits: int,
) -> int:
    end = start + 1
    while is_alphanumeric(codes[end]) or _joins(
        codes[end - 1], codes[end], codes[end + 1], codes[end + 2]
    ):
        end += 1
    has_path = False  # As in "example.org/news"
    if codes[end] == _SLASH and end - start > 3 and is_lower(codes[end - 1]):
        for at in range(max(start + 1, end - 5), end - 2):
            has_path |= codes[at] == _PERIOD
    if (
        has_path
        or (codes[end] == _COLON and _packed(codes, end, end + 3, 0) == _SCHEME)
        or (end - start > 4 and _packed(codes, start, start + 4, 32) == _WWW)
    ):
        end = size
        while not (is_alphanumeric(codes[end - 1]) or codes[end - 1] == _SLASH):
            end -= 1
    elif codes[end] == _PERIOD and codes[end + 1] != _PERIOD:
        end += _takes_period(codes, start, end, with_period, not_initials, digits)
    return end


@inlined
def _punctuation_end(codes: Bytes, start: int, endings: NDArray[np.uint64]) -> int:
    code, end = codes[start], start + 1
    if code == _APOSTROPHE and is_letter(codes[end]):
        # A clitic after a period or a space: "Jr.'s", "we 're"
        size = 2 + is_letter(codes[start + 2])
        alone = not is_alphanumeric(codes[start + size]) and codes[start + size] != code
        if alone and _clitic_length(codes, start, start + size, endings) == size:
            end = start + size
    elif code in (_HASH, _AT) and is_letter(codes[end]):
        while is_alphanumeric(codes[end]) or codes[end] == _UNDERSCORE:
            end += 1
    elif code in (_BANG, _QUERY):
        while codes[end] in (_BANG, _QUERY):
            end += 1
    elif code in (_PERIOD, ELLIPSIS):
        while codes[end] in (_PERIOD, ELLIPSIS):
            end += 1
    elif code > SPACE and code not in _UNREPEATED:
        while codes[end] == code:
            end += 1
    return end


@inlined
def _read_chunk(
    text: Bytes, at: int, stand_ins: Bytes, codes: Bytes, places: NDArray[np.int32]
) -> int:
    """Write the stand-in and byte offset of each character up to white space; count them."""
    size = marks = 0
    while True:
        point, following = decode(text, at)
        code = stand_ins[point]
        marks = marks + 1 if code == MARK else 0
        if code == SPACE or marks > MAX_MARKS:
            break
        codes[size], places[size] = code, at
        size += code != MARK
        at = following
    places[size] = at
    for ahead in range(4):
        codes[size + ahead] = SPACE
    return size


@kernel
def _scan(
    text: Bytes,
    stand_ins: Bytes,
    with_period: NDArray[np.int64],
    not_initials: int,
    digits: int,
    elided: NDArray[np.int64],
    any_elided: bool,
    endings: NDArray[np.uint64],
    cut_lengths: int,
    line_ends_in_break: int,
    codes: Bytes,
    places: NDArray[np.int32],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    gaps: Bytes,
) -> int:
    text, codes = borrowed(text), borrowed(codes)
    with_period, elided, endings = borrowed(with_period), borrowed(elided), borrowed(endings)
    count = at = returns = 0
    line_ends = line_ends_in_break
    while at < len(text) - len(PADDING):
        point, following = decode(text, at)
        if stand_ins[point] == SPACE or stand_ins[point] == MARK:
            # Carriage returns end lines themselves only where no line feed follows.
            returns = 0 if point == LF else returns + (point == CR)
            # A tab parts two fields, unless it indents a line.
            parts = point == PARAGRAPH or (point == TAB and line_ends + returns == 0)
            line_ends += (point == LF) + 2 * parts
            at = following
            continue
        line_ends += returns
        gap = BREAK if line_ends >= line_ends_in_break else BLANK + line_ends
        line_ends = returns = 0
        end = at
        while is_letter(text[np.uint64(end)]):
            end += 1
        may_be_cut = cut_lengths >> min(end - at, 63) & 1
        if text[end] == SPACE and not (may_be_cut and _clitic_length(text, at, end, endings)):
            # Most chunks are a plain word.
            starts[count], ends[count], gaps[count] = at, end, gap
            count += 1
            at = end + 1
            continue
        size = _read_chunk(text, at, stand_ins, codes, places)
        start = word_end = 0
        while start < size:
            if start >= word_end and is_alphanumeric(codes[start]):
                word_end = _elided_end(codes, start, elided, any_elided) if len(elided) > 1 else 0
                if not word_end:
                    word_end = _word_end(codes, start, size, with_period, not_initials, digits)
            if start < word_end:
                end = word_end - _clitic_length(codes, start, word_end, endings)
                end = word_end if end == start else end
            else:
                end = _punctuation_end(codes, start, endings)
            starts[count], ends[count], gaps[count] = places[start], places[end], gap
            count += 1
            start, gap = end, NOTHING
        at = places[size]
    return count
