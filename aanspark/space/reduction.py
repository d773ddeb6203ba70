"""Shortening the core's rows, and projecting other rows into the same space."""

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
    core: np.ndarray
    """The vectors of the rows that were reduced."""
    projection: np.ndarray | None = None
    """Contexts by dimensions, or None if rows stay as they are."""
    non_negative: bool = False
    facts: dict[str, Any] = field(default_factory=dict)

    def project(self, weights: np.ndarray) -> np.ndarray:
        """The vectors of further weighted rows."""
        if self.projection is None:
            return weights
        return self._clipped(weights @ self.projection)

    def project_sparse(self, weights: Cells) -> np.ndarray:
        """The same, in float32. There must be a projection."""
        return self._clipped(self._panels.after(weights, len(weights.offsets) - 1))

    @cached_property
    def _panels(self) -> Panels:
        assert self.projection is not None
        return Panels(self.projection)

    def _clipped(self, vectors: np.ndarray) -> np.ndarray:
        return np.maximum(vectors, 0) if self.non_negative else vectors


def from_factors(w: np.ndarray, h: np.ndarray, **facts: Any) -> Reduction:
    """Other rows get their least-squares fit, clipped at zero, as in DISSECT."""
    # Directions that only rounding tells apart would be blown up to dominate every phrase.
    inverse = np.linalg.pinv(h.astype(np.float64), rtol=len(h) * np.finfo(h.dtype).eps)
    return Reduction(w, inverse.astype(h.dtype), True, facts)


def by_nmf(
    weights: np.ndarray,
    dimensions: int,
    *,
    iterations: int = 30,
    advance: Callable[[float], None] = lambda share: None,
) -> Reduction:
    found = nmf(weights, dimensions, iterations=iterations, advance=advance)
    return from_factors(
        found.w, found.h, error=found.error, iterations=found.iterations, converged=found.converged
    )


def by_svd(weights: np.ndarray, dimensions: int, *, power: float = 1.0, seed: int = 0) -> Reduction:
    """U times the singular values to `power`. The core's rows are projected like any other."""
    weights = floating(weights)
    straight, transposed = operands(weights, dimensions)
    _, values, basis = truncated_svd(straight, transposed, dimensions, seed=seed)
    real = values > values[0] * dimensions * np.finfo(values.dtype).eps
    scale = np.power(values, power - 1, out=np.zeros_like(values), where=real)
    projection = np.ascontiguousarray(basis.T * scale)
    total = squared_norm(weights)
    error = float(np.sqrt(max(1 - squared_norm(values) / total, 0))) if total else 0.0
    return Reduction(straight @ projection, projection, facts={"error": error})
