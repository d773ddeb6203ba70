"""Sentence ends that no mark shows: at a line end, and in text without punctuation.

One linear model weighs the words around a gap and, at a line end, the lengths of the lines. It
looks past no `BREAK`, and past no line that ends in a period, for a file may be cut there.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Ints, Longs, totals
from aanspark.corpus.tagger.model import BREAK_BITS
from aanspark.corpus.tagger.tokens import BREAK, LINE, NOTHING, Tokens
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
"""Each feature as some arrays, which have a number for each gap."""

_FACTORS = np.array([0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F, 0x165667B1], np.uint32)
_LENGTHS = [8, 14, 20, 28, 36, 45, 55, 65, 82, 105, 135, 200]
_RATIOS = [0.01, 0.3, 0.5, 0.7, 0.85, 0.95, 1.05, 1.2, 1.5, 2.2, 4]
_SHORTEST_RUN, _TOKENS_TO_A_MARK = 10, 100
_LONGEST, _WINDOW = 1000, 250


def rows_of(features: Features, first: int) -> Iterator[NDArray[np.uint32]]:
    """Each feature's rows of `Model.breaks`."""
    for template, values in enumerate(features, first):
        total = np.uint32(template * 0x632BE5AB % 2**32)
        for value, factor in zip(values, _FACTORS, strict=False):
            total = (total ^ total >> 15) + value.astype(np.uint32) * factor
        yield (total ^ total >> 15) * _FACTORS[0] >> 32 - BREAK_BITS


def _scores(rows: Iterator[NDArray[np.uint32]], weights: NDArray[np.int8]) -> Any:
    return sum(weights.take(row).astype(np.int16) for row in rows)


def _look(case: Ints, shape: Ints) -> Ints:
    return case * 4 + (shape & LETTERS)


def _word_features(ids: Ints, traits: Ints, at: Longs, start: Longs, end: Longs) -> Features:
    """Of the gaps before the tokens `at`, from the tokens between `start` and `end`."""
    places = [at + step for step in range(-3, 3)]
    forms = [np.where((start <= p) & (p < end), ids.take(p, mode="clip"), -1) for p in places]
    word, tag, brief, other, case, shape = (
        [traits[form, column] for form in forms]
        for column in (WORD, LIKELY, BRIEF, OTHER_CASE, CASE, SHAPE)
    )
    look = [*map(_look, case, shape)]
    yield from ((word[1],), (word[2],), (word[3], look[3]), (word[4],))
    yield from ((word[1], word[2]), (word[2], word[3]), (word[3], word[4]))
    yield from (
        (brief[2], look[3]),
        (brief[3], other[3] & 0x3F, look[3]),
        (look[2], look[3], look[4]),
    )
    yield from ((tag[2], tag[3], look[3]), (word[2], tag[3]), (tag[2], word[3]))
    yield from ((tag[0], tag[1], tag[2]), (tag[3], tag[4], tag[5]), (word[3], tag[4], tag[5]))
    yield tag[1], tag[2], tag[3], tag[4]


