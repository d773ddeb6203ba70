"""One scale of words, from nothing but which of two stood ahead of the other (Bradley-Terry)."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from aanspark.kernels.tallies import key, split


def penalised_fit(
    x: np.ndarray | sparse.csr_array, weights: np.ndarray, prior: float = 0
) -> np.ndarray:
    """Logistic regression in which every row is a success. Each coefficient has a normal prior
    with this mean and a deviation of 1, so there is an estimate however little the data."""

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        odds, gaps = x @ values, values - prior
        slope = gaps - x.T @ (weights * expit(-odds))
        return weights @ np.logaddexp(0, -odds) + gaps @ gaps / 2, slope

    start, options = np.full(x.shape[1], float(prior)), {"ftol": 1e-12, "maxiter": 2000}
    return minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x


def positions(ahead: np.ndarray, behind: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` word ids. A difference is the log odds that the higher stands ahead, and
    a word with no phrase is at 0."""
    found = np.zeros(size)
    pairs, pair_of = np.unique(key(ahead, behind), return_inverse=True)
    if len(pairs):
        words, columns = np.unique(np.concatenate(split(pairs, 2)), return_inverse=True)
        rows = np.tile(np.arange(len(pairs)), 2)
        x = sparse.csr_array((np.repeat([1.0, -1.0], len(pairs)), (rows, columns)))
        found[words] = penalised_fit(x, np.bincount(pair_of, weights))
    return found
