"""Lemmas: the longest ending that the model lists for a word's tag says what to cut and add.

An irregular word is an ending that begins with a hyphen, which also stands for the start of a
word. So *great-grandchildren* and *co-wrote* need no entries of their own.
"""

import numpy as np

from aanspark.base.kernels.compiling import kernel
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Ints, Longs
from aanspark.corpus.tagger.hashing import find, mix

WORD_START = ord("-")
SEED_STEP = 256
"""An ending's hash starts from its tag times this, which no byte can be mistaken for."""


@kernel
def lemmatise(
    data: Bytes, bounds: Longs, forms: Ints, tags: Bytes, endings: Longs, edits: Bytes
) -> tuple[Bytes, Longs]:
    """The lemmas of some normalised forms with their tags, as Arrow's bytes and offsets."""
    room = 0
    for form in forms:
        room += bounds[form + 1] - bounds[form] + edits.shape[1]
    lemmas = np.empty(room, np.uint8)
    offsets = np.zeros(len(forms) + 1, np.int64)
    size = 0
    for row in range(len(forms)):
        start, end = bounds[forms[row]], bounds[forms[row] + 1] - 1
        key, edit = SEED_STEP * tags[row], 0
        for at in range(end - 1, start - 2, -1):
            key = mix(key, data[at] if at >= start else WORD_START)
            longer = find(endings, key)
            if longer == 0:
                break
            edit = longer
        if edits[edit, 0] >= end - start and edits[edit, 1] == 0:
            edit = 0
        for at in range(start, end - edits[edit, 0]):
            lemmas[size] = data[at]
            size += 1
        for at in range(1, edits.shape[1]):
            if edits[edit, at] == 0:
                break
            lemmas[size] = edits[edit, at]
            size += 1
        offsets[row + 1] = size
    return lemmas[:size], offsets
