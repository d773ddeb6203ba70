"""Flexibility and the rate of stacks, with intervals that leave out one text at a time.

A couple is two uses of one pair in different texts. Flexibility is the share of couples whose uses
differ in order. Sampling texts thins the couples of every pair alike, so it does not drift with the
size of a corpus, as any mean over the pairs that happen to recur does.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from aanspark.base.arrays import Positions
from aanspark.variation.flexibility.uses import Cells

Z = 1.959963984540054
LEAST_TEXTS = 5
"""With fewer that take part, there is no interval."""
LEAST_SHARED = 3
"""Texts that a shared pair needs on each side: without any one of them it still has a couple."""


@dataclass(frozen=True)
class Estimate:
    """A share. Its bounds are a beta distribution's, which is as skewed as rare events are.

    As in Jeffreys's interval half an event is added, since texts that show none do not prove that
    there are none. The constants were chosen on corpora planted as in `benchmarks/flexibility.py`.
    """

    value: float | None = None
    variance: float | None = None
    step: float = 0
    """What one more event, such as a reversed use, would add."""
    freedom: float = 1

    def bounds(self, z: float | np.ndarray = Z) -> tuple[np.ndarray, np.ndarray]:
        assert self.value is not None and self.variance is not None  # noqa: PT018
        value, tail = self.value, special.ndtr(-z)
        # Where events come in clumps, it is half a clump.
        step = min(max(self.step, self.variance / max(value * (1 - value), 1e-9)), 0.5)
        mean = value + step * (0.5 - value)
        # Counting alone implies some variance. The rest is known only as well as texts are many.
        estimated = max(self.variance - self.step * value * max(0.5 - value, 0), 0)
        widening = (special.stdtrit(self.freedom, tail) / z) ** 2 - 1
        variance = self.variance + widening * estimated + step**2 / 4
        size = np.maximum(mean * (1 - mean) / variance - 1, 1)
        low = special.betaincinv(mean * size, (1 - mean) * size, tail)
        high = 1 - special.betaincinv((1 - mean) * size, mean * size, tail)
        return np.minimum(low, value), np.maximum(high, value)

    def columns(self, name: str) -> dict[str, float | None]:
        low, high = (None, None) if self.variance is None else map(float, self.bounds())
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


class Couples(NamedTuple):
    """For each cell, the couples that it is in, and how many of them differ in order."""

    all: np.ndarray
    differing: np.ndarray

    @classmethod
    def of(cls, cells: Cells) -> "Couples":
        ahead, behind = (np.bincount(cells.item, n)[cells.item] - n for n in cells[2:4])
        differing = cells.ahead * behind + cells.behind * ahead
        return cls((cells.ahead + cells.behind) * (ahead + behind), differing)


def flexibility(cells: Cells) -> Estimate:
    couples = Couples.of(cells)
    total = couples.all.sum() / 2
    if not total:
        return Estimate()
    value = float(couples.differing.sum() / 2 / total)
    own, differing = (np.bincount(cells.text, column) for column in couples)
    if np.count_nonzero(own) < LEAST_TEXTS or own.max() == total:
        return Estimate(value)
    excess = differing - value * own
    jackknife = np.sum((excess / (total - own)) ** 2) * (1 - 1 / np.count_nonzero(own))
    # A couple lies in two texts, so the jackknife counts its own noise twice.
    twice = min(_couples_noise(cells, value) / max(np.sum(excess**2), 1e-300), 0.5)
    step = np.sum(couples.all**2) / (2 * total**2)
    return Estimate(value, jackknife * (1 - twice), step, _freedom(own))


def _couples_noise(cells: Cells, value: float) -> float:
    """The sum, over any two cells of a pair, of (differing - value * all) squared."""
    a, b, same, other = cells.ahead, cells.behind, -value, 1 - value
    aa, ab, bb = (np.bincount(cells.item, product) for product in (a * a, a * b, b * b))
    every = (same * aa + other * ab) ** 2 + (other * ab + same * bb) ** 2
    every += 2 * (same * ab + other * bb) * (other * aa + same * ab)
    return max(every.sum() - np.sum((same * (a * a + b * b) + 2 * other * a * b) ** 2), 0) / 2


def _freedom(weights: np.ndarray, kept: float = 0.25) -> float:
    """A share of the number of equal texts that would tell as much: their tails are heavy."""
    return max(kept * float(weights.sum() ** 2 / np.sum(weights**2)), 1.5)


def weighted_flexibility(cells: Cells, weights: np.ndarray) -> Estimate:
    """The mean of the items' own flexibilities. Each is in at least `LEAST_SHARED` texts."""
    couples, item, weights = Couples.of(cells), cells.item, weights / weights.sum()
    total, differing = (np.bincount(item, column)[item] / 2 for column in couples)
    texts, own = np.bincount(item)[item], differing / total
    value = float(np.sum(weights[item] * own / texts))
    shares = weights[item] * couples.all / (2 * total)
    if len(np.unique(cells.text)) < LEAST_TEXTS:
        return Estimate(value)
    change = (couples.differing - own * couples.all) / (total - couples.all)
    changes = np.bincount(cells.text, weights[item] * change * np.sqrt(1 - 1 / texts))
    step, freedom = 2 * np.sum(shares**2), _freedom(np.bincount(cells.text, shares))
    return Estimate(min(value, 1), float(np.sum(changes**2)), step, freedom)


def difference(one: Estimate, other: Estimate) -> dict[str, float | None]:
    """Of independent estimates, from their own bounds (the method known as MOVER)."""
    if one.value is None or other.value is None or None in (one.variance, other.variance):
        return dict.fromkeys(["difference", "difference_low", "difference_high", "p"])
    gap, z = one.value - other.value, np.append(Z, np.linspace(0.001, 7, 71))
    (low, high), (other_low, other_high) = one.bounds(z), other.bounds(z)
    down = np.hypot(one.value - low, other_high - other.value)
    up = np.hypot(high - one.value, other.value - other_low)
    reach = np.maximum.accumulate((down if gap > 0 else up)[1:])
    p = float(2 * special.ndtr(-np.interp(abs(gap), reach, z[1:]))) if gap else 1.0
    bounds = {"difference_low": float(gap - down[0]), "difference_high": float(gap + up[0])}
    return {"difference": gap, **bounds, "p": p}


def rate(uses: Positions, tokens: np.ndarray) -> Estimate:
    """Per token, from those of each text."""
    total = tokens.sum()
    value = float(uses.sum() / total)
    if len(tokens) < LEAST_TEXTS or value >= 1:
        return Estimate(value)
    changes = (uses - value * tokens) / (total - tokens)
    variance = np.sum(changes**2) * (1 - 1 / len(tokens))
    return Estimate(value, float(variance), 1 / total, _freedom(tokens, 0.6))
