"""The file format of a predictor: named arrays in an `.npz` archive.

A study's file holds the arrays as they are. The built-in model has to be small, so `packed` recodes
its arrays to compress well. Files of release 0.1.0 are read by `upgraded_from_0_1_0` alone.
"""

import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from aanspark.base.kernels.tallies import ID_BITS, Tally, split
from aanspark.language.schema import Language
from aanspark.predictor.evidence import Evidence, Layer

Stored = dict[str, np.ndarray]

_SEPARATOR = "\ud800"  # No word of a table can hold a surrogate.
_TALLIES = ("lone", "modifiers", "coordinated")
_LAYER_TALLIES, _LAYER_ARRAYS = Layer._fields[:-2], Layer._fields[-2:]


_LARGE = np.uint8(255)
"""A count from this value up does not fit in the array of bytes, and is stored separately."""
_WORTH_INFLATING = 0.66
"""An array that shrinks less is stored as it is, since inflating is most of the time to load."""


def group(stored: Mapping[str, np.ndarray], prefix: str) -> Stored:
    """Return the arrays whose names start with `prefix`, under the rest of their names."""
    return {k.removeprefix(prefix): v for k, v in stored.items() if k.startswith(prefix)}


def stored_evidence(evidence: Evidence) -> Stored:
    """Return the evidence as named arrays, with counts in the narrowest type that holds them."""
    words = _SEPARATOR.join(evidence.words).encode(errors="surrogatepass")
    stored = {"words": np.frombuffer(words, np.uint8), "layers": np.array(list(evidence.layers))}
    stored |= {f"word.{name}": values for name, values in evidence.arrays.items()}
    tallies = dict(evidence.tallies)
    for name, layer in evidence.layers.items():
        tallies |= {f"{name}.{part}": getattr(layer, part) for part in _LAYER_TALLIES}
        stored |= {f"{name}.{part}": getattr(layer, part) for part in _LAYER_ARRAYS}
    for name, (keys, counts) in tallies.items():
        narrow = np.min_scalar_type(counts.max(initial=0))
        stored |= {f"keys.{name}": keys, f"counts.{name}": counts.astype(narrow)}
    return stored


def read_evidence(stored: Stored, language: Language) -> Evidence:
    """Rebuild the evidence from the arrays of `stored_evidence`."""

    def tally(name: str) -> Tally:
        return Tally(stored[f"keys.{name}"], stored[f"counts.{name}"])

    words = stored["words"].tobytes().decode(errors="surrogatepass").split(_SEPARATOR)
    layers = {
        name: Layer._make(
            [tally(f"{name}.{part}") for part in _LAYER_TALLIES]
            + [stored[f"{name}.{part}"] for part in _LAYER_ARRAYS]
        )
        for name in stored["layers"].tolist()
    }
    tallies = {name: tally(name) for name in _TALLIES}
    return Evidence(words, group(stored, "word."), tallies, layers, language)


def upgraded_from_0_1_0(stored: Stored) -> Stored:
    """Convert the arrays of a file of release 0.1.0 to the current layout. Return others as given.

    Such a file has only the layer `aan`. Inputs that its network lacks get weights of zero, so its
    answers do not change.
    """
    if "layers" in stored:
        return stored
    stored = stored | {"layers": np.array(["aan"]), "calibration": stored["calibration"][None]}
    for part in _LAYER_TALLIES:
        for column in ("keys", "counts"):
            stored[f"{column}.aan.{part}"] = stored.pop(f"{column}.{part}")
    for part in _LAYER_ARRAYS:
        stored[f"aan.{part}"] = stored.pop(f"word.{part}")
    # The current network has three more inputs after each word's 16 features in the phrase.
    new = np.repeat(2 * len(stored["weights.side_bias"]) + np.array([16, 32]), 3)
    for name in ("weights.joint", "weights.direct"):
        stored[name] = np.insert(stored[name], new, 0, axis=0)
    adjective, noun = stored["word.attributive"], stored["word.as_noun"]
    kinds = np.zeros((len(noun), 6), np.float32)
    kinds[:, 0], kinds[:, 1] = adjective, noun
    return stored | {
        "word.kinds": kinds,
        "word.outside": np.zeros((len(noun), 0), np.float16),
        "choice": np.zeros(3),
    }


