"""Reduce the core's rows to a few dimensions, and project other rows into the same space.

`by_nmf` and `by_svd` are the two methods. Each returns a `Reduction`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from aanspark.space.nmf import nmf, squared_norm
from aanspark.space.products import Cells, Panels, operands
from aanspark.space.svd import truncated_svd
from aanspark.space.weighting import floating


@dataclass(frozen=True)
class Reduction:
    """The reduced core, and the linear map that takes further rows into its space.

    Attributes:
        core: The vectors of the rows that were reduced.
        projection: A matrix of contexts by dimensions, or None if rows stay as they are.
        non_negative: Whether negative components of projected vectors are set to zero.
        facts: Figures that describe the fit, such as its relative `error`.

    >>> reduction = Reduction(np.array([[1.0]]), projection=np.array([[1.0], [0.5]]))
    >>> reduction.project(np.array([[2.0, 4.0]])).tolist()
    [[4.0]]
    """

    core: np.ndarray
    projection: np.ndarray | None = None
    non_negative: bool = False
    facts: dict[str, Any] = field(default_factory=dict)

    def project(self, weights: np.ndarray) -> np.ndarray:
        """Return the vectors of further rows, whose `weights` have a column for each context."""
        if self.projection is None:
            return weights
        return self._clipped(weights @ self.projection)

    def project_sparse(self, weights: Cells) -> np.ndarray:
        """Do as `project` does for sparse rows, in float32. There must be a `projection`."""
        return self._clipped(self._panels.after(weights, len(weights.offsets) - 1))

    @cached_property
    def _panels(self) -> Panels:
        assert self.projection is not None
        return Panels(self.projection)

    def _clipped(self, vectors: np.ndarray) -> np.ndarray:
        return np.maximum(vectors, 0) if self.non_negative else vectors


def from_factors(w: np.ndarray, h: np.ndarray, **facts: Any) -> Reduction:
    """Return the reduction that belongs to a factorisation of the core as `w @ h`.

    As in the DISSECT toolkit, a further row gets its least-squares fit to the rows of `h`, with
    negative components set to zero.

    Args:
        w: The core's vectors, as words by dimensions.
        h: The components, as dimensions by contexts.
        **facts: Figures to keep in `Reduction.facts`.

    >>> reduction = from_factors(np.array([[1.0]]), np.array([[2.0, 0.0]]))
    >>> reduction.project(np.array([[6.0, 1.0]])).tolist()
    [[3.0]]
    """
    # `rtol` drops directions that are mere rounding noise. Inverting would magnify them until
    # they dominated the vector of every phrase.
    pseudoinverse = np.linalg.pinv(h.astype(np.float64), rtol=len(h) * np.finfo(h.dtype).eps)
    return Reduction(w, pseudoinverse.astype(h.dtype), True, facts)


def by_nmf(
    weights: np.ndarray,
    dimensions: int,
    *,
    iterations: int = 30,
    advance: Callable[[float], None] = lambda share: None,
) -> Reduction:
    """Reduce a matrix by non-negative matrix factorisation.

    Args:
        weights: The weighted core, as words by contexts, with no negative value.
        dimensions: The length of the vectors.
        iterations: The most rounds that the solver may take.
        advance: Is called after each round with the share of the work that is done.

    >>> by_nmf(np.array([[3.0, 4.0], [6.0, 8.0]]), dimensions=1).core.round().tolist()
    [[5.0], [10.0]]
    """
    factors = nmf(weights, dimensions, iterations=iterations, advance=advance)
    return from_factors(
        factors.w,
        factors.h,
        error=factors.error,
        iterations=factors.iterations,
        converged=factors.converged,
    )


def by_svd(weights: np.ndarray, dimensions: int, *, power: float = 1.0, seed: int = 0) -> Reduction:
    """Reduce a matrix by truncated singular value decomposition, U S V'.

    The core's vectors are U times S to the given power. They are computed by projecting the core's
    rows, so a word and a phrase with the same weights get the same vector.

    Args:
        weights: The weighted core, as words by contexts.
        dimensions: The length of the vectors.
        power: The exponent of the singular values. At 0 all dimensions count alike.
        seed: Seeds the random start of the iteration.

    >>> by_svd(np.array([[3.0, 4.0], [6.0, 8.0]]), dimensions=1).core.round().tolist()
    [[5.0], [10.0]]
    """
    weights = floating(weights)
    matrix, transposed = operands(weights, dimensions)
    _, values, basis = truncated_svd(matrix, transposed, dimensions, seed=seed)
    above_noise = values > values[0] * dimensions * np.finfo(values.dtype).eps
    # A row times V is already its row of U S, so the exponent that remains is `power - 1`.
    scale = np.power(values, power - 1, out=np.zeros_like(values), where=above_noise)
    projection = np.ascontiguousarray(basis.T * scale)
    total = squared_norm(weights)
    error = float(np.sqrt(max(1 - squared_norm(values) / total, 0))) if total else 0.0
    return Reduction(matrix @ projection, projection, facts={"error": error})