def line_ends(
    ids: Ints, traits: Ints, tokens: Tokens, feeds: Longs
) -> tuple[Longs, Iterator[NDArray[np.uint32]]]:
    """The tokens after a line end that is in doubt, and the rows of its features.

    Lines are measured as they were wrapped: the tokens and the line `feeds` have their places in
    the text before it was cleaned.
    """
    bounds = np.union1d(np.flatnonzero(tokens.gaps >= LINE), np.searchsorted(tokens.starts, feeds))
    first = bounds[bounds < len(ids)]
    last = np.append(first[1:], len(ids))[: len(first)] - 1
    lengths = tokens.ends[last] - tokens.starts[first]
    roles = traits[ids[last], ROLE]
    stops = np.isin(roles, (PERIOD, DOTS, ABBREVIATION, TITLE))
    opens = (tokens.gaps[first] == BREAK) | np.roll(stops, 1)
    line = np.flatnonzero(~opens & (tokens.gaps[first] == LINE)) - 1
    at, blocks = first[line + 1], np.cumsum(opens) - 1

    def near(values: NDArray, step: int) -> NDArray:
        other = np.clip(line + step, 0, max(len(first) - 1, 0))
        return np.where((other == line + step) & (blocks[other] == blocks[line]), values[other], 0)

    def features() -> Features:
        yield from _word_features(ids, traits, at, first[line], last[line + 1] + 1)
        case, shape, forms = (traits[ids[first], column] for column in (CASE, SHAPE, WORD))
        looks = 1 + _look(case, shape)
        look, length = looks[line + 1], lengths[line]
        before, after = near(lengths, -1), lengths[line + 1]
        width = np.max([near(lengths, step) for step in (-2, -1, 1, 2)], axis=0)
        # A line was wrapped only if the next word would not have fitted on it.
        filled = np.digitize((length + 1 + tokens.ends[at] - tokens.starts[at]) / width, _RATIOS)
        size, ending = np.digitize(length, _LENGTHS), 1 + roles
        lines = np.minimum(np.bincount(blocks)[blocks[line]], 5)
        closed = (np.bincount(blocks, stops) > 0)[blocks[line]]
        yield from ((size, look), (filled, look), (filled, size), (filled, lines, closed, look))
        yield np.digitize(before / length, _RATIOS), np.digitize(after / length, _RATIOS), look
        yield near(looks, -1), looks[line], look, near(looks, 2)
        yield near(ending, -1), ending[line], ending[line + 1], look
        yield size, closed, looks[line], look
        yield np.digitize(width, _LENGTHS), filled, closed
        yield traits[ids[at - 1], LIKELY], filled, look
        marks = np.where(case == PUNCTUATION, forms, looks)  # Bullets, by their own form.
        yield from ((marks[line], marks[line + 1]), (marks[line], filled))

    return at, rows_of(features(), 1)


def decide_line_ends(
    ids: Ints, traits: Ints, tokens: Tokens, feeds: Longs, weights: NDArray[np.int8]
) -> None:
    """Make a `BREAK` of each line end that closes a heading, an item or the like."""
    if LINE in tokens.gaps:
        at, rows = line_ends(ids, traits, tokens, feeds)
        tokens.gaps[at[_scores(rows, weights) > 0]] = BREAK


def inner_gaps(
    ids: Ints, traits: Ints, offsets: Longs, chosen: NDArray[np.bool_]
) -> tuple[Longs, Iterator[NDArray[np.uint32]]]:
    """All tokens but the first of the chosen sentences, and the rows of the gaps before them."""
    start, end = offsets[:-1][chosen], offsets[1:][chosen]
    sizes = end - start - 1
    at = np.arange(sizes.sum()) + np.repeat(end - np.cumsum(sizes), sizes)
    features = _word_features(ids, traits, at, np.repeat(start, sizes), np.repeat(end, sizes))
    return at, rows_of(features, 100)


def divide_runs(
    ids: Ints, traits: Ints, gaps: Bytes, offsets: Longs, per_line: bool, weights: NDArray[np.int8]
) -> Longs:
    """Add the sentence ends of runs that have next to no punctuation, or are far too long."""
    lengths = np.diff(offsets)
    is_mark = np.isin(traits[:, ROLE], (PERIOD, EXCLAMATION, DOTS, COMMA))
    marks = totals(is_mark.astype(np.int64), ids, offsets)
    bare = (lengths >= _SHORTEST_RUN) & (marks * _TOKENS_TO_A_MARK < lengths)
    chosen = lengths > MAX_SENTENCE_TOKENS if per_line else bare | (lengths > _LONGEST)
    if not chosen.any():
        return offsets
    at, rows = inner_gaps(ids, traits, offsets, chosen)
    scores = np.where(gaps[at] == NOTHING, -(2**14), _scores(rows, weights))
    offsets = np.sort(np.append(offsets, at[scores > 0]), kind="stable")
    forced = []
    long = np.flatnonzero(np.diff(offsets) > _LONGEST)
    for run in long[np.isin(offsets[long] + 1, at)]:
        # Even where no end is likely, the likeliest of every so many gaps is taken.
        first, last = np.searchsorted(at, [offsets[run] + 1, offsets[run + 1]])
        windows = np.arange(first, last - _WINDOW, _WINDOW)
        best = scores[first : windows[-1] + _WINDOW].reshape(-1, _WINDOW).argmax(axis=1)
        forced.append(at[windows + best])
    return np.sort(np.concatenate([offsets, *forced]), kind="stable")
