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
    Bytes,
    decode,
    is_alphanumeric,
    is_digit,
    is_letter,
    is_lower,
    is_upper,
)
from aanspark.kernels.compiling import inlined, kernel

# What stands before a token.
NOTHING, BLANK, BREAK = range(3)

PADDING = 8
"""Spaces that must follow the text, so that kernels can look ahead without checking bounds."""

MAX_BYTES = 1 << 29
"""Keeps every offset within 32 bits."""

# Unicode's own limit for "stream-safe" text. Composing a longer run takes quadratic time.
MAX_MARKS = 30

TITLES = """Adm Brig Capt Cmdr Col Cpl Dr Drs Ft Gen Gov Hon Lieut Lt Maj Messrs Mlle Mme Mr Mrs Ms
Mt Pres Prof Pvt Rep Rev Rt Sen Sgt Supt MR MRS DR dr mr mrs Cf cf Eq Eqs Fig Figs Ref Vol Vols
approx ca esp incl pp viz vol vols vs v c p"""
"""Abbreviations that never end a sentence."""

ABBREVIATIONS = """Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Thu Thur Thurs Fri
Ala Ariz Calif Colo Conn Fla Ga Kan Ky Md Mich Minn Neb Nev Okla Tenn Va Vt Wis Wyo Assn Ave Blvd
Bros Co Corp Dept Esq Inc Jr Ltd Nos Pty Rd Sr St Ste Univ al b d dept eds etc ext fl ibid inc lbs
oz r sp spp sq"""


def _pack(word: str) -> int:
    return int.from_bytes(word.encode(), "big")


_WITH_PERIOD = np.array(sorted(map(_pack, f"{TITLES} {ABBREVIATIONS}".split())))
_NOT, _CANNOT, _WWW, _SCHEME = map(_pack, ("n't", "cannot", "www.", "://"))
_SHORT_CLITICS = tuple(map(_pack, ("'s", "'d", "'m")))
_LONG_CLITICS = tuple(map(_pack, ("'re", "'ve", "'ll")))
_PERIOD, _HYPHEN, _APOSTROPHE, _COMMA, _COLON, _SLASH = b".-',:/"
_AT, _UNDERSCORE, _AMPERSAND, _BANG, _QUERY, _CAPITAL_I = b"@_&!?I"
_UNREPEATED = tuple(b'"()[]{}')


class Tokens(NamedTuple):
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    gaps: Bytes
    """`NOTHING`, `BLANK` or `BREAK`: what stands before each token."""
    lines: NDArray[np.int32]


def padded(text: bytes) -> Bytes:
    if len(text) > MAX_BYTES:
        raise ValueError(f"Cannot tag {len(text):,} bytes at once: the limit is {MAX_BYTES:,}.")
    return np.frombuffer(b"".join([text, b" " * PADDING]), np.uint8)


def tokenize(text: Bytes, stand_ins: Bytes, sentence_per_line: bool) -> Tokens:
    """The tokens of a `padded` text."""
    # Room for the worst case costs nothing: the system maps only the pages that are written to.
    found = Tokens(*(np.empty(len(text), kind) for kind in ("i8", "i8", "u1", "i4")))
    codes, places = np.empty(len(text), np.uint8), np.empty(len(text), np.int32)
    count = _scan(text, stand_ins, 1 if sentence_per_line else 2, codes, places, *found)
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


@kernel
def _takes_period(codes: Bytes, start: int, end: int) -> bool:
    last = codes[end - 1]
    if end - start == 1 and is_upper(last):
        return last != _CAPITAL_I
    if end - start >= 3 and is_letter(last):
        if codes[end - 2] == _PERIOD or (codes[end - 2] == _HYPHEN and codes[end - 3] == _PERIOD):
            return True
        if end - start <= 5 and codes[end - 3] == _PERIOD and is_upper(codes[end - 2]):
            return True
    if end - start > 7:
        return False
    word = _packed(codes, start, end, 0)
    low, high = 0, len(_WITH_PERIOD) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if _WITH_PERIOD[middle] < word else (low, middle)
    return _WITH_PERIOD[low] == word


@inlined
def _clitic_length(codes: Bytes, start: int, end: int) -> int:
    """The length of the clitic that ends a word, or 0."""
    if end - start >= 2 and _packed(codes, end - 2, end, 32) in _SHORT_CLITICS:
        return 2
    if end - start >= 3:
        ending = _packed(codes, end - 3, end, 32)
        if ending == _NOT or ending in _LONG_CLITICS:
            return 3
    return 3 if end - start == 6 and _packed(codes, start, end, 32) == _CANNOT else 0


@inlined
def _word_end(codes: Bytes, start: int, size: int) -> int:
    end = start + 1
    while is_alphanumeric(codes[end]) or _joins(
        codes[end - 1], codes[end], codes[end + 1], codes[end + 2]
    ):
        end += 1
    if (codes[end] == _COLON and _packed(codes, end, end + 3, 0) == _SCHEME) or (
        end - start > 4 and _packed(codes, start, start + 4, 32) == _WWW
    ):
        end = size
        while not (is_alphanumeric(codes[end - 1]) or codes[end - 1] == _SLASH):
            end -= 1
    elif codes[end] == _PERIOD and codes[end + 1] != _PERIOD and _takes_period(codes, start, end):
        end += 1
    return end


@inlined
def _punctuation_end(codes: Bytes, start: int) -> int:
    code, end = codes[start], start + 1
    if code == _APOSTROPHE and _clitic_length(codes, start, start + 2):
        # The possessive after a period or bracket: "Jr.'s"
        return end if is_alphanumeric(codes[start + 2]) or codes[start + 2] == code else end + 1
    if code in (_BANG, _QUERY):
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
    line_ends_in_break: int,
    codes: Bytes,
    places: NDArray[np.int32],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    gaps: Bytes,
    lines: NDArray[np.int32],
) -> int:
    count = at = returns = 0
    line, line_ends = 1, line_ends_in_break
    while at < len(text) - PADDING:
        point, following = decode(text, at)
        if stand_ins[point] == SPACE or stand_ins[point] == MARK:
            # Carriage returns end lines themselves only where no line feed follows.
            returns = 0 if point == LF else returns + (point == CR)
            line += point == LF
            line_ends += (point == LF) + 2 * (point == PARAGRAPH)
            at = following
            continue
        gap = BREAK if line_ends + returns >= line_ends_in_break else BLANK
        line_ends = returns = 0
        end = at
        while is_letter(text[np.uint64(end)]):
            end += 1
        if text[end] == SPACE and not (end - at == 6 and _packed(text, at, end, 32) == _CANNOT):
            # Most chunks are a plain word.
            starts[count], ends[count], gaps[count], lines[count] = at, end, gap, line
            count += 1
            at = end + 1
            continue
        size = _read_chunk(text, at, stand_ins, codes, places)
        start = word_end = 0
        while start < size:
            if start >= word_end and is_alphanumeric(codes[start]):
                word_end = _word_end(codes, start, size)
            if start < word_end:
                end = word_end - _clitic_length(codes, start, word_end)
                end = word_end if end == start else end
            else:
                end = _punctuation_end(codes, start)
            starts[count], ends[count] = places[start], places[end]
            gaps[count], lines[count] = gap, line
            count += 1
            start, gap = end, NOTHING
        at = places[size]
    return count
