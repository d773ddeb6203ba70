"""Find which texts depart from the usual order of a pair, and what each is to be compared with.

Each text has one vote on each of its pairs, which is its first use. So neither its length nor its
repeating itself can make it look stricter. A vote is compared with other groups in one of two ways:

- A *shared* pair is in two groups or more. Its votes are compared with each other, as in the
  Mantel-Haenszel test. Its usual order is that of most texts, with the help of the scale of words.
- A *rare* pair is in at most three texts, all of one group. Its usual order is the one that a scale
  fitted on other texts predicts. It is compared with rare pairs of other groups that have the same
  words (`propensities.py`) and that the scale predicts as clearly.

A commoner pair that only one group has is left out, since its order may be a fact about that pair.
The usual orders are found without looking at the groups, so a large group has no advantage.
`main_test.py` turns these comparisons into a test.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.variation.flexibility.propensities import propensities
from aanspark.variation.flexibility.scale import held_out_margins
from aanspark.variation.flexibility.uses import Cells, Pairs

MOST_TEXTS_OF_RARE = 3
_LOG_ODDS_PER_MARGIN = 2
"""A margin predicts an order of +1 or -1, and near 0 the log odds are twice such a prediction."""
_PAIRS_PER_BAND, _LEAST_BANDS, _MOST_BANDS = 150, 3, 12
"""Rare pairs are divided into bands of equal size by how clearly the scale predicts them."""
_MOST_TEXTS_WORTH = 25
"""The limit on a shared pair's weight. A hundred texts, half on each side, are worth this much."""


class Departures(NamedTuple):
    """Votes on order. Each array has an entry for each vote."""

    pair: Positions
    text: Positions
    group: Positions
    is_rare: Flags
    usual_is_ahead: Flags
    """Whether the pair's usual order is the alphabetical one."""
    departs: Flags
    """Whether the vote goes against the usual order."""
    expected: np.ndarray
    """The share of all groups' votes that do so, in its shared pair or its band of rare pairs."""
    peers: Positions
    """The number of votes in that pair or band."""
    clarity: np.ndarray
    """How clear the usual order is, from 0 if there is none to 1 if it is fixed."""

    def at(self, rows: Positions) -> "Departures":
        return Departures._make(np.take(column, rows) for column in self)


class Contrast(NamedTuple):
    """The votes that set one group against the others."""

    votes: Departures
    weight: np.ndarray
    """Positive for the group's own votes and negative for the others'. These are overlap weights:
    a vote counts by the chance that its words would have been on the other side. So both sides
    have the same pairs or words, in the same proportions."""


class MatchedVotes:
    """The votes of all groups, from which each group's `Contrast` is drawn.

    Args:
        pairs: The pairs and the order of each use.
        cells: The cells to compare, whose items are those pairs.
        text_group: The group of each text.
        groups: The number of groups.
    """

    def __init__(self, pairs: Pairs, cells: Cells, text_group: Positions, groups: int) -> None:
        pair, group, count = cells.item, text_group[cells.text], len(pairs.members)
        is_ahead = pairs.alphabetical[cells.opening]
        margin = held_out_margins(pairs.members, pair, cells.text, is_ahead)
        texts = np.bincount(pair, minlength=count)
        # Cells are sorted by pair, so a pair is shared if two of its neighbours differ in group.
        is_first = np.diff(pair, prepend=-1) > 0
        changes_group = ~is_first & (np.diff(group, prepend=-1) != 0)
        is_shared = (np.bincount(pair, changes_group, count) > 0)[pair]
        is_rare = ~is_shared & is_first & (texts[pair] <= MOST_TEXTS_OF_RARE)

        columns: list[np.ndarray] = [pair, cells.text, group, is_ahead, margin]
        shared = _shared_votes(*(column[is_shared] for column in columns))
        rare = _rare_votes(*(column[is_rare] for column in columns))
        self.votes = Departures(*map(np.concatenate, zip(shared, rare, strict=True)))
        self._shared, self._pairs, self._groups = shared, count, groups
        self._chances = propensities(pairs.members[rare.pair], texts[rare.pair], rare.group, groups)

    def contrasts(self) -> Iterator[Contrast]:
        """Yield the contrast of each group in turn."""
        shared, chances = self._shared, self._chances
        for group in range(self._groups):
            own_texts = np.bincount(shared.pair[shared.group == group], minlength=self._pairs)
            shared_rows = np.flatnonzero((own_texts > 0)[shared.pair])
            texts = shared.peers[shared_rows]
            shared_chance = own_texts[shared.pair[shared_rows]] / texts
            texts_worth = texts * shared_chance * (1 - shared_chance)
            entries = slice(*chances.indptr[group : group + 2])

            votes = self.votes.at(
                np.append(shared_rows, len(shared.pair) + chances.indices[entries])
            )
            chance = np.append(shared_chance, chances.data[entries])
            weight = ((votes.group == group) - chance) * votes.clarity
            weight[: len(shared_rows)] /= 1 + texts_worth / _MOST_TEXTS_WORTH
            yield Contrast(votes, weight)


def _shared_votes(
    pair: Positions, text: Positions, group: Positions, is_ahead: Flags, margin: np.ndarray
) -> Departures:
    """Judge each vote by its pair's usual order, which all of its votes and the scale decide."""
    texts, ahead = np.bincount(pair)[pair], np.bincount(pair, is_ahead)[pair]
    log_odds = np.log((ahead + 0.5) / (texts - ahead + 0.5))
    # The scale has a say only where the texts are few.
    log_odds += _LOG_ODDS_PER_MARGIN * np.bincount(pair, margin)[pair] / texts * 4 / (2 + texts)
    usual_is_ahead = log_odds > 0
    return Departures(
        pair,
        text,
        group,
        is_rare=np.zeros(len(pair), bool),
        usual_is_ahead=usual_is_ahead,
        departs=is_ahead != usual_is_ahead,
        expected=np.where(usual_is_ahead, texts - ahead, ahead) / texts,
        peers=texts,
        clarity=np.tanh(np.abs(log_odds) / 2),
    )


def _rare_votes(
    pair: Positions, text: Positions, group: Positions, is_ahead: Flags, margin: np.ndarray
) -> Departures:
    """Judge each vote by the scale. A band's record shows how far the scale is to be trusted."""
    departs = is_ahead != (margin > 0)
    bands = np.clip(len(pair) // _PAIRS_PER_BAND, _LEAST_BANDS, _MOST_BANDS)
    sizes = np.abs(margin)
    band = np.searchsorted(np.sort(sizes), sizes) * bands // max(len(pair), 1)
    peers = np.bincount(band)[band]
    expected = np.bincount(band, departs)[band] / peers
    return Departures(
        pair,
        text,
        group,
        is_rare=np.ones(len(pair), bool),
        usual_is_ahead=margin > 0,
        departs=departs,
        expected=expected,
        peers=peers,
        clarity=np.maximum(1 - 2 * expected, 0) * (sizes > 0),
    )
