"""Where a word or a mark ends, within a chunk whose characters are given by their stand-ins."""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import load_word
from aanspark.corpus.tagger.characters import (
    ELLIPSIS,
    SPACE,
    Bytes,
    is_alphanumeric,
    is_digit,
    is_letter,
    is_lower,
    is_upper,
)
from aanspark.corpus.tagger.rules import LONGEST, pack

_WWW, _SCHEME = pack("www."), pack("://")
_CASE_BITS = np.uint64(0x2020202020202020)
_PERIOD, _HYPHEN, _APOSTROPHE, _COMMA, _COLON, _SLASH = b".-',:/"
_AT, _UNDERSCORE, _AMPERSAND, _BANG, _QUERY, _CAPITAL_A, _HASH = b"@_&!?A#"
_UNREPEATED = tuple(b'"()[]{}')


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
def elided_end(codes: Bytes, start: int, elided: NDArray[np.int64], any_elided: bool) -> int:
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
def clitic_length(codes: Bytes, start: int, end: int, endings: NDArray[np.uint64]) -> int:
    """The length of the clitic that ends a word, or 0."""
    size = min(end - start, 8)
    last = (load_word(codes, end - size) | _CASE_BITS) << np.uint64(64 - 8 * size)
    for row in range(len(endings)):
        if last & endings[row, 1] == endings[row, 0]:
            return int(np.int64(endings[row, 2]))
    return 0


@inlined
def end_of_word(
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
def punctuation_end(codes: Bytes, start: int, endings: NDArray[np.uint64]) -> int:
    code, end = codes[start], start + 1
    if code == _APOSTROPHE and is_letter(codes[end]):
        # A clitic after a period or a space: "Jr.'s", "we 're"
        size = 2 + is_letter(codes[start + 2])
        alone = not is_alphanumeric(codes[start + size]) and codes[start + size] != code
        if alone and clitic_length(codes, start, start + size, endings) == size:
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
