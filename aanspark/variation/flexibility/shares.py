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
_MOST_FITTED = 10_000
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
        ahead_bin, behind_bin = (
            np.rint(500 * np.log(parameter)).astype(np.int32) + (1 << 16) for parameter in self
        )
        examples, example_of_item = grouped(ahead_bin * np.int64(1 << 17) + behind_bin)
        share = self.ahead / (self.ahead + self.behind)
        low = betaincinv(self.ahead[examples], self.behind[examples], 0.025)[example_of_item]
        high = betaincinv(self.ahead[examples], self.behind[examples], 0.975)[example_of_item]
        return {"share": share, "low": np.minimum(low, share), "high": np.maximum(high, share)}


def fit_prior(pairs: Votes) -> float:
    """Return the `prior` that makes the pairs' votes likeliest, by a grid search.

    A weak log-normal penalty around 1/2 keeps a tiny corpus from claiming certainty.
    """
    # Pairs with the same two counts are evaluated once. A pair in one text says nothing here.
    keys = (pairs.texts << 31) | pairs.opening.astype(np.int64)
    keys, pair_counts = np.unique(keys[pairs.texts > 1], return_counts=True)
    texts, opening = np.divmod(keys, 1 << 31)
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


def fit_strength(triples: Votes, pair: Positions, prior: float) -> float:
    """Return the `strength` at which a pair's triples best predict each other, by a grid search.

    This is leave-one-out cross-validation, with a weak log-normal penalty around 4. Only pairs
    with several nouns take part, and in a large corpus only every n-th pair.
    """
    has_other_nouns = np.bincount(pair)[pair] > 1
    stride = np.count_nonzero(has_other_nouns) // _MOST_FITTED + 1
    rows = np.flatnonzero(has_other_nouns & (pair % stride == 0))
    sample, sample_pair = Votes(*(column[rows] for column in triples)), pair[rows] // stride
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
