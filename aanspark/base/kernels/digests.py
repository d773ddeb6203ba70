"""128-bit digests of text, used to recognise repeated sentences and documents.

A digest is a pair of polynomial hashes, like the rolling hash of Karp and Rabin. Each hash is kept
as an affine map x -> ax + b modulo 2^64, so a digest is a row (a, b, c, d) of two maps. Every
symbol has a fixed digest, and the digest of a text is the composition of those of its symbols.
Composition is associative, so tasks can digest the parts of a text separately, wherever it was cut,
and join the results.

In each function, span `i` runs from `offsets[i]` to `offsets[i + 1]` and gives row `i`.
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
"""The digest of the empty text: the identity map, twice."""
_PREFETCH_DISTANCE = 48


def of_symbols(names: pa.Array | pa.ChunkedArray) -> Digests:
    """Return a digest for each string, treating the whole string as one symbol.

    Composing these gives a digest that depends on how a text is divided into strings.
    """
    maps = np.empty((len(names), 4), np.uint64)
    maps[:, 0], maps[:, 2] = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93
    maps[:, 1], maps[:, 3] = hashes(names, 1), hashes(names, 2)
    return maps


@cache
def _of_bytes() -> Digests:
    """Return the digest of each byte value. Spaces and control characters count for nothing."""
    maps = of_symbols(pa.array([bytes([byte]) for byte in range(256)]))
    maps[: ord(" ") + 1] = NOTHING
    return maps


def of_characters(data: bytes, offsets: Positions) -> Digests:
    """Return the digest of each span of UTF-8 text, ignoring white space."""
    return composed(_of_bytes(), np.frombuffer(data, np.uint8), offsets)


def of_written(forms: pa.Array, tokens: NDArray[np.int32], offsets: Positions) -> Digests:
    """Return for each span of tokens what `of_characters` would give for its text.

    `tokens` holds indices into `forms`, the words as they were written.
    """
    data, _, ends = spans(forms)
    return composed(composed(_of_bytes(), data, np.append(0, ends)), tokens, offsets)


def joined(digests: Digests, offsets: Positions) -> Digests:
    """Return for each span of digests the digest of their texts joined together."""
    return composed(np.ascontiguousarray(digests), np.arange(len(digests), dtype=np.int32), offsets)


def then(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...]:
    """Return the digest of one text followed by another, given the digest of each."""
    (a, b, c, d), (e, f, g, h) = map(int, first), map(int, second)
    return tuple(value % 2**64 for value in (a * e, b * e + f, c * g, d * g + h))


@kernel
def composed(maps: Digests, items: NDArray[np.integer], offsets: Positions) -> Digests:
    """Return the composition of the digests `maps[item]` over each span of `items`."""
    digests, last = np.empty((len(offsets) - 1, 4), np.uint64), len(items) - 1
    for row in range(len(digests)):
        a = c = np.uint64(1)
        b = d = np.uint64(0)
        for position in range(offsets[row], offsets[row + 1]):
            prefetch(maps, items[np.uint64(min(position + _PREFETCH_DISTANCE, last))])
            item = np.uint32(items[np.uint64(position)])
            a, b = a * maps[item, 0], b * maps[item, 0] + maps[item, 1]
            c, d = c * maps[item, 2], d * maps[item, 2] + maps[item, 3]
        digests[row, 0], digests[row, 1], digests[row, 2], digests[row, 3] = a, b, c, d
    return digests
