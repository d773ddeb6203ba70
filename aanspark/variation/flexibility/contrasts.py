"""Test which single pairs are ordered differently in different groups of texts.

Start with `shifts`. The test of a group's order as a whole is in `main_test.py`.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from aanspark.base.arrays import Flags, Positions
from aanspark.variation.flexibility.uses import Cells

FALSE_DISCOVERIES = 0.05
"""The false discovery rate at which pairs are listed as differing."""
LEAST_SHARED = 3
"""A pair is tested if this many texts have it on each side, and in each order."""


class Split(NamedTuple):
    """Cells that are renumbered so that an item is one pair in one group of texts.

    The other arrays have an entry for each such item, sorted by pair and then by group.
    """

    cells: Cells
    pair: Positions
    group: Positions
    texts: Positions
    """The number of the group's texts that use the pair."""

    @classmethod
    def of(cls, cells: Cells, group_of_text: Positions) -> "Split":
        """Split cells whose items are pairs by the groups of their texts."""
        groups = group_of_text.max(initial=0) + 1
        keys = cells.item * groups + group_of_text[cells.text]
        keys, item, texts = np.unique(keys, return_inverse=True, return_counts=True)
        return cls(cells._replace(item=item), keys // groups, keys % groups, texts)


class Shifts(NamedTuple):
    """The tests of whether each pair's order differs between the groups."""

    ahead: Positions
    """For each item of the split, the texts whose first use of it is in alphabetical order."""
    p: np.ndarray
    """For each pair, the test of "all groups use each order equally often". NaN if untested."""
    p_reversal: np.ndarray
    """For each pair, the test of "no two groups prefer opposite orders". NaN if untested."""

    @property
    def listed(self) -> Flags:
        """Which pairs differ between the groups, by the Benjamini-Hochberg procedure."""
        return q_values(self.p) <= FALSE_DISCOVERIES

    @property
    def reversed(self) -> Flags:
        """Which of the listed pairs have opposite preferred orders in two groups.

        The level is multiplied by the share of the tested pairs that are listed, to allow for
        their having been selected on the same data.
        """
        listed, tested = self.listed, np.count_nonzero(~np.isnan(self.p))
        return listed & (self.p_reversal <= FALSE_DISCOVERIES * listed.sum() / max(tested, 1))


def shifts(split: Split, alphabetical: Flags) -> Shifts:
    """Test each pair for a difference in order between the groups, and for a reversal.

    `alphabetical` says of each use whether it is in alphabetical order. A text votes with its first
    use of the pair, because a majority of its uses would make long texts look stricter than short
    ones. Each group is compared with the rest by Fisher's exact test, and the pair gets the
    smallest p, with Bonferroni's correction for the number of groups tested.
    """
    # These arrays have an entry for each item. The totals are over all groups with the item's pair.
    pair, texts = split.pair, split.texts
    ahead = np.bincount(split.cells.item, alphabetical[split.cells.opening]).astype(np.int64)
    total = np.bincount(pair, texts).astype(np.int64)[pair]
    total_ahead = np.bincount(pair, ahead).astype(np.int64)[pair]
    tested = (texts >= LEAST_SHARED) & (total - texts >= LEAST_SHARED)
    tested &= np.minimum(total_ahead, total - total_ahead) >= LEAST_SHARED
    tests_by_pair = np.bincount(pair, tested)

    def smallest_by_pair(p: np.ndarray) -> np.ndarray:
        smallest = np.ones(pair.max(initial=-1) + 1)
        np.minimum.at(smallest, pair[tested], p)
        return smallest

    def corrected(p: np.ndarray, tests: np.ndarray) -> np.ndarray:
        return np.where(tests_by_pair > 0, np.minimum(p * tests, 1), np.nan)

    k, n = ahead[tested], texts[tested]
    p_same = smallest_by_pair(fisher_exact(k, n, total_ahead[tested], total[tested]))
    # With only two groups, testing each against the rest is the same test twice.
    distinct_tests = np.where(np.bincount(pair) == 2, 1, tests_by_pair)
    # One-sided binomial tests show whether some group prefers either order. A reversal needs both
    # findings, so the weaker one decides (an intersection-union test).
    p_prefers_behind = smallest_by_pair(special.bdtr(k, n, 0.5))
    p_prefers_ahead = smallest_by_pair(special.bdtr(n - k, n, 0.5))
    p_reversal = np.maximum(p_prefers_behind, p_prefers_ahead)
    return Shifts(
        ahead,
        corrected(p_same, distinct_tests),
        corrected(p_reversal, np.maximum(tests_by_pair, 2)),
    )


def fisher_exact(
    ahead: Positions, texts: Positions, total_ahead: Positions, total: Positions
) -> np.ndarray:
    """Return the p of Fisher's exact test, as twice the smaller tail, for many 2 x 2 tables.

    In each table, `ahead` of a group's `texts` have alphabetical order, and so have `total_ahead`
    of the `total` texts of all groups. If the group is like the rest, `ahead` is hypergeometric.

    `scipy.stats.hypergeom` gives the same tails, and `scipy.special` has none. But importing
    `scipy.stats` would cost `compare` about 0.5 s, where this loop takes 0.1 s for 5,000 tables.
    """
    log_factorial = special.gammaln(np.arange(total.max(initial=0) + 1) + 1)
    p = np.ones(len(ahead))
    tables = zip(ahead, texts, total_ahead, total, strict=True)
    for index, (observed, n, m, size) in enumerate(tables):
        k = np.arange(max(0, n + m - size), min(n, m) + 1)  # Every value that `ahead` could have.
        # A table's probability is proportional to 1 over the factorials of its four counts.
        log_weights = -(
            log_factorial[k]
            + log_factorial[m - k]
            + log_factorial[n - k]
            + log_factorial[size - m - n + k]
        )
        weights = np.exp(log_weights - log_weights.max())
        smaller_tail = min(weights[k <= observed].sum(), weights[k >= observed].sum())
        p[index] = 2 * smaller_tail / weights.sum()
    return np.minimum(p, 1)


def adjusted(rows: list[dict[str, Any]], tests: int | None = None) -> list[dict[str, Any]]:
    """Return the rows with the column `p_adjusted`, which is `p` after Bonferroni's correction.

    `tests` is the size of the family. By default it is the number of rows whose `p` is not None.
    """
    tests = tests or sum(row["p"] is not None for row in rows)
    return [
        row | {"p_adjusted": None if row["p"] is None else min(row["p"] * tests, 1)} for row in rows
    ]


def q_values(p: np.ndarray) -> np.ndarray:
    """Return the Benjamini-Hochberg adjusted p-values. NaNs stay NaN and do not count as tests.

    A test's q-value is the lowest false discovery rate at which it would be listed.
    `scipy.stats.false_discovery_control` gives the same figures, but importing `scipy.stats` would
    cost `compare` about 0.5 s, where this takes less than a millisecond for 5,000 tests.
    """
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]  # NaNs sort last.
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q
