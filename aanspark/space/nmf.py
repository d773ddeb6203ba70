"""Non-negative matrix factorisation by accelerated hierarchical alternating least squares.

A round costs two products with the whole matrix, as in scikit-learn's solver. Far fewer rounds
are needed, since each factor is pushed further along its last step (extrapolation), and the rest
of a round stays in the processor's cache. The early rounds only find the rough shape of the
factors, and do so on the matrix's truncated SVD, which multiplies faster.
`benchmarks/nmf.py` shows the gain.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import WIDTH, add_multiples
from aanspark.base.threads import each, pieces
from aanspark.space.products import LowRank, Operand, aligned, operands, times
from aanspark.space.svd import truncated_svd
from aanspark.space.weighting import inverse

_BLOCK, _COLUMNS = 75, 1500
_FIRST_PUSH = 0.45
_PATIENCE = 5
_ROUGH_SHARE = 0.7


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
    iterations: int = 30,
    tolerance: float = 1e-4,
    advance: Callable[[float], None] = lambda share: None,
) -> Factors:
    """Factorise a matrix, in float32, until five rounds gain under `tolerance` of its error."""
    matrix = np.asarray(matrix, np.float32)
    if iterations < 1:
        raise ValueError(f"expected at least 1 iteration, got {iterations}")
    if not matrix.min() >= 0:
        raise ValueError("expected a matrix with no negative or missing value")
    total = squared_norm(matrix)
    straight, transposed = operands(matrix, rank)
    u, values, v = truncated_svd(straight, transposed, rank, depth=3)
    # W is held transposed, so that one routine sweeps the contiguous rows of either factor.
    w, h = _start(u, values, v)
    rough = int(_ROUGH_SHARE * iterations)
    if rough:
        u *= values[:, None]
        sketch = LowRank(u.T, v), LowRank(v.T, u)
        steps = islice(_rounds(*sketch, w, h, total), rough)
        for done, step in enumerate(steps, 1):
            w, h, _ = step
            advance(done / iterations)
    errors, converged = [np.inf], False
    for step in islice(_rounds(straight, transposed, w, h, total), iterations - rough):
        if step[2] <= min(errors):
            w, h, _ = step
        errors.append(step[2])
        advance((rough + len(errors) - 1) / iterations)
        converged = min(errors[:-_PATIENCE], default=np.inf) <= min(errors) * (1 + tolerance)
        if converged:
            break
    lengths = np.linalg.norm(h, axis=1, keepdims=True)
    w, h = np.ascontiguousarray((w * lengths).T), h * inverse(lengths)
    return Factors(w, h, min(errors), rough + len(errors) - 1, converged)


def _rounds(
    straight: Operand, transposed: Operand, w: np.ndarray, h: np.ndarray, total: float
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """W', H and the error after each round. `total` is the squared norm of the matrix."""
    w_ahead, h_ahead, w_gram = w, h, times(w, w.T)
    push, last_error = _FIRST_PUSH, np.inf
    while True:
        new_h, h_ahead, h_gram = _step(h, h_ahead, w_gram, transposed @ w_ahead.T, push)
        product = straight @ h_ahead.T
        new_w, w_ahead, w_gram = _step(w, w_ahead, h_gram, product, push)
        plain_gram = times(new_w, new_w.T)
        shared = float(np.einsum("kn,nk->k", new_w, product).sum(dtype=np.float64))
        fit = 2 * shared - _inner(h_gram, plain_gram)
        error = max(1 - fit / total, 0) ** 0.5 if total else 0.0
        yield new_w, h_ahead, error
        if error > last_error:  # The push overshot: go on from the plain step, more gently.
            w_ahead, h_ahead, w_gram, push = new_w, new_h, plain_gram, push / 1.5
        w, h, last_error = new_w, new_h, error


def _step(
    last: np.ndarray, ahead: np.ndarray, gram: np.ndarray, product: np.ndarray, push: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A factor after a sweep, then that pushed further along, and the Gram matrix of that."""
    new, pushed = np.empty((2, *last.shape), last.dtype)

    def solve(columns: slice) -> np.ndarray:
        new[:, columns] = own = _sweep(ahead[:, columns], gram, product[columns])
        further = own - last[:, columns]
        further *= push
        further += own
        pushed[:, columns] = np.maximum(further, 0, out=further)
        return further @ further.T

    return new, pushed, np.sum(each(solve, pieces(last.shape[1], _COLUMNS)), axis=0)


def squared_norm(matrix: np.ndarray) -> float:
    return _inner(matrix, matrix)


def _inner(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.vecdot(a, b).sum(dtype=np.float64))


def _start(u: np.ndarray, values: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """NNDSVD: the heavier sign of each pair of singular vectors."""

    def mass(sign: int) -> np.ndarray:
        left, right = (np.linalg.norm(np.maximum(sign * x, 0), axis=1) for x in (u, v))
        return left * right

    scale = (np.where(mass(1) >= mass(-1), 1, -1) * np.sqrt(values)).astype(u.dtype)[:, None]
    return np.maximum(scale * u, 0), np.maximum(scale * v, 0)


def _sweep(factor: np.ndarray, gram: np.ndarray, product: np.ndarray) -> np.ndarray:
    """Solve for each row in turn, the others held fixed. `product` has a column for each."""
    scale = inverse(np.diag(gram))
    pull = -gram * scale[:, None]
    # A row whose partner in the other factor is zero stays as it is. Zeroing it too would lose
    # the component for good.
    np.fill_diagonal(pull, scale == 0)
    factor, rows = factor.copy(), np.arange(len(factor), dtype=np.uint32)
    room = aligned((2, len(factor), WIDTH))
    _solve_rows(factor, pull, rows, np.multiply(product, scale, order="C"), *room)
    return factor


@kernel
def _solve_rows(
    factor: np.ndarray,
    pull: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    panel: np.ndarray,
    sums: np.ndarray,
) -> None:
    """In place. `WIDTH` columns' sums fit in registers, and a block of their rows in the nearest
    cache. So the pull of the rows outside a block comes first, and then that of those inside."""
    for first in range(0, len(targets), WIDTH):
        width = min(WIDTH, len(targets) - first)
        for column in range(width):
            for row in range(len(rows)):
                sums[row, column] = targets[np.uint64(first + column), row]
        for row in range(len(rows)):
            own = factor[row, first:]
            for column in range(width):
                panel[row, column] = own[column]
        for start in range(0, len(rows), _BLOCK):
            stop = min(start + _BLOCK, len(rows))
            for other in range(0, len(rows), _BLOCK):
                end = min(other + _BLOCK, len(rows)) if other != start else other
                for row in range(start, stop):
                    add_multiples(sums, row, panel, rows, pull[row], other, end)
            for row in range(start, stop):
                add_multiples(sums, row, panel, rows, pull[row], start, stop)
                own, total = factor[row, first:], sums[row]
                for column in range(width):
                    own[column] = max(total[column], np.float32(0))
                total = panel[row]
                for column in range(width):
                    total[column] = own[column]
