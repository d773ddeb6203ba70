"""The trained model: plain arrays in one NumPy archive, made by `python -m training.train`."""

import io
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.kernels.intrinsics import WIDTH

# Tag 0 stands for "none": beyond the sentence's edge, or not known yet.
_TAGS = """_ NN NNS NNP NNPS JJ JJR JJS VB VBD VBG VBN VBP VBZ MD RB RBR RBS CC CD DT EX FW IN LS
PDT POS PRP PRP$ RP SYM TO UH WDT WP WP$ WRB . , : `` '' -LRB- -RRB- $"""
TAGS = tuple(_TAGS.split())
LAST_NOMINAL, SYM = TAGS.index("JJS"), TAGS.index("SYM")
"""The tags from 1 to `LAST_NOMINAL` are those of nouns, names and adjectives."""


class Model(NamedTuple):
    stand_ins: NDArray[np.uint8]
    """An ASCII character for each code point."""
    lexicon: NDArray[np.int64]
    """A hash table from a normalised word to its row of `profiles`."""
    profiles: NDArray[np.int32]
    """What is known of a word (`traits.Profile`). Row 0 is for unknown words."""
    weights: NDArray[np.int8]
    """For each hashed feature, a score for each tag."""
    endings: NDArray[np.int64]
    """A hash table from a tag and a word ending to its row of `edits`."""
    edits: NDArray[np.uint8]
    """How to make a lemma: the number of bytes to cut, then the bytes to add, then zeros."""
    breaks: NDArray[np.int8]
    """For each hashed feature of a gap, how much it speaks for a sentence end that has no mark."""


def _aligned(weights: NDArray[np.int8]) -> NDArray[np.int8]:
    """A copy in which each row is one cache line."""
    room = np.empty(weights.size + WIDTH, np.int8)
    start = -room.ctypes.data % WIDTH
    rows = room[start : start + weights.size].reshape(-1, WIDTH)
    rows[:] = weights
    return rows


def read_model(data: bytes) -> Model:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        model = Model(**{name: arrays[name] for name in Model._fields})
    return model._replace(weights=_aligned(model.weights))
