"""Tag from left to right with a linear model over hashed features."""

import numpy as np
from numpy.typing import NDArray

from aanspark.compiled import inlined, kernel
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Ints, Longs
from aanspark.corpus.tagger.scores import best_column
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
    SHAPE,
    SUFFIX1,
    SUFFIX2,
    SUFFIX3,
    SUFFIX4,
    USUAL,
    WORD,
)

ROW_BITS = 17
_SHIFT = np.uint64(64 - ROW_BITS)
_A, _B, _C, _D = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F], np.uint64
)


@kernel
def _row(template: int, a: int, b: int, c: int) -> int:
    total = np.uint64(a) * _A + np.uint64(b) * _B + np.uint64(c) * _C + np.uint64(template) * _D
    return np.int64(total >> _SHIFT)  # type: ignore[return-value]


@inlined
def features(
    ids: Ints, gaps: Bytes, traits: Ints, tags: Bytes, token: int, start: int, end: int
) -> tuple[int, ...]:
    """The rows of weights for a token of the sentence from `start` to `end`."""
    edge = len(traits) - 1
    here = np.uint64(ids[token])
    left = np.uint64(ids[token - 1] if token > start else edge)
    left2 = np.uint64(ids[token - 2] if token > start + 1 else edge)
    right = np.uint64(ids[token + 1] if token + 1 < end else edge)
    right2 = np.uint64(ids[token + 2] if token + 2 < end else edge)
    tag1 = np.int64(tags[token - 1] if token > start else 0)
    tag2 = np.int64(tags[token - 2] if token > start + 1 else 0)
    tag3 = np.int64(tags[token - 3] if token > start + 2 else 0)
    touches = 2 * (gaps[token] == NOTHING) + (token + 1 < end and gaps[token + 1] == NOTHING)
    word, brief = np.int64(traits[here, WORD]), np.int64(traits[here, BRIEF])
    case = np.int64(traits[here, CASE]) + 4 * (token == start)
    next1, next2 = np.int64(traits[right, LIKELY]), np.int64(traits[right2, LIKELY])
    cases = np.int64(traits[left, CASE]) + 4 * traits[right, CASE] + 16 * traits[right2, CASE]
    return (
        _row(1, word, case, 0),
        _row(2, word, touches, 0),
        _row(3, np.int64(traits[here, USUAL]), case, 0),
        _row(4, np.int64(traits[here, OTHER_CASE]), case, 0),
        _row(5, np.int64(traits[here, DICTIONARY]), case, 0),
        _row(6, np.int64(traits[here, HEAD]), np.int64(traits[here, SUFFIX1]), 0),
        _row(7, np.int64(traits[here, SHAPE]), case, 0),
        _row(8, np.int64(traits[here, SUFFIX2]), case, 0),
        _row(9, np.int64(traits[here, SUFFIX3]), 0, 0),
        _row(10, np.int64(traits[here, SUFFIX4]), 0, 0),
        _row(11, np.int64(traits[here, PREFIX]), 0, 0),
        _row(12, cases, case, np.int64(traits[here, OTHER_CASE] & 0x3F)),
        _row(13, np.int64(traits[left, WORD]), 0, 0),
        _row(14, np.int64(traits[left2, WORD]), 0, 0),
        _row(15, np.int64(traits[right, WORD]), 0, 0),
        _row(16, np.int64(traits[right2, WORD]), 0, 0),
        _row(17, np.int64(traits[right, USUAL]), 0, 0),
        _row(18, np.int64(traits[right, BRIEF]), next2, 0),
        _row(19, np.int64(traits[right, BRIEF]), brief, 0),
        _row(20, np.int64(traits[left, WORD]), np.int64(traits[here, LIKELY]), 0),
        _row(21, np.int64(traits[right, WORD]), word, 0),
        _row(22, np.int64(traits[left, WORD]), word, 0),
        _row(23, word, next1, 0),
        _row(24, tag1, tag2, 0),
        _row(25, tag1, tag2, tag3),
        _row(26, tag1, word, 0),
        _row(27, tag1, brief, 0),
        _row(28, tag1, next1, np.int64(traits[here, LIKELY])),
        _row(29, tag1, next1, 0),
        _row(30, tag1, np.int64(traits[here, DICTIONARY]), 0),
    )


@kernel
def classify(
    ids: Ints, gaps: Bytes, offsets: Longs, traits: Ints, weights: NDArray[np.int8]
) -> Bytes:
    """Each token's index in `TAGS`."""
    tags = np.empty(len(ids), np.uint8)
    for token in range(len(ids)):
        tags[token] = traits[np.uint64(ids[token]), CERTAIN]
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            if tags[token] == 0:
                rows = features(ids, gaps, traits, tags, token, start, end)
                tags[token] = best_column(weights, rows)
    return tags
