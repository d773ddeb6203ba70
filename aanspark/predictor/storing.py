"""A predictor's parts as named arrays, which is how its file holds them."""

from collections.abc import Mapping

import numpy as np

from aanspark.base.kernels.tallies import Tally
from aanspark.language.schema import Language
from aanspark.predictor.evidence import Evidence, Layer

Stored = dict[str, np.ndarray]

_SEPARATOR = "\ud800"  # No word of a table can hold a surrogate.
_TALLIES = ("lone", "modifiers", "coordinated")
_LAYER_TALLIES, _LAYER_ARRAYS = Layer._fields[:-2], Layer._fields[-2:]


def group(stored: Mapping[str, np.ndarray], prefix: str) -> Stored:
    return {k.removeprefix(prefix): v for k, v in stored.items() if k.startswith(prefix)}


def stored_evidence(evidence: Evidence) -> Stored:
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


def migrated(stored: Stored) -> Stored:
    """A file of 0.1.0 has just the layer `aan`. Inputs that it lacks get weights of zero."""
    if "layers" in stored:
        return stored
    stored = stored | {"layers": np.array(["aan"]), "calibration": stored["calibration"][None]}
    for part in _LAYER_TALLIES:
        for column in ("keys", "counts"):
            stored[f"{column}.aan.{part}"] = stored.pop(f"{column}.{part}")
    for part in _LAYER_ARRAYS:
        stored[f"aan.{part}"] = stored.pop(f"word.{part}")
    # Each word's 16 features in the phrase are followed by three new ones.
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
