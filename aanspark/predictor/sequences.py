"""The best order of many modifiers, from the odds of each two."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from aanspark.predictor.network import logistic

MAX_ADJECTIVES = 16
MAX_AROUND = 7
"""The most adjectives that are arranged on both sides of a noun, where every order is tried."""


def pair_power(size: int) -> float:
    """Return the exponent that discounts each pair's probability in a run of `size` modifiers.

    Pairs that share a word are not independent evidence, so the longer the run, the less each
    counts. The 0.7 was fitted to held-out runs of three and four, and `benchmarks/checking.py`
    tests it.
    """
    return (2 / max(size, 2)) ** 0.7


def best_order(log_odds: np.ndarray) -> tuple[list[int], float]:
    """Return the likeliest order and its probability. `log_odds[i, j]` is for i before j.

    An order's probability is proportional to the product of its pairs' probabilities, raised to
    `pair_power`. Dynamic programming over subsets (as in the Held-Karp algorithm) finds the maximum
    and the sum over all orders exactly, in time that doubles with each word.
    """
    size = len(log_odds)
    # A subset is a bit mask. `gains[subset, j]` is the score for putting j after all the others.
    members = np.arange(1 << size)[:, None] >> np.arange(size) & 1
    gains = members @ log_odds / 2 * pair_power(size)
    # For each subset: the best score, the log sum over its orders, and its best order's last word.
    best, total = np.zeros(1 << size), np.zeros(1 << size)
    last, sizes = np.zeros(1 << size, np.intp), members.sum(axis=1)
    for count in range(1, size + 1):
        subsets = np.flatnonzero(sizes == count)
        rest = subsets[:, None] ^ 1 << np.arange(size)
        gain = np.where(members[subsets], gains[subsets], -np.inf)
        last[subsets] = (best[rest] + gain).argmax(axis=1)
        best[subsets] = (best[rest] + gain).max(axis=1)
        total[subsets] = np.logaddexp.reduce(total[rest] + gain, axis=1)
    order, subset = [], (1 << size) - 1
    while subset:
        order.append(int(last[subset]))
        subset ^= 1 << order[-1]
    return order[::-1], float(np.exp(best[-1] - total[-1]))


def best_arrangement(
    chances: Mapping[str, np.ndarray], before: np.ndarray
) -> tuple[list[int], int, float]:
    """Return the likeliest order, how many of its words precede the noun, and its probability.

    `chances[pattern][i, j]` is the probability that words i and j have that pattern, with i first.
    A pattern that is missing is never used. `before` has the log odds that each word stands before
    the noun when it is alone.
    """
    size = len(before)
    if size == 1:
        return [0], int(before[0] > 0), float(logistic(abs(before[0])))
    orders = np.array(list(permutations(range(size))))
    logs = {
        name: pair_power(size) * np.log(np.maximum(probabilities, 1e-12))
        for name, probabilities in chances.items()
    }
    ratings = np.zeros((size + 1, len(orders)))
    for count, rating in enumerate(ratings):
        for i, j in zip(*np.triu_indices(size, 1), strict=True):
            name = "aan" if j < count else "ana" if i < count else "naa"
            rating += logs[name][orders[:, i], orders[:, j]] if name in logs else -np.inf
    count, row = divmod(int(ratings.argmax()), len(orders))
    return orders[row].tolist(), count, float(1 / np.exp(ratings - ratings.max()).sum())
