"""A predictor's arrays in forms that compress well, for a file that has to be small."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from aanspark.base.kernels.tallies import ID_BITS, split
from aanspark.predictor.storing import Stored

_LARGE = np.uint8(255)
_WORTH_INFLATING = 0.66
"""An array that shrinks less is stored as it is, since inflating is most of the time to load."""


def packed(stored: Stored, steps: Mapping[str, float]) -> Stored:
    """The matrices that `steps` names are rounded to multiples of those. The rest stay exact."""
    found: Stored = {}
    for name, values in stored.items():
        if name in steps:
            step = max(steps[name], float(np.abs(values).max(initial=0)) / 127)
            rounded = np.round(values.astype(np.float32) / step).astype(np.int8)
            found[f"rows:{name}"] = rows = np.count_nonzero(rounded, axis=1) > 0
            found[f"rounded:{name}"] = rounded[rows]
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
            found[f"gaps:{name}"] = np.array([len(gaps), gaps.itemsize])
            for column, byte in np.ndindex(len(gaps), gaps.itemsize):
                found[f"{column}.{byte}:{name}"] = (gaps[column] >> 8 * byte).astype(np.uint8)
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
            rows, rounded = file[f"rows:{name}"], file[label]
            found[name] = np.zeros((len(rows), rounded.shape[1]), np.float32)
            found[name][rows] = rounded
            np.multiply(found[name], file[f"step:{name}"], out=found[name], where=rows[:, None])
        elif form == "gaps":
            found[name] = _keys(file, name, *file[label].tolist())
        elif form == "small":
            small, large = file[label], file[f"large:{name}"]
            found[name] = small.astype(large.dtype)
            found[name][small == _LARGE] = large
        elif form == "same":
            found[name] = found[str(file[label])]
        elif not form:
            found[name] = file[label]
    return found


def _keys(file: Mapping[str, np.ndarray], name: str, columns: int, size: int) -> np.ndarray:
    """In place, as fresh memory costs more here than the arithmetic."""
    keys = None
    for column in range(columns):
        ids = file[f"{column}.{size - 1}:{name}"].astype(f"u{size}")
        for byte in reversed(range(size - 1)):
            ids <<= 8
            ids |= file[f"{column}.{byte}:{name}"]
        ids.cumsum(out=ids)
        if keys is None:
            keys = ids.astype(np.int64)
        else:
            keys <<= ID_BITS
            keys |= ids
    assert keys is not None
    return keys


def write(stream: BinaryIO, arrays: Stored) -> None:
    """As `np.savez_compressed`, but with a choice for each array, and the same bytes each time."""
    with zipfile.ZipFile(stream, "w") as archive:
        for name, values in arrays.items():
            np.save(content := io.BytesIO(), values, allow_pickle=False)
            data = content.getvalue()
            shrinks = len(zlib.compress(data)) < _WORTH_INFLATING * len(data)
            method = zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), data, method)
