"""Fast products of the core with thin matrices, where a reduction spends nearly all its time.

A *thin* matrix is a dense one with few columns, such as one for each dimension of the space.
`operands` wraps the core as `Dense` or `Tiled`, and either is then multiplied with `@`.

The sparse product uses cache blocking. The matrices are cut up as follows:

- A *band* is up to `_BAND` rows of the sparse matrix. It is the work of one thread.
- A *tile* is `_TILE` columns of a band.
- A *panel* is `WIDTH` columns of the thin matrix, as many as the processor's registers hold.

One tile needs only `_TILE` rows of one panel, and those fit in the level 1 cache.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import WIDTH, add_multiples
from aanspark.base.threads import each, pieces

_BAND = 800
_TILE = 128
"""At most 256, because a column within a tile is stored in one byte."""
_ROWS = 1500
"""The most rows or columns of a dense product that one thread takes at a time."""

# A matrix is tiled only if it is large, sparse, and not so large that the tiles fill the memory.
_MIN_TILED_SIZE = 4_000_000
_MAX_TILED_DENSITY = 0.5
_MAX_TILED_NONZEROS = 200_000_000  # Each takes 10 bytes: 5 in the matrix, 5 in its transpose.


class Cells(NamedTuple):
    """The non-zero cells of a sparse matrix, in compressed sparse row (CSR) form, tile by tile.

    All rows of the first tile come first, then all rows of the second, and so on. A single tile may
    have any width, so an ordinary CSR matrix is also valid.

    Attributes:
        offsets: Where the cells of each row of each tile start, and at last where they all end.
        columns: Each cell's column within its tile, as an unsigned integer.
        values: Each cell's value, in float32.

    >>> cells = Cells(np.array([0, 1, 1]), np.uint32([1]), np.float32([5]))  # [[0, 5], [0, 0]]
    >>> np.diff(cells.offsets).tolist()  # The number of cells in each row.
    [1, 0]
    """

    offsets: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class Panels:
    """A copy of the matrix `thin` in float32, cut into panels. Zeros fill up the last one.

    >>> cells = Cells(np.array([0, 1, 1]), np.uint32([1]), np.float32([5]))  # [[0, 5], [0, 0]]
    >>> Panels(np.array([[1, 2], [3, 4]])).after(cells, height=2).tolist()
    [[15.0, 20.0], [0.0, 0.0]]
    """

    def __init__(self, thin: np.ndarray) -> None:
        self._columns = [slice(start, start + WIDTH) for start in range(0, thin.shape[1], WIDTH)]
        self._panels, self.width = aligned((len(self._columns), len(thin), WIDTH)), thin.shape[1]
        for panel, columns in zip(self._panels, self._columns, strict=True):
            panel[:, : thin[:, columns].shape[1]] = thin[:, columns]

    def after(self, cells: Cells, height: int) -> np.ndarray:
        """Return `sparse @ thin`, where the sparse matrix has these `cells` and `height` rows."""
        sums = aligned((len(self._columns), height, WIDTH))
        _add_tiles(*cells, _TILE, self._panels, sums)
        return np.hstack(list(sums))[:, : self.width]


class Tiled:
    """A sparse copy of the dense float32 `matrix`, cut into bands and tiles.

    Its product with a thin matrix is several times as fast as a dense product or SciPy's sparse
    one, because the part of the thin matrix that is in use stays in the level 1 cache.

    >>> (Tiled(np.float32([[0, 5], [1, 0]])) @ np.array([[1, 2], [3, 4]])).tolist()
    [[15.0, 20.0], [1.0, 2.0]]
    """

    def __init__(self, matrix: np.ndarray) -> None:
        self.shape, self._rows = matrix.shape, pieces(len(matrix), _BAND)
        self._bands = each(lambda rows: _tiled_band(matrix[rows]), self._rows)

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        if thin.ndim != 2 or len(thin) != self.shape[1]:
            raise ValueError(f"expected {self.shape[1]} rows, got shape {thin.shape}")
        panels, product = Panels(thin), np.empty((self.shape[0], thin.shape[1]), np.float32)

        def fill(band: int) -> None:
            band_product = product[self._rows[band]]
            band_product[:] = panels.after(self._bands[band], len(band_product))

        each(fill, range(len(self._bands)))
        return product


def _tiled_band(rows: np.ndarray) -> Cells:
    """Return the non-zero cells of some dense rows, tile by tile."""
    starts = range(0, rows.shape[1], _TILE)
    tiles = np.zeros((len(starts), len(rows), _TILE), rows.dtype)
    # Copying tile by tile keeps the work in the cache, even if `rows` is a transposed view.
    for tile, start in zip(tiles, starts, strict=True):
        tile[:, : rows.shape[1] - start] = rows[:, start : start + _TILE]
    tiles = tiles.ravel()
    cells = np.flatnonzero(tiles != 0)
    offsets = np.searchsorted(cells, np.arange(0, len(tiles) + 1, _TILE))
    return Cells(offsets, (cells % _TILE).astype(np.uint8), tiles[cells])


def aligned(shape: tuple[int, ...]) -> np.ndarray:
    """Return float32 zeros of this `shape` that start on a 64-byte cache line.

    The processor's vector loads then never span two lines.

    >>> aligned((3, 64)).ctypes.data % 64
    0
    """
    size = math.prod(shape)
    buffer = np.zeros(size + 16, np.float32)  # A line holds 16 numbers of 4 bytes.
    start = -buffer.ctypes.data // 4 % 16
    return buffer[start : start + size].reshape(shape)


def times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the dense product `left @ right`, computed on several threads.

    The longest of the product's three dimensions is cut into pieces. The pieces do not depend on
    the number of cores, so neither does the rounding.

    >>> times(np.array([[1, 2]]), np.array([[3], [4]])).tolist()
    [[11]]
    """
    (height, inner), width = left.shape, right.shape[1]
    if inner > max(height, width):
        return np.sum(each(lambda part: left[:, part] @ right[part], pieces(inner, _ROWS)), axis=0)
    product = np.empty((height, width), np.result_type(left, right))
    if height >= width:
        each(lambda part: np.matmul(left[part], right, out=product[part]), pieces(height, _ROWS))
    else:
        each(
            lambda part: np.matmul(left, right[:, part], out=product[:, part]), pieces(width, _ROWS)
        )
    return product


