"""A seeded sample, drawn by place in the file and so blind to the text and to how it is cut."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.source import Source


def chosen(source: Source, positions: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether the sample holds what starts at each position: SplitMix64, read at those places."""
    seed = hashlib.blake2b(source.sample_key.encode(), digest_size=8).digest()
    value = positions.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    value += np.uint64(int.from_bytes(seed, "little"))
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (value >> np.uint64(11)) < source.reading.sample * 2.0**53
