"""The main test of `compare`: does a group depart from the usual order more often than others do?

`departures.py` finds each pair's usual order, and weights the votes so that a group and the others
have the same words. The *difference* is the weighted share of departures in the group, minus that
in the others. It is positive if the group is freer.

Its standard error is the larger of two. One supposes that the group is like the rest, and is safe
where a small group happens to have few departures. The other comes from how the texts vary, and is
safe where a few texts have many. `benchmarks/flexibility.py` measures how often the test errs, and
the constants here were chosen on such corpora.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from aanspark.base.arrays import Flags, Positions
from aanspark.base.wording import Row
from aanspark.variation.flexibility.departures import Contrast, Departures, MatchedVotes
from aanspark.variation.flexibility.estimates import LEAST_TEXTS, Estimate, degrees_of_freedom, rate
from aanspark.variation.flexibility.influences import NAMED_PAIRS
from aanspark.variation.flexibility.uses import Cells, Pairs

_LEAST_WEIGHT = 0.01
"""A rare pair that weighs less is not counted among those that a test rests on."""
_LEAST_VOTES_WORTH = 2
"""A group is not tested if its votes have less weight than this in all."""
_MOST_RAISED = 4
"""The largest factor by which the variance of the stricter side is raised."""
_HIDDEN_CLOSENESS = 3
"""For each point of difference that the scale explains, this many more may be hidden from it."""


class PairEffect(NamedTuple):
    """What one pair adds to a group's figure."""

    pair: int
    usual_is_ahead: bool
    effect: float


class GroupTest(NamedTuple):
    """The test of one group against the others."""

    columns: Row
    """Its columns of the table `groups`. The figures are None if it could not be tested."""
    pairs: list[PairEffect]
    """The pairs that add most to the difference, in its own direction."""


def main_tests(pairs: Pairs, cells: Cells, text_group: Positions, groups: int) -> list[GroupTest]:
    """Test each of the groups against the others, on cells whose items are these pairs."""
    matched = MatchedVotes(pairs, cells, text_group, groups)
    habit_variance = _habit_variance(matched.votes)
    return [_tested(contrast, habit_variance) for contrast in matched.contrasts()]


def _habit_variance(votes: Departures) -> float:
    """Estimate how much texts of one group differ in their chance of departing from a clear order.

    This is the covariance of two votes in one text, pooled over all groups.
    """
    clarity, excess = votes.clarity, votes.departs - votes.expected
    group_sizes = np.maximum(np.bincount(votes.group, clarity**2), 1e-12)
    group_excess = np.bincount(votes.group, clarity * excess) / group_sizes
    excess = excess - clarity * group_excess[votes.group]
    products = _products_within_texts(votes.text, clarity * excess)
    return max(products, 0) / max(_products_within_texts(votes.text, clarity**2), 1)


def _products_within_texts(text: Positions, values: np.ndarray) -> float:
    """Return the sum of the products of every two different values that are in one text."""
    return float(np.sum(np.bincount(text, values) ** 2) - np.sum(values**2))


def _tested(contrast: Contrast, habit_variance: float) -> GroupTest:
    votes, weight = contrast
    columns: Row = {
        "shared_pairs": len(np.unique(votes.pair[(weight > 0) & ~votes.is_rare])),
        "rare_pairs": np.count_nonzero((weight > _LEAST_WEIGHT) & votes.is_rare),
    }
    texts = [np.count_nonzero(np.bincount(votes.text[side])) for side in (weight > 0, weight < 0)]
    if min(texts) < LEAST_TEXTS or np.abs(weight).sum() / 2 < _LEAST_VOTES_WORTH:
        return GroupTest(columns | {"difference": None, "p": None}, [])

    votes, weight = contrast = _with_doubtful_pairs_lightened(contrast)
    side_weight = np.abs(weight).sum() / 2
    effects = weight * (votes.departs - votes.expected) / side_weight
    difference = float(effects.sum())
    null_error = np.sqrt(_null_variance(contrast, habit_variance)) / side_weight
    text_error, freedom = _error_between_texts(contrast, effects)
    error = max(null_error, text_error)
    margin = special.stdtrit(freedom, 0.975) * error
    doubt = _hidden_closeness(contrast) / side_weight
    least, most = sorted([difference, difference - doubt])
    gap = max(least, -most, 0)
    p = 2 * special.stdtr(freedom, -gap / error)

    inside = _share_of_departures(contrast, weight > 0)
    outside = _share_of_departures(contrast, weight < 0)
    assert inside.value is not None
    outside = replace(outside, value=float(np.clip(inside.value - difference, 0, 1)))
    columns |= inside.columns("shared_flexibility") | outside.columns("others_flexibility")
    columns |= {
        "difference": difference,
        "difference_low": max(float(least - margin), -1),
        "difference_high": min(float(most + margin), 1),
        "p": float(p),
    }
    return GroupTest(columns, _largest_effects(contrast, effects))