@dataclass(frozen=True)
class Dense:
    """A dense `matrix` whose products are computed by `times`.

    >>> (Dense(np.array([[1, 2]])) @ np.array([[3], [4]])).tolist()
    [[11]]
    """

    matrix: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        return times(self.matrix, thin)


@dataclass(frozen=True)
class LowRank:
    """The matrix `left @ right`, kept as its two factors, which are faster to multiply by.

    >>> (LowRank(np.array([[1], [2]]), np.array([[1, 1]])) @ np.array([[3], [4]])).tolist()
    [[7], [14]]
    """

    left: np.ndarray
    right: np.ndarray

    def __matmul__(self, thin: np.ndarray) -> np.ndarray:
        return times(self.left, times(self.right, thin))


Operand = Dense | Tiled | LowRank


def operands(matrix: np.ndarray, rank: int) -> tuple[Operand, Operand]:
    """Return a matrix and its transpose, each in whichever form multiplies faster.

    Args:
        matrix: The dense matrix that is to be reduced.
        rank: The number of dimensions wanted. It is only checked against the matrix's shape.

    >>> matrix, transposed = operands(np.ones((3, 2)), rank=2)
    >>> type(matrix).__name__, transposed.shape
    ('Dense', (2, 3))
    """
    if not 1 <= rank <= min(matrix.shape):
        raise ValueError(f"expected from 1 to {min(matrix.shape)} dimensions, got {rank}")
    large = matrix.size >= _MIN_TILED_SIZE and matrix.dtype == np.float32
    if large and np.count_nonzero(matrix != 0) <= min(
        _MAX_TILED_DENSITY * matrix.size, _MAX_TILED_NONZEROS
    ):
        return Tiled(matrix), Tiled(matrix.T)
    return Dense(matrix), Dense(matrix.T)


@kernel
def _add_tiles(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    tile_width: int,
    panels: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the product of a sparse matrix and a thin one to `sums`.

    The first three arguments are the fields of `Cells`. `panels` and `sums` are both indexed by
    panel, row, and column within the panel.
    """
    height = sums.shape[1]
    for tile in range((len(offsets) - 1) // height):
        for panel in range(len(panels)):
            panel_rows, panel_sums = panels[panel, tile * tile_width :], sums[panel]
            for row in range(height):
                tile_row = tile * height + row
                add_multiples(
                    panel_sums,
                    row,
                    panel_rows,
                    columns,
                    values,
                    offsets[tile_row],
                    offsets[tile_row + 1],
                )
