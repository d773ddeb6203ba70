"""The best order of many adjectives, from the log odds of each two."""

import numpy as np

MAX_ADJECTIVES = 16


def best_order(log_odds: np.ndarray) -> tuple[list[int], float]:
    """The likeliest order and its probability. `log_odds[i, j]` is for i before j.

    An order's probability is proportional to the product of its pairs'. The maximum and the sum
    over all orders are both found exactly, by adding one word at a time to every subset.
    """
    size = len(log_odds)
    members = np.arange(1 << size)[:, None] >> np.arange(size) & 1
    gains = members @ log_odds / 2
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