def packed(stored: Stored, steps: Mapping[str, float]) -> Stored:
    """Recode the arrays so that they compress well. Each is stored as `form:name`.

    - A matrix that `steps` names is rounded to one-byte multiples of that step, and its rows of
      zeros are dropped. This is the only form that loses anything.
    - Sorted keys are split into word ids, which are delta-encoded and stored byte by byte.
    - Keys that repeat another array are stored as that array's name.
    - Counts take one byte each, with the few large ones in a second array.
    """
    arrays: Stored = {}
    for name, values in stored.items():
        if name in steps:
            step = max(steps[name], float(np.abs(values).max(initial=0)) / 127)
            rounded = np.round(values.astype(np.float32) / step).astype(np.int8)
            arrays[f"rows:{name}"] = rows = np.count_nonzero(rounded, axis=1) > 0
            arrays[f"rounded:{name}"] = rounded[rows]
            arrays[f"step:{name}"] = np.array(step, np.float32)
        elif name.endswith(".pair_nouns") and name.startswith("keys."):
            twin = name.replace("_nouns", "_tokens")
            assert np.array_equal(values, stored[twin])
            arrays[f"same:{name}"] = np.array(twin)
        elif name.startswith("keys."):
            columns = np.stack(split(values, 3 if values.max(initial=0) >> 2 * ID_BITS else 2))
            columns = columns.astype(np.min_scalar_type(columns.max(initial=0)))
            # A difference wraps around, and so does the sum that undoes it.
            gaps = np.diff(columns, prepend=columns.dtype.type(0))
            arrays[f"gaps:{name}"] = np.array([len(gaps), gaps.itemsize])
            for column, byte in np.ndindex(len(gaps), gaps.itemsize):
                arrays[f"{column}.{byte}:{name}"] = (gaps[column] >> 8 * byte).astype(np.uint8)
        elif name.startswith("counts."):
            arrays[f"small:{name}"] = np.minimum(values, _LARGE).astype(np.uint8)
            arrays[f"large:{name}"] = values[values >= _LARGE]
        else:
            arrays[name] = values
    return arrays


def unpacked(file: Mapping[str, np.ndarray]) -> Stored:
    """Undo `packed`."""
    arrays = {}
    for label in file:
        form, _, name = label.rpartition(":")
        if form == "rounded":
            rows, rounded = file[f"rows:{name}"], file[label]
            arrays[name] = np.zeros((len(rows), rounded.shape[1]), np.float32)
            arrays[name][rows] = rounded
            np.multiply(arrays[name], file[f"step:{name}"], out=arrays[name], where=rows[:, None])
        elif form == "gaps":
            arrays[name] = _keys(file, name, *file[label].tolist())
        elif form == "small":
            small, large = file[label], file[f"large:{name}"]
            arrays[name] = small.astype(large.dtype)
            arrays[name][small == _LARGE] = large
        elif form == "same":
            arrays[name] = arrays[str(file[label])]
        elif not form:
            arrays[name] = file[label]
    return arrays


def _keys(file: Mapping[str, np.ndarray], name: str, columns: int, size: int) -> np.ndarray:
    """Rebuild delta-encoded keys from `columns` word ids of `size` bytes each.

    The arithmetic is done in place, because allocating memory would take longer than it does.
    """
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
    """Write an `.npz` archive that is the same on every build, compressing only where it pays."""
    with zipfile.ZipFile(stream, "w") as archive:
        for name, values in arrays.items():
            np.save(content := io.BytesIO(), values, allow_pickle=False)
            data = content.getvalue()
            shrinks = len(zlib.compress(data)) < _WORTH_INFLATING * len(data)
            method = zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), data, method)
