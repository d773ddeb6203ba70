"""The leading singular vectors, by randomised subspace iteration."""

import numpy as np
import scipy.linalg

from aanspark.space.products import Operand


def truncated_svd(
    matrix: Operand, transposed: Operand, rank: int, *, spare: int, rounds: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U', the singular values and V'. `spare` vectors and `rounds` make them more exact."""
    if not 1 <= rank <= min(matrix.shape):
        raise ValueError(f"expected from 1 to {min(matrix.shape)} dimensions, got {rank}")
    shape = (matrix.shape[1], min(rank + spare, *matrix.shape))
    left = _orthonormal(matrix @ np.random.default_rng(seed).standard_normal(shape, np.float32))
    for _ in range(rounds):
        left = _orthonormal(matrix @ _orthonormal(transposed @ left))
    right, values, turn = scipy.linalg.svd(transposed @ left, full_matrices=False)
    return turn[:rank] @ left.T, values[:rank], np.ascontiguousarray(right.T[:rank])


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    return scipy.linalg.qr(columns, mode="economic")[0]
