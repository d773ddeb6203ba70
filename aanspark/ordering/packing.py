"""A predictor's arrays in forms that compress well, for a file that has to be small."""

from collections.abc import Mapping

import numpy as np

from aanspark.kernels.tallies import ID_BITS, key, split
from aanspark.ordering.storing import Stored

_LARGE = np.uint8(255)


def packed(stored: Stored, steps: Mapping[str, float]) -> Stored:
    """The arrays that `steps` names are rounded to multiples of those. The rest stay exact."""
    found = {}
    for name, values in stored.items():
        if name in steps:
            step = max(steps[name], float(np.abs(values).max(initial=0)) / 127)
            found[f"rounded:{name}"] = np.round(values.astype(np.float32) / step).astype(np.int8)
            found[f"step:{name}"] = np.array(step, np.float32)
        elif name.endswith(".pair_nouns") and name.startswith("keys."):
            twin = name.replace("_nouns", "_tokens")
            assert np.array_equal(values, stored[twin])
            found[f"same:{name}"] = np.array(twin)
        elif name.startswith("keys."):
            columns = np.stack(split(values, 3 if values.max(initial=0) >> 2 * ID_BITS else 2))
            columns = columns.astype(np.min_scalar_type(columns.max(initial=0)))
            # A difference wraps around, and so does the sum that undoes it.
            gaps = np.diff(columns, prepend=columns.dtype.type(0))
            found[f"gaps:{name}"] = _planes(gaps)
        elif name.startswith("counts."):
            found[f"small:{name}"] = np.minimum(values, _LARGE).astype(np.uint8)
            found[f"large:{name}"] = values[values >= _LARGE]
        else:
            found[name] = values
    return found


def unpacked(file: Mapping[str, np.ndarray]) -> Stored:
    found = {}
    for label in file:
        form, _, name = label.rpartition(":")
        if form == "rounded":
            found[name] = file[label] * file[f"step:{name}"]
        elif form == "gaps":
            gaps = _joined(file[label])
            found[name] = key(*gaps.cumsum(axis=1, dtype=gaps.dtype))
        elif form == "small":
            small, large = file[label], file[f"large:{name}"]
            found[name] = small.astype(large.dtype)
            found[name][small == _LARGE] = large
        elif form == "same":
            found[name] = found[str(file[label])]
        elif not form:
            found[name] = file[label]
    return found


def _planes(values: np.ndarray) -> np.ndarray:
    """Of unsigned numbers: all the lowest bytes, then the next, which are mostly zero."""
    return np.stack([(values >> 8 * at).astype(np.uint8) for at in range(values.itemsize)])


def _joined(planes: np.ndarray) -> np.ndarray:
    values = planes[-1].astype(f"u{len(planes)}")
    for plane in planes[-2::-1]:
        values <<= 8
        values |= plane
    return values
