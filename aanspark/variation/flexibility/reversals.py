"""Estimate flexibility: how often another text puts the two words of a use the other way round.

Take any use of a pair that also occurs in other texts. Pick one of those texts, and one use of the
pair in it. Flexibility is the chance that the two uses differ in order. It is 0 if every pair has a
fixed order, and about 0.5 if order is random. Every use weighs the same, so no pair decides it.

Rare pairs are freer than common ones, and more of them recur in a larger corpus. So flexibility
rises with size, as the number of distinct words does, and groups must be compared at equal size.
That is done by rarefaction. If only a `share` of the texts were kept, a use whose pair is in m
other texts would still count with the probability 1 - (1 - share) ** m. Weighting each use by that
gives the mean over all such samples, without drawing any.
"""

from dataclasses import astuple, dataclass

import numpy as np
from scipy import special

from aanspark.base.arrays import grouped
from aanspark.variation.flexibility.estimates import LEAST_TEXTS, Estimate, degrees_of_freedom
from aanspark.variation.flexibility.uses import Cells

_MOST_BLOCKS = 10_000
"""The jackknife leaves out each text in turn, or beyond this many texts each of so many blocks."""


@dataclass(frozen=True)
class FlexibilitySums:
    """The sums from which flexibility and its interval follow.

    Sums over different pairs can be added with `+`, so tasks can each take some of the pairs.
    """

    reversals: float
    """The weighted uses, each times its chance of being reversed in another text."""
    uses: float
    """The weighted uses."""
    text_reversals: np.ndarray
    text_uses: np.ndarray
    """For each block of texts, how much those two sums fall if it is left out."""
    interactions: np.ndarray
    """What two texts add to those two sums only together, as a 2 x 2 matrix of sums of products."""
    squared_pairs: float
    """The sum of the squared weights of the pairs."""
    squared_cells: float
    """The sum of the weighted uses, each times the weighted uses of its pair in its text."""

    @classmethod
    def of(cls, cells: Cells, share: float = 1) -> "FlexibilitySums":
        """Sum up cells whose items are pairs, for a sample of this `share` of their texts."""
        of_cells = _cell_sums(cells)
        of_pairs = np.array([np.bincount(cells.item, column) for column in of_cells])
        reversals, uses = _weighted(of_pairs, share)
        rest_reversals, rest_uses = _weighted(of_pairs[:, cells.item] - of_cells, share)
        blocks = cells.text % _MOST_BLOCKS
        cell_uses = (cells.ahead + cells.behind) * _chance_to_count(of_pairs[0], share)[cells.item]
        return cls(
            reversals=reversals.sum(),
            uses=uses.sum(),
            text_reversals=np.bincount(
                blocks, reversals[cells.item] - rest_reversals, _MOST_BLOCKS
            ),
            text_uses=np.bincount(blocks, uses[cells.item] - rest_uses, _MOST_BLOCKS),
            interactions=_interactions(cells, of_pairs, share),
            squared_pairs=np.sum(uses**2),
            squared_cells=np.sum(cell_uses**2),
        )

    def __add__(self, other: "FlexibilitySums") -> "FlexibilitySums":
        return FlexibilitySums(*map(np.add, astuple(self), astuple(other)))

    @property
    def effective_pairs(self) -> float | None:
        """The number of equally frequent pairs that would be as informative (Kish's effective
        sample size), or None if no pair counts."""
        return float(self.uses**2 / self.squared_pairs) if self.uses else None

    def estimate(self) -> Estimate:
        if not self.uses:
            return Estimate()
        value, counts = float(self.reversals / self.uses), self.text_uses > 0
        texts, remaining_uses = np.count_nonzero(counts), self.uses - self.text_uses[counts]
        if texts < LEAST_TEXTS or remaining_uses.min() < 1e-9 * self.uses:
            return Estimate(value)
        # Leaving out a text lowers the value by its excess of reversals over the uses that remain.
        excess = (self.text_reversals - value * self.text_uses)[counts]
        jackknife = np.var(excess / remaining_uses) * (texts - 1)
        # What two texts add only together is lost with either, so the jackknife counts its noise
        # twice (Efron and Stein's bias). That share of the variance, up to 55%, is taken off.
        noise = np.array([1, -value]) @ self.interactions @ [1, -value]
        counted_twice = np.clip(noise / max(np.sum(excess**2), 1e-300), 0, 0.55)
        # A reversed cell adds its own uses to the reversals, and about as many through other texts.
        step = 2 * self.squared_cells / self.uses**2
        freedom = degrees_of_freedom(self.text_uses, 0.3)
        return Estimate(value, float(jackknife * (1 - counted_twice)), float(step), freedom)


