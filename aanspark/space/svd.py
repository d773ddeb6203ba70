"""The leading singular vectors, by block Lanczos iteration."""

from typing import Any

import numpy as np
import scipy.linalg

from aanspark.space.products import times

_BLOCK = 64
_FIRST_CHECK = 4
_TOLERANCE = 1e-4


def truncated_svd(
    matrix: Any,
    transposed: Any,
    rank: int,
    *,
    depth: int = 8,
    seed: int | np.random.Generator | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U', the singular values and V': `rank` of each, or as many as the matrix has.

    The operands may be dense, sparse or `Tiled`. The search stops at convergence, or at a basis of
    `depth` times the rank. Without a seed it starts from sums of the matrix's own rows.
    """
    height, width = matrix.shape
    size = depth * -(-rank // _BLOCK) * _BLOCK
    if width <= size:
        basis = np.eye(width, dtype=np.float32)
        if rank < width:
            gram = (transposed @ (image := matrix @ basis)).astype(np.float64)
            basis = _leading(gram, rank)[1].astype(image.dtype)
    else:
        if seed is None:
            mix = np.eye(_BLOCK, dtype=np.float32)[np.arange(height) % _BLOCK]
        else:
            mix = np.random.default_rng(seed).standard_normal((height, _BLOCK), np.float32)
        basis = _lanczos(matrix, transposed, transposed @ mix, min(rank, height), size)
    left, values, turn = scipy.linalg.svd(matrix @ basis, full_matrices=False)
    right = turn @ basis.T
    # A pair of vectors may have either sign, and `mult` and `lin` can tell which.
    signs = np.where(np.vecdot(right * right, right) < 0, -1, 1).astype(right.dtype)[:, None]
    return signs * left.T, values, signs * right


def _lanczos(matrix: Any, transposed: Any, block: np.ndarray, rank: int, size: int) -> np.ndarray:
    """The right singular vectors, as columns."""
    blocks, shape, random = -(-rank // _BLOCK), block.shape, np.random.default_rng(0)
    basis, gram = np.zeros((size, shape[0]), block.dtype), np.zeros((size, size))
    rounding, scale = np.finfo(block.dtype).eps, np.abs(block).max()
    for step, start in enumerate(range(0, size, _BLOCK), 1):
        end = start + _BLOCK
        # Noise at the level of rounding leads on when the matrix has no direction left.
        block += (rounding * scale or 1) * random.standard_normal(shape, np.float32)
        basis[start:end] = _orthonormal(block, basis[:start]).T
        block = transposed @ (matrix @ basis[start:end].T)
        scale, overlap = np.abs(block).max(), times(basis[:end], block)
        gram[:end, start:end] = overlap
        block -= times(basis[:end].T, overlap)
        if end == size or (step >= _FIRST_CHECK * blocks and step % -(-blocks // 2) == 0):
            squares, mixes = _leading(gram[:end, :end], rank)
            residuals = np.linalg.norm(block @ mixes[start:].astype(block.dtype), axis=0)
            if (residuals <= _TOLERANCE * squares + rounding * squares.max()).all():
                break
    return times(basis[:end].T, mixes.astype(basis.dtype))


def _orthonormal(block: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Columns at right angles to each other and to the rows of `basis`."""
    for _ in range(3):
        length = np.linalg.norm(block, axis=0).max()
        block = block - times(basis.T, times(basis, block))
        block, triangle = scipy.linalg.qr(block, mode="economic")
        if np.abs(np.diag(triangle)).min() > length / 100:  # Else rounding was magnified.
            break
    return block


def _leading(gram: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues and vectors, from the upper triangle."""
    return scipy.linalg.eigh(gram, lower=False, subset_by_index=(len(gram) - rank, len(gram) - 1))
