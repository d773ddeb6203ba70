"""128-bit digests of stretches of tokens, by which repeated text is known."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.kernels.compiling import kernel
from aanspark.kernels.strings import Positions, hashes

_HIGH, _LOW = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


def digests(forms: pa.Array, tokens: NDArray[np.int32], offsets: Positions) -> NDArray[np.uint64]:
    """Two columns. Among ten billion stretches, two match falsely by a chance of 1 in 10^18."""
    return _chained(np.column_stack([hashes(forms, 1), hashes(forms, 2)]), tokens, offsets)


@kernel
def _chained(
    of_type: NDArray[np.uint64], tokens: NDArray[np.int32], offsets: Positions
) -> NDArray[np.uint64]:
    found = np.empty((len(offsets) - 1, 2), np.uint64)
    for row in range(len(found)):
        high = low = np.uint64(0)
        for position in range(offsets[row], offsets[row + 1]):
            token = np.uint32(tokens[np.uint64(position)])
            high = (high ^ high >> np.uint64(32)) * _HIGH + of_type[token, 0]
            low = (low ^ low >> np.uint64(32)) * _LOW + of_type[token, 1]
        found[row, 0], found[row, 1] = high, low
    return found
