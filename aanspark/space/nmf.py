"""Non-negative matrix factorisation (NMF): find W, H >= 0 that minimise |X - W H|.

The method is hierarchical alternating least squares (HALS). A *round* updates H and then W. Each
update is one *sweep* over the components, which solves for one component exactly while the others
are held fixed. The starting point is NNDSVD (Boutsidis and Gallopoulos 2008).

A round costs two products with the whole of X, as in scikit-learn's solver. Three things make this
solver faster, as `benchmarks/nmf.py` shows:

- After a sweep, the factor is pushed further in the direction in which it has just moved. This
  extrapolation saves most of the rounds.
- The early rounds need only find the rough shape of the factors, so they use the truncated SVD of X
  in its place, which is faster to multiply by.
- A sweep works on small blocks that stay in the processor's cache.

Inside this module W is held transposed. Both factors then have one contiguous row for each
component, and one routine can sweep either.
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

_BLOCK = 75
"""How many components `_solve_rows` keeps in the level 1 cache at a time."""
_COLUMNS = 1500
"""The most columns of a factor that one thread sweeps at a time."""
_FIRST_PUSH = 0.45
"""The extrapolation at the start, as a share of a factor's last move."""
_PATIENCE = 5
"""The number of rounds over which progress is measured, to decide whether to stop."""
_ROUGH_SHARE = 0.7
"""The share of the rounds that use the truncated SVD in place of the matrix."""


@dataclass(frozen=True)
class Factors:
    """The result of `nmf`: the matrix is about `w @ h`.

    Attributes:
        w: A matrix of rows by components.
        h: A matrix of components by columns. Each row has unit length, or is zero if the component
            is not needed.
        error: The Frobenius norm of the residual, divided by that of the matrix.
        iterations: The number of rounds taken.
        converged: Whether the error had stopped falling by the last round.

    >>> factors = nmf(np.ones((4, 3)), rank=1)
    >>> factors.w.shape, factors.h.shape
    ((4, 1), (1, 3))
    """

    w: np.ndarray
    h: np.ndarray
    error: float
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
    """Factorise a non-negative matrix, in float32. It takes no seed: the start is fixed.

    Args:
        matrix: A dense matrix with no negative or missing value.
        rank: The number of components, at most the smaller side of the matrix.
        iterations: The most rounds to take.
        tolerance: Stop early once five rounds lower the error by less than this share of it.
        advance: Is called after each round with the share of the work that is done.

    >>> factors = nmf(np.array([[1, 2], [3, 6]]), rank=1)
    >>> (factors.w @ factors.h).round().tolist()
    [[1.0, 2.0], [3.0, 6.0]]
    """
    matrix = np.asarray(matrix, np.float32)
    if iterations < 1:
        raise ValueError(f"expected at least 1 iteration, got {iterations}")
    if not matrix.min() >= 0:
        raise ValueError("expected a matrix with no negative or missing value")
    matrix_norm_squared = squared_norm(matrix)
    straight, transposed = operands(matrix, rank)
    u, values, v = truncated_svd(straight, transposed, rank, depth=3)
    w, h = _nndsvd(u, values, v)
    rough_rounds = int(_ROUGH_SHARE * iterations)
    if rough_rounds:
        u *= values[:, None]
        sketch = LowRank(u.T, v), LowRank(v.T, u)
        rounds = _rounds(*sketch, w, h, matrix_norm_squared)
        for done, (new_w, new_h, _) in enumerate(islice(rounds, rough_rounds), 1):
            w, h = new_w, new_h
            advance(done / iterations)
    errors, converged = [np.inf], False
    rounds = _rounds(straight, transposed, w, h, matrix_norm_squared)
    for new_w, new_h, error in islice(rounds, iterations - rough_rounds):
        if error <= min(errors):  # Extrapolation can raise the error, so keep the best round.
            w, h = new_w, new_h
        errors.append(error)
        advance((rough_rounds + len(errors) - 1) / iterations)
        converged = min(errors[:-_PATIENCE], default=np.inf) <= min(errors) * (1 + tolerance)
        if converged:
            break
    # Give each row of H unit length, and move its scale into W.
    lengths = np.linalg.norm(h, axis=1, keepdims=True)
    w, h = np.ascontiguousarray((w * lengths).T), h * inverse(lengths)
    return Factors(w, h, min(errors), rough_rounds + len(errors) - 1, converged)