def pair_totals(cells: Cells, share: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's part of the `reversals` and of the `uses` in `FlexibilitySums`."""
    sums = np.array([np.bincount(cells.item, column) for column in _cell_sums(cells)])
    return _weighted(sums, share)


def _cell_sums(cells: Cells) -> np.ndarray:
    """Return what each cell adds to the five sums that `_weighted` needs of a pair.

    These are its texts, its uses in either order, its votes for alphabetical order, and the
    reversals within its texts. A text has one vote, which its uses divide.
    """
    vote = cells.ahead / (cells.ahead + cells.behind)
    return np.array([np.ones(len(vote)), cells.ahead, cells.behind, vote, 2 * cells.behind * vote])


def _weighted(sums: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted reversals and the weighted uses of pairs that have these sums."""
    texts, ahead, behind, votes_ahead, within_texts = sums
    between_texts = np.maximum(
        ahead * (texts - votes_ahead) + behind * votes_ahead - within_texts, 0
    )
    weight = _chance_to_count(texts, share)
    return weight * between_texts / np.maximum(texts - 1, 1), weight * (ahead + behind)


def _interactions(cells: Cells, sums: np.ndarray, share: float) -> np.ndarray:
    """Return `FlexibilitySums.interactions` for cells whose pairs have these sums.

    The interaction of two texts is a second difference: the change from leaving out both, minus the
    changes from leaving out each. Their sum counts what three texts add together three times, so by
    inclusion and exclusion the third differences are taken off. That overshoots in turn, so four
    fifths of them stand in for the rest of the series. A pair's texts are taken to have equally
    many uses and one order each, so it matters only how many of either order are left out.
    """
    recurs = sums[0] > 1
    squared_uses = np.bincount(cells.item, (cells.ahead + cells.behind) ** 2)[recurs]
    sums = sums[:, recurs]
    uses_per_text = (sums[1] + sums[2]) / sums[0]
    # Texts that repeat a pair unequally give heavier tails, so less of the variance is taken off.
    evenness = uses_per_text**2 * sums[0] / squared_uses
    ahead = np.rint(sums[3]).astype(np.int64)
    behind = sums[0].astype(np.int64) - ahead
    # Most pairs have the same few counts, which need to be worked out only once.
    examples, kind = grouped(ahead << 31 | behind)
    weights = np.bincount(kind, evenness * uses_per_text**2)
    ahead, behind, lost = ahead[examples], behind[examples], np.arange(4)
    left_ahead, left_behind = ahead - lost[:, None, None], behind - lost[:, None]
    left = left_ahead + left_behind
    reversals = 2 * left_ahead * left_behind / np.maximum(left - 1, 1)
    # The axes are: the two sums, the texts lost of either order, and the kind of pair.
    remaining = _chance_to_count(left, share) * np.array([reversals, left])
    products = np.zeros((2, 2))
    for texts, factor in ((2, 1), (3, -0.8)):
        for of_ahead in range(texts + 1):
            of_behind = texts - of_ahead
            change = np.diff(np.diff(remaining, of_ahead, axis=1), of_behind, axis=2)[:, 0, 0]
            ways = special.comb(ahead, of_ahead) * special.comb(behind, of_behind)
            products += factor * (ways * weights * change) @ change.T
    return products


def _chance_to_count(texts: np.ndarray, share: float) -> np.ndarray:
    """Return the chance that a sample which has one of a pair's texts also has another."""
    return 1 - (1 - share) ** np.maximum(texts - 1, 0) if share < 1 else (texts > 1) * 1.0
