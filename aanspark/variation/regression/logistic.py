"""Clustered standard errors and cross-validation for a logistic regression of order.

Uses that share a word, a noun or a document are not independent, so the usual standard errors would
be too small. The fit itself is `aanspark.base.logistic.fit`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, stdtr, stdtrit

from aanspark.base.logistic import fit

_GROUPS_AT_ONCE = 10_000


class Sharing(NamedTuple):
    """The clusters that each row belongs to, as ids from 0.

    `a` and `b` are the row's two words, in one numbering. `others` has an array for each further
    grouping, such as the noun and the document.
    """

    a: np.ndarray
    b: np.ndarray
    others: Sequence[np.ndarray]


class Intervals(NamedTuple):
    """For each coefficient: its estimate, standard error, degrees of freedom, 95% confidence
    interval and two-sided p-value.
    """

    estimate: np.ndarray
    error: np.ndarray
    df: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def intervals(x: np.ndarray, y: np.ndarray, weights: np.ndarray, sharing: Sharing) -> Intervals:
    """Return 95% intervals for the fitted `weights`, with multiway clustered standard errors.

    The variance is that from clustering by pair of words, plus what clustering by single words adds
    to it, plus what each other grouping adds to independent rows. By chance these additions may be
    negative, so the total is kept to at least half of the variance by pairs.

    Each variance is a one-step cluster jackknife: a cluster contributes the squared change in the
    weights after one Newton step without it. The plain sandwich estimator takes that step with the
    Hessian of all rows, and is too narrow where a few words are in many rows.
    """
    p, rows = expit(x @ weights), np.arange(len(y))
    scores, scaled = x * (y - p)[:, None], x * np.sqrt(p * (1 - p))[:, None]
    hessian = scaled.T @ scaled
    inverse = np.linalg.inv(hessian)
    levers = scaled @ inverse
    # The squared change from leaving out a single row has a closed form (Sherman-Morrison).
    row_variances = (scores @ inverse / (1 - np.vecdot(levers, scaled))[:, None]) ** 2
    # Each row's part of the Hessian is stored as an upper triangle, which `unfolded` makes square.
    upper = np.triu_indices(x.shape[1])
    products = scaled[:, upper[0]] * scaled[:, upper[1]]
    unfolded = np.zeros(hessian.shape, np.int64)
    unfolded[upper] = unfolded.T[upper] = np.arange(len(upper[0]))

    def members(*columns: np.ndarray) -> sparse.csr_array:
        """Return a matrix of clusters by rows, with a one where the row is in the cluster."""
        groups = np.unique(np.concatenate(columns), return_inverse=True)[1]
        return sparse.csr_array((np.ones(len(groups)), (groups, np.tile(rows, len(columns)))))

    def variance(groups: sparse.csr_array) -> np.ndarray:
        """Return the jackknife variance of each weight over these clusters."""
        single = np.diff(groups.indptr) == 1
        total, larger = row_variances[groups[single].indices].sum(axis=0), groups[~single]
        for start in range(0, larger.shape[0], _GROUPS_AT_ONCE):
            batch = larger[start : start + _GROUPS_AT_ONCE]
            hessians_without = hessian - (batch @ products)[:, unfolded]
            changes = np.linalg.solve(hessians_without, (batch @ scores)[:, :, None])
            total += (changes**2).sum(axis=(0, 2))
        return total

    words = members(sharing.a, sharing.b)
    pairs = variance(members(sharing.a.astype(np.int64) << 32 | sharing.b))
    added = [variance(words) - 2 * pairs]
    added += [variance(members(other)) - row_variances.sum(axis=0) for other in sharing.others]
    error = np.sqrt(np.maximum(pairs + np.sum(added, axis=0), pairs / 2))
    # The degrees of freedom are the effective number of words behind each coefficient.
    shares = words @ levers**2
    df = shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0)
    margin = stdtrit(df, 0.975) * error
    p_values = 2 * stdtr(df, -np.abs(weights) / error)
    return Intervals(weights, error, df, weights - margin, weights + margin, p_values)


def held_out(
    x: np.ndarray, y: np.ndarray, folds: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray | None:
    """Return each row's log odds from a fit to the other folds, or None if a fit fails.

    Each fit starts from the weights of the one before, and the first from `start`.
    """
    odds, columns = np.zeros(len(y)), np.ascontiguousarray(x.T)
    for fold in np.flatnonzero(np.bincount(folds)):
        in_fold = folds == fold
        # A loose tolerance is enough: the error after a Newton step is about the square of that
        # step.
        start = fit(columns.compress(~in_fold, axis=1).T, y[~in_fold], start=start, tolerance=0.05)
        if start is None:
            return None
        odds[in_fold] = (x @ start)[in_fold]
    return odds
