"""Non-negative matrix factorisation by accelerated hierarchical alternating least squares.

A round costs two products with the whole matrix, as in scikit-learn's solver. Far fewer rounds
are needed, since each product serves several cheap sweeps over the factor, and each factor is
pushed further along its last step (extrapolation; Ang and Gillis 2019).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from aanspark.space.weighting import floating, inverse

_SWEEPS = 3
_BLOCK = 20
_FIRST_PUSH = 0.5


@dataclass(frozen=True)
class Factors:
    w: np.ndarray
    h: np.ndarray
    """Its rows have unit length, but for those that the matrix has no use for, which are zero."""
    error: float
    """The Frobenius norm of the residual over that of the matrix."""
    iterations: int
    converged: bool


def nmf(
    matrix: np.ndarray,
    rank: int,
    *,
    iterations: int = 40,
    tolerance: float = 1e-5,
    seed: int = 0,
    advance: Callable[[float], None] = lambda share: None,
) -> Factors:
    """Factorise a dense matrix, until a round lowers the error by less than `tolerance` of it."""
    matrix = floating(matrix)
    if not 1 <= rank <= min(matrix.shape):
        raise ValueError(f"expected a rank from 1 to {min(matrix.shape)}, got {rank}")
    if not matrix.min() >= 0:
        raise ValueError("expected a matrix with no negative or missing value")
    total = squared_norm(matrix)
    # W is held transposed, so that one routine sweeps the contiguous rows of either factor.
    w, h = _start(matrix, rank, seed)
    w_ahead, h_ahead = w, h
    push, ceiling, error, converged, done = _FIRST_PUSH, 1.0, np.inf, False, 0
    while done < iterations and not converged:
        new_h = _sweep(h_ahead, w_ahead @ w_ahead.T, w_ahead @ matrix)
        h_ahead = np.maximum(new_h + push * (new_h - h), 0)
        gram, product = h_ahead @ h_ahead.T, h_ahead @ matrix.T
        new_w = _sweep(w_ahead, gram, product)
        w_ahead = np.maximum(new_w + push * (new_w - w), 0)
        fit = _inner(new_w, 2 * product - gram @ new_w)
        last_error, error = error, float(np.sqrt(max(1 - fit / total, 0))) if total else 0.0
        if error <= last_error:
            best = (new_w, h_ahead, error)
            converged = last_error - error <= tolerance * error
            push, ceiling = min(ceiling, push * 1.1), min(1.0, ceiling * 1.05)
        else:  # The push overshot: go on from the plain step, more gently.
            w_ahead, h_ahead, push, ceiling = new_w, new_h, push / 1.5, push
        w, h, done = new_w, new_h, done + 1
        advance(done / iterations)
    w, h, error = best
    lengths = np.linalg.norm(h, axis=1, keepdims=True)
    return Factors(
        np.ascontiguousarray((w * lengths).T), h * inverse(lengths), error, done, converged
    )


def truncated_svd(
    matrix: np.ndarray, rank: int, *, spare: int, rounds: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Imported late: a run with nothing left to do should not wait for scikit-learn.
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(
        matrix,
        rank,
        n_oversamples=spare,
        n_iter=rounds,
        power_iteration_normalizer="LU",
        random_state=seed,
    )


def squared_norm(matrix: np.ndarray) -> float:
    return _inner(matrix, matrix)


def _inner(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.vecdot(a, b).sum(dtype=np.float64))


def _start(matrix: np.ndarray, rank: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """NNDSVD: the heavier sign of each pair of singular vectors. Rough vectors are enough."""
    u, values, v = truncated_svd(matrix, rank, spare=10, rounds=1, seed=seed)
    u = np.ascontiguousarray(u.T)

    def mass(sign: int) -> np.ndarray:
        left, right = (np.linalg.norm(np.maximum(sign * x, 0), axis=1) for x in (u, v))
        return left * right

    scale = (np.where(mass(1) >= mass(-1), 1, -1) * np.sqrt(values)).astype(matrix.dtype)[:, None]
    return np.maximum(scale * u, 0), np.ascontiguousarray(np.maximum(scale * v, 0))


def _sweep(factor: np.ndarray, gram: np.ndarray, product: np.ndarray) -> np.ndarray:
    """Solve for each row in turn, the others held fixed, a few times over.

    The pull of the rows outside a block is one matrix product; only that of the few rows inside
    it is worked out row by row.
    """
    factor = factor.copy()
    scale = inverse(np.diag(gram))[:, None]
    coupling, target = gram * scale, product * scale
    np.fill_diagonal(coupling, 0)
    for _ in range(_SWEEPS):
        for start in range(0, len(factor), _BLOCK):
            block = slice(start, start + _BLOCK)
            outside = coupling[block].copy()
            outside[:, block] = 0
            rest = target[block] - outside @ factor
            rows, inside = factor[block], coupling[block, block]
            for row in range(len(rows)):
                np.maximum(rest[row] - inside[row] @ rows, 0, out=rows[row])
    return factor
