"""Between Arrow's arrays and numpy's or Python's values.

Arrow imports pandas, if it is installed, whenever it converts a Python value. That takes longer
than most queries do, so values cross over as buffers here.
"""

from collections.abc import Callable, Collection
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Positions = NDArray[np.int64]
Flags = NDArray[np.bool_]
Column: TypeAlias = pa.Array | pa.ChunkedArray

_AT_ONCE = 1 << 16


def numbers(column: Column) -> np.ndarray:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    arrays = [np.from_dlpack(chunk) for chunk in chunks if len(chunk)]
    return np.concatenate(arrays or [np.empty(0, np.int64)]) if len(arrays) != 1 else arrays[0]


def flags(mask: Column) -> Flags:
    return numbers(mask.cast(pa.int8())).astype(bool)


def taken(values: pa.Table | Column, rows: np.ndarray) -> pa.Table | Column:
    buffer = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return values.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer]))


def looked_up(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[places]`, where -1 is the last. numpy would first copy all places to 64 bits."""
    found = np.empty(len(places), values.dtype)
    for start in range(0, len(places), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        values.take(places[part], out=found[part], mode="wrap")
    return found


def strings(values: Collection[str]) -> pa.Array:
    encoded = [value.encode(errors="replace") for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def among(column: Column, values: Collection[str]) -> Column:
    return pc.is_in(column, strings(values))


def index_of(values: NDArray | Column, known: NDArray | Column) -> NDArray[np.int32]:
    """Where each value stands in `known`, or -1."""
    return pc.index_in(values, pa.array(known)).fill_null(-1).to_numpy()


def spans(texts: Column) -> tuple[Bytes, Positions, Positions]:
    """The bytes of Arrow strings, which may not be null, and where each starts and ends."""
    array = texts.cast(pa.large_binary())
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1]
    used = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    used.flags.writeable = False  # numba would compile a kernel again for a writable array.
    bounds = bounds - bounds[0]
    return used, bounds[:-1], bounds[1:]


def rows_holding(texts: pa.Array, wanted: Callable[[Bytes], Flags]) -> Positions:
    """The strings that hold a rare byte. One pass over all bytes is faster than one for each."""
    data, _, ends = spans(texts)
    return np.unique(np.searchsorted(ends, np.flatnonzero(wanted(data)), "right"))


def replaced(values: pa.Array, rows: Positions, others: pa.Array) -> pa.Array:
    if not len(rows):
        return values
    order = np.arange(len(values))
    order[rows] = len(values) + np.arange(len(rows))
    return taken(pa.concat_arrays([values, others]), order)
