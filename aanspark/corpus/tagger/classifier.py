"""Give each token its part-of-speech tag, with a greedy linear classifier.

A word that nearly always takes one tag gets that tag. The other tokens are tagged from left to
right. Each has 31 features, such as "the last two bytes are *ly*" or "the tag before is DT". A
feature is hashed to a row of the weights (the hashing trick), which has a score for each tag. The
tag with the highest sum over the 31 rows wins. `training.perceptron` learns the weights, so a
change to any feature makes every trained model useless.

Throughout, `ids` has each token's row of `traits`, `gaps` has the kind of gap before each token,
and sentence i is the tokens from `offsets[i]` to `offsets[i + 1]`. Indices are cast to `np.uint64`
to spare numba's test for negative ones.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import best_column, borrowed, prefetch
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Ints, Longs
from aanspark.corpus.tagger.model import ROW_BITS, TaggerModel, Tags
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
from aanspark.language.schema.raw_text import Qualifier
from aanspark.language.sentences import ADJ

_BLOCK = 16
"""How many doubtful tokens have their weights prefetched together."""
_NO_ROWS: tuple[int, ...] = (0,) * 24
_SHIFT = np.uint64(64 - ROW_BITS)
_A, _B, _C, _D = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F], np.uint64
)


@kernel
def _row(template: int, a: int, b: int, c: int) -> int:
    """Hash a feature, which is a template's number and three values, to a row of the weights.

    This is multiply-shift hashing: the row is the highest bits of a sum of products.
    """
    total = np.uint64(a) * _A + np.uint64(b) * _B + np.uint64(c) * _C + np.uint64(template) * _D
    return np.int64(total >> _SHIFT)  # type: ignore[return-value]


@inlined
def text_features(
    ids: Ints, gaps: Bytes, traits: Ints, token: int, start: int, end: int
) -> tuple[int, ...]:
    """Return the rows of the 24 features of a token that do not depend on any chosen tag.

    They look at the token and two neighbours on each side, within its sentence from `start` to
    `end`. The module `traits` explains columns such as `USUAL` and `BRIEF`. Where a column packs
    several tags, `& 0x3F` keeps the commonest.
    """
    edge = len(traits) - 1
    here = np.uint64(ids[token])
    left = np.uint64(ids[token - 1] if token > start else edge)
    left2 = np.uint64(ids[token - 2] if token > start + 1 else edge)
    right = np.uint64(ids[token + 1] if token + 1 < end else edge)
    right2 = np.uint64(ids[token + 2] if token + 2 < end else edge)
    # Whether there is no space before the token, and whether there is none after it.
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
    """Return the rows of the 7 features that use the tags of up to three tokens before this one."""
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


def classify(ids: Ints, gaps: Bytes, offsets: Longs, traits: Ints, model: TaggerModel) -> Bytes:
    """Return the number of each token's tag."""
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
    """Write the number of each token's tag to `tags`.

    The weights are too large for the processor's fast caches, so waiting for memory is the main
    cost. A sentence's doubtful tokens are therefore taken in blocks. The rows of a block's text
    features are all requested first, and load while the tags are chosen one by one. The result is
    the same as that of a plain loop over the tokens.

    `last_nominal` and `symbol` are `Tags.marks`, which keep punctuation from being tagged as a noun
    or an adjective.
    """
    # Borrowed arrays are passed to the inlined functions without counting references.
    ids, gaps, traits, tags = borrowed(ids), borrowed(gaps), borrowed(traits), borrowed(tags)
    doubtful = np.empty(_BLOCK, np.int64)
    block_rows = [_NO_ROWS] * _BLOCK
    # Start with the certain tags. That leaves 0 for each doubtful token.
    for token in range(len(ids)):
        tags[token] = traits[np.uint64(ids[token]), CERTAIN]
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        token = start
        while token < end:
            # Collect a block without branching: every token is written, but only a doubtful one
            # advances `count`.
            count = 0
            while token < end and count < _BLOCK:
                doubtful[count] = token
                count += tags[token] == 0
                token += 1
            for slot in range(count):
                text_rows = text_features(ids, gaps, traits, doubtful[slot], start, end)
                prefetch(weights, text_rows)
                block_rows[slot] = text_rows
            for slot in range(count):
                tag_rows = tag_features(ids, traits, tags, doubtful[slot], start, end)
                tag = best_column(weights, block_rows[slot] + tag_rows)
                is_mark = traits[np.uint64(ids[doubtful[slot]]), CASE] == PUNCTUATION
                tags[doubtful[slot]] = symbol if is_mark & (tag <= last_nominal) else tag


def retag_qualifiers(
    forms: Forms,
    offsets: Longs,
    caseless: NDArray[np.bool_],
    tags: Bytes,
    qualifiers: Sequence[Qualifier],
    tagset: Tags,
) -> None:
    """Change the `tags` of words that qualify the next adjective rather than the noun.

    *Dark red* and *South American* would otherwise be counted as two adjectives in a row. The
    language's `qualifiers` list such words. `caseless` has the result of `caseless_sentences`.
    """
    if not qualifiers:
        return
    # Find the adjectives that stand before another. The adjective tags have consecutive numbers.
    adjective_tags = np.flatnonzero(tagset.class_numbers == ADJ).tolist()
    is_adjective = (tags >= adjective_tags[0]) & (tags <= adjective_tags[-1])
    tokens = np.flatnonzero(is_adjective[:-1] & is_adjective[1:])
    # Keep those that some rule lists, and try the rules on these few one by one.
    distinct, rows = np.unique(forms.ids[tokens], return_inverse=True)
    listed = {word for rule in qualifiers for word in rule.words}
    is_listed = np.array([key in listed for key in forms.keys.take(distinct).strings()], bool)
    tokens = tokens[is_listed[rows]]
    firsts = forms.keys.take(forms.ids[tokens]).strings()
    seconds = forms.written.take(forms.ids[tokens + 1]).strings()
    sentences = np.searchsorted(offsets, tokens, "right") - 1
    for token, first, second, sentence in zip(tokens, firsts, seconds, sentences, strict=True):
        if token + 1 >= offsets[sentence + 1]:
            continue
        flags = re.IGNORECASE if caseless[sentence] else 0
        for rule in qualifiers:
            if first in rule.words and re.fullmatch(rule.before, second, flags):
                tags[token] = tagset.names.index(rule.tag)
