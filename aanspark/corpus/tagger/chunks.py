"""The tokenizer's rules: where a word or a punctuation token ends within a chunk.

A chunk is text without white space. In every function, `codes` holds the stand-ins of its
characters followed by spaces, and `start` and `end` are indices into that. `TokenizerRules`
describes the arguments that come from the language, such as `with_period` and `endings`.
"""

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
# Setting bit 32 of an ASCII letter makes it lower case. This does so for eight bytes at once.
_CASE_BITS = np.uint64(0x2020202020202020)
_PERIOD, _HYPHEN, _APOSTROPHE, _COMMA, _COLON, _SLASH = b".-',:/"
_AT, _UNDERSCORE, _AMPERSAND, _BANG, _QUERY, _CAPITAL_A, _HASH = b"@_&!?A#"
_UNREPEATED = tuple(b'"()[]{}')


@inlined
def _packed(codes: Bytes, start: int, end: int, case_bit: int) -> int:
    """Pack characters into one integer, as `rules.pack` does. A `case_bit` of 32 lowers them."""
    value = 0
    for index in range(start, end):
        value = value << 8 | codes[index] | case_bit
    return value


@inlined
def _joins(before: int, code: int, after: int, second: int) -> bool:
    """Return whether the mark `code`, which follows a letter or digit, lies inside the word.

    `before` is the character before it, and `after` and `second` are the next two.
    """
    if not is_alphanumeric(after):
        # As in "U.S.-based".
        return code == _PERIOD and after == _HYPHEN and is_alphanumeric(second)
    if code == _PERIOD:
        # A period joins, unless a space was left out between two sentences, as in "the end.Then".
        return not (is_lower(before) and is_upper(after) and is_lower(second))
    if code == _AMPERSAND:
        return is_upper(before) and is_upper(after)  # As in "AT&T".
    if code in (_COMMA, _COLON, _SLASH):
        return is_digit(before) and is_digit(after)  # As in "1,000", "9:30" and "3/4".
    return code in (_HYPHEN, _APOSTROPHE, _AT, _UNDERSCORE)


@inlined
def _is_listed(word: int, listed: NDArray[np.int64]) -> bool:
    """Look for a packed word in a sorted array, by binary search."""
    low, high = 0, len(listed) - 1
    while low < high:
        middle = (low + high) >> 1
        if listed[middle] < word:
            low = middle + 1
        else:
            high = middle
    return listed[low] == word


@inlined
def elided_end(codes: Bytes, start: int, elided: NDArray[np.int64], any_elided: bool) -> int:
    """Return the end of an elided word, such as the "dell'" of "dell'antica", or 0 if none."""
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
    ordinal_digits: int,
) -> bool:
    """Return whether the period after the word from `start` to `end` belongs to that word."""
    last = codes[end - 1]
    # An ordinal number, as in the German "3. Oktober".
    if end - start <= ordinal_digits and is_digit(codes[start]) and is_digit(last):
        return True
    # An initial, as in "J. Smith".
    if end - start == 1 and is_upper(last):
        return not not_initials >> last - _CAPITAL_A & 1
    if end - start >= 3 and is_letter(last):
        # As in "U.S." and "J.-P.".
        if codes[end - 2] == _PERIOD or (codes[end - 2] == _HYPHEN and codes[end - 3] == _PERIOD):
            return True
        # As in "M.Sc.".
        if end - start <= 5 and codes[end - 3] == _PERIOD and is_upper(codes[end - 2]):
            return True
    return end - start <= LONGEST and _is_listed(_packed(codes, start, end, 0), with_period)


@inlined
def clitic_length(codes: Bytes, start: int, end: int, endings: NDArray[np.uint64]) -> int:
    """Return the length of the clitic that ends a word, such as 3 for "didn't", or 0.

    The word's last eight characters are loaded as one integer, with the last in the highest byte.
    So one masked comparison tests each of the language's `endings`.
    """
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
    ordinal_digits: int,
) -> int:
    """Return the end of the word that starts at `start`, in a chunk of `size` characters.

    The word includes inner marks such as hyphens, any clitic, and the period of an abbreviation.
    """
    end = start + 1
    while is_alphanumeric(codes[end]) or _joins(
        codes[end - 1], codes[end], codes[end + 1], codes[end + 2]
    ):
        end += 1
    has_path = False  # As in "example.org/news"
    if codes[end] == _SLASH and end - start > 3 and is_lower(codes[end - 1]):
        for index in range(max(start + 1, end - 5), end - 2):
            has_path |= codes[index] == _PERIOD
    if (
        has_path
        or (codes[end] == _COLON and _packed(codes, end, end + 3, 0) == _SCHEME)
        or (end - start > 4 and _packed(codes, start, start + 4, 32) == _WWW)
    ):
        # A web address takes the rest of the chunk, except for punctuation at its end.
        end = size
        while not (is_alphanumeric(codes[end - 1]) or codes[end - 1] == _SLASH):
            end -= 1
    elif codes[end] == _PERIOD and codes[end + 1] != _PERIOD:
        end += _takes_period(codes, start, end, with_period, not_initials, ordinal_digits)
    return end


@inlined
def punctuation_end(codes: Bytes, start: int, endings: NDArray[np.uint64]) -> int:
    """Return the end of a token that starts with a mark or symbol.

    A mark that is repeated, as in "---" or "?!", makes one token, but quotes and brackets do not. A
    hashtag or a user's name stays whole.
    """
    code, end = codes[start], start + 1
    if code == _APOSTROPHE and is_letter(codes[end]):
        # This may be a clitic after a period or a space, as in "Jr.'s" and "we 're".
        size = 2 + is_letter(codes[start + 2])
        stands_alone = not is_alphanumeric(codes[start + size]) and codes[start + size] != code
        if stands_alone and clitic_length(codes, start, start + size, endings) == size:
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