def _rounds(
    straight: Operand, transposed: Operand, w: np.ndarray, h: np.ndarray, matrix_norm_squared: float
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Yield W (transposed), H and their relative error after each round, without end.

    `straight` is the matrix X and `transposed` is X'. Each factor exists in two versions: the plain
    result of its last sweep, and the extrapolated one (`w_ahead`, `h_ahead`) from which the next
    sweep starts. W is fitted to the extrapolated H, so that is the H that is yielded.
    """
    w_ahead, h_ahead, w_gram = w, h, times(w, w.T)
    push, last_error = _FIRST_PUSH, np.inf
    while True:
        new_h, h_ahead, h_gram = _update_factor(h, h_ahead, w_gram, transposed @ w_ahead.T, push)
        product = straight @ h_ahead.T
        new_w, w_ahead, w_gram = _update_factor(w, w_ahead, h_gram, product, push)
        # |X - W H|² = |X|² - 2 <W, X H'> + <W'W, H H'>, where <,> sums the products of cells. These
        # terms are at hand, so W H is never formed.
        plain_gram = times(new_w, new_w.T)
        overlap = float(np.einsum("kn,nk->k", new_w, product).sum(dtype=np.float64))
        explained = 2 * overlap - _inner_product(h_gram, plain_gram)
        error = max(1 - explained / matrix_norm_squared, 0) ** 0.5 if matrix_norm_squared else 0.0
        yield new_w, h_ahead, error
        if error > last_error:  # Overshot: restart from the plain factors, and push less.
            w_ahead, h_ahead, w_gram, push = new_w, new_h, plain_gram, push / 1.5
        w, h, last_error = new_w, new_h, error


def _update_factor(
    last: np.ndarray, ahead: np.ndarray, gram: np.ndarray, product: np.ndarray, push: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sweep one factor and extrapolate it. Columns are independent, so threads share them.

    Args:
        last: The factor after its previous sweep.
        ahead: The extrapolation of `last`, from which this sweep starts.
        gram: The Gram matrix of the other factor (W'W when H is updated).
        product: The matrix times the other factor (X'W when H is updated).
        push: How far to extrapolate, as a share of the move from `last`.

    Returns:
        The new factor, its extrapolation, and the Gram matrix of the extrapolation.
    """
    new, pushed = np.empty((2, *last.shape), last.dtype)

    def solve(columns: slice) -> np.ndarray:
        new[:, columns] = swept = _sweep(ahead[:, columns], gram, product[columns])
        further = swept - last[:, columns]
        further *= push
        further += swept
        pushed[:, columns] = np.maximum(further, 0, out=further)
        return further @ further.T

    return new, pushed, np.sum(each(solve, pieces(last.shape[1], _COLUMNS)), axis=0)


def squared_norm(matrix: np.ndarray) -> float:
    """Return the sum of the squares of all cells of `matrix`. Rows are added up in float64.

    >>> squared_norm(np.array([[1.0, 2.0], [0.0, 2.0]]))
    9.0
    """
    return _inner_product(matrix, matrix)


def _inner_product(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.vecdot(a, b).sum(dtype=np.float64))


def _nndsvd(u: np.ndarray, values: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return starting factors by non-negative double singular value decomposition.

    `u` and `v` have a singular vector in each row. A pair of them gives one component: either the
    positive parts of both or their negative parts, whichever have the larger product of norms.
    """

    def mass(sign: int) -> np.ndarray:
        left, right = (np.linalg.norm(np.maximum(sign * x, 0), axis=1) for x in (u, v))
        return left * right

    scale = (np.where(mass(1) >= mass(-1), 1, -1) * np.sqrt(values)).astype(u.dtype)[:, None]
    return np.maximum(scale * u, 0), np.maximum(scale * v, 0)


def _sweep(factor: np.ndarray, gram: np.ndarray, product: np.ndarray) -> np.ndarray:
    """Return `factor` after one HALS sweep. `gram` and `product` are as in `_update_factor`.

    With all other rows fixed, the best non-negative row k is

        max(0, (product[:, k] - sum over j != k of gram[k, j] * factor[j]) / gram[k, k])

    The rows are solved in order, and each sees the new values of those before it.
    """
    scale = inverse(np.diag(gram))
    coefficients = -gram * scale[:, None]
    # A row does not depend on itself, so the diagonal is 0. But if the component is all zero in
    # the other factor, a 1 keeps the row as it is. Zeroing both would lose the component for good.
    np.fill_diagonal(coefficients, scale == 0)
    factor, rows = factor.copy(), np.arange(len(factor), dtype=np.uint32)
    scratch = aligned((2, len(factor), WIDTH))
    _solve_rows(factor, coefficients, rows, np.multiply(product, scale, order="C"), *scratch)
    return factor


@kernel
def _solve_rows(
    factor: np.ndarray,
    coefficients: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    panel: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Set each row k of `factor` in turn to max(0, targets[:, k] + coefficients[k] @ factor).

    Each row sees the new values of the rows before it, as in the Gauss-Seidel method. The columns
    do not depend on one another.

    The work is cut up to suit the processor. It takes `WIDTH` columns at a time, so that a row's
    sums fit in registers, and `_BLOCK` rows at a time, so that they fit in the level 1 cache.

    Args:
        factor: Components by columns. It is updated in place.
        coefficients: Components by components.
        rows: The numbers 0, 1, 2 ... of all components, as `add_multiples` needs them.
        targets: Columns by components.
        panel: Scratch space, components by `WIDTH`, for a copy of the columns in hand.
        sums: Scratch space of the same shape, for the sums that become their new values.
    """
    for first in range(0, len(targets), WIDTH):
        width = min(WIDTH, len(targets) - first)
        for column in range(width):
            for row in range(len(rows)):
                sums[row, column] = targets[np.uint64(first + column), row]
        for row in range(len(rows)):
            factor_row = factor[row, first:]
            for column in range(width):
                panel[row, column] = factor_row[column]
        for start in range(0, len(rows), _BLOCK):
            stop = min(start + _BLOCK, len(rows))
            # First add the terms of all other blocks, which stay fixed while this one is solved.
            # For the block itself, the range of rows is empty.
            for other_start in range(0, len(rows), _BLOCK):
                other_stop = (
                    min(other_start + _BLOCK, len(rows)) if other_start != start else other_start
                )
                for row in range(start, stop):
                    add_multiples(
                        sums, row, panel, rows, coefficients[row], other_start, other_stop
                    )
            # Then finish the rows one by one, since each needs the new values of those before it.
            for row in range(start, stop):
                add_multiples(sums, row, panel, rows, coefficients[row], start, stop)
                factor_row, row_sums = factor[row, first:], sums[row]
                for column in range(width):
                    factor_row[column] = max(row_sums[column], np.float32(0))
                panel_row = panel[row]
                for column in range(width):
                    panel_row[column] = factor_row[column]
