"""Products of the core with thin matrices, where a reduction spends nearly all its time."""

from dataclasses import dataclass

import numpy as np

from aanspark.kernels.compiling import kernel
from aanspark.threads import each, pieces

_TILE, _ROWS = 512, 1500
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
        tiles = (matrix[:, start : start + _TILE] for start in range(0, matrix.shape[1], _TILE))
        self._strips = each(_strip, tiles)

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        if thin.ndim != 2 or len(thin) != self.shape[1]:
            raise ValueError(f"expected {self.shape[1]} rows, got shape {thin.shape}")
        thin = np.ascontiguousarray(thin, np.float32)
        product = np.zeros((self.shape[0], thin.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            for place, strip in enumerate(self._strips):
                _add_strip(*strip, thin[place * _TILE :], product, rows.start, rows.stop)

        each(fill, pieces(len(product), _ROWS))
        return product


def _strip(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    strip = np.ascontiguousarray(columns)
    cells, width = np.flatnonzero(strip != 0), strip.shape[1]
    offsets = np.searchsorted(cells, np.arange(len(strip) + 1) * width)
    return offsets, (cells % width).astype(np.uint16), strip.ravel()[cells]


def times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right`, shared out along whichever of its three dimensions is the longest."""
    (height, inner), width = left.shape, right.shape[1]
    if inner > max(height, width):
        return np.sum(each(lambda at: left[:, at] @ right[at], pieces(inner, _ROWS)), axis=0)
    product = np.empty((height, width), np.result_type(left, right))
    if height >= width:
        each(lambda at: np.matmul(left[at], right, out=product[at]), pieces(height, _ROWS))
    else:
        each(lambda at: np.matmul(left, right[:, at], out=product[:, at]), pieces(width, _ROWS))
    return product


@dataclass(frozen=True)
class Dense:
    matrix: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        return times(self.matrix, thin)


@dataclass(frozen=True)
class LowRank:
    """The product of two thin matrices, which is never formed."""

    left: np.ndarray
    right: np.ndarray

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        return times(self.left, times(self.right, thin))


Operand = Dense | Tiled | LowRank


def operands(matrix: np.ndarray, rank: int) -> tuple[Operand, Operand]:
    """The matrix to reduce to `rank`, and its transpose, in whichever form multiplies faster."""
    if not 1 <= rank <= min(matrix.shape):
        raise ValueError(f"expected from 1 to {min(matrix.shape)} dimensions, got {rank}")
    large = matrix.size >= _SMALLEST and matrix.dtype == np.float32
    if large and np.count_nonzero(matrix != 0) <= min(_FULLEST * matrix.size, _MOST_CELLS):
        return Tiled(matrix), Tiled(matrix.T)
    return Dense(matrix), Dense(matrix.T)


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
