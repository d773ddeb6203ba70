"""The standard error of a mean, or of a difference of two, over items that share words.

Leaving out each group of items in turn shows how much the groups move the estimate. The variance
is that between pairs of adjectives, plus what adjectives add to it, plus what nouns add: the dyadic
cluster-robust variance, with the jackknife's allowance for groups that hold many of the items.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.compiling import kernel

_PAIRS, _WORDS = 0, 1
_LABELLINGS_AT_ONCE = 256


class Errors(NamedTuple):
    """Each array has a row for each labelling. `pairs` and `words` count those of each class."""

    error: np.ndarray
    """For each column of values. NaN where one group holds a whole class."""
    df: np.ndarray
    pairs: np.ndarray
    words: np.ndarray


@dataclass(frozen=True)
class Sharing:
    """The groups of items that have something in common. A level is a kind of group."""

    members: np.ndarray
    starts: np.ndarray
    levels: np.ndarray
    """That of each group."""
    terms: np.ndarray
    """How often each level's variance counts in that of pairs, of words and of nouns."""

    @classmethod
    def of(cls, pairs: Sequence[frozenset], nouns: Sequence[Hashable] = ()) -> "Sharing":
        """Each item's pair, as the set of its words, and its noun if it has one besides."""
        kinds: list[tuple[tuple[int, int, int], Iterable[tuple[int, Hashable]]]] = [
            ((0, 1, 0), [(row, word) for row, pair in enumerate(pairs) for word in sorted(pair)]),
            ((0, 0, 1), enumerate(nouns)),
            ((0, 0, -1), enumerate(zip(nouns, pairs, strict=False))),
        ]
        # A pair's own variance comes back with each of its words, and is taken off theirs.
        for size in sorted({len(pair) for pair in pairs}):
            kinds.append(((1, -size, 0), [(r, p) for r, p in enumerate(pairs) if len(p) == size]))
        groups: dict[tuple[int, Hashable], list[int]] = defaultdict(list)
        for level, (_, keys) in enumerate(kinds):
            for row, key in keys:
                groups[level, key].append(row)
        return cls(
            np.array([row for rows in groups.values() for row in rows], np.int64),
            np.cumsum([0, *map(len, groups.values())]),
            np.array([level for level, _ in groups], np.int64),
            np.array([term for term, _ in kinds], np.float64),
        )

    def errors(
        self, values: np.ndarray, signs: np.ndarray, classes: np.ndarray, means: np.ndarray
    ) -> Errors:
        """For the sum, over one class or two, of the mean of `signs * values` in that class.

        `values` has a row for each item. `signs` and `classes` (0 or 1) have a row for each
        labelling, and `means` is by labelling, class and column. A sign may carry a weight.
        """
        blocks = []
        for start in range(0, len(signs), _LABELLINGS_AT_ONCE):
            block = (a[start : start + _LABELLINGS_AT_ONCE] for a in (signs, classes, means))
            # Of one type and layout, so that the kernel is compiled once.
            own_signs, second, own_means = (np.moveaxis(a, 0, -1).astype(float, "C") for a in block)
            sums = np.zeros((len(self.terms), values.shape[1] + 4, second.shape[1]))
            room = np.zeros((6 + np.diff(self.starts).max(initial=0), second.shape[1]))
            _leave_out(
                values.astype(float, "C"), own_signs, own_means, second, second.sum(axis=0),
                self.members, self.starts, self.levels, room, sums,
            )  # fmt: skip
            blocks.append(np.moveaxis(sums, -1, 0))
        weights, counts, squares = np.split(np.vstack(blocks), [2, 4], axis=2)
        # Sharing a word never makes an estimate surer, whatever a small sample suggests.
        parts = np.maximum(np.einsum("dlc,lp->dpc", squares, self.terms), 0)
        own = self.terms > 0
        total, total_of_squares = np.einsum("dlk,lp->kdp", weights, own)
        with np.errstate(invalid="ignore", divide="ignore"):
            # How many equal groups the unequal ones are worth, then Satterthwaite's rule.
            worth = (total**2 / total_of_squares)[:, :, None]
            variance = parts.sum(axis=1)
            df = variance**2 / (parts**2 / np.fmax(worth - 1, 1)).sum(axis=1)
        # A few dominant words may hide what words add, and the rule then trusts too much.
        df = np.fmin(df, worth[:, _WORDS])
        found = np.einsum("dlk,lp->pdk", counts, own)
        return Errors(np.sqrt(variance), df, found[_PAIRS], found[_WORDS])


@kernel
def _leave_out(
    values: np.ndarray,
    signs: np.ndarray,
    means: np.ndarray,
    classes: np.ndarray,
    all_second: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    levels: np.ndarray,
    room: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sums over each level's groups: the group's weight and its square, whether it has items of
    each class, and for each column the squared shift of the estimate without the group.

    The labellings are the last axis of each array, so that the processor takes several at once.
    A group that holds a whole class divides by zero, which makes the error NaN.
    """
    draws = signs.shape[1]
    second, of_first, of_second = room[0], room[1], room[2]
    a, b, shift, scales = room[3], room[4], room[5], room[6:]
    for group in range(len(levels)):
        rows, own = members[starts[group] : starts[group + 1]], sums[levels[group]]
        for row in rows:
            for d in range(draws):
                second[d] += classes[row, d]
        for d in range(draws):
            first, rest = len(rows) - second[d], all_second[d] - second[d]
            of_first[d] = 1 / (len(values) - len(rows) - rest) if first else 0.0
            of_second[d] = 1 / rest if second[d] else 0.0
            a[d], b[d], second[d] = first * of_first[d], second[d] * of_second[d], 0.0
        for d in range(draws):
            weight = a[d] * a[d] + b[d] * b[d]
            own[0, d] += weight
            own[1, d] += weight * weight
            own[2, d] += a[d] > 0
            own[3, d] += b[d] > 0
        for place, row in enumerate(rows):
            for d in range(draws):
                scales[place, d] = signs[row, d] * (
                    of_second[d] if classes[row, d] else of_first[d]
                )
        for column in range(values.shape[1]):
            for place in range(len(rows) - 1):
                value = values[rows[place], column]
                for d in range(draws):
                    shift[d] += value * scales[place, d]
            last, value = len(rows) - 1, values[rows[-1], column]
            for d in range(draws):
                expected = a[d] * means[0, column, d] + b[d] * means[1, column, d]
                moved = shift[d] + value * scales[last, d] - expected
                own[4 + column, d] += moved * moved
                shift[d] = 0
