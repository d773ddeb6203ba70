"""Truncated singular value decomposition (SVD), by block Lanczos iteration.

The right singular vectors of a matrix X are the eigenvectors of X'X. Multiplying a block of vectors
by X'X again and again gives a Krylov subspace, which soon holds the leading eigenvectors almost
exactly. They are then found by solving a small eigenproblem within that subspace (the Rayleigh-Ritz
method). X itself is only ever multiplied by thin matrices.
"""

import math
from typing import Any

import numpy as np
import scipy.linalg

from aanspark.space.products import times

_BLOCK = 64
"""How many vectors each step adds to the basis."""
_FIRST_CHECK = 4
"""Convergence is first tested when the basis has this many times as many vectors as are wanted."""
_TOLERANCE = 1e-4
"""An eigenvector has converged when its residual is at most this share of its eigenvalue."""


def truncated_svd(
    matrix: Any,
    transposed: Any,
    rank: int,
    *,
    depth: int = 8,
    seed: int | np.random.Generator | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the largest singular values of a matrix, with their singular vectors.

    Args:
        matrix: Anything that has `shape` and `@`, such as a dense or sparse matrix.
        transposed: Its transpose, in any of those forms.
        rank: How many values to find. A matrix with a shorter side than this gives fewer.
        depth: If the search has not converged, it stops when the basis has `depth` times `rank`
            vectors, with `rank` rounded up to whole blocks.
        seed: Seeds a random start. Without it, the search starts from sums of the matrix's rows.

    Returns:
        U', the singular values in falling order, and V'. Both matrices have a vector in each row.

    >>> matrix = np.diag([1.0, 3.0, 2.0])
    >>> u, values, v = truncated_svd(matrix, matrix.T, rank=2)
    >>> values.round(3).tolist(), v.shape
    ([3.0, 2.0], (2, 3))
    """
    height, width = matrix.shape
    max_basis = depth * math.ceil(rank / _BLOCK) * _BLOCK
    if width <= max_basis:
        # The basis could span all columns, so decompose X'X directly.
        basis = np.eye(width, dtype=np.float32)
        if rank < width:
            dense = matrix @ basis
            gram = (transposed @ dense).astype(np.float64)
            basis = _leading_eigenpairs(gram, rank)[1].astype(dense.dtype)
    else:
        if seed is None:
            row_weights = np.eye(_BLOCK, dtype=np.float32)[np.arange(height) % _BLOCK]
        else:
            row_weights = np.random.default_rng(seed).standard_normal((height, _BLOCK), np.float32)
        basis = _lanczos(matrix, transposed, transposed @ row_weights, min(rank, height), max_basis)
    # The basis spans the right singular vectors, so a thin SVD within it finishes the work.
    left, values, rotation = scipy.linalg.svd(matrix @ basis, full_matrices=False)
    right = rotation @ basis.T
    # The sign of a pair of singular vectors is arbitrary, but it affects whatever multiplies or
    # clips single components, as the multiplicative composition model does. Fix it so that the
    # cubes of the right vector have a positive sum.
    signs = np.where(np.vecdot(right * right, right) < 0, -1, 1).astype(right.dtype)[:, None]
    return signs * left.T, values, signs * right


def _lanczos(
    matrix: Any, transposed: Any, block: np.ndarray, rank: int, max_basis: int
) -> np.ndarray:
    """Return the leading `rank` right singular vectors, as columns, starting from `block`.

    `basis` gains `_BLOCK` orthonormal rows at each step. Every new block is orthogonalised against
    all earlier ones (full reorthogonalisation). `projected` is the upper triangle of X'X in that
    basis, so its eigenvectors say how to combine the basis into singular vectors.
    """
    wanted_blocks = math.ceil(rank / _BLOCK)
    first_check, check_every = _FIRST_CHECK * wanted_blocks, math.ceil(wanted_blocks / 2)
    shape, random = block.shape, np.random.default_rng(0)
    basis, projected = (
        np.zeros((max_basis, shape[0]), block.dtype),
        np.zeros((max_basis, max_basis)),
    )
    epsilon, scale = np.finfo(block.dtype).eps, np.abs(block).max()
    for step, start in enumerate(range(0, max_basis, _BLOCK), 1):
        end = start + _BLOCK
        # A matrix of low rank runs out of new directions, which leaves a block of zeros. Noise as
        # small as rounding error does no harm, and lets the basis go on growing.
        block += (epsilon * scale or 1) * random.standard_normal(shape, np.float32)
        basis[start:end] = _orthonormalise(block, basis[:start]).T
        block = transposed @ (matrix @ basis[start:end].T)
        scale, overlap = np.abs(block).max(), times(basis[:end], block)
        projected[:end, start:end] = overlap
        block -= times(basis[:end].T, overlap)
        if end == max_basis or (step >= first_check and step % check_every == 0):
            eigenvalues, eigenvectors = _leading_eigenpairs(projected[:end, :end], rank)
            # X'X leads out of the basis only from the last block, and `block` is the part that lies
            # outside. So it gives each residual without another product with X.
            residuals = np.linalg.norm(block @ eigenvectors[start:].astype(block.dtype), axis=0)
            if (residuals <= _TOLERANCE * eigenvalues + epsilon * eigenvalues.max()).all():
                break
    return times(basis[:end].T, eigenvectors.astype(basis.dtype))


def _orthonormalise(block: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Make the columns of `block` orthonormal, and orthogonal to the rows of `basis`.

    This is block Gram-Schmidt followed by QR. If a column loses over 99% of its length, scaling it
    back up magnifies its rounding error, so the step is repeated.
    """
    for _ in range(3):
        length = np.linalg.norm(block, axis=0).max()
        block = block - times(basis.T, times(basis, block))
        block, triangle = scipy.linalg.qr(block, mode="economic")
        if np.abs(np.diag(triangle)).min() > length / 100:
            break
    return block


def _leading_eigenpairs(gram: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `rank` largest eigenvalues, in rising order, and their vectors as columns.

    Only the upper triangle of the symmetric matrix `gram` is read.
    """
    return scipy.linalg.eigh(gram, lower=False, subset_by_index=(len(gram) - rank, len(gram) - 1))
