"""Estimate how often each pair and triple takes either order, and put the result into words.

A pair is two modifiers and a triple is a pair with a noun. An item's share is the probability that
a text uses it in alphabetical order. Uses in one text are not independent, so a text has one vote,
which its uses divide between the orders.

Most items are rare, so the shares come from a hierarchical beta-binomial model, which draws them
towards what the rest of the corpus suggests:

    pair's share    ~ Beta(prior, prior)
    triple's share  ~ Beta(strength * pair's share, strength * (1 - pair's share))
    votes           ~ Binomial(texts, share)

A small `prior` says that most pairs have a nearly fixed order, and a large `strength` says that the
noun matters little. Both are fitted to the corpus (empirical Bayes).

`aanspark phrase` imports this module for `verdict` and must start quickly, so scipy is imported
only inside the methods that use it.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions, grouped
from aanspark.base.kernels.tallies import Tally

if TYPE_CHECKING:
    from aanspark.variation.flexibility.uses import Cells

VERDICTS = (
    "the counts cannot tell which order is preferred",
    "this order is preferred",
    "the reverse is preferred",
    "this order is all but fixed",
    "the reverse is all but fixed",
    "both orders are common",
)
_UNCLEAR, _PREFERRED, _REVERSE_PREFERRED, _FIXED, _REVERSE_FIXED, _BOTH_COMMON = VERDICTS
_FIXED_SHARE, _COMMON_SHARE = 0.95, 0.25

# The values among which the two parameters are searched.
_PRIORS = np.geomspace(0.005, 50, 81)
_STRENGTHS = np.geomspace(0.25, 512, 23)
_MOST_FITTED = 40_000
"""About how many triples are enough to fit the strength."""


class Votes(NamedTuple):
    """The texts' votes on order. Each array has an entry for each item."""

    texts: Positions
    """The number of texts that use the item, and so of votes."""
    ahead: np.ndarray
    """The votes for alphabetical order. A text that uses both orders gives a fraction."""
    opening: np.ndarray
    """The texts whose first use is in alphabetical order. Unlike `ahead`, this count is exactly
    binomial, so the model's parameters are fitted to it."""

    @classmethod
    def of(cls, cells: "Cells", alphabetical: Flags) -> "Votes":
        """Count the votes. `alphabetical` says of each use whether it is in alphabetical order."""
        return cls(
            texts=np.bincount(cells.item),
            ahead=np.bincount(cells.item, cells.ahead / (cells.ahead + cells.behind)),
            opening=np.bincount(cells.item, alphabetical[cells.opening]),
        )


