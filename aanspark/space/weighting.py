"""From counts to weights, and the scaling of rows."""

import numpy as np

WEIGHTINGS = ("ppmi", "plmi", "epmi", "plog", "none")


def weigh(
    counts: np.ndarray,
    weighting: str = "ppmi",
    context_totals: np.ndarray | None = None,
    smoothing: float = 1.0,
) -> np.ndarray:
    """Weigh rows of counts, in float32 if they are float32 and else in float64.

    Each row uses its own sum. `context_totals` are the core's column sums, by default those of
    `counts`; with them, a phrase changes neither the core nor any other phrase.
    """
    counts = floating(counts)
    if context_totals is None:
        context_totals = counts.sum(axis=0, dtype=np.float64)
    if context_totals.shape != counts.shape[1:]:
        raise ValueError(f"expected {counts.shape[1]} context totals, got {context_totals.shape}")
    sums = counts.sum(axis=1, dtype=np.float64, keepdims=True)
    return weigh_cells(counts, weighting, inverse(sums), rarities(context_totals, smoothing))


def rarities(context_totals: np.ndarray, smoothing: float) -> np.ndarray:
    """One over each context's probability."""
    smoothed = np.asarray(context_totals, np.float64) ** smoothing
    return smoothed.sum() * inverse(smoothed)


def weigh_cells(
    counts: np.ndarray, weighting: str, per_row: np.ndarray, per_context: np.ndarray
) -> np.ndarray:
    """Counts of any shape, each with one over its row's sum, and its context's rarity."""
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
    """Scale each row so that its `length`, or the `sum` of its magnitudes, is 1. Zeros stay."""
    orders = {"length": 2, "sum": 1}
    if by == "none":
        return vectors
    if by not in orders:
        raise ValueError(f"expected none, length or sum, got {by!r}")
    vectors = floating(vectors)
    return vectors * inverse(np.linalg.norm(vectors, orders[by], axis=-1, keepdims=True))


def inverse(values: np.ndarray) -> np.ndarray:
    """1 / x, and 0 for 0."""
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)


def floating(values: np.ndarray) -> np.ndarray:
    values = np.asarray(values)
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
