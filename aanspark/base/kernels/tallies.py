"""Sparse counts of pairs and triples of word ids."""

from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import sorting
from aanspark.base.kernels.splitmix import GAMMA, uniform

ID_BITS = 20


def key(*ids: np.ndarray) -> np.ndarray:
    """One integer for each row of up to three ids."""
    keys = np.zeros(len(ids[0]), np.int64)
    for column in ids:
        keys = keys << ID_BITS | column
    return keys


def split(keys: np.ndarray, width: int) -> list[np.ndarray]:
    return [keys >> (ID_BITS * place) & ((1 << ID_BITS) - 1) for place in reversed(range(width))]


class Tally(NamedTuple):
    keys: np.ndarray
    """In rising order."""
    counts: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, counts: np.ndarray | None = None) -> "Tally":
        """The sums of `counts`, by default ones, for each key."""
        order = _rising(keys)
        keys = keys[order]
        starts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
        if counts is None:
            return cls(keys[starts], np.diff(starts, append=len(keys)))
        return cls(keys[starts], np.add.reduceat(counts[order], starts).astype(np.int64))

    def get(self, *ids: np.ndarray) -> np.ndarray:
        keys = key(*ids)
        found = np.zeros(len(keys), np.int64)
        if len(self.keys):
            order = _rising(keys)  # Searching in order stays in the cache.
            wanted = keys[order]
            places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
            found[order] = self.counts[places] * (self.keys[places] == wanted)
        return found

    def where(self, keep: np.ndarray) -> "Tally":
        return Tally(self.keys[keep], self.counts[keep])


def _rising(keys: np.ndarray) -> np.ndarray:
    """Equal keys may come in any order, which is quicker for those too long for `sorting`."""
    return sorting(keys) if keys.max(initial=0) < 1 << 2 * ID_BITS else np.argsort(keys)


def scrambled(keys: np.ndarray) -> np.ndarray:
    """A number in [0, 1) that depends on the key alone (SplitMix64's finaliser)."""
    return uniform(keys.astype(np.uint64) + GAMMA)
