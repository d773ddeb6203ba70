"""The best order of many modifiers, from the odds of each two."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from aanspark.predictor.network import logistic

MAX_ADJECTIVES = 16
MAX_AROUND = 7


def pair_power(size: int) -> float:
    """Pairs that share a word are not separate evidence, so the more words, the less each counts.

    The exponent is fitted to held-out runs of three and four.
    `benchmarks/checking.py` tests it.
    """
    return (2 / max(size, 2)) ** 0.7


def best_order(log_odds: np.ndarray) -> tuple[list[int], float]:
    """The likeliest order and its probability. `log_odds[i, j]` is for i before j.

    An order's probability is proportional to the product of its pairs', to `pair_power`. The
    maximum and the sum over all orders are found exactly, by adding a word to every subset.
    """
    size = len(log_odds)
    members = np.arange(1 << size)[:, None] >> np.arange(size) & 1
    gains = members @ log_odds / 2 * pair_power(size)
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
    """The likeliest order around a noun, how many of it stand before, and its probability.

    `chances[pattern][i, j]` is the probability that those two stand so, with i first. A pattern
    that is missing is never used. `before` has the log odds of each alone standing before.
    """
    size = len(before)
    if size == 1:
        return [0], int(before[0] > 0), float(logistic(abs(before[0])))
    orders = np.array(list(permutations(range(size))))
    logs = {
        name: pair_power(size) * np.log(np.maximum(own, 1e-12)) for name, own in chances.items()
    }
    ratings = np.zeros((size + 1, len(orders)))
    for count, rating in enumerate(ratings):
        for i, j in zip(*np.triu_indices(size, 1), strict=True):
            name = "aan" if j < count else "ana" if i < count else "naa"
            rating += logs[name][orders[:, i], orders[:, j]] if name in logs else -np.inf
    count, row = divmod(int(ratings.argmax()), len(orders))
    return orders[row].tolist(), count, float(1 / np.exp(ratings - ratings.max()).sum())
