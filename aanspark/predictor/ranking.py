"""A Bradley-Terry model, which puts words on one scale from the order of pairs alone."""

import numpy as np
from scipy import sparse

from aanspark.base import logistic
from aanspark.base.kernels.tallies import key, split


def positions(ahead: np.ndarray, behind: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Return the position of each of `size` word ids on the scale.

    Observation i says that the word `ahead[i]` stood before `behind[i]`, and counts `weights[i]`
    times. The difference between two positions is the log odds that the higher word stands ahead.
    Positions have a standard normal prior, so a word that was never observed is at 0.
    """
    scale = np.zeros(size)
    pairs, pair_of = np.unique(key(ahead, behind), return_inverse=True)
    if len(pairs):
        words, columns = np.unique(np.concatenate(split(pairs, 2)), return_inverse=True)
        rows = np.tile(np.arange(len(pairs)), 2)
        # Each distinct pair is a row, with 1 for the word ahead and -1 for the word behind.
        x = sparse.csr_array((np.repeat([1.0, -1.0], len(pairs)), (rows, columns)))
        scale[words] = logistic.fit(
            x, 1, prior=np.zeros(len(words)), importance=np.bincount(pair_of, weights)
        )
    return scale
