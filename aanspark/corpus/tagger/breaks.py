"""Find the sentence ends that no mark shows: at a line end, and in text without punctuation.

A logistic regression over hashed features decides each doubtful gap between two tokens. It weighs
the three words on either side and, at a line end, the lengths of the lines. A score above 0 means
that a sentence ends. `training.breaks` fits the weights.

No feature looks past a `BREAK`, or past a line that ends in a period, because a file may be cut
into pieces there.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Ints, Longs, totals
from aanspark.corpus.tagger.model import BREAK_BITS
from aanspark.corpus.tagger.tokens import BREAK, LINE, NOTHING, TokenSpans
from aanspark.corpus.tagger.traits import (
    ABBREVIATION,
    BRIEF,
    CASE,
    COMMA,
    DOTS,
    EXCLAMATION,
    LETTERS,
    LIKELY,
    OTHER_CASE,
    PERIOD,
    PUNCTUATION,
    ROLE,
    SHAPE,
    TITLE,
    WORD,
)
from aanspark.language.sentences import MAX_SENTENCE_TOKENS

Features = Iterator[tuple[Any, ...]]
"""Each feature is a tuple of arrays that are hashed together, with an item for each gap."""

_FACTORS = np.array([0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F, 0x165667B1], np.uint32)
# The edges of the bins for the lengths of lines in bytes, and for the ratios of two lengths.
_LENGTHS = [8, 14, 20, 28, 36, 45, 55, 65, 82, 105, 135, 200]
_RATIOS = [0.01, 0.3, 0.5, 0.7, 0.85, 0.95, 1.05, 1.2, 1.5, 2.2, 4]
# A sentence counts as unpunctuated if it has at least 10 tokens, and less than one mark in 100.
_SHORTEST_UNPUNCTUATED, _TOKENS_TO_A_MARK = 10, 100
# A sentence of more than 1,000 tokens is divided by force, once in every 250.
_LONGEST, _WINDOW = 1000, 250


def rows_of(features: Features, first: int) -> Iterator[NDArray[np.uint32]]:
    """Hash each feature, and yield its index into `TaggerModel.breaks` for each gap.

    The features are numbered from `first`, so that two sets of them have separate weights.
    """
    for template, values in enumerate(features, first):
        total = np.uint32(template * 0x632BE5AB % 2**32)
        for value, factor in zip(values, _FACTORS, strict=False):
            total = (total ^ total >> 15) + value.astype(np.uint32) * factor
        yield (total ^ total >> 15) * _FACTORS[0] >> 32 - BREAK_BITS


def _scores(rows: Iterator[NDArray[np.uint32]], weights: NDArray[np.int8]) -> Any:
    """Return the sum of the weights of each gap's features."""
    return sum(weights.take(row).astype(np.int16) for row in rows)


def _look(case: Ints, shape: Ints) -> Ints:
    """Return one number for how a token looks: how it starts, and which cases of letter it has."""
    return case * 4 + (shape & LETTERS)


def _word_features(ids: Ints, traits: Ints, positions: Longs, start: Longs, end: Longs) -> Features:
    """Yield the features that the words give to the gap before each of the tokens `positions`.

    Each gap sees only the tokens from its `start` to its `end`. In the lists below, items 0 to 2
    are for the three tokens before the gap, and items 3 to 5 for the three after it.
    """
    neighbours = [positions + step for step in range(-3, 3)]
    forms = [
        np.where((start <= token) & (token < end), ids.take(token, mode="clip"), -1)
        for token in neighbours
    ]
    word, tag, brief, other_case, case, shape = (
        [traits[form, column] for form in forms]
        for column in (WORD, LIKELY, BRIEF, OTHER_CASE, CASE, SHAPE)
    )
    look = [*map(_look, case, shape)]
    yield from ((word[1],), (word[2],), (word[3], look[3]), (word[4],))
    yield from ((word[1], word[2]), (word[2], word[3]), (word[3], word[4]))
    yield from (
        (brief[2], look[3]),
        (brief[3], other_case[3] & 0x3F, look[3]),
        (look[2], look[3], look[4]),
    )
    yield from ((tag[2], tag[3], look[3]), (word[2], tag[3]), (tag[2], word[3]))
    yield from ((tag[0], tag[1], tag[2]), (tag[3], tag[4], tag[5]), (word[3], tag[4], tag[5]))
    yield tag[1], tag[2], tag[3], tag[4]


