"""Logistic regression, with intervals for rows that share words and documents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, stdtr, stdtrit

_STEPS, _GROUPS_AT_ONCE = 30, 10_000


class Sharing(NamedTuple):
    """Numbers from 0. `a` and `b` are numbered together; `others` are such as noun and document."""

    a: np.ndarray
    b: np.ndarray
    others: Sequence[np.ndarray]


class Intervals(NamedTuple):
    estimate: np.ndarray
    error: np.ndarray
    df: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def fit(
    x: np.ndarray, y: np.ndarray, start: np.ndarray | None = None, tolerance: float = 1e-9
) -> np.ndarray | None:
    """By Newton's method. None if there is no finite estimate, as when x separates the outcomes."""
    weights = np.zeros(x.shape[1]) if start is None else start
    for _ in range(_STEPS):
        p = expit(x @ weights)
        try:
            step = np.linalg.solve((x.T * (p * (1 - p))) @ x, (y - p) @ x)
        except np.linalg.LinAlgError:
            break
        weights = weights + step
        if np.abs(x @ step).max() < tolerance:
            return weights
    return None if start is None else fit(x, y, None, tolerance)


def intervals(x: np.ndarray, y: np.ndarray, weights: np.ndarray, sharing: Sharing) -> Intervals:
    """Of 95%. The variance is that between pairs, plus what words add to it, plus what each other
    grouping adds. By chance they may take away, but never more than half.

    A group's share is the squared shift of one Newton step without it. The plain sandwich, which
    takes that step with the whole Hessian, is too narrow where a few words are in many rows.
    """
    p, rows = expit(x @ weights), np.arange(len(y))
    scores, scaled = x * (y - p)[:, None], x * np.sqrt(p * (1 - p))[:, None]
    hessian = scaled.T @ scaled
    inverse = np.linalg.inv(hessian)
    levers = scaled @ inverse
    alone = (scores @ inverse / (1 - np.vecdot(levers, scaled))[:, None]) ** 2
    upper = np.triu_indices(x.shape[1])
    products = scaled[:, upper[0]] * scaled[:, upper[1]]
    unfolded = np.zeros(hessian.shape, np.int64)
    unfolded[upper] = unfolded.T[upper] = np.arange(len(upper[0]))

    def members(*columns: np.ndarray) -> sparse.csr_array:
        groups = np.unique(np.concatenate(columns), return_inverse=True)[1]
        return sparse.csr_array((np.ones(len(groups)), (groups, np.tile(rows, len(columns)))))

    def variance(groups: sparse.csr_array) -> np.ndarray:
        single = np.diff(groups.indptr) == 1
        total, larger = alone[groups[single].indices].sum(axis=0), groups[~single]
        for start in range(0, larger.shape[0], _GROUPS_AT_ONCE):
            some = larger[start : start + _GROUPS_AT_ONCE]
            rest = hessian - (some @ products)[:, unfolded]
            total += (np.linalg.solve(rest, (some @ scores)[:, :, None]) ** 2).sum(axis=(0, 2))
        return total

    words = members(sharing.a, sharing.b)
    pairs = variance(members(sharing.a.astype(np.int64) << 32 | sharing.b))
    added = [variance(words) - 2 * pairs]
    added += [variance(members(other)) - alone.sum(axis=0) for other in sharing.others]
    error = np.sqrt(np.maximum(pairs + np.sum(added, axis=0), pairs / 2))
    # How many equal words the unequal ones are worth, for each coefficient.
    shares = words @ levers**2
    df = shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0)
    margin = stdtrit(df, 0.975) * error
    p_values = 2 * stdtr(df, -np.abs(weights) / error)
    return Intervals(weights, error, df, weights - margin, weights + margin, p_values)


def held_out(
    x: np.ndarray, y: np.ndarray, folds: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray | None:
    """Each row's log odds, by a fit to the other folds. Each fit starts from the one before."""
    odds, columns = np.zeros(len(y)), np.ascontiguousarray(x.T)
    for fold in np.flatnonzero(np.bincount(folds)):
        own = folds == fold
        # The error after a step is about the square of that step.
        start = fit(columns.compress(~own, axis=1).T, y[~own], start, tolerance=0.05)
        if start is None:
            return None
        odds[own] = (x @ start)[own]
    return odds
