"""The model's hash tables, which store hashes of strings in place of the strings.

A table is an array whose length is a power of two, and uses open addressing with linear probing.
The low bits of a hash choose the first slot to try. A slot holds the high 40 bits of the hash and a
24-bit value, or 0 if it is empty.
"""

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.splitmix import GAMMA

VALUE_BITS = 24
_VALUE_MASK = (1 << VALUE_BITS) - 1


@inlined
def mix(state: int, value: int) -> int:
    """Return the hash that continues `state` with one more byte."""
    product = (np.uint64(state) + np.uint64(value) + np.uint64(1)) * GAMMA
    return np.int64(product ^ product >> np.uint64(32))  # type: ignore[return-value]


@inlined
def hash_backwards(seed: int, data: NDArray[np.uint8], start: int, end: int) -> int:
    """Hash `data[start:end]` from its last byte to its first.

    In that direction, hashing a word gives the hashes of all its suffixes on the way.
    """
    for offset in range(end - 1, start - 1, -1):
        seed = mix(seed, data[np.uint64(offset)])
    return seed


@inlined
def find(table: NDArray[np.int64], key: int) -> int:
    """Return the value that is stored under the hash `key`, or 0 if there is none."""
    slot = key & len(table) - 1
    while table[slot] != 0 and (table[slot] ^ key) >> VALUE_BITS != 0:
        slot = slot + 1 & len(table) - 1
    return table[slot] & _VALUE_MASK


@kernel
def build_table(
    seeds: NDArray[np.int64],
    data: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    values: NDArray[np.int64],
) -> NDArray[np.int64]:
    """Build a table from distinct strings, each with the seed of its hash and a value above 0.

    `data` and `bounds` are the fields of a `JoinedStrings`. The table is at most two thirds full.
    """
    size = 2
    while 2 * size < 3 * len(values) + 3:
        size *= 2
    table = np.zeros(size, np.int64)
    for row in range(len(values)):
        key = hash_backwards(seeds[row], data, bounds[row], bounds[row + 1] - 1)
        slot = key & size - 1
        while table[slot] != 0:
            slot = slot + 1 & size - 1
        table[slot] = key & ~_VALUE_MASK | values[row]
    return table
