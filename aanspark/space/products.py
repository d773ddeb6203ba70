"""Products of the core with thin matrices, where a reduction spends nearly all its time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_info

from aanspark.kernels.compiling import kernel

_TILE = 512
_SMALLEST = 4_000_000
_FULLEST = 0.5
_MOST_CELLS = 200_000_000  # Each takes 12 bytes.


class Tiled:
    """A sparse float32 matrix, cut into strips of columns.

    The rows of a thin matrix that one strip meets stay in the processor's cache, which makes the
    product several times as fast as a dense one, or as SciPy's sparse one.
    """

    def __init__(self, matrix: np.ndarray) -> None:
        self.shape = matrix.shape
        self._strips = []
        for start in range(0, matrix.shape[1], _TILE):
            strip = np.ascontiguousarray(matrix[:, start : start + _TILE])
            cells, width = np.flatnonzero(strip != 0), strip.shape[1]
            offsets = np.searchsorted(cells, np.arange(len(strip) + 1) * width)
            self._strips.append((offsets, (cells % width).astype(np.uint16), strip.ravel()[cells]))
        # One setting, such as OMP_NUM_THREADS, then governs these threads and NumPy's alike.
        pools = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
        self._threads = min(pools, default=1)

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        if thin.ndim != 2 or len(thin) != self.shape[1]:
            raise ValueError(f"expected {self.shape[1]} rows, got shape {thin.shape}")
        thin = np.ascontiguousarray(thin, np.float32)
        product = np.zeros((self.shape[0], thin.shape[1]), np.float32)

        def fill(rows: tuple[int, int]) -> None:
            for place, strip in enumerate(self._strips):
                _add_strip(*strip, thin[place * _TILE :], product, *rows)

        # Each row is summed by one thread, in one order, so the result is the same for any number.
        bounds = np.linspace(0, len(product), 2 * self._threads + 1).astype(int).tolist()
        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(fill, pairwise(bounds)))
        return product


@dataclass(frozen=True)
class LowRank:
    """The product of two thin matrices, which is never formed."""

    left: np.ndarray
    right: np.ndarray

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        return self.left @ (self.right @ thin)


Operand = np.ndarray | Tiled | LowRank


def operands(matrix: np.ndarray, rank: int) -> tuple[Operand, Operand]:
    """The matrix to reduce to `rank`, and its transpose, in whichever form multiplies faster."""
    if not 1 <= rank <= min(matrix.shape):
        raise ValueError(f"expected from 1 to {min(matrix.shape)} dimensions, got {rank}")
    large = matrix.size >= _SMALLEST and matrix.dtype == np.float32
    if large and np.count_nonzero(matrix != 0) <= min(_FULLEST * matrix.size, _MOST_CELLS):
        return Tiled(matrix), Tiled(matrix.T)
    return matrix, matrix.T


@kernel
def _add_strip(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    thin: np.ndarray,
    product: np.ndarray,
    first: int,
    end: int,
) -> None:
    for row in range(first, end):
        sums, cell, stop = product[row], offsets[row], offsets[row + 1]
        # Four cells a pass, so that the sums are loaded and stored a quarter as often.
        while cell + 4 <= stop:
            a, b, c, d = values[cell], values[cell + 1], values[cell + 2], values[cell + 3]
            i, j, k, m = columns[cell], columns[cell + 1], columns[cell + 2], columns[cell + 3]
            for x in range(len(sums)):
                sums[x] += (a * thin[i, x] + b * thin[j, x]) + (c * thin[k, x] + d * thin[m, x])
            cell += 4
        for last in range(cell, stop):
            a, i = values[last], columns[last]
            for x in range(len(sums)):
                sums[x] += a * thin[i, x]
