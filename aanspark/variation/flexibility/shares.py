"""The share of either order for each pair and triple, by a beta-binomial model.

Uses in one text are not independent, so a text has one vote, which its uses divide. A pair's share
is drawn from Beta(a, a), which favours neither order, and a triple's from a beta distribution
around its pair's. Both spreads are fitted to the corpus.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from aanspark.base.arrays import Flags, Positions, grouped
from aanspark.variation.flexibility.uses import Cells

_PRIORS = np.geomspace(0.005, 50, 81)
_STRENGTHS = np.geomspace(0.25, 512, 23)
_MOST_FITTED = 10_000


class Votes(NamedTuple):
    """For each item. `ahead` and `opening` are for alphabetical order."""

    texts: Positions
    ahead: np.ndarray
    opening: np.ndarray
    """Going by each text's first use alone. These are exactly binomial, so they fit the priors."""

    @classmethod
    def of(cls, cells: Cells, alphabetical: Flags) -> "Votes":
        shares = cells.ahead / (cells.ahead + cells.behind)
        sums = (np.bincount(cells.item, w) for w in (shares, alphabetical[cells.opening]))
        return cls(np.bincount(cells.item), *sums)


class Beta(NamedTuple):
    ahead: np.ndarray
    behind: np.ndarray

    def after(self, votes: Votes) -> "Beta":
        return Beta(self.ahead + votes.ahead, self.behind + votes.texts - votes.ahead)

    def log_likelihood(self, texts: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        after = special.betaln(self.ahead + ahead, self.behind + texts - ahead)
        return after - special.betaln(self.ahead, self.behind)

    def columns(self) -> dict[str, np.ndarray]:
        """The mean, and the central 95%. Quantiles are slow, so like items share theirs."""
        ahead, behind = (np.rint(500 * np.log(own)).astype(np.int32) + (1 << 16) for own in self)
        some, like = grouped(ahead * np.int64(1 << 17) + behind)
        share = self.ahead / (self.ahead + self.behind)
        low, high = (
            special.betaincinv(self.ahead[some], self.behind[some], tail)[like]
            for tail in (0.025, 0.975)
        )
        return {"share": share, "low": np.minimum(low, share), "high": np.maximum(high, share)}


def fit_prior(pairs: Votes) -> float:
    """The likeliest a. A weak pull towards 1/2 keeps a tiny corpus from claiming certainty."""
    keys = pairs.texts << 31 | pairs.opening.astype(np.int64)
    keys, counts = np.unique(keys[pairs.texts > 1], return_counts=True)
    grid = Beta(_PRIORS[:, None], _PRIORS[:, None])
    fits = grid.log_likelihood(keys >> 31, keys & (1 << 31) - 1) @ counts
    return float(_PRIORS[np.argmax(fits - np.log(2 * _PRIORS) ** 2 / 2)])


def triple_priors(triples: Votes, pair: Positions, prior: float, strength: float) -> Beta:
    """What the pair's other nouns, or else the corpus, lead one to expect of each triple.

    However common, one noun tells no more of its pair than `strength` + 1 texts would.
    """
    weight = (strength + 1) / (strength + triples.texts)
    ahead, behind = (
        prior + np.maximum(np.bincount(pair, weight * own)[pair] - weight * own, 0)
        for own in (triples.ahead, triples.texts - triples.ahead)
    )
    kept = strength / (ahead + behind + strength + 1)  # Matches the variance of both draws.
    return Beta(kept * ahead, kept * behind)


def fit_strength(triples: Votes, pair: Positions, prior: float) -> float:
    """How closely triples keep to their pair: the value at which they best predict each other."""
    telling = np.bincount(pair)[pair] > 1
    stride = np.count_nonzero(telling) // _MOST_FITTED + 1
    rows = np.flatnonzero(telling & (pair % stride == 0))
    some, pair = Votes(*(column[rows] for column in triples)), pair[rows] // stride
    fits = [
        triple_priors(some, pair, prior, s).log_likelihood(some.texts, some.opening).sum()
        for s in _STRENGTHS
    ]
    return float(_STRENGTHS[np.argmax(fits - np.log(_STRENGTHS / 4) ** 2 / 2)])
