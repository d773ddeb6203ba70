"""Sparse counts of pairs and triples of word ids."""

from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import sorting
from aanspark.base.kernels.splitmix import GAMMA, uniform

ID_BITS = 20


def key(*ids: np.ndarray) -> np.ndarray:
    """Pack up to three columns of ids, each below `2**ID_BITS`, into one integer for each row.

    The keys sort as the rows do.
    """
    keys = np.zeros(len(ids[0]), np.int64)
    for column in ids:
        keys = keys << ID_BITS | column
    return keys


def split(keys: np.ndarray, width: int) -> list[np.ndarray]:
    """Unpack keys into the `width` columns of ids that `key` was given."""
    return [keys >> (ID_BITS * place) & ((1 << ID_BITS) - 1) for place in reversed(range(width))]


class Tally(NamedTuple):
    """A count for each distinct key, like a `Counter` that is held in two arrays.

    >>> tally = Tally.of(key(np.array([1, 1, 2]), np.array([5, 5, 6])))
    >>> tally.get(np.array([1, 3]), np.array([5, 5])).tolist()
    [2, 0]
    """

    keys: np.ndarray
    """The distinct keys, in ascending order."""
    counts: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, counts: np.ndarray | None = None) -> "Tally":
        """Add up the `counts` of equal keys. Without `counts`, each key counts once."""
        order = _rising(keys)
        keys = keys[order]
        starts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
        if counts is None:
            return cls(keys[starts], np.diff(starts, append=len(keys)))
        return cls(keys[starts], np.add.reduceat(counts[order], starts).astype(np.int64))

    def get(self, *ids: np.ndarray) -> np.ndarray:
        """Return the count of each row of these columns of ids, or 0 for a row that has none."""
        keys = key(*ids)
        counts = np.zeros(len(keys), np.int64)
        if len(self.keys):
            order = _rising(keys)  # Searching in sorted order causes fewer cache misses.
            sorted_keys = keys[order]
            places = np.searchsorted(self.keys, sorted_keys).clip(max=len(self.keys) - 1)
            counts[order] = self.counts[places] * (self.keys[places] == sorted_keys)
        return counts

    def plus(self, pieces: "list[Tally]") -> "Tally":
        """Return the sum of this tally and some pieces, whose keys may recur and be in any order.

        This tally's own counts may be changed, which saves a copy of them.

        >>> tally = Tally(np.array([2, 5]), np.array([1, 1]))
        >>> [column.tolist() for column in tally.plus([Tally(np.array([5, 3]), np.array([4, 7]))])]
        [[2, 3, 5], [1, 7, 5]]
        """
        if not pieces:
            return self
        keys, counts = Tally.of(*map(np.concatenate, zip(*pieces, strict=True)))
        places = np.searchsorted(self.keys, keys)
        is_old = places < len(self.keys)
        is_old[is_old] = self.keys[places[is_old]] == keys[is_old]
        self.counts[places[is_old]] += counts[is_old]
        places = places[~is_old]
        return Tally(
            np.insert(self.keys, places, keys[~is_old]),
            np.insert(self.counts, places, counts[~is_old]),
        )

    def where(self, keep: np.ndarray) -> "Tally":
        """Return the tally of only those keys for which the mask `keep` is true."""
        return Tally(self.keys[keep], self.counts[keep])


def _rising(keys: np.ndarray) -> np.ndarray:
    """Return the indices that sort the keys, with equal keys in any order.

    Keys of three ids are too long for `sorting` to be quick, and there an unstable sort is faster.
    """
    return sorting(keys) if keys.max(initial=0) < 1 << 2 * ID_BITS else np.argsort(keys)


def scrambled(keys: np.ndarray) -> np.ndarray:
    """Return a pseudo-random number in [0, 1) for each key, which depends on that key alone.

    Use it for hash samples and for shuffles that are the same in every run.
    """
    return uniform(keys.astype(np.uint64) + GAMMA)


def drawn(seed: int, *columns: np.ndarray) -> np.ndarray:
    """Hash the seed and each row's integers to a pseudo-random number in [0, 1)."""
    draws = scrambled(np.array([seed % 2**63]))
    for column in columns:
        draws = scrambled((draws * 2**53).astype(np.int64) + column)
    return draws
