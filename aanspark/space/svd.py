"""The leading singular vectors, by randomised subspace iteration."""

from typing import Any

import numpy as np
import scipy.linalg


def truncated_svd(
    matrix: Any,
    transposed: Any,
    rank: int,
    *,
    spare: int,
    rounds: int,
    seed: int | np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U', the singular values and V': `rank` of each, or as many as the matrix has.

    The operands may be dense, sparse or `Tiled`. `spare` vectors and `rounds` add exactness.
    """
    shape = (matrix.shape[1], min(rank + spare, *matrix.shape))
    left = _orthonormal(matrix @ np.random.default_rng(seed).standard_normal(shape, np.float32))
    for _ in range(rounds):
        left = _orthonormal(matrix @ _orthonormal(transposed @ left))
    right, values, turn = scipy.linalg.svd(transposed @ left, full_matrices=False)
    return turn[:rank] @ left.T, values[:rank], np.ascontiguousarray(right.T[:rank])


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    return scipy.linalg.qr(columns, mode="economic")[0]
