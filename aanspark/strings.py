"""Strings to integers, once for each distinct string and with no Python object for any."""

from typing import Any

import numpy as np
import pyarrow as pa
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from aanspark.compiled import inlined, kernel

Bytes = NDArray[np.uint8]
Positions = NDArray[np.int64]

_ID_BITS = np.uint64(0xFFFFFFFF)
_LOOK_AHEAD = 256


@intrinsic
def load_word(_typing: Any, data: Any, position: Any) -> Any:
    """Eight bytes from any position of a byte array, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        address = builder.gep(array.data, [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@inlined
def mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64: a bijection in which every bit affects every other."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inlined
def word_at(data: Bytes, start: int, end: int) -> np.uint64:
    """Up to eight bytes of `data[start:end]`, padded with zeros."""
    size = min(end - start, 8)
    word = np.uint64(0)
    if start + 8 <= len(data):
        word = load_word(data, start) & (~np.uint64(0) >> np.uint64(64 - 8 * size))
    else:
        for i in range(size):
            word |= np.uint64(data[start + i]) << np.uint64(8 * i)
    return word


@inlined
def hash_bytes(data: Bytes, start: int, end: int, seed: np.uint64) -> np.uint64:
    value = seed + np.uint64(end - start) * np.uint64(0x9E3779B97F4A7C15)
    for position in range(start, end, 8):
        value = mix(value ^ word_at(data, position, end))
    return value


@inlined
def same_bytes(left: Bytes, left_start: int, right: Bytes, right_start: int, size: int) -> bool:
    difference = np.uint64(0)
    for i in range(0, size, 8):
        ours = word_at(left, left_start + i, left_start + size)
        difference |= ours ^ word_at(right, right_start + i, right_start + size)
    return bool(difference == 0)


def spans(strings: pa.Array | pa.ChunkedArray) -> tuple[Bytes, Positions, Positions]:
    """The bytes of Arrow strings, which may not be null, and where each starts and ends."""
    array = strings.cast(pa.large_binary())
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1].copy()
    return _read_only(np.frombuffer(data or b"", np.uint8)), bounds[:-1], bounds[1:]


def _read_only(data: Bytes) -> Bytes:
    """numba compiles a kernel once for writable arrays and again for others."""
    view = data.view()
    view.flags.writeable = False
    return view


def hashes(strings: pa.Array | pa.ChunkedArray, seed: int = 0) -> NDArray[np.uint64]:
    """A hash of each string that is the same in every process."""
    return _hash_spans(*spans(strings), np.uint64(seed))


@kernel
def _hash_spans(
    data: Bytes, starts: Positions, ends: Positions, seed: np.uint64
) -> NDArray[np.uint64]:
    result = np.empty(len(starts), np.uint64)
    for i in range(len(starts)):
        result[i] = hash_bytes(data, starts[i], ends[i], seed)
    return result


class StringTable:
    """Numbers byte strings from 0 in order of first appearance. Exact: it compares the bytes."""

    def __init__(self) -> None:
        self._slots = np.zeros(1 << 12, np.uint64)  # 32 bits of hash, then the id plus one
        self._bounds = np.zeros(len(self._slots) // 2 + 1, np.int64)
        self._heap = np.zeros(1 << 15, np.uint8)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, strings: pa.Array | pa.ChunkedArray) -> NDArray[np.int32]:
        return self.add_spans(*spans(strings))

    def add_spans(self, data: Bytes, starts: Positions, ends: Positions) -> NDArray[np.int32]:
        """The id of each `data[start:end]`."""
        ids = np.empty(len(starts), np.int32)
        data, done = _read_only(data), 0
        while True:
            done, self._size = _intern(
                self._slots, self._bounds, self._heap, self._size, data, starts, ends, ids, done
            )
            if done == len(ids):
                return ids
            self._grow(int(ends[done] - starts[done]))

    def strings(self, start: int = 0) -> pa.Array:
        """The strings from id `start` on, as large binary. Cast them to check and get text."""
        buffers = [None, pa.py_buffer(self._bounds), pa.py_buffer(self._heap)]
        return pa.Array.from_buffers(pa.large_binary(), self._size, buffers).slice(start)

    def _grow(self, next_size: int) -> None:
        if self._bounds[self._size] + next_size > len(self._heap):
            self._heap = np.pad(self._heap, (0, len(self._heap) + next_size))
        else:
            self._slots = _doubled(self._slots)
            self._bounds = np.pad(self._bounds, (0, len(self._bounds) - 1))


@kernel
def _doubled(slots: NDArray[np.uint64]) -> NDArray[np.uint64]:
    larger = np.zeros(2 * len(slots), np.uint64)
    mask = len(larger) - 1
    for entry in slots:
        if entry:
            slot = np.int64(entry >> np.uint64(32)) & mask
            while larger[slot]:
                slot = (slot + 1) & mask
            larger[slot] = entry
    return larger


@kernel
def _intern(
    slots: NDArray[np.uint64],
    bounds: Positions,
    heap: Bytes,
    size: int,
    data: Bytes,
    starts: Positions,
    ends: Positions,
    ids: NDArray[np.int32],
    first: int,
) -> tuple[int, int]:
    """Fill `ids` from `first` until done or out of room. Returns how far it got, and the size."""
    mask = len(slots) - 1
    marks = np.empty(_LOOK_AHEAD, np.uint64)
    entries = np.empty(_LOOK_AHEAD, np.uint64)
    for block in range(first, len(starts), _LOOK_AHEAD):
        count = min(_LOOK_AHEAD, len(starts) - block)
        # Fetching a block's slots first lets their cache misses overlap.
        for j in range(count):
            value = hash_bytes(data, starts[block + j], ends[block + j], np.uint64(0))
            marks[j] = value >> np.uint64(32)
        for j in range(count):
            entries[j] = slots[np.int64(marks[j]) & mask]
        for j in range(count):
            start, length = starts[block + j], ends[block + j] - starts[block + j]
            slot = np.int64(marks[j]) & mask
            entry = entries[j] if entries[j] else slots[slot]
            found = -1
            while entry:
                if entry >> np.uint64(32) == marks[j]:
                    known = np.int64(entry & _ID_BITS) - 1
                    if bounds[known + 1] - bounds[known] == length and same_bytes(
                        data, start, heap, bounds[known], length
                    ):
                        found = known
                        break
                slot = (slot + 1) & mask
                entry = slots[slot]
            if found < 0:
                if size + 1 == len(bounds) or bounds[size] + length > len(heap):
                    return block + j, size
                for i in range(length):
                    heap[bounds[size] + i] = data[start + i]
                bounds[size + 1] = bounds[size] + length
                slots[slot] = (marks[j] << np.uint64(32)) | np.uint64(size + 1)
                found = size
                size += 1
            ids[block + j] = found
    return len(starts), size