def line_ends(
    ids: Ints, traits: Ints, tokens: TokenSpans, feeds: Longs
) -> tuple[Longs, Iterator[NDArray[np.uint32]]]:
    """Return the token after each doubtful line end, and the hashed features of those line ends.

    Lines are measured as their writer wrapped them. So `tokens` and `feeds`, the offsets of the
    line feeds, must refer to the text as it was before it was cleaned.
    """
    # Find the first and the last token of each line.
    bounds = np.union1d(np.flatnonzero(tokens.gaps >= LINE), np.searchsorted(tokens.starts, feeds))
    first = bounds[bounds < len(ids)]
    last = np.append(first[1:], len(ids))[: len(first)] - 1
    lengths = tokens.ends[last] - tokens.starts[first]
    roles = traits[ids[last], ROLE]
    ends_in_period = np.isin(roles, (PERIOD, DOTS, ABBREVIATION, TITLE))
    # A block is the lines that may see each other. One opens after a BREAK or a final period.
    opens_block = (tokens.gaps[first] == BREAK) | np.roll(ends_in_period, 1)
    # The lines whose ends are in doubt. Each feature has an item for each of them.
    line = np.flatnonzero(~opens_block & (tokens.gaps[first] == LINE)) - 1
    positions, blocks = first[line + 1], np.cumsum(opens_block) - 1

    def near(values: NDArray, step: int) -> NDArray:
        """Return the value of the line `step` lines on, or 0 if that is in another block."""
        other = np.clip(line + step, 0, max(len(first) - 1, 0))
        return np.where((other == line + step) & (blocks[other] == blocks[line]), values[other], 0)

    def features() -> Features:
        yield from _word_features(ids, traits, positions, first[line], last[line + 1] + 1)
        case, shape, forms = (traits[ids[first], column] for column in (CASE, SHAPE, WORD))
        looks = 1 + _look(case, shape)
        look, length = looks[line + 1], lengths[line]
        before, after = near(lengths, -1), lengths[line + 1]
        width = np.max([near(lengths, step) for step in (-2, -1, 1, 2)], axis=0)
        # A line was wrapped only if the next word would not have fitted on it.
        next_word_length = tokens.ends[positions] - tokens.starts[positions]
        filled = np.digitize((length + 1 + next_word_length) / width, _RATIOS)
        size, ending = np.digitize(length, _LENGTHS), 1 + roles
        block_lines = np.minimum(np.bincount(blocks)[blocks[line]], 5)
        block_has_period = (np.bincount(blocks, ends_in_period) > 0)[blocks[line]]
        yield from (
            (size, look),
            (filled, look),
            (filled, size),
            (filled, block_lines, block_has_period, look),
        )
        yield np.digitize(before / length, _RATIOS), np.digitize(after / length, _RATIOS), look
        yield near(looks, -1), looks[line], look, near(looks, 2)
        yield near(ending, -1), ending[line], ending[line + 1], look
        yield size, block_has_period, looks[line], look
        yield np.digitize(width, _LENGTHS), filled, block_has_period
        yield traits[ids[positions - 1], LIKELY], filled, look
        marks = np.where(case == PUNCTUATION, forms, looks)  # Bullets, by their own form.
        yield from ((marks[line], marks[line + 1]), (marks[line], filled))

    return positions, rows_of(features(), 1)


def decide_line_ends(
    ids: Ints, traits: Ints, tokens: TokenSpans, feeds: Longs, weights: NDArray[np.int8]
) -> None:
    """Turn each line end that closes a heading, a list item or the like into a `BREAK`."""
    if LINE in tokens.gaps:
        positions, rows = line_ends(ids, traits, tokens, feeds)
        tokens.gaps[positions[_scores(rows, weights) > 0]] = BREAK


def inner_gaps(
    ids: Ints, traits: Ints, offsets: Longs, chosen: NDArray[np.bool_]
) -> tuple[Longs, Iterator[NDArray[np.uint32]]]:
    """Return the tokens of the `chosen` sentences but their first, and their gaps' features."""
    start, end = offsets[:-1][chosen], offsets[1:][chosen]
    sizes = end - start - 1
    positions = np.arange(sizes.sum()) + np.repeat(end - np.cumsum(sizes), sizes)
    features = _word_features(
        ids, traits, positions, np.repeat(start, sizes), np.repeat(end, sizes)
    )
    return positions, rows_of(features, 100)


def divide_long_sentences(
    ids: Ints, traits: Ints, gaps: Bytes, offsets: Longs, per_line: bool, weights: NDArray[np.int8]
) -> Longs:
    """Return `offsets` with more sentence ends, in sentences that are unpunctuated or too long.

    If `per_line` is true, each line is meant to be a sentence, so only one that exceeds
    `MAX_SENTENCE_TOKENS` is divided.
    """
    lengths = np.diff(offsets)
    is_mark = np.isin(traits[:, ROLE], (PERIOD, EXCLAMATION, DOTS, COMMA))
    marks = totals(is_mark.astype(np.int64), ids, offsets)
    is_unpunctuated = (lengths >= _SHORTEST_UNPUNCTUATED) & (marks * _TOKENS_TO_A_MARK < lengths)
    chosen = lengths > MAX_SENTENCE_TOKENS if per_line else is_unpunctuated | (lengths > _LONGEST)
    if not chosen.any():
        return offsets
    positions, rows = inner_gaps(ids, traits, offsets, chosen)
    # A sentence does not end between two tokens that touch.
    scores = np.where(gaps[positions] == NOTHING, -(2**14), _scores(rows, weights))
    offsets = np.sort(np.append(offsets, positions[scores > 0]), kind="stable")
    forced = []
    too_long = np.flatnonzero(np.diff(offsets) > _LONGEST)
    for sentence in too_long[np.isin(offsets[too_long] + 1, positions)]:
        # Even where no end is likely, take the likeliest gap in each window.
        first, last = np.searchsorted(positions, [offsets[sentence] + 1, offsets[sentence + 1]])
        windows = np.arange(first, last - _WINDOW, _WINDOW)
        best = scores[first : windows[-1] + _WINDOW].reshape(-1, _WINDOW).argmax(axis=1)
        forced.append(positions[windows + best])
    return np.sort(np.concatenate([offsets, *forced]), kind="stable")
