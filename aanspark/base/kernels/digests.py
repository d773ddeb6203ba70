"""128-bit digests by which repeated text is known.

A digest is two maps x -> ax + b, modulo 2^64, as a row (a, b, a, b). That of two texts in a row is
the composition of theirs, so it does not matter where a text is cut.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.base.arrays import Positions, spans
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import prefetch
from aanspark.base.kernels.strings import hashes

Digests = NDArray[np.uint64]

NOTHING = (1, 0, 1, 0)
_AHEAD = 48


def of_symbols(names: pa.Array | pa.ChunkedArray) -> Digests:
    """Of each string as one sign, so that it matters how a text is divided into them."""
    maps = np.empty((len(names), 4), np.uint64)
    maps[:, 0], maps[:, 2] = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93
    maps[:, 1], maps[:, 3] = hashes(names, 1), hashes(names, 2)
    return maps


@cache
def _of_bytes() -> Digests:
    maps = of_symbols(pa.array([bytes([byte]) for byte in range(256)]))
    maps[: ord(" ") + 1] = NOTHING
    return maps


def of_characters(data: bytes, offsets: Positions) -> Digests:
    """Of each stretch of UTF-8 text, white space aside."""
    return composed(_of_bytes(), np.frombuffer(data, np.uint8), offsets)


def of_written(forms: pa.Array, tokens: NDArray[np.int32], offsets: Positions) -> Digests:
    """Of each stretch of tokens, what `of_characters` gives for their text."""
    data, _, ends = spans(forms)
    return composed(composed(_of_bytes(), data, np.append(0, ends)), tokens, offsets)


def joined(digests: Digests, offsets: Positions) -> Digests:
    """Of each stretch of rows, as one text."""
    return composed(np.ascontiguousarray(digests), np.arange(len(digests), dtype=np.int32), offsets)


def then(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...]:
    """As `joined`, for two."""
    (a, b, c, d), (e, f, g, h) = map(int, first), map(int, second)
    return tuple(value % 2**64 for value in (a * e, b * e + f, c * g, d * g + h))


@kernel
def composed(maps: Digests, items: NDArray[np.integer], offsets: Positions) -> Digests:
    """Of each stretch of `items`, which are rows of `maps`."""
    found, final = np.empty((len(offsets) - 1, 4), np.uint64), len(items) - 1
    for row in range(len(found)):
        a = c = np.uint64(1)
        b = d = np.uint64(0)
        for position in range(offsets[row], offsets[row + 1]):
            prefetch(maps, items[np.uint64(min(position + _AHEAD, final))])
            item = np.uint32(items[np.uint64(position)])
            a, b = a * maps[item, 0], b * maps[item, 0] + maps[item, 1]
            c, d = c * maps[item, 2], d * maps[item, 2] + maps[item, 3]
        found[row, 0], found[row, 1], found[row, 2], found[row, 3] = a, b, c, d
    return found
