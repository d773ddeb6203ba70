"""Numbers the distinct tokens of a batch: the hottest loop of reading.

`strings.StringTable` takes any Arrow array, so it must go word by word. These spans lie in padded
blocks, which lets a usual token be hashed and compared without a branch on its length.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.compiled import kernel
from aanspark.corpus.wide import PADDING, common_prefix, copy_bytes, prefetch
from aanspark.strings import Bytes, Positions, load_word

_AT_ONCE = 128
_LOW_HALF = 0xFFFFFFFF
# Row n keeps the first n of 32 bytes.
_MASKS = (255 * np.tri(33, 32, -1, np.uint8)).view(np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class TokenTable:
    """Numbers byte strings from 0 in order of first appearance. Exact: it compares the bytes."""

    def __init__(self) -> None:
        self._slots = np.zeros(1 << 14, np.int64)  # 31 bits of hash, then the id plus one
        self._bounds = np.zeros(len(self._slots) // 4, np.int64)
        self._heap = np.empty(0, np.uint8)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, data: Bytes, starts: Positions, ends: Positions) -> NDArray[np.int32]:
        """The id of each `data[start:end]`. No spans overlap, and `data` ends in `PADDING`."""
        used = self._bounds[self._size]
        if used + len(data) > len(self._heap):
            self._heap = np.append(self._heap[:used], np.empty(used + 2 * len(data), np.uint8))
        ids, done = np.empty(len(starts), np.int32), 0
        while True:
            done, self._size = _intern(
                self._slots, self._bounds, self._heap, self._size, data, starts, ends, ids, done
            )
            if done == len(ids):
                return ids
            self._slots = _grown(self._slots)
            self._bounds = np.pad(self._bounds, (0, len(self._slots) // 4 - len(self._bounds)))

    def add_strings(self, strings: list[bytes]) -> NDArray[np.int32]:
        bounds = np.cumsum([0, *map(len, strings)])
        data = np.frombuffer(b"".join([*strings, PADDING]), np.uint8)
        return self.add(data, bounds[:-1], bounds[1:])

    def strings(self) -> pa.Array:
        buffers = [None, pa.py_buffer(self._bounds), pa.py_buffer(self._heap)]
        return pa.Array.from_buffers(pa.large_binary(), self._size, buffers)


@kernel
def _grown(slots: Positions) -> Positions:
    larger = np.zeros(4 * len(slots), np.int64)
    mask = len(larger) - 1
    for entry in slots:
        if entry:
            slot = (entry >> 32) & mask
            while larger[slot]:
                slot = (slot + 1) & mask
            larger[slot] = entry
    return larger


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
    marks = np.empty(_AT_ONCE, np.int64)
    for block in range(first, len(starts), _AT_ONCE):
        # Unsigned indices spare the test for negative ones.
        base, count = np.uint64(block), np.uint64(min(_AT_ONCE, len(starts) - block))
        if size + _AT_ONCE >= len(bounds):
            return block, size
        # Hashing a run of tokens first lets their cache misses overlap.
        for j in range(count):
            start, end = starts[base + j], ends[base + j]
            value = np.uint64(0)
            while True:
                row = np.uint64(min(end - start, 32))
                for k in range(4):
                    value = (value ^ value >> np.uint64(32)) + (
                        load_word(data, start + 8 * k) & _MASKS[row, k]
                    )
                    value *= _ODD
                start += 32
                if start >= end:
                    break
            marks[j] = (value ^ value >> np.uint64(32)) * _ODD >> np.uint64(33)
            prefetch(slots, marks[j] & mask)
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
