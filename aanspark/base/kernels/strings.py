"""Hash strings and intern them (give each distinct one an id), without making Python objects."""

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
# Row n is a mask of four 64-bit words that keeps the first n of 32 bytes.
_MASKS = (255 * np.tri(33, 32, -1, np.uint8)).view(np.uint64)
_stirred = inlined(stirred)


def padded_spans(strings: pa.Array | pa.ChunkedArray) -> tuple[Bytes, Positions, Positions]:
    """Return what `arrays.spans` does, with `PADDING` after the bytes."""
    data, starts, ends = spans(strings)
    return np.frombuffer(b"".join([data.data, PADDING]), np.uint8), starts, ends


def hashes(strings: pa.Array | pa.ChunkedArray, seed: int = 0) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each string. Unlike Python's, it is the same in every process."""
    return _hash_spans(*padded_spans(strings), np.uint64(seed))


@kernel
def _hash_spans(
    data: Bytes, starts: Positions, ends: Positions, seed: np.uint64
) -> NDArray[np.uint64]:
    """Hash each `data[start:end]` eight bytes at a time, masking the bytes beyond its end."""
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
    """Give byte strings the ids 0, 1, 2 and so on, in order of first appearance.

    This is a hash table with open addressing and linear probing. It compares the bytes themselves,
    so two strings never share an id. It consists of three arrays:

    - `_heap` has the bytes of all the distinct strings, one after another.
    - `_bounds` says where they are: string `i` is `_heap[_bounds[i] : _bounds[i + 1]]`.
    - `_slots` is the table. An entry is 0 if it is empty. Otherwise its upper half has 31 bits of
      a string's hash, and its lower half has the string's id plus one.
    """

    def __init__(self) -> None:
        self._slots = np.zeros(1 << 14, np.int64)
        self._bounds = np.zeros(len(self._slots) // 4, np.int64)
        self._heap = np.empty(0, np.uint8)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, strings: pa.Array | pa.ChunkedArray) -> NDArray[np.int32]:
        """Return the id of each string, adding those that are new."""
        return self.add_spans(*padded_spans(strings))

    def add_rows(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """Return the id of each row of a matrix of integers, adding the rows that are new.

        A row is stored as the string of its bytes. All rows of one table must have the same width.
        """
        ids, width = np.empty(len(rows), np.int32), 4 * rows.shape[1]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = np.ascontiguousarray(rows[start : start + _ROWS_AT_ONCE])
            data = np.frombuffer(b"".join([batch.data, PADDING]), np.uint8)
            bounds = np.arange(0, (len(batch) + 1) * width, width)
            ids[start : start + _ROWS_AT_ONCE] = self.add_spans(data, bounds[:-1], bounds[1:])
        return ids

    def rows(self, width: int) -> NDArray[np.int32]:
        """Return the distinct rows that `add_rows` was given, in order of id."""
        return self._heap[: 4 * width * self._size].view(np.int32).reshape(-1, width)

    def add_spans(self, data: Bytes, starts: Positions, ends: Positions) -> NDArray[np.int32]:
        """Return the id of each `data[start:end]`, adding the strings that are new.

        The spans must not overlap, and `data` must end in `PADDING`.
        """
        heap_size = self._bounds[self._size]
        if heap_size + len(data) > len(self._heap):
            heap = np.empty(2 * (heap_size + len(data)), np.uint8)
            heap[:heap_size] = self._heap[:heap_size]
            self._heap = heap
        ids, done = np.empty(len(starts), np.int32), 0
        while True:
            done, self._size = _intern(
                self._slots, self._bounds, self._heap, self._size, data, starts, ends, ids, done
            )
            if done == len(ids):
                return ids
            # Grow the table. While it fits the processor's cache, keep it at most a quarter full,
            # which saves comparisons. After that, empty slots only cost memory: allow a half.
            is_small = len(self._slots) < _SMALL_SLOTS
            larger = np.zeros(len(self._slots) * (4 if is_small else 2), np.int64)
            _move(self._slots, larger)
            self._slots = larger
            bounds = np.zeros(len(larger) // (4 if is_small else 2), np.int64)
            bounds[: len(self._bounds)] = self._bounds
            self._bounds = bounds

    def strings(self) -> pa.Array:
        """Return the distinct strings in order of id, as Arrow's large binary type.

        Cast them to a string type to check their encoding and get text.
        """
        buffers = [None, pa.py_buffer(self._bounds), pa.py_buffer(self._heap)]
        return pa.Array.from_buffers(pa.large_binary(), self._size, buffers)


@kernel
def _move(slots: Positions, larger: Positions) -> None:
    """Insert every entry of `slots` into the empty table `larger`, by its stored hash."""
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
    """Fill `ids` from index `first` on, until all are done or the table has to grow.

    `slots`, `bounds` and `heap` are a `StringTable`'s arrays, which hold `size` strings. Return the
    index that was reached and the new size.

    A look-up reads a slot, then a bound, then the heap, and in a large table each read is a cache
    miss. So strings go in batches, with one pass to prefetch for each of the three reads. The
    misses of a batch then overlap, and the fourth pass finds what it needs in the cache.

    Strings are copied and compared 64 bytes at a time, which can go past their end. That is why
    `data` ends in `PADDING`.
    """
    mask = len(slots) - 1
    hashed, likely_ids = np.empty(_AT_ONCE, np.int64), np.empty(_AT_ONCE, np.int64)
    for batch_start in range(first, len(starts), _AT_ONCE):
        # Unsigned indices spare the test for negative ones.
        base, count = np.uint64(batch_start), np.uint64(min(_AT_ONCE, len(starts) - batch_start))
        if size + _AT_ONCE >= len(bounds):
            return batch_start, size
        # Hash 32 bytes at a time. Thanks to the padding, a string of usual length is hashed and
        # compared without a branch on its length.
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
            hashed[j] = (value ^ value >> np.uint64(32)) * GAMMA >> np.uint64(33)
            prefetch(slots, hashed[j] & mask)
        for j in range(count):
            likely_ids[j] = max((slots[np.uint64(hashed[j] & mask)] & _LOW_HALF) - 1, 0)
            prefetch(bounds, likely_ids[j])
        for j in range(count):
            # The first 64 bytes of the stored string may lie in two cache lines.
            prefetch(
                heap, (bounds[np.uint64(likely_ids[j])], bounds[np.uint64(likely_ids[j])] + 63)
            )
        for j in range(count):
            start, length = starts[base + j], ends[base + j] - starts[base + j]
            slot = hashed[j] & mask
            while True:
                entry = slots[np.uint64(slot)]
                string_id = (entry & _LOW_HALF) - 1
                if not entry:  # An empty slot means that the string is new.
                    for i in range(0, length, 64):
                        copy_bytes(data, start + i, heap, bounds[size] + i)
                    bounds[size + 1] = bounds[size] + length
                    slots[slot] = hashed[j] << 32 | size + 1
                    string_id, size = size, size + 1
                    break
                stored_at = bounds[np.uint64(string_id)]
                if (
                    entry >> 32 == hashed[j]
                    and bounds[np.uint64(string_id + 1)] - stored_at == length
                ):
                    matched = more = common_prefix(data, start, heap, stored_at)
                    while more == 64 and matched < length:
                        more = common_prefix(data, start + matched, heap, stored_at + matched)
                        matched += more
                    if matched >= length:
                        break
                slot = (slot + 1) & mask
            ids[base + j] = string_id
    return len(starts), size
