"""Products of the core with thin matrices, where a reduction spends nearly all its time."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import WIDTH, add_multiples
from aanspark.base.threads import each, pieces

_BAND, _TILE, _ROWS = 800, 128, 1500
_SMALLEST = 4_000_000
_FULLEST = 0.5
_MOST_CELLS = 200_000_000  # Each takes 10 bytes.


class Cells(NamedTuple):
    """Of a sparse matrix, tile by tile. It may be all one tile."""

    offsets: np.ndarray
    """Where each row's cells start."""
    columns: np.ndarray
    """Within the tile, unsigned."""
    values: np.ndarray


class Panels:
    """A thin matrix in float32, cut into columns as wide as the processor's registers hold."""

    def __init__(self, thin: np.ndarray) -> None:
        self._columns = [slice(start, start + WIDTH) for start in range(0, thin.shape[1], WIDTH)]
        self._panels, self.width = aligned((len(self._columns), len(thin), WIDTH)), thin.shape[1]
        for panel, own in zip(self._panels, self._columns, strict=True):
            panel[:, : thin[:, own].shape[1]] = thin[:, own]

    def after(self, cells: Cells, height: int) -> np.ndarray:
        """The product of a sparse matrix of so many rows with this one."""
        sums = aligned((len(self._columns), height, WIDTH))
        _add_tiles(*cells, _TILE, self._panels, sums)
        return np.hstack(list(sums))[:, : self.width]


class Tiled:
    """A sparse float32 matrix, cut into bands of rows, and those into tiles.

    What one tile meets of a thin matrix stays in the processor's nearest cache, which makes the
    product several times as fast as a dense one, or as SciPy's sparse one.
    """

    def __init__(self, matrix: np.ndarray) -> None:
        self.shape, self._rows = matrix.shape, pieces(len(matrix), _BAND)
        self._bands = each(lambda rows: _band(matrix[rows]), self._rows)

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        if thin.ndim != 2 or len(thin) != self.shape[1]:
            raise ValueError(f"expected {self.shape[1]} rows, got shape {thin.shape}")
        panels, product = Panels(thin), np.empty((self.shape[0], thin.shape[1]), np.float32)

        def fill(band: int) -> None:
            into = product[self._rows[band]]
            into[:] = panels.after(self._bands[band], len(into))

        each(fill, range(len(self._bands)))
        return product


def _band(rows: np.ndarray) -> Cells:
    starts = range(0, rows.shape[1], _TILE)
    tiles = np.zeros((len(starts), len(rows), _TILE), rows.dtype)
    for tile, start in zip(tiles, starts, strict=True):  # Each is turned within the cache.
        tile[:, : rows.shape[1] - start] = rows[:, start : start + _TILE]
    tiles = tiles.ravel()
    cells = np.flatnonzero(tiles != 0)
    offsets = np.searchsorted(cells, np.arange(0, len(tiles) + 1, _TILE))
    return Cells(offsets, (cells % _TILE).astype(np.uint8), tiles[cells])


def aligned(shape: tuple[int, ...]) -> np.ndarray:
    """Zeros that start on a cache line, so that no load spans two."""
    room = np.zeros(math.prod(shape) + 16, np.float32)
    return room[-room.ctypes.data // 4 % 16 :][: math.prod(shape)].reshape(shape)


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
def _add_tiles(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    width: int,
    panels: np.ndarray,
    sums: np.ndarray,
) -> None:
    height = sums.shape[1]
    for tile in range((len(offsets) - 1) // height):
        for panel in range(len(panels)):
            met, into = panels[panel, tile * width :], sums[panel]
            for row in range(height):
                at = tile * height + row
                add_multiples(into, row, met, columns, values, offsets[at], offsets[at + 1])
