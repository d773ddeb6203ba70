"""A predictor's arrays in forms that compress well, for a file that has to be small."""

from collections.abc import Mapping

import numpy as np

from aanspark.kernels.tallies import key, split
from aanspark.ordering.storing import Stored


def packed(stored: Stored, steps: Mapping[str, float]) -> Stored:
    """The arrays that `steps` names are rounded to multiples of those. The rest stay exact."""
    found = {}
    for name, values in stored.items():
        if name in steps:
            step = max(steps[name], float(np.abs(values).max(initial=0)) / 127)
            found[f"rounded:{name}"] = np.round(values.astype(np.float32) / step).astype(np.int8)
            found[f"step:{name}"] = np.array(step, np.float32)
        elif name.startswith("keys."):
            columns = np.stack(split(values, 3))
            columns = columns[np.argmax([*columns[:2].any(axis=1), True]) :]
            columns = columns.astype(np.min_scalar_type(columns.max(initial=0)))
            # A difference wraps around, and so does the sum that undoes it.
            gaps = np.diff(columns, prepend=columns.dtype.type(0))
            found[f"gaps:{name}"] = _planes(gaps)
        elif name.startswith("counts."):
            found[f"planes:{name}"] = _planes(values)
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
            found[name] = key(*gaps.cumsum(axis=1, dtype=gaps.dtype).astype(np.int64))
        elif form == "planes":
            found[name] = _joined(file[label])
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
