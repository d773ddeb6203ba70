"""Cut UTF-8 text into tokens, much as the Penn Treebank does, but keep hyphenated words whole.

The text is first divided at white space into *chunks*. Most chunks are one plain word. Any other,
such as `(didn't).`, is translated into stand-ins (see `characters`) and cut by the rules in
`chunks`. The rules see one chunk at a time, so the way that lines are wrapped cannot matter.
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
from aanspark.corpus.tagger.rules import TokenizerRules

# The kinds of gap before a token, from the weakest to the strongest.
NOTHING, BLANK, LINE, BREAK = range(4)

MAX_BYTES = 1 << 29
"""The longest text that can be tokenized at once. This keeps every offset within 32 bits."""

# A chunk is cut after this many combining marks in a row, which is Unicode's own limit for
# "stream-safe" text. Composing more of them takes quadratic time.
MAX_MARKS = 30


class TokenSpans(NamedTuple):
    """Where each token starts and ends in the text, in bytes."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    gaps: Bytes
    """What stands before each token: `NOTHING`, a `BLANK`, a single `LINE` end, or a `BREAK`,
    which always ends a sentence."""


def padded(text: bytes) -> Bytes:
    """Return a text as an array, with line feeds after it so that kernels may read past its end."""
    if len(text) > MAX_BYTES:
        raise ValueError(f"Cannot tag {len(text):,} bytes at once: the limit is {MAX_BYTES:,}.")
    return np.frombuffer(b"".join([text, PADDING]), np.uint8)


def tokenize(text: Bytes, rules: TokenizerRules, sentence_per_line: bool) -> TokenSpans:
    """Return the tokens of a `padded` text. With `sentence_per_line`, a line end is a `BREAK`."""
    # Room for the worst case costs nothing: the system maps only the pages that are written to.
    buffers = TokenSpans(*(np.empty(len(text), dtype) for dtype in ("i8", "i8", "u1")))
    codes, offsets = np.empty(len(text), np.uint8), np.empty(len(text), np.int32)
    line_ends_in_break = 1 if sentence_per_line else 2
    count = _scan(text, *rules, line_ends_in_break, codes, offsets, *buffers)
    return TokenSpans(*(column[:count] for column in buffers))  # type: ignore[arg-type]


@inlined
def _read_chunk(
    text: Bytes, offset: int, stand_ins: Bytes, codes: Bytes, offsets: NDArray[np.int32]
) -> int:
    """Translate the chunk that starts at byte `offset`, and return its number of characters.

    Each character's stand-in is written to `codes`, and its byte offset to `offsets`, which also
    gets the chunk's end. Combining marks are skipped, and so stay with the letter before them. Four
    spaces follow in `codes`, so that the rules can look ahead without checking for the end.
    """
    size = marks_in_a_row = 0
    while True:
        point, next_offset = decode(text, offset)
        code = stand_ins[point]
        marks_in_a_row = marks_in_a_row + 1 if code == MARK else 0
        if code == SPACE or marks_in_a_row > MAX_MARKS:
            break
        codes[size], offsets[size] = code, offset
        size += code != MARK
        offset = next_offset
    offsets[size] = offset
    for ahead in range(4):
        codes[size + ahead] = SPACE
    return size


@kernel
def _scan(
    text: Bytes,
    stand_ins: Bytes,
    with_period: NDArray[np.int64],
    not_initials: int,
    ordinal_digits: int,
    elided: NDArray[np.int64],
    any_elided: bool,
    endings: NDArray[np.uint64],
    cut_lengths: int,
    line_ends_in_break: int,
    codes: Bytes,
    offsets: NDArray[np.int32],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    gaps: Bytes,
) -> int:
    """Find the tokens of a padded text in one pass, and return their number.

    The arguments from `stand_ins` to `cut_lengths` are the fields of `TokenizerRules`. A gap with
    `line_ends_in_break` line ends or more is a `BREAK`. `codes` and `offsets` are scratch space for
    `_read_chunk`. The tokens are written to `starts`, `ends` and `gaps`.
    """
    text, codes = borrowed(text), borrowed(codes)
    with_period, elided, endings = borrowed(with_period), borrowed(elided), borrowed(endings)
    count = offset = carriage_returns = 0
    # `line_ends` counts those since the last token. The first token of the text follows a BREAK.
    line_ends = line_ends_in_break
    while offset < len(text) - len(PADDING):
        point, next_offset = decode(text, offset)
        if stand_ins[point] == SPACE or stand_ins[point] == MARK:
            # This is white space, or a mark with no letter before it. Only its line ends matter.
            # Carriage returns end lines themselves only where no line feed follows.
            carriage_returns = 0 if point == LF else carriage_returns + (point == CR)
            # A tab separates two fields, unless it indents a line. Such a tab and a paragraph
            # separator count as two line ends, which always make a BREAK.
            separates = point == PARAGRAPH or (point == TAB and line_ends + carriage_returns == 0)
            line_ends += (point == LF) + 2 * separates
            offset = next_offset
            continue
        # A chunk starts here.
        line_ends += carriage_returns
        gap = BREAK if line_ends >= line_ends_in_break else BLANK + line_ends
        line_ends = carriage_returns = 0
        end = offset
        while is_letter(text[np.uint64(end)]):
            end += 1
        # Only words of certain lengths can end in a clitic, so most need not be looked up.
        may_be_cut = cut_lengths >> min(end - offset, 63) & 1
        if text[end] == SPACE and not (may_be_cut and clitic_length(text, offset, end, endings)):
            # The fast path: the chunk is ASCII letters followed by a space, and so is one token.
            starts[count], ends[count], gaps[count] = offset, end, gap
            count += 1
            offset = end + 1
            continue
        # The general path. From here, `start`, `end` and `word_end` count characters of the chunk.
        # A word is found whole first, and then yields its stem and its clitic in two rounds of the
        # loop.
        size = _read_chunk(text, offset, stand_ins, codes, offsets)
        start = word_end = 0
        while start < size:
            if start >= word_end and is_alphanumeric(codes[start]):
                word_end = elided_end(codes, start, elided, any_elided) if len(elided) > 1 else 0
                if not word_end:
                    word_end = end_of_word(
                        codes, start, size, with_period, not_initials, ordinal_digits
                    )
            if start < word_end:
                end = word_end - clitic_length(codes, start, word_end, endings)
                end = word_end if end == start else end
            else:
                end = punctuation_end(codes, start, endings)
            starts[count], ends[count], gaps[count] = offsets[start], offsets[end], gap
            count += 1
            start, gap = end, NOTHING
        offset = offsets[size]
    return count
