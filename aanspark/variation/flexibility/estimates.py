"""Estimates with intervals from a jackknife over texts, and the differences between them.

Uses in one text are not independent. So variances come from the delete-one jackknife over texts,
which leaves out each text in turn and adds up the squared changes in the estimate.

The input is `Cells`. A cell holds the uses of one item, such as a pair, in one text: `ahead` counts
those in alphabetical order, and `behind` those in the other order. A couple is two uses of one item
in different texts.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from aanspark.base.arrays import Positions
from aanspark.variation.flexibility.uses import Cells

Z = 1.959963984540054
"""The normal quantile for a two-sided 95% interval."""
LEAST_TEXTS = 5
"""An estimate to which fewer texts contribute gets no interval."""
LEAST_SHARED = 3
"""The texts that a shared pair needs on each side, so that it has a couple without any one."""


@dataclass(frozen=True)
class Estimate:
    """An estimated proportion, with what is needed for its confidence interval."""

    value: float | None = None
    """None if there is nothing to estimate it from."""
    variance: float | None = None
    """None if the texts are too few for an interval."""
    step: float = 0
    """How much one more event, such as a reversed use, would add to the value."""
    freedom: float = 1
    """The degrees of freedom of the variance."""

    def bounds(self, z: float | np.ndarray = Z) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and upper bound of the interval for each normal quantile `z`.

        The bounds are quantiles of a beta distribution with the estimate's mean and variance (the
        method of moments), because that distribution is skewed as rare events are. As in Jeffreys's
        interval, half an event is added, since texts that show no event do not prove that there
        are none. The constants were chosen on corpora simulated as in `benchmarks/flexibility.py`.
        """
        assert self.value is not None and self.variance is not None  # noqa: PT018
        value, tail = self.value, special.ndtr(-z)
        # A variance too large for single events shows that they come in clumps. Add half a clump.
        step = min(max(self.step, self.variance / max(value * (1 - value), 1e-9)), 0.5)
        mean = value + step * (0.5 - value)
        # Some variance follows from counting alone. The rest is estimated from a limited number of
        # texts, so it is widened by the ratio of Student's t quantile to the normal one. The part
        # from counting is Poisson's, `step * value`, scaled down to nothing as the value nears 0.5.
        estimated = max(self.variance - self.step * value * max(0.5 - value, 0), 0)
        widening = (special.stdtrit(self.freedom, tail) / z) ** 2 - 1
        variance = self.variance + widening * estimated + step**2 / 4
        size = np.maximum(mean * (1 - mean) / variance - 1, 1)  # The sum of the two parameters.
        low = special.betaincinv(mean * size, (1 - mean) * size, tail)
        high = 1 - special.betaincinv((1 - mean) * size, mean * size, tail)
        return np.minimum(low, value), np.maximum(high, value)

    def columns(self, name: str) -> dict[str, float | None]:
        """Return the value and its 95% interval as the columns NAME, NAME_low and NAME_high."""
        low, high = (None, None) if self.variance is None else map(float, self.bounds())
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


class Couples(NamedTuple):
    """Counts of couples, by cell. A couple has a use in two cells, so sums count it twice."""

    all: np.ndarray
    """The couples that have one of their uses in the cell."""
    differing: np.ndarray
    """Those of them whose two uses differ in order."""

    @classmethod
    def of(cls, cells: Cells) -> "Couples":
        ahead_elsewhere = np.bincount(cells.item, cells.ahead)[cells.item] - cells.ahead
        behind_elsewhere = np.bincount(cells.item, cells.behind)[cells.item] - cells.behind
        differing = cells.ahead * behind_elsewhere + cells.behind * ahead_elsewhere
        return cls((cells.ahead + cells.behind) * (ahead_elsewhere + behind_elsewhere), differing)


def degrees_of_freedom(weights: np.ndarray, fraction: float = 0.25) -> float:
    """Return a fraction of Kish's effective sample size for texts with these weights.

    The full size would be too confident, because the texts' contributions have heavy tails.
    """
    return max(fraction * float(weights.sum() ** 2 / np.sum(weights**2)), 1.5)


def weighted_flexibility(cells: Cells, weights: np.ndarray) -> Estimate:
    """Estimate the weighted mean of the items' separate flexibilities.

    `weights` is indexed by item. Every item in `cells` must be in at least `LEAST_SHARED` texts.
    """
    couples, item = Couples.of(cells), cells.item
    # These arrays have an entry for each cell, which describes the cell's item.
    item_weight = (weights / weights.sum())[item]
    item_texts = np.bincount(item)[item]
    item_couples = np.bincount(item, couples.all)[item] / 2
    item_flexibility = np.bincount(item, couples.differing)[item] / 2 / item_couples
    value = float(np.sum(item_weight * item_flexibility / item_texts))
    if len(np.unique(cells.text)) < LEAST_TEXTS:
        return Estimate(value)
    # Leaving out a text changes the flexibility of each item that has a cell in it.
    excess = couples.differing - item_flexibility * couples.all
    cell_changes = item_weight * (excess / (item_couples - couples.all))
    text_changes = np.bincount(cells.text, cell_changes * np.sqrt(1 - 1 / item_texts))
    cell_shares = item_weight * couples.all / (2 * item_couples)  # They add up to 1.
    step = 2 * np.sum(cell_shares**2)
    freedom = degrees_of_freedom(np.bincount(cells.text, cell_shares))
    return Estimate(min(value, 1), float(np.sum(text_changes**2)), step, freedom)


def difference(one: Estimate, other: Estimate) -> dict[str, float | None]:
    """Return `one` minus `other`, with a 95% interval and a two-sided p, as table columns.

    The estimates must be independent. The interval comes from the method of variance estimates
    recovery (MOVER), which combines the distances to their own bounds and so keeps their skew. The
    p-value is the level at which that interval just reaches zero, found by interpolation.
    """
    if one.value is None or other.value is None or None in (one.variance, other.variance):
        return dict.fromkeys(["difference", "difference_low", "difference_high", "p"])
    gap = one.value - other.value
    # The first quantile gives the interval, and the rest are a grid on which to interpolate p.
    z = np.append(Z, np.linspace(0.001, 7, 71))
    (low, high), (other_low, other_high) = one.bounds(z), other.bounds(z)
    margin_below = np.hypot(one.value - low, other_high - other.value)
    margin_above = np.hypot(high - one.value, other.value - other_low)
    towards_zero = np.maximum.accumulate((margin_below if gap > 0 else margin_above)[1:])
    p = float(2 * special.ndtr(-np.interp(abs(gap), towards_zero, z[1:]))) if gap else 1.0
    return {
        "difference": gap,
        "difference_low": float(gap - margin_below[0]),
        "difference_high": float(gap + margin_above[0]),
        "p": p,
    }


def rate(uses: Positions, tokens: np.ndarray) -> Estimate:
    """Estimate the uses per token, from the numbers of uses and of tokens in each text."""
    total = tokens.sum()
    value = float(uses.sum() / total)
    if len(tokens) < LEAST_TEXTS or value >= 1:
        return Estimate(value)
    text_changes = (uses - value * tokens) / (total - tokens)
    variance = np.sum(text_changes**2) * (1 - 1 / len(tokens))
    return Estimate(value, float(variance), 1 / total, degrees_of_freedom(tokens, 0.6))
