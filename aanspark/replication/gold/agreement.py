"""What ratings come to: the median split, and how far the raters agree."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from statistics import mean, median
from typing import TypeVar

import numpy as np

Key = TypeVar("Key", bound=Hashable)
FEWEST_SHARED = 10
"""Pairs that a rater must share with others to be compared with them."""


def median_split(
    ratings: Mapping[Key, Iterable[Sequence[int]]],
) -> tuple[dict[Key, Fraction], Fraction]:
    """Each item's mean over its neighbours' mean ratings, and the median of those.

    They are fractions, so that rounding never lifts an item that is at the median above it.
    """
    means = {
        item: mean(Fraction(sum(values), len(values)) for values in neighbours)
        for item, neighbours in ratings.items()
    }
    return means, median(means.values())


def interval_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Krippendorff's alpha, with squared differences. A unit is the ratings of one pair."""
    shared = [np.array(unit, float) for unit in units if len(unit) > 1]
    if len(shared) < 2 or not (expected := np.concatenate(shared).var(ddof=1)):
        return None
    observed = np.average([u.var(ddof=1) for u in shared], weights=[len(u) for u in shared])
    return float(1 - observed / expected)


def with_the_others(units: Iterable[Mapping[str, int]]) -> dict[str, float]:
    """Each rater's correlation (Pearson's) with the mean of the others, where it is defined."""
    seen = defaultdict(list)
    for unit in units:
        total = sum(unit.values())
        for rater, value in unit.items() if len(unit) > 1 else ():
            seen[rater].append((value, (total - value) / (len(unit) - 1)))
    return {
        rater: float(np.corrcoef(np.transpose(values))[0, 1])
        for rater, values in seen.items()
        if len(values) >= FEWEST_SHARED and np.ptp(values, axis=0).all()
    }
