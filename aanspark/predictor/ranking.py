"""One scale of words, from nothing but which of two stood ahead of the other (Bradley-Terry)."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from aanspark.base.kernels.tallies import key, split


def positions(ahead: np.ndarray, behind: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` word ids. A difference is the log odds that the higher stands ahead, and
    a word with no phrase is at 0."""
    found = np.zeros(size)
    pairs, pair_of = np.unique(key(ahead, behind), return_inverse=True)
    if len(pairs):
        words, columns = np.unique(np.concatenate(split(pairs, 2)), return_inverse=True)
        rows = np.tile(np.arange(len(pairs)), 2)
        x = sparse.csr_array((np.repeat([1.0, -1.0], len(pairs)), (rows, columns)))
        found[words] = _fit(x, np.bincount(pair_of, weights))
    return found


def _fit(x: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """With a unit Gaussian prior. There are too many words for a solver that needs the Hessian."""

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ values
        slope = values - x.T @ (weights * expit(-odds))
        return weights @ np.logaddexp(0, -odds) + values @ values / 2, slope

    start, options = np.zeros(x.shape[1]), {"ftol": 1e-12, "maxiter": 2000}
    return minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
