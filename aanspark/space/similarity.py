"""The similarity of vectors, and nearest neighbours."""

import numpy as np

from aanspark.space.weighting import floating, inverse

MEASURES = ("cosine", "dot", "euclidean", "lin")
_CELLS_AT_ONCE = 16_000_000


def similarity(u: np.ndarray, v: np.ndarray, measure: str = "cosine") -> np.ndarray:
    """The similarity of two vectors, or of each row of `u` with the same row of `v`.

    A zero vector has cosine 0 with everything. `euclidean` is 1 / (1 + distance). `lin` is the
    share of the two vectors' sum that lies where both are positive; it is meant for vectors with
    no negative component.
    """
    _check(measure)
    u, v = np.asarray(u, np.float64), np.asarray(v, np.float64)
    if u.shape[-1] != v.shape[-1]:
        raise ValueError(f"expected vectors of one length, got shapes {u.shape} and {v.shape}")
    if measure == "euclidean":
        return 1 / (1 + np.linalg.norm(u - v, axis=-1))
    if measure == "lin":
        both = u + v
        return np.where((u > 0) & (v > 0), both, 0).sum(-1) * inverse(both.sum(-1))
    if measure == "dot":
        return np.vecdot(u, v)
    return np.clip(np.vecdot(u, v) * inverse(_lengths(u) * _lengths(v)), -1, 1)


def nearest(
    queries: np.ndarray,
    candidates: np.ndarray,
    k: int,
    measure: str = "cosine",
    *,
    allowed: np.ndarray | None = None,
    own_rows: np.ndarray | None = None,
) -> list[list[tuple[int, float]]]:
    """For each query, up to `k` pairs of a row of `candidates` and its similarity, best first.

    Ties keep row order. Only rows where `allowed` is true are returned, and never a query's own
    row, if `own_rows` gives it (-1 for none).
    """
    _check(measure)
    candidates, queries = floating(candidates), np.atleast_2d(queries)
    if queries.shape[1] != candidates.shape[1]:
        raise ValueError(f"expected vectors of {candidates.shape[1]}, got {queries.shape[1]}")
    k = min(k, len(candidates))
    if k < 1:
        return [[] for _ in queries]
    lengths = _lengths(candidates)
    barred = np.flatnonzero(~allowed) if allowed is not None else np.empty(0, int)
    found = []
    step = max(1, _CELLS_AT_ONCE // len(candidates))
    for start in range(0, len(queries), step):
        scores = _ranking_scores(queries[start : start + step], candidates, lengths, measure)
        for query, row in enumerate(scores, start):
            row[barred] = -np.inf
            if own_rows is not None and own_rows[query] >= 0:
                row[own_rows[query]] = -np.inf
            # A matrix product rounds equal rows differently, so close runners-up are rescored too.
            last = np.partition(row, -k)[-k]
            best = np.flatnonzero(row >= last - 1e-5 * abs(last))
            best = best[row[best] > -np.inf]
            exact = similarity(queries[query], candidates[best], measure)
            order = np.argsort(-exact, kind="stable")[:k]
            found.append(list(zip(best[order].tolist(), exact[order].tolist(), strict=True)))
    return found


def _ranking_scores(
    queries: np.ndarray, candidates: np.ndarray, lengths: np.ndarray, measure: str
) -> np.ndarray:
    """Queries by candidates, each row in the order of its similarities."""
    if measure == "cosine":
        # Scaling first keeps a deeply composed query within the range of float32.
        queries = queries * inverse(_lengths(queries.astype(np.float64)))[:, None]
    queries = queries.astype(candidates.dtype)
    if measure == "lin":
        shared = np.maximum(queries, 0) @ (candidates > 0).T
        shared += (queries > 0) @ np.maximum(candidates, 0).T
        return shared * inverse(queries.sum(axis=1)[:, None] + candidates.sum(axis=1))
    scores = queries @ candidates.T
    if measure == "cosine":
        scores *= inverse(lengths)
    elif measure == "euclidean":
        scores -= lengths**2 / 2
    return scores


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(vectors, vectors))


def _check(measure: str) -> None:
    if measure not in MEASURES:
        raise ValueError(f"expected a measure among {MEASURES}, got {measure!r}")
