"""Cut UTF-8 text into tokens, much as the Penn Treebank does, but keep hyphenated words whole.

The rules see one chunk (a run without white space) at a time, so line wrapping cannot matter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import PADDING, borrowed
from aanspark.corpus.tagger.characters import (
    CR,
    LF,
    MARK,
    PARAGRAPH,
    SPACE,
    TAB,
    Bytes,
    decode,
    is_alphanumeric,
    is_letter,
)
from aanspark.corpus.tagger.chunks import clitic_length, elided_end, end_of_word, punctuation_end
from aanspark.corpus.tagger.rules import Rules

# What stands before a token.
NOTHING, BLANK, LINE, BREAK = range(4)

MAX_BYTES = 1 << 29
"""Keeps every offset within 32 bits."""

# Unicode's own limit for "stream-safe" text. Composing a longer run takes quadratic time.
MAX_MARKS = 30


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
        if text[end] == SPACE and not (may_be_cut and clitic_length(text, at, end, endings)):
            # Most chunks are a plain word.
            starts[count], ends[count], gaps[count] = at, end, gap
            count += 1
            at = end + 1
            continue
        size = _read_chunk(text, at, stand_ins, codes, places)
        start = word_end = 0
        while start < size:
            if start >= word_end and is_alphanumeric(codes[start]):
                word_end = elided_end(codes, start, elided, any_elided) if len(elided) > 1 else 0
                if not word_end:
                    word_end = end_of_word(codes, start, size, with_period, not_initials, digits)
            if start < word_end:
                end = word_end - clitic_length(codes, start, word_end, endings)
                end = word_end if end == start else end
            else:
                end = punctuation_end(codes, start, endings)
            starts[count], ends[count], gaps[count] = places[start], places[end], gap
            count += 1
            start, gap = end, NOTHING
        at = places[size]
    return count
