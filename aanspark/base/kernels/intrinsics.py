"""Steps that numba does not compile well by itself.

Each is a plain function, which says what it does and runs where kernels are not compiled. In
compiled ones, `instructions` stand in its place. Arrays must be contiguous, and bytes must go on
for 64 after the last position used. Only `NUMBA_BOUNDSCHECK=1` checks that.
"""

import numpy as np
from numpy.typing import NDArray

PADDING = b"\n" * 64
WIDTH = 64
"""Bytes in a cache line, and the columns of the matrices here."""

Index = int | np.int64

_STEPS = np.arange(WIDTH)


def load_word(data: NDArray[np.uint8], position: Index) -> np.uint64:
    """The eight bytes from `position`, as one integer."""
    return data[position + _STEPS[:8]].view(np.uint64)[0]


def bit_count(bits: int) -> int:
    return (int(bits) % 2**64).bit_count()


def lowest_bit(bits: int) -> int:
    """The number of the lowest bit that is set, or 64."""
    return next((number for number in range(64) if bits >> number & 1), 64)


def places_of(data: NDArray[np.uint8], position: Index, byte: int) -> int:
    """A bit for each of the 64 bytes from `position`, set where it equals `byte`."""
    return np.packbits(data[position + _STEPS] == byte, bitorder="little").view(np.int64)[0]


def common_prefix(left: NDArray, start: Index, right: NDArray, right_start: Index) -> int:
    """For how many bytes, up to 64, the two are the same."""
    return [*(left[start + _STEPS] == right[right_start + _STEPS]), False].index(False)


def copy_bytes(source: NDArray, start: Index, target: NDArray, target_start: Index) -> None:
    """Copy 64 bytes."""
    target[target_start + _STEPS] = source[start + _STEPS]


def best_column(weights: NDArray[np.int8], rows: tuple[int, ...]) -> int:
    """The first of the `WIDTH` columns with the greatest sum over these rows."""
    return weights[list(rows)].sum(axis=0).argmax()


def add_multiples(
    sums: NDArray[np.float32],
    row: Index,
    matrix: NDArray[np.float32],
    rows: NDArray[np.unsignedinteger],
    factors: NDArray[np.float32],
    start: Index,
    stop: Index,
) -> None:
    """Add some of the `rows` of a matrix, times their `factors`, to a row. All are `WIDTH` wide."""
    sums[row] += factors[start:stop] @ matrix[rows[start:stop]]


def prefetch(array: NDArray, rows: int | tuple[int, ...]) -> None:
    """Start to bring rows or elements into the cache, without waiting. They need not exist."""


def borrowed(array: NDArray) -> NDArray:
    """A kernel's argument as a view that is not reference-counted.

    Where a kernel hands arrays to steps that branch, numba otherwise counts references at every
    token, with slow atomic instructions.
    """
    return array
