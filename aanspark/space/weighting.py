"""Turn co-occurrence counts into association scores, and scale vectors to a common size."""

import numpy as np

WEIGHTINGS = ("ppmi", "plmi", "epmi", "plog", "none")


def weigh(
    counts: np.ndarray,
    weighting: str = "ppmi",
    context_totals: np.ndarray | None = None,
    smoothing: float = 1.0,
) -> np.ndarray:
    """Return the association score of each count.

    The pointwise mutual information (PMI) of a row and a context is log(P(context | row) /
    P(context)). A row's probabilities come from its own sum. So if `context_totals` is given, the
    weights of a phrase do not depend on any other row.

    Args:
        counts: A matrix with a row for each word or phrase and a column for each context.
        weighting: `ppmi` is PMI with negative values set to zero, `plmi` is that times the count,
            `epmi` is the ratio without the logarithm, `plog` is the logarithm of the count (but at
            least 0), and `none` keeps the counts.
        context_totals: The column sums of the core. By default those of `counts` are used.
        smoothing: The power to which the totals are raised. Below 1, rare contexts weigh less.

    Returns:
        A matrix of the same shape: float32 if the counts are, and otherwise float64.

    >>> weigh(np.array([[3, 1], [1, 3]]), "epmi").tolist()
    [[1.5, 0.5], [0.5, 1.5]]
    """
    counts = floating(counts)
    if context_totals is None:
        context_totals = counts.sum(axis=0, dtype=np.float64)
    if context_totals.shape != counts.shape[1:]:
        raise ValueError(f"expected {counts.shape[1]} context totals, got {context_totals.shape}")
    sums = counts.sum(axis=1, dtype=np.float64, keepdims=True)
    return weigh_cells(counts, weighting, inverse(sums), rarities(context_totals, smoothing))


def rarities(context_totals: np.ndarray, smoothing: float) -> np.ndarray:
    """Return 1 / P(context) for each context, or 0 for one that never occurs.

    Args:
        context_totals: How often each context occurs.
        smoothing: The power to which the totals are raised before they become probabilities.

    >>> rarities(np.array([1, 4, 0]), smoothing=1.0).tolist()
    [5.0, 1.25, 0.0]
    """
    smoothed = np.asarray(context_totals, np.float64) ** smoothing
    return smoothed.sum() * inverse(smoothed)


def weigh_cells(
    counts: np.ndarray, weighting: str, per_row: np.ndarray, per_context: np.ndarray
) -> np.ndarray:
    """Weigh counts cell by cell. Unlike `weigh`, this also suits the values of a sparse matrix.

    Args:
        counts: A floating-point array of any shape.
        weighting: One of `WEIGHTINGS`, as described under `weigh`.
        per_row: For each count, 1 / the sum of its row. It must broadcast against `counts`.
        per_context: For each count, the rarity of its context (see `rarities`), likewise.

    >>> weigh_cells(np.array([3.0, 1.0]), "epmi", np.array([0.25]), np.array([2.0, 2.0])).tolist()
    [1.5, 0.5]
    """
    if weighting not in WEIGHTINGS:
        raise ValueError(f"expected a weighting among {WEIGHTINGS}, got {weighting!r}")
    if weighting == "none":
        return counts.copy()
    if weighting == "plog":
        return np.log(np.maximum(counts, 1))
    weights = counts * per_context.astype(counts.dtype, copy=False)
    weights *= per_row.astype(counts.dtype, copy=False)
    if weighting != "epmi":
        np.log(np.maximum(weights, 1, out=weights), out=weights)
    if weighting == "plmi":
        weights *= counts
    return weights


def normalise(vectors: np.ndarray, by: str = "length") -> np.ndarray:
    """Scale each row to size 1. A row of zeros stays as it is.

    Args:
        vectors: One vector, or a matrix with a vector in each row.
        by: `length` for the Euclidean norm, `sum` for the sum of absolute values, or `none` to
            return the vectors unchanged.

    >>> normalise(np.array([[1, 3], [0, 0]]), by="sum").tolist()
    [[0.25, 0.75], [0.0, 0.0]]
    """
    orders = {"length": 2, "sum": 1}
    if by == "none":
        return vectors
    if by not in orders:
        raise ValueError(f"expected none, length or sum, got {by!r}")
    vectors = floating(vectors)
    return vectors * inverse(np.linalg.norm(vectors, orders[by], axis=-1, keepdims=True))


def inverse(values: np.ndarray) -> np.ndarray:
    """Return 1 / x for each x of the floating-point array `values`, and 0 where x is 0.

    >>> inverse(np.array([4.0, 0.0])).tolist()
    [0.25, 0.0]
    """
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)


def floating(values: np.ndarray) -> np.ndarray:
    """Return `values` as an array of float64, unless it is one of float32 already.

    >>> floating(np.array([1, 2])).dtype
    dtype('float64')
    """
    values = np.asarray(values)
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
