"""Estimate how likely each rare pair was to turn up in each group, going by its words alone.

These chances are propensity scores. A pair whose words only one group has gets a chance of 1 there,
and so says nothing about differences in order. A pair whose words all groups use alike says most.

The model is a multinomial logistic regression of the group on the two words and on the pair's
frequency. It is fitted by iterative scaling, after which each word is expected in each group as
often as it occurs there. Orders play no part in it.
"""

import numpy as np
from scipy import sparse

from aanspark.base.arrays import Positions

_PRUNINGS, _SCALINGS = 3, 20
_MOST_CANDIDATES = 4_000_000
"""Pairs are sampled if there are more combinations of a pair and a group than this to look at."""


def propensities(
    members: Positions, frequency: Positions, group: Positions, groups: int
) -> sparse.csc_array:
    """Return the chances as a matrix of pairs by groups. A pair that says nothing has no entries.

    Args:
        members: A row for each pair, with the numbers of its two words.
        frequency: For each pair, the small number of texts that have it.
        group: For each pair, the one group that has it.
        groups: The number of groups.
    """
    rows = _affordable(members, group, groups)
    # Dropping a pair that only one group could have may leave the same true of another pair.
    for _ in range(_PRUNINGS):
        pair, _, _ = _candidates(members[rows], group[rows], groups)
        rows = rows[np.bincount(pair, minlength=len(rows)) > 1]
    pair, candidate, (one, other) = _candidates(members[rows], group[rows], groups)
    is_observed = candidate == group[rows][pair]
    band = frequency[rows][pair] * groups + candidate

    def by_word(values: np.ndarray) -> np.ndarray:
        return np.bincount(one, values, 2 * len(rows)) + np.bincount(other, values, 2 * len(rows))

    def normalised(values: np.ndarray) -> np.ndarray:
        return values / np.bincount(pair, values)[pair]

    word_counts, band_counts = by_word(is_observed), np.bincount(band, is_observed)
    # The start is the naive Bayes estimate, which is close if words combine freely in each group.
    chances = normalised(word_counts[one] * word_counts[other] / np.bincount(group)[candidate])
    for _ in range(_SCALINGS):
        # Each pair is scaled for both of its words, so each of them takes half a step.
        word_steps = np.sqrt(word_counts / np.maximum(by_word(chances), 1e-12))
        chances = normalised(chances * word_steps[one] * word_steps[other])
        band_steps = band_counts / np.maximum(np.bincount(band, chances), 1e-12)
        chances = normalised(chances * band_steps[band])
    return sparse.csc_array((chances, (rows[pair], candidate)), shape=(len(members), groups))


def _affordable(members: Positions, group: Positions, groups: int) -> Positions:
    """Return the rows of all pairs, or of a random sample if they would take too much memory."""
    word_in_group = np.unique(members * groups + group[:, None])
    candidates = np.bincount(word_in_group // groups)[members].min(axis=1).sum()
    chance = _MOST_CANDIDATES / max(candidates, 1)
    return np.flatnonzero(np.random.default_rng(0).random(len(members)) < chance)


def _candidates(
    members: Positions, group: Positions, groups: int
) -> tuple[Positions, Positions, tuple[Positions, Positions]]:
    """List each combination of a pair and a group that has both of its words.

    Returns:
        The pair and the group of each, and for either word an id of that word in that group.
    """
    keys = np.unique(members * groups + group[:, None])
    groups_with_word = np.bincount(keys // groups)
    # Go through the groups of the word that has fewer, and look the other word up in each.
    is_swapped = groups_with_word[members[:, 0]] > groups_with_word[members[:, 1]]
    narrower, wider = np.where(is_swapped, members.T[::-1], members.T)
    counts, first_key = groups_with_word[narrower], groups_with_word.cumsum() - groups_with_word
    pair = np.repeat(np.arange(len(members)), counts)
    one = np.arange(len(pair)) + (first_key[narrower] - counts.cumsum() + counts)[pair]
    candidate = keys[one] % groups
    wanted = wider[pair] * groups + candidate
    other = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    has_both = keys[other] == wanted
    return pair[has_both], candidate[has_both], (one[has_both], other[has_both])