class Beta(NamedTuple):
    """Beta distributions of items' shares. The two parameters act as votes for the two orders."""

    ahead: np.ndarray
    behind: np.ndarray

    def after(self, votes: Votes) -> "Beta":
        """Return the posterior distributions after these votes."""
        return Beta(self.ahead + votes.ahead, self.behind + votes.texts - votes.ahead)

    def log_likelihood(self, texts: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        """Return the beta-binomial log probability that `ahead` of `texts` votes are alphabetical.

        The binomial coefficient is left out, since it does not depend on the parameters.
        """
        from scipy.special import betaln

        posterior = betaln(self.ahead + ahead, self.behind + texts - ahead)
        return posterior - betaln(self.ahead, self.behind)

    def columns(self) -> dict[str, np.ndarray]:
        """Return each mean as `share`, and its central 95% interval as `low` and `high`."""
        from scipy.special import betaincinv

        # Quantiles are slow to compute, so items whose parameters agree to 0.2% share them. Each
        # parameter is rounded on a logarithmic scale to 17 bits, and the two make one key.
        bins = np.rint(500 * np.log(self)).astype(np.int64)
        examples, example_of_item = grouped((bins[0] + (1 << 16) << 17) + bins[1] + (1 << 16))
        share, rounded = self.ahead / (self.ahead + self.behind), np.exp(bins[:, examples] / 500)
        low, high = (betaincinv(*rounded, tail)[example_of_item] for tail in (0.025, 0.975))
        return {"share": share, "low": np.minimum(low, share), "high": np.maximum(high, share)}


def vote_histogram(pairs: Votes) -> Tally:
    """Count the pairs that have each number of texts and of openings, which is all `fit_prior`
    needs. A pair in one text says nothing about the prior, and is left out."""
    keys = (pairs.texts << 31) | pairs.opening.astype(np.int64)
    return Tally.of(keys[pairs.texts > 1])


def fit_prior(histogram: Tally) -> float:
    """Return the `prior` that makes the pairs' votes likeliest, by a grid search.

    A weak log-normal penalty around 1/2 keeps a tiny corpus from claiming certainty.
    """
    (texts, opening), pair_counts = np.divmod(histogram.keys, 1 << 31), histogram.counts
    candidates = Beta(_PRIORS[:, None], _PRIORS[:, None])
    log_likelihoods = candidates.log_likelihood(texts, opening) @ pair_counts
    penalties = np.log(2 * _PRIORS) ** 2 / 2
    return float(_PRIORS[np.argmax(log_likelihoods - penalties)])


def triple_priors(triples: Votes, pair: Positions, prior: float, strength: float) -> Beta:
    """Return what to expect of each triple's share before its own votes are seen.

    `pair` gives each triple's pair. The expectation comes from the pair's triples with other nouns,
    and is the corpus's prior if there are none.
    """
    # The votes for one noun are correlated, so they are divided by their design effect. However
    # common a triple is, it then says no more about its pair than `strength` + 1 texts would.
    weight = (strength + 1) / (strength + triples.texts)

    def from_other_nouns(votes: np.ndarray) -> np.ndarray:
        return np.maximum(np.bincount(pair, weight * votes)[pair] - weight * votes, 0)

    ahead = prior + from_other_nouns(triples.ahead)
    behind = prior + from_other_nouns(triples.texts - triples.ahead)
    # Beta(ahead, behind) describes the pair's share, and the triple's varies around that. Scaling
    # both parameters down gives the one beta distribution that has the variance of both steps.
    scale = strength / (ahead + behind + strength + 1)
    return Beta(scale * ahead, scale * behind)


class TripleSample(NamedTuple):
    """The triples of a hash sample of pairs, to which the `strength` is fitted.

    A sample of several samples is the same as one sample of all their pairs. So the result does not
    depend on how the pairs were divided among tasks.
    """

    votes: Votes
    pair_hash: np.ndarray
    """A hash of each triple's pair, in ascending order."""

    @classmethod
    def of(cls, triples: Votes, pair_hash: np.ndarray) -> "TripleSample":
        """Keep the pairs with the lowest hashes, until there are enough triples."""
        enough = min(_MOST_FITTED, len(pair_hash)) - 1
        highest = np.partition(pair_hash, enough)[enough] if enough >= 0 else 0
        rows = np.flatnonzero(pair_hash <= highest)
        rows = rows[np.argsort(pair_hash[rows], kind="stable")]
        return cls(Votes(*(column[rows] for column in triples)), pair_hash[rows])

    @classmethod
    def joined(cls, samples: "list[TripleSample]") -> "TripleSample":
        columns = zip(*(sample.votes for sample in samples), strict=True)
        pair_hash = np.concatenate([sample.pair_hash for sample in samples])
        return cls.of(Votes(*map(np.concatenate, columns)), pair_hash)


def fit_strength(triples: TripleSample, prior: float) -> float:
    """Return the `strength` at which a pair's triples best predict each other, by a grid search.

    This is leave-one-out cross-validation, with a weak log-normal penalty around 4. The sample
    should have only pairs with several nouns.
    """
    sample, sample_pair = triples.votes, np.unique(triples.pair_hash, return_inverse=True)[1]
    log_likelihoods = []
    for strength in _STRENGTHS:
        expected = triple_priors(sample, sample_pair, prior, strength)
        log_likelihoods.append(expected.log_likelihood(sample.texts, sample.opening).sum())
    penalties = np.log(_STRENGTHS / 4) ** 2 / 2
    return float(_STRENGTHS[np.argmax(log_likelihoods - penalties)])


def verdict(low: float, high: float) -> str:
    """Return the one of `VERDICTS` that the interval of an order's share supports.

    >>> verdict(0.62, 0.91)
    'this order is preferred'
    >>> verdict(0.1, 0.9)
    'the counts cannot tell which order is preferred'
    """
    if low > 0.5:
        return _FIXED if low > _FIXED_SHARE else _PREFERRED
    if high < 0.5:
        return _REVERSE_FIXED if high < 1 - _FIXED_SHARE else _REVERSE_PREFERRED
    if low > _COMMON_SHARE and high < 1 - _COMMON_SHARE:
        return _BOTH_COMMON
    return _UNCLEAR
