"""The kernels of the search, which work on bit planes. `search.py` explains the method.

A *bit plane* is an array of 64-bit integers with one bit for each token of a text. Token t is bit
`t % 64` of integer `t // 64`. One empty integer follows the text, so the positions just before and
just after the text can be read and are never set.

A pattern reaches these kernels as a matrix with a row for each step. Its three columns are the
plane of the step's choice, and the least and the greatest number of words.
"""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import Positions
from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import bit_count, borrowed, lowest_bit, places_of
from aanspark.language.grammar import UNLIMITED

Plane = NDArray[np.int64]

_BATCH_TOKENS = 4096
"""A multiple of 64, and small enough for the processor's fastest cache."""


def empty_planes(count: int, tokens: int) -> Plane:
    """Return a matrix of `count` planes for a text of so many tokens, with no bit set."""
    return np.zeros((count, tokens // 64 + 2), np.int64)


def are_set(plane: Plane, positions: Positions) -> NDArray[np.bool_]:
    """Return whether the bit of each position is set."""
    return (plane[positions >> 6] >> (positions & 63) & 1).astype(bool)


@kernel
def set_bits(plane: Plane, positions: Positions) -> None:
    """Set the bit of each position."""
    for position in positions:
        plane[position >> 6] |= 1 << (position & 63)


@kernel
def positions_of(plane: Plane) -> Positions:
    """Return the positions whose bits are set, in ascending order."""
    count = 0
    for bits in plane:
        count += bit_count(bits)
    positions, count = np.empty(count, np.int64), 0
    for index in range(len(plane)):
        bits = plane[index]
        while bits:
            positions[count] = 64 * index + lowest_bit(bits)
            count += 1
            bits &= bits - 1
    return positions


@kernel
def fill_planes(tokens: NDArray[np.int32], flags_of_type: NDArray[np.uint8], planes: Plane) -> None:
    """Fill all planes in one pass over the tokens.

    Plane p gets the bit `p % 8` of `flags_of_type[p // 8, token]`. For a batch of tokens the flags
    are fetched once, and each of their bits is then gathered from 64 tokens at a time.
    """
    flags, bit = np.empty(_BATCH_TOKENS, np.uint8), np.empty(_BATCH_TOKENS, np.uint8)
    for start in range(0, len(tokens), _BATCH_TOKENS):
        batch = tokens[start : start + _BATCH_TOKENS]
        flags[len(batch) :] = 0
        for plane in range(len(planes)):
            if plane % 8 == 0:
                eight_flags = flags_of_type[plane // 8]
                for i in range(len(batch)):
                    flags[i] = eight_flags[np.uint32(batch[i])]
            mask = np.uint8(1 << plane % 8)
            for i in range(min(len(batch) + 63, _BATCH_TOKENS)):
                bit[i] = flags[i] & mask
            for i in range(0, len(batch), 64):
                planes[plane, (start + i) // 64] = places_of(bit, i, mask)  # type: ignore[arg-type]


@inlined
def _moved(bits: int, bits_before: int) -> int:
    """Move each mark to the next token. The top bit of the integer before moves into this one."""
    return bits << 1 | (bits_before >> 63 & 1)


@kernel
def match_ends(
    planes: Plane, last_tokens: Plane, steps: NDArray[np.int64], not_before: int, not_after: int
) -> Plane:
    """Return the plane of the tokens at which a match ends.

    `last_tokens` marks the tokens that end a sentence. `not_before` and `not_after` are the planes
    of the words that must not precede and follow a match, or -1.

    For each step, `starts` marks where its first word can stand. `words` marks where its latest
    word can stand, `ends` where it can end, and so `starts` becomes the tokens that follow those.
    """
    size = len(last_tokens)
    starts, words, ends = (
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.empty_like(last_tokens),
    )
    previous = 0
    for i in range(size):
        barred = planes[not_before, i] & ~last_tokens[i] if not_before >= 0 else 0
        starts[i], previous = ~_moved(barred, previous), barred
    for step in range(len(steps)):
        fits, least, most = planes[steps[step, 0]], steps[step, 1], steps[step, 2]
        for i in range(size):
            words[i] = starts[i] & fits[i]
            ends[i] = words[i] if least <= 1 else 0
        for count in range(2, (least if most == UNLIMITED else most) + 1):
            previous = remaining = 0
            for i in range(size):
                continuing = words[i] & ~last_tokens[i]
                words[i], previous = _moved(continuing, previous) & fits[i], continuing
                ends[i] |= words[i] if count >= least else 0
                remaining |= words[i]
            if not remaining:
                break
        previous = 0
        for i in range(size):
            following = _moved(ends[i] & ~last_tokens[i], previous)
            while most == UNLIMITED and following & fits[i] & ~ends[i]:
                ends[i] |= following & fits[i]
                following = _moved(ends[i] & ~last_tokens[i], previous)
            previous = ends[i] & ~last_tokens[i]
            starts[i] = following if least else following | starts[i]  # The step may be skipped.
    if not_after >= 0:
        barred_words = planes[not_after]
        for i in range(size - 1):
            before_barred = (barred_words[i] >> 1 & 0x7FFFFFFFFFFFFFFF) | barred_words[i + 1] << 63
            ends[i] &= last_tokens[i] | ~before_barred
    return ends


@inlined
def _fits_and_continues(planes: Plane, last_tokens: Plane, plane: int, position: int) -> int:
    """Return 1 if the token's bit is set in this plane and its sentence goes on, and else 0."""
    return (planes[plane, position >> 6] & ~last_tokens[position >> 6]) >> (position & 63) & 1


@kernel
def step_bounds(
    planes: Plane, last_tokens: Plane, steps: NDArray[np.int64], not_before: int, ends: Positions
) -> Positions:
    """Return where each step starts in the longest match at each end, and then where that stops.

    The result has a row for each step and one more, and a column for each of `ends`, at all of
    which a match is known to end. The other arguments are those of `match_ends`.

    The steps are filled from the last to the first, by dynamic programming. `taken[step, length]`
    is the most words that a step can take if it and the later steps together cover the `length`
    tokens up to the end, or -1 if they cannot. So ties go to the earlier steps.
    """
    planes, last_tokens, steps = borrowed(planes), borrowed(last_tokens), borrowed(steps)
    bounds = np.empty((len(steps) + 1, len(ends)), np.int64)
    taken = np.empty((len(steps) + 1, min(UNLIMITED, 64 * len(last_tokens)) + 1), np.int32)
    for match in range(len(ends)):
        stop, longest = ends[match] + 1, 0
        taken[len(steps), 0] = 0
        for step in range(len(steps) - 1, -1, -1):
            plane, least, most = steps[step, 0], steps[step, 1], steps[step, 2]
            reached = -1  # The row of this step is filled up to this length.
            for later in range(longest + 1):
                if taken[step + 1, later] < 0 or (most == UNLIMITED and later <= reached):
                    continue
                length = later
                while True:
                    while reached < length:
                        reached += 1
                        taken[step, reached] = -1
                    if length - later >= least and taken[step, length] < 0:
                        taken[step, length] = length - later
                    if length - later == most or not (
                        length == 0  # The last word of the match is known to fit.
                        or _fits_and_continues(planes, last_tokens, plane, stop - length - 1)
                    ):
                        break
                    length += 1
            longest = reached
        while taken[0, longest] < 0 or (
            not_before >= 0
            and _fits_and_continues(planes, last_tokens, not_before, stop - longest - 1)
        ):
            longest -= 1
        for step in range(len(steps) + 1):
            bounds[step, match] = stop - longest
            longest -= taken[step, longest]
    return bounds
