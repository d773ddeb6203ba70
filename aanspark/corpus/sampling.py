"""A seeded sample, drawn by place in the file and so blind to the text and to how it is cut."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.splitmix import GAMMA, uniform
from aanspark.corpus.source import Source


def chosen(source: Source, positions: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether the sample holds what starts at each position: SplitMix64, read at those places."""
    seed = hashlib.blake2b(source.sample_key.encode(), digest_size=8).digest()
    states = positions.astype(np.uint64) * GAMMA + np.uint64(int.from_bytes(seed, "little"))
    return uniform(states) < source.reading.sample
