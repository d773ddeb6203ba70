"""How groups of texts differ: on the pairs that they share, and pair by pair."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from aanspark.base.arrays import Flags, Positions
from aanspark.variation.flexibility.estimates import (
    LEAST_SHARED,
    Estimate,
    difference,
    weighted_flexibility,
)
from aanspark.variation.flexibility.uses import Cells

FALSE_DISCOVERIES = 0.05


class Split(NamedTuple):
    """Cells whose items are a pair in a group, with the `pair`, `group` and `texts` of each."""

    cells: Cells
    pair: Positions
    group: Positions
    texts: Positions

    @classmethod
    def of(cls, cells: Cells, group_of_text: Positions) -> "Split":
        size = group_of_text.max(initial=0) + 1
        keys = cells.item * size + group_of_text[cells.text]
        keys, item, texts = np.unique(keys, return_inverse=True, return_counts=True)
        return cls(cells._replace(item=item), keys // size, keys % size, texts)


def on_shared_pairs(split: Split, groups: int) -> Iterator[dict[str, Any]]:
    """For each group, its flexibility and that within the others, with the same pairs and weights.

    A pair weighs as much as it tells of the difference. Among the others, groups weigh by their
    texts with it, and no couple spans two of them.
    """
    texts = np.where(split.texts >= LEAST_SHARED, split.texts, 0)
    elsewhere = np.bincount(split.pair, texts)[split.pair] - texts
    cells = split.cells.at(((texts > 0) & (elsewhere > 0))[split.cells.item])
    for group in range(groups):
        own = (split.group == group) & (texts > 0) & (elsewhere > 0)
        inside, outside = Estimate(), Estimate()
        if own.any():
            weights = own * texts * elsewhere / np.maximum(texts + elsewhere, 1)
            per_text = np.bincount(split.pair, weights / np.maximum(elsewhere, 1))[split.pair]
            inside, outside = (
                weighted_flexibility(cells.at(w[cells.item] > 0), w)
                for w in (weights, per_text * texts * ~own)
            )
        yield (
            {"shared_pairs": np.count_nonzero(own)}
            | inside.columns("shared_flexibility")
            | outside.columns("others_flexibility")
            | difference(inside, outside)
        )


class Shifts(NamedTuple):
    ahead: Positions
    """For each item of the split, the texts whose first use of it is in alphabetical order."""
    p: np.ndarray
    """For each pair: that its share of either order is the same in all groups. NaN if untested."""
    p_reversal: np.ndarray
    """That no two groups prefer opposite orders."""

    @property
    def listed(self) -> Flags:
        return q_values(self.p) <= FALSE_DISCOVERIES

    @property
    def reversed(self) -> Flags:
        """Of the listed pairs. The level shrinks with their share, to allow for the choosing."""
        listed, tested = self.listed, np.count_nonzero(~np.isnan(self.p))
        return listed & (self.p_reversal <= FALSE_DISCOVERIES * listed.sum() / max(tested, 1))


def shifts(split: Split, alphabetical: Flags) -> Shifts:
    """Exact tests, in which a text votes with its first use: a majority of its uses would make long
    texts look stricter than short ones. Each group is set against the rest, with Bonferroni."""
    pair, texts = split.pair, split.texts
    ahead = np.bincount(split.cells.item, alphabetical[split.cells.opening]).astype(np.int64)
    total, total_ahead = (np.bincount(pair, n).astype(np.int64)[pair] for n in (texts, ahead))
    tested = (texts >= LEAST_SHARED) & (total - texts >= LEAST_SHARED)
    tested &= np.minimum(total_ahead, total - total_ahead) >= LEAST_SHARED
    pairs, tests = pair.max(initial=-1) + 1, np.bincount(pair, tested)

    def least(p: np.ndarray) -> np.ndarray:
        found = np.ones(pairs)
        np.minimum.at(found, pair[tested], p)
        return found

    k, n = ahead[tested], texts[tested]
    same = least(_fisher(k, n, total_ahead[tested], total[tested]))
    same *= np.where(np.bincount(pair) == 2, 1, tests)  # Two groups make one test.
    # Some group must prefer each order, so the weaker of the two findings decides.
    reversal = np.maximum(least(special.bdtr(k, n, 0.5)), least(special.bdtr(n - k, n, 0.5)))
    reversal *= np.maximum(tests, 2)
    return Shifts(ahead, *(np.where(tests > 0, np.minimum(p, 1), np.nan) for p in (same, reversal)))


def _fisher(ahead: Positions, texts: Positions, all_ahead: Positions, total: Positions) -> Any:
    """Fisher's exact test, as twice the smaller tail. `scipy.stats` takes a second to import."""
    log = special.gammaln(np.arange(total.max(initial=0) + 1) + 1)
    found = np.ones(len(ahead))
    for at, (seen, n, m, size) in enumerate(zip(ahead, texts, all_ahead, total, strict=True)):
        k = np.arange(max(0, n + m - size), min(n, m) + 1)
        ways = -(log[k] + log[m - k] + log[n - k] + log[size - m - n + k])
        ways = np.exp(ways - ways.max())
        found[at] = 2 * min(ways[k <= seen].sum(), ways[k >= seen].sum()) / ways.sum()
    return np.minimum(found, 1)


def adjusted(rows: list[dict[str, Any]], tests: int | None = None) -> list[dict[str, Any]]:
    """With Bonferroni's `p_adjusted`, by default for as many tests as have a `p`."""
    tests = tests or sum(row["p"] is not None for row in rows)
    return [row | {"p_adjusted": row["p"] and min(row["p"] * tests, 1)} for row in rows]


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's, over those that are not NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q
