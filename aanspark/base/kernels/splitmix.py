"""SplitMix64, in steps that numpy can run and numba can compile. It imports no numba."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

GAMMA = np.uint64(0x9E3779B97F4A7C15)
"""The step from one state to the next."""


def stirred(state: Any) -> Any:
    """The finaliser, of one uint64 or of many, short of its last step, `x ^ x >> 31`."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)


def uniform(states: NDArray[np.uint64]) -> NDArray[np.float64]:
    """A number in [0, 1) for each."""
    return (stirred(states) >> np.uint64(11)) / 2**53
