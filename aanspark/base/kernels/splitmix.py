"""The SplitMix64 random number generator, in steps that numpy can run and numba can compile.

Its state is a counter, and each output is a hash of the state. So any output can be computed
directly, in any order and in any process. This module does not import numba.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

GAMMA = np.uint64(0x9E3779B97F4A7C15)
"""The step from one state to the next: 2^64 divided by the golden ratio."""


def stirred(state: Any) -> Any:
    """Mix the bits of one uint64, or of an array of them.

    This is SplitMix64's finaliser without its last step, `x ^ x >> 31`.
    """
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)


def uniform(states: NDArray[np.uint64]) -> NDArray[np.float64]:
    """Return a pseudo-random number in [0, 1) for each state, made from its top 53 mixed bits."""
    return (stirred(states) >> np.uint64(11)) / 2**53
