"""Single steps, mostly on 64 bytes at once, that numba does not compile well by itself.

Each is written here as a plain function, which defines what it does and is what runs when kernels
are not compiled. Compiled kernels get the version in `instructions` instead. Arrays must be
contiguous, and byte arrays must go on for 64 bytes after the last position used. Only
`NUMBA_BOUNDSCHECK=1` checks that.
"""

import numpy as np
from numpy.typing import NDArray

PADDING = b"\n" * 64
"""Append this to a text, so that the steps here can read past its end."""
WIDTH = 64
"""The number of bytes in a cache line, and of columns in the matrices here."""

Index = int | np.int64

_STEPS = np.arange(WIDTH)


def load_word(data: NDArray[np.uint8], position: Index) -> np.uint64:
    """Return the eight bytes from `position` as one integer."""
    return data[position + _STEPS[:8]].view(np.uint64)[0]


def bit_count(bits: int) -> int:
    """Return how many bits of a 64-bit integer are set."""
    return (int(bits) % 2**64).bit_count()


def lowest_bit(bits: int) -> int:
    """Return the index of the lowest bit that is set, or 64 if none is."""
    return next((number for number in range(64) if bits >> number & 1), 64)


def places_of(data: NDArray[np.uint8], position: Index, byte: int) -> int:
    """Return a 64-bit mask in which bit `i` is set if `data[position + i]` equals `byte`."""
    return np.packbits(data[position + _STEPS] == byte, bitorder="little").view(np.int64)[0]


def common_prefix(left: NDArray, start: Index, right: NDArray, right_start: Index) -> int:
    """Return the number of bytes, up to 64, for which two arrays agree from these starts."""
    differences = np.flatnonzero(left[start + _STEPS] != right[right_start + _STEPS])
    return int(differences[0]) if len(differences) else WIDTH


def copy_bytes(source: NDArray, start: Index, target: NDArray, target_start: Index) -> None:
    """Copy the 64 bytes from `source[start]` onwards to `target[target_start]` onwards."""
    target[target_start + _STEPS] = source[start + _STEPS]


def best_column(weights: NDArray[np.int8], rows: tuple[int, ...]) -> int:
    """Add up these rows of `WIDTH` weights, and return the first column with the greatest sum."""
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
    """Add `factors[i] * matrix[rows[i]]` to `sums[row]`, for each `i` from `start` to `stop`.

    This is one row of a sparse matrix times a dense one. `sums` and `matrix` have `WIDTH` columns.
    """
    sums[row] += factors[start:stop] @ matrix[rows[start:stop]]


def prefetch(array: NDArray, rows: int | tuple[int, ...]) -> None:
    """Ask the processor to start loading these rows or elements into its cache.

    This does not wait for them, and they may lie outside the array.
    """


def borrowed(array: NDArray) -> NDArray:
    """Return a view of a kernel's argument that is not reference-counted.

    When a kernel passes arrays to steps that branch, numba otherwise counts references at every
    token, with slow atomic instructions. The view must not outlive the call of the kernel.
    """
    return array
