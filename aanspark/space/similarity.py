"""Measure the similarity of vectors, and find nearest neighbours."""

import numpy as np

from aanspark.space.weighting import floating, inverse

MEASURES = ("cosine", "dot", "euclidean", "lin")
_CELLS_AT_ONCE = 16_000_000
"""Queries are taken in batches, so that about this many scores are in memory at a time."""


def similarity(u: np.ndarray, v: np.ndarray, measure: str = "cosine") -> np.ndarray:
    """Return the similarity of two vectors, or of each row of `u` with the same row of `v`.

    Args:
        u: A vector, or a matrix with a vector in each row.
        v: Another, which must broadcast against `u`.
        measure: `cosine`, `dot`, `euclidean` or `lin`. A zero vector has cosine 0 with everything.
            `euclidean` is 1 / (1 + distance). `lin` is the share of the two vectors' sum that lies
            where both are positive; it is meant for vectors with no negative component.

    >>> similarity(np.array([[3, 4], [0, 0]]), np.array([0, 1])).round(2).tolist()
    [0.8, 0.0]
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
    """Find the `k` candidates that are most similar to each query, by exhaustive search.

    Args:
        queries: A vector, or a matrix with a vector in each row.
        candidates: The matrix whose rows are searched.
        k: The most neighbours to return for a query.
        measure: One of `MEASURES`, as described under `similarity`.
        allowed: A boolean for each candidate. Only those marked true are returned.
        own_rows: For each query, its own row in `candidates`, which is not returned; or -1.

    Returns:
        For each query a list of (row, similarity), best first. Ties are in the order of the rows.

    >>> vectors = np.array([[1, 0], [0, 1], [2, 0]])
    >>> nearest(vectors[0], vectors, k=2, own_rows=np.array([0]))
    [[(2, 1.0), (1, 0.0)]]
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
    neighbours = []
    batch_size = max(1, _CELLS_AT_ONCE // len(candidates))
    for start in range(0, len(queries), batch_size):
        scores = _ranking_scores(queries[start : start + batch_size], candidates, lengths, measure)
        for query, query_scores in enumerate(scores, start):
            query_scores[barred] = -np.inf
            if own_rows is not None and own_rows[query] >= 0:
                query_scores[own_rows[query]] = -np.inf
            # The fast scores only make a shortlist, which is then scored exactly. It includes
            # close runners-up, because a matrix product can round equal rows differently.
            kth_score = np.partition(query_scores, -k)[-k]
            shortlist = np.flatnonzero(query_scores >= kth_score - 1e-5 * abs(kth_score))
            shortlist = shortlist[query_scores[shortlist] > -np.inf]
            exact = similarity(queries[query], candidates[shortlist], measure)
            order = np.argsort(-exact, kind="stable")[:k]
            neighbours.append(
                list(zip(shortlist[order].tolist(), exact[order].tolist(), strict=True))
            )
    return neighbours


def _ranking_scores(
    queries: np.ndarray, candidates: np.ndarray, lengths: np.ndarray, measure: str
) -> np.ndarray:
    """Return a matrix of queries by candidates, whose rows rank as the similarities do.

    The scores need not equal the similarities, so matrix products can give them all at once.
    `lengths` holds the Euclidean norm of each candidate.
    """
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
        # For one query q, the distance |q - c| falls as q·c - |c|² / 2 rises.
        scores -= lengths**2 / 2
    return scores


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(vectors, vectors))


def _check(measure: str) -> None:
    if measure not in MEASURES:
        raise ValueError(f"expected a measure among {MEASURES}, got {measure!r}")