def _null_variance(contrast: Contrast, habit_variance: float) -> float:
    """Return the variance of the weighted departures if the group is like the others.

    For a shared pair, this is the hypergeometric variance. The texts' habits add to it.
    """
    votes, weight = contrast
    spread = votes.expected * (1 - votes.expected) * votes.peers / np.maximum(votes.peers - 1, 1)
    habits = habit_variance * _products_within_texts(votes.text, weight * votes.clarity)
    # Finding no departure does not prove that there are none, so half of one is added.
    half_departure = 0.5 * np.sum(weight**2) / len(weight)
    return float(weight**2 @ spread + habits + half_departure)


def _error_between_texts(contrast: Contrast, effects: np.ndarray) -> tuple[float, float]:
    """Return the standard error of the difference, clustered by text, and its degrees of freedom.

    Each side's texts are compared with that side's mean, as in Welch's test.
    """
    votes, weight = contrast
    # A vote is part of its own expectation, which hides some of its variance.
    effects = effects * np.sqrt(votes.peers / np.maximum(votes.peers - 1, 1))
    variances, freedoms, means = np.zeros((3, 2))
    for index, side in enumerate((weight > 0, weight < 0)):
        shares = np.bincount(votes.text[side], weight[side]) / weight[side].sum()
        residuals = np.bincount(votes.text[side], effects[side]) - shares * effects[side].sum()
        variances[index] = np.sum(residuals**2 / np.maximum(1 - shares, 1e-9)) + 1e-18
        freedoms[index] = degrees_of_freedom(shares, 0.4)
        means[index] = np.average(votes.departs[side], weights=weight[side]) + 1e-9
    # Texts that depart less also vary less. So a side that is low by chance would look too sure of
    # it, and its variance is raised to what it would be at the other side's level.
    variances *= np.minimum(means.max() / means, _MOST_RAISED)
    freedom = variances.sum() ** 2 / np.sum(variances**2 / freedoms)
    return float(np.sqrt(variances.sum())), float(freedom)


def _hidden_closeness(contrast: Contrast) -> float:
    """Return how many weighted departures may be due to the group's pairing of similar words.

    Words that are close on the scale have a freer order in every group, and the bands of rare pairs
    allow for that. But the scale is estimated with error. So if a group's pairs look closer than
    the others', by more than chance, they are probably closer still than they look.
    """
    is_rare = contrast.votes.is_rare
    weight, expected = contrast.weight[is_rare], contrast.votes.expected[is_rare]
    if not weight.any():
        return 0
    terms = weight * (expected - np.average(expected, weights=np.abs(weight)))
    beyond_chance = max(abs(terms.sum()) - np.sqrt(np.sum(terms**2)), 0)
    return float(_HIDDEN_CLOSENESS * np.sign(terms.sum()) * beyond_chance)


def _with_doubtful_pairs_lightened(contrast: Contrast) -> Contrast:
    """Weight the rare pairs by their mean squared error, of which `_hidden_closeness` is part.

    Shared pairs have no such bias. So where there are enough of them, they decide the test.
    """
    votes, weight = contrast
    variance = np.sum(weight**2 * votes.expected * (1 - votes.expected), where=votes.is_rare) + 1
    lightening = variance / (variance + _hidden_closeness(contrast) ** 2)
    return Contrast(votes, np.where(votes.is_rare, lightening * weight, weight))


def _share_of_departures(contrast: Contrast, side: Flags) -> Estimate:
    """Estimate the weighted share of departures among one side's votes."""
    weight, text = np.abs(contrast.weight[side]), contrast.votes.text[side]
    weight *= weight.sum() / np.sum(weight**2)  # They then add up to the effective sample size.
    totals = np.bincount(text, weight)
    departures = np.bincount(text, weight * contrast.votes.departs[side])
    return rate(departures[totals > 0], totals[totals > 0])


def _largest_effects(contrast: Contrast, effects: np.ndarray) -> list[PairEffect]:
    """Return those of the group's pairs that add most to the difference, in its own direction."""
    votes, weight = contrast
    by_pair = np.bincount(votes.pair, effects)
    support = by_pair * np.sign(effects.sum()) * (np.bincount(votes.pair, weight > 0) > 0)
    supporting = np.flatnonzero(support > 1e-12)
    largest = supporting[np.argsort(-support[supporting], kind="stable")[:NAMED_PAIRS]]
    return [
        PairEffect(pair, bool(votes.usual_is_ahead[np.argmax(votes.pair == pair)]), by_pair[pair])
        for pair in largest.tolist()
    ]
