"""Strings to integers, once for each distinct string and with no Python object for any."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.base.arrays import Bytes, Positions, spans
from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import PADDING, common_prefix, copy_bytes, load_word, prefetch
from aanspark.base.kernels.splitmix import GAMMA, stirred

_AT_ONCE, _ROWS_AT_ONCE = 128, 1 << 14
_SMALL_SLOTS = 1 << 20
_LOW_HALF = 0xFFFFFFFF
# Row n keeps the first n of 32 bytes.
_MASKS = (255 * np.tri(33, 32, -1, np.uint8)).view(np.uint64)
_stirred = inlined(stirred)


def padded_spans(strings: pa.Array | pa.ChunkedArray) -> tuple[Bytes, Positions, Positions]:
    """As `spans`, with `PADDING` after the bytes."""
    data, starts, ends = spans(strings)
    return np.frombuffer(b"".join([data.data, PADDING]), np.uint8), starts, ends


def hashes(strings: pa.Array | pa.ChunkedArray, seed: int = 0) -> NDArray[np.uint64]:
    """A hash of each string that is the same in every process."""
    return _hash_spans(*padded_spans(strings), np.uint64(seed))


@kernel
def _hash_spans(
    data: Bytes, starts: Positions, ends: Positions, seed: np.uint64
) -> NDArray[np.uint64]:
    result = np.empty(len(starts), np.uint64)
    for i in range(len(starts)):
        value = seed + np.uint64(ends[i] - starts[i]) * GAMMA
        for position in range(starts[i], ends[i], 8):
            word = load_word(data, position) & _MASKS[min(ends[i] - position, 8), 0]
            value = _stirred(value ^ word)
            value ^= value >> np.uint64(31)
        result[i] = value
    return result


class StringTable:
    """Numbers byte strings from 0 in order of first appearance. Exact: it compares the bytes."""

    def __init__(self) -> None:
        self._slots = np.zeros(1 << 14, np.int64)  # 31 bits of hash, then the id plus one
        self._bounds = np.zeros(len(self._slots) // 4, np.int64)
        self._heap = np.empty(0, np.uint8)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, strings: pa.Array | pa.ChunkedArray) -> NDArray[np.int32]:
        return self.add_spans(*padded_spans(strings))

    def add_rows(self, columns: Sequence[NDArray[np.int32]]) -> NDArray[np.int32]:
        """The id of each row of integers. All the table's rows must be of one width."""
        size, width = len(columns[0]), 4 * len(columns)
        ids = np.empty(size, np.int32)
        for start in range(0, size, _ROWS_AT_ONCE):
            rows = np.column_stack([column[start : start + _ROWS_AT_ONCE] for column in columns])
            data = np.frombuffer(b"".join([rows.data, PADDING]), np.uint8)
            bounds = np.arange(0, (len(rows) + 1) * width, width)
            ids[start : start + _ROWS_AT_ONCE] = self.add_spans(data, bounds[:-1], bounds[1:])
        return ids

    def rows(self, width: int) -> NDArray[np.int32]:
        """Those that `add_rows` was given, by id."""
        return self._heap[: 4 * width * self._size].view(np.int32).reshape(-1, width)

    def add_spans(self, data: Bytes, starts: Positions, ends: Positions) -> NDArray[np.int32]:
        """The id of each `data[start:end]`. No spans overlap, and `data` ends in `PADDING`."""
        used = self._bounds[self._size]
        if used + len(data) > len(self._heap):
            heap = np.empty(2 * (used + len(data)), np.uint8)
            heap[:used] = self._heap[:used]
            self._heap = heap
        ids, done = np.empty(len(starts), np.int32), 0
        while True:
            done, self._size = _intern(
                self._slots, self._bounds, self._heap, self._size, data, starts, ends, ids, done
            )
            if done == len(ids):
                return ids
            # While it fits the cache, empty slots save comparisons. Then they only cost memory.
            is_small = len(self._slots) < _SMALL_SLOTS
            larger = np.zeros(len(self._slots) * (4 if is_small else 2), np.int64)
            _move(self._slots, larger)
            self._slots = larger
            bounds = np.zeros(len(larger) // (4 if is_small else 2), np.int64)
            bounds[: len(self._bounds)] = self._bounds
            self._bounds = bounds

    def strings(self) -> pa.Array:
        """As large binary. Cast them to check them and get text."""
        buffers = [None, pa.py_buffer(self._bounds), pa.py_buffer(self._heap)]
        return pa.Array.from_buffers(pa.large_binary(), self._size, buffers)


@kernel
def _move(slots: Positions, larger: Positions) -> None:
    mask = len(larger) - 1
    for entry in slots:
        if entry:
            slot = (entry >> 32) & mask
            while larger[slot]:
                slot = (slot + 1) & mask
            larger[slot] = entry


@kernel
def _intern(
    slots: Positions,
    bounds: Positions,
    heap: Bytes,
    size: int,
    data: Bytes,
    starts: Positions,
    ends: Positions,
    ids: NDArray[np.int32],
    first: int,
) -> tuple[int, int]:
    """Fill `ids` from `first` until done or out of slots. Returns how far it got, and the size."""
    mask = len(slots) - 1
    marks, likely = np.empty(_AT_ONCE, np.int64), np.empty(_AT_ONCE, np.int64)
    for block in range(first, len(starts), _AT_ONCE):
        # Unsigned indices spare the test for negative ones.
        base, count = np.uint64(block), np.uint64(min(_AT_ONCE, len(starts) - block))
        if size + _AT_ONCE >= len(bounds):
            return block, size
        # Hashing a run of strings first lets their cache misses overlap. Padding lets a usual one
        # be hashed and compared without a branch on its length.
        for j in range(count):
            start, end = starts[base + j], ends[base + j]
            value = np.uint64(0)
            while True:
                row = np.uint64(min(end - start, 32))
                for k in range(4):
                    value = (value ^ value >> np.uint64(32)) + (
                        load_word(data, start + 8 * k) & _MASKS[row, k]
                    )
                    value *= GAMMA
                start += 32
                if start >= end:
                    break
            marks[j] = (value ^ value >> np.uint64(32)) * GAMMA >> np.uint64(33)
            prefetch(slots, marks[j] & mask)
        for j in range(count):
            likely[j] = max((slots[np.uint64(marks[j] & mask)] & _LOW_HALF) - 1, 0)
            prefetch(bounds, likely[j])
        for j in range(count):
            prefetch(heap, (bounds[np.uint64(likely[j])], bounds[np.uint64(likely[j])] + 63))
        for j in range(count):
            start, length = starts[base + j], ends[base + j] - starts[base + j]
            slot = marks[j] & mask
            while True:
                entry = slots[np.uint64(slot)]
                known = (entry & _LOW_HALF) - 1
                if not entry:
                    for i in range(0, length, 64):
                        copy_bytes(data, start + i, heap, bounds[size] + i)
                    bounds[size + 1] = bounds[size] + length
                    slots[slot] = marks[j] << 32 | size + 1
                    known, size = size, size + 1
                    break
                stored = bounds[np.uint64(known)]
                if entry >> 32 == marks[j] and bounds[np.uint64(known + 1)] - stored == length:
                    same = more = common_prefix(data, start, heap, stored)
                    while more == 64 and same < length:
                        more = common_prefix(data, start + same, heap, stored + same)
                        same += more
                    if same >= length:
                        break
                slot = (slot + 1) & mask
            ids[base + j] = known
    return len(starts), size
