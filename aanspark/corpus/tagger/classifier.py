"""Tag from left to right with a linear model over hashed features."""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import best_column, borrowed, prefetch
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Ints, Longs
from aanspark.corpus.tagger.model import ROW_BITS, Model
from aanspark.corpus.tagger.tokens import NOTHING
from aanspark.corpus.tagger.traits import (
    BRIEF,
    CASE,
    CERTAIN,
    DICTIONARY,
    HEAD,
    LIKELY,
    OTHER_CASE,
    PREFIX,
    PUNCTUATION,
    SHAPE,
    SUFFIX1,
    SUFFIX2,
    SUFFIX3,
    SUFFIX4,
    USUAL,
    WORD,
)

_BLOCK = 16
_NO_ROWS: tuple[int, ...] = (0,) * 24
_SHIFT = np.uint64(64 - ROW_BITS)
_A, _B, _C, _D = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F], np.uint64
)


@kernel
def _row(template: int, a: int, b: int, c: int) -> int:
    total = np.uint64(a) * _A + np.uint64(b) * _B + np.uint64(c) * _C + np.uint64(template) * _D
    return np.int64(total >> _SHIFT)  # type: ignore[return-value]


@inlined
def text_features(
    ids: Ints, gaps: Bytes, traits: Ints, token: int, start: int, end: int
) -> tuple[int, ...]:
    """The rows of weights that the words give a token of the sentence from `start` to `end`."""
    edge = len(traits) - 1
    here = np.uint64(ids[token])
    left = np.uint64(ids[token - 1] if token > start else edge)
    left2 = np.uint64(ids[token - 2] if token > start + 1 else edge)
    right = np.uint64(ids[token + 1] if token + 1 < end else edge)
    right2 = np.uint64(ids[token + 2] if token + 2 < end else edge)
    touches = 2 * (gaps[token] == NOTHING) + (token + 1 < end and gaps[token + 1] == NOTHING)
    word, case = traits[here, WORD], traits[here, CASE] + 8 * (token == start)
    cases = traits[left, CASE] + 8 * traits[right, CASE] + 64 * traits[right2, CASE]
    return (
        _row(1, word, case, touches),
        _row(2, traits[here, USUAL], case, 0),
        _row(3, traits[here, OTHER_CASE], case, 0),
        _row(4, traits[here, DICTIONARY], case, 0),
        _row(5, traits[here, HEAD], case, 0),
        _row(6, traits[here, SHAPE], case, 0),
        _row(7, traits[here, SUFFIX1], traits[here, BRIEF], 0),
        _row(8, traits[here, SUFFIX2], case, 0),
        _row(9, traits[here, SUFFIX3], 0, 0),
        _row(10, traits[here, SUFFIX4], 0, 0),
        _row(11, traits[here, PREFIX], 0, 0),
        _row(12, cases, case, traits[here, OTHER_CASE] & 0x3F),
        _row(13, traits[left, WORD], 0, 0),
        _row(14, traits[left2, WORD], 0, 0),
        _row(15, traits[right, WORD], 0, 0),
        _row(16, traits[right2, WORD], 0, 0),
        _row(17, traits[right, USUAL], 0, 0),
        _row(18, traits[right, BRIEF], traits[right2, LIKELY], 0),
        _row(19, traits[right, BRIEF], traits[here, BRIEF], 0),
        _row(20, traits[left, WORD], traits[here, LIKELY], 0),
        _row(21, traits[right, WORD], word, 0),
        _row(22, traits[left, WORD], word, 0),
        _row(23, traits[right, LIKELY], word, 0),
        _row(24, traits[right, LIKELY], traits[here, DICTIONARY], traits[here, CASE]),
    )


@inlined
def tag_features(
    ids: Ints, traits: Ints, tags: Bytes, token: int, start: int, end: int
) -> tuple[int, ...]:
    """The rows that also depend on the tags already chosen."""
    here = np.uint64(ids[token])
    right = np.uint64(ids[token + 1] if token + 1 < end else len(traits) - 1)
    tag1 = tags[token - 1] if token > start else 0
    tag2 = tags[token - 2] if token > start + 1 else 0
    tag3 = tags[token - 3] if token > start + 2 else 0
    return (
        _row(25, tag1, tag2, 0),
        _row(26, tag1, tag2, tag3),
        _row(27, tag1, traits[here, WORD], 0),
        _row(28, tag1, traits[here, BRIEF], 0),
        _row(29, tag1, traits[right, LIKELY], traits[here, LIKELY]),
        _row(30, tag1, traits[right, LIKELY], 0),
        _row(31, tag1, traits[here, DICTIONARY], 0),
    )


def classify(ids: Ints, gaps: Bytes, offsets: Longs, traits: Ints, model: Model) -> Bytes:
    """The number of each token's tag."""
    tags = np.empty(len(ids), np.uint8)
    _classify(ids, gaps, offsets, traits, model.weights, *model.card.tags.marks, tags)
    return tags


@kernel
def _classify(
    ids: Ints,
    gaps: Bytes,
    offsets: Longs,
    traits: Ints,
    weights: NDArray[np.int8],
    last_nominal: int,
    symbol: int,
    tags: Bytes,
) -> None:
    ids, gaps, traits, tags = borrowed(ids), borrowed(gaps), borrowed(traits), borrowed(tags)
    doubtful = np.empty(_BLOCK, np.int64)
    rows = [_NO_ROWS] * _BLOCK
    for token in range(len(ids)):
        tags[token] = traits[np.uint64(ids[token]), CERTAIN]
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        token = start
        while token < end:
            count = 0
            while token < end and count < _BLOCK:
                doubtful[count] = token
                count += tags[token] == 0
                token += 1
            # Waiting for weights is the main cost, so ask for a block's before any is needed.
            for at in range(count):
                found = text_features(ids, gaps, traits, doubtful[at], start, end)
                prefetch(weights, found)
                rows[at] = found
            for at in range(count):
                later = tag_features(ids, traits, tags, doubtful[at], start, end)
                tag = best_column(weights, rows[at] + later)
                is_mark = traits[np.uint64(ids[doubtful[at]]), CASE] == PUNCTUATION
                tags[doubtful[at]] = symbol if is_mark & (tag <= last_nominal) else tag
