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
_LONGEST_TEXT = 2**31 - 1
"""The bytes that one array of Arrow's plain strings can hold."""


def numbers(column: Column) -> np.ndarray:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    arrays = [np.from_dlpack(chunk) for chunk in chunks if len(chunk)]
    return np.concatenate(arrays or [np.empty(0, np.int64)]) if len(arrays) != 1 else arrays[0]


def flags(mask: Column) -> Flags:
    return numbers(mask.cast(pa.int8())).astype(bool)


def taken(values: pa.Table | Column, rows: np.ndarray) -> pa.Table | Column:
    """Return these rows. Text that is too long for one array of strings gets 64-bit offsets."""
    if isinstance(values, pa.Table):
        return pa.table([taken(column, rows) for column in values.columns], values.column_names)
    if values.type == pa.string() and values.nbytes >= _LONGEST_TEXT:
        values = values.cast(pa.large_string())
    buffer = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return values.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer]))


def looked_up(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[places]`, where -1 is the last. numpy would first copy all places to 64 bits."""
    found = np.empty(len(places), values.dtype)
    for start in range(0, len(places), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        values.take(places[part], out=found[part], mode="wrap")
    return found


def sorting(keys: np.ndarray) -> Positions:
    """A stable `argsort` of integers. Where a key and its place fit in one, sorting those is
    several times as fast."""
    bits = len(keys).bit_length()
    if not len(keys) or keys.min() < 0 or int(keys.max()).bit_length() + bits > 64:
        return np.argsort(keys, kind="stable")
    both = keys.astype(np.uint64)
    both <<= bits
    both |= np.arange(len(keys), dtype=np.uint64)
    both.sort()
    both &= (1 << bits) - 1
    return both.view(np.int64)


def grouped(keys: np.ndarray) -> tuple[Positions, NDArray[np.int32]]:
    """Where each distinct key first stands, in order of key, and each key's place among those."""
    order = sorting(keys)
    ordered, is_new = keys[order], np.ones(len(keys), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    del ordered
    places = np.empty(len(keys), np.int32)
    places[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return order[is_new], places


def spanned(start: Positions, stop: Positions) -> tuple[Positions, Positions]:
    """The places from each start to its stop, after the offsets at which each span's begin."""
    offsets = np.append(0, np.cumsum(stop - start))
    return offsets, np.arange(offsets[-1]) + np.repeat(start - offsets[:-1], stop - start)


def strings(values: Collection[str]) -> pa.Array:
    encoded = [value.encode(errors="replace") for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def among(column: Column, values: Collection[str]) -> Column:
    return pc.is_in(column, strings(values))


def holds(column: pa.ChunkedArray, values: Collection[str]) -> Flags:
    """As `among`, where chunks may have dictionaries, each compared once. No row is null."""
    found = [np.empty(0, bool)]
    for chunk in column.chunks:
        if isinstance(chunk, pa.DictionaryArray):
            found.append(looked_up(flags(among(chunk.dictionary, values)), numbers(chunk.indices)))
        else:
            found.append(flags(among(chunk, values)))
    return np.concatenate(found)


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
