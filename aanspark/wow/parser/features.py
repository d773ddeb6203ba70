"""What the tagger and the span classifier see of a sentence.

No feature counts the words from the start of a sentence or clause to a given word: the experiment
asks whether the parser can do without that.
"""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from aanspark.base.kernels.compiling import kernel
from aanspark.wow.parser.model import as_int, key

PADDING = 2
"""Blank tokens before and after each sentence, which is as far as any feature looks."""

WORD, FORM, SHAPE, SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4, PREFIX1, PREFIX3, TAG = range(10)

Template = tuple[tuple[int, int], ...]
"""The attributes that one feature combines, each with its offset from the token."""

WORD_TEMPLATES: tuple[Template, ...] = (
    *(((attribute, 0),) for attribute in range(TAG)),
    *(((WORD, offset),) for offset in (-2, -1, 1, 2)),
    ((SUFFIX3, -1),),
    ((SUFFIX3, 1),),
    ((WORD, -1), (WORD, 0)),
    ((WORD, 0), (WORD, 1)),
    ((SHAPE, -1), (SHAPE, 0)),
    ((SHAPE, 0), (SHAPE, 1)),
    ((SHAPE, 0), (SUFFIX2, 0)),
)
TAG_TEMPLATES: tuple[Template, ...] = (
    *WORD_TEMPLATES,
    ((TAG, -1),),
    ((TAG, 1),),
    ((TAG, -2), (TAG, -1)),
    ((TAG, -1), (TAG, 1)),
    ((TAG, 1), (TAG, 2)),
    ((TAG, -1), (WORD, 0)),
    ((WORD, 0), (TAG, 1)),
    ((TAG, -1), (SUFFIX2, 0)),
    ((TAG, -2), (WORD, -1)),
)
SPAN_FEATURES = 32


@dataclass(frozen=True)
class Tokens:
    attributes: np.ndarray
    """Hashed, with a row for each attribute and a column for each token and each blank."""
    columns: np.ndarray
    """The column of each token."""

    @classmethod
    def of(cls, sentences: list[list[str]]) -> "Tokens":
        types = {"": 0}
        ids = [0] * PADDING
        for words in sentences:
            ids += [types.setdefault(word, len(types)) for word in words] + [0] * PADDING
        table = np.array([_attributes(word) for word in types], np.int64)
        return cls(np.ascontiguousarray(table[ids].T), np.flatnonzero(ids))

    def set_tags(self, tags: np.ndarray) -> None:
        self.attributes[TAG, self.columns] = tags

    def features(self, templates: tuple[Template, ...]) -> np.ndarray:
        pairs = np.array([(template[0], template[-1]) for template in templates])
        return _token_features(self.attributes, self.columns, pairs)


@lru_cache(maxsize=100_000)
def _attributes(word: str) -> tuple[int, ...]:
    lower = word.lower()
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    shape = re.sub(r"(.)\1\1+", r"\1\1", "".join(kinds))
    texts = (
        lower,
        word,
        shape,
        lower[-1:],
        lower[-2:],
        lower[-3:],
        lower[-4:],
        word[:1],
        lower[:3],
    )
    return (*(zlib.crc32(text.encode()) for text in texts), -1)


@kernel
def _token_features(attributes: np.ndarray, columns: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    features = np.empty((len(columns), len(pairs)), np.int32)
    for row, column in enumerate(columns):
        for kind in range(len(pairs)):
            first = attributes[pairs[kind, 0, 0], column + pairs[kind, 0, 1]]
            second = attributes[pairs[kind, 1, 0], column + pairs[kind, 1, 1]]
            features[row, kind] = key(kind, first, second, as_int(0))
    return features


@kernel
def span_features(
    attributes: np.ndarray, kinds: np.ndarray, firsts: np.ndarray, lasts: np.ndarray
) -> np.ndarray:
    """Features of the spans between two columns. `kinds` gives each tag that tells of a span's
    make-up (verbs, commas, brackets and so on) a number from 1 to 15, and the others 0."""
    features = np.empty((len(firsts), SPAN_FEATURES), np.int32)
    word, tag, shape, suffix = (
        attributes[WORD],
        attributes[TAG],
        attributes[SHAPE],
        attributes[SUFFIX2],
    )
    nil = as_int(0)
    for row in range(len(firsts)):
        a, z = firsts[row], lasts[row]
        size = z - a + 1
        length = size if size < 6 else 6 + (size > 7) + (size > 10) + (size > 15) + (size > 24)
        # Which kinds occur, which an odd number of times, the first three and the last two.
        present = odd = opening = closing = sequence = nil
        for at in range(a, z + 1):
            kind = kinds[tag[at]]
            if kind:
                present |= 1 << kind
                odd ^= 1 << kind
                opening = opening * 16 + kind if opening < 256 else opening
                closing = (closing * 16 + kind) & 255
            if size < 6:
                sequence = sequence * 256 + tag[at] + 1
        one = as_int(size == 1)
        values = (
            (length, nil, nil),
            (word[a], one, nil),
            (word[z], one, nil),
            (word[a - 1], one, nil),
            (word[z + 1], one, nil),
            (word[a - 1], tag[a], one),
            (tag[a - 1], word[a], one),
            (word[z], tag[z + 1], one),
            (tag[z], word[z + 1], one),
            (word[a], tag[a + 1], one),
            (word[a - 1], word[a], nil),
            (word[z], word[z + 1], nil),
            (tag[a - 2], tag[a - 1], tag[a]),
            (tag[a - 1], tag[a], tag[a + 1]),
            (tag[z - 1], tag[z], tag[z + 1]),
            (tag[z], tag[z + 1], tag[z + 2]),
            (tag[a], tag[z], length),
            (tag[a - 1], tag[a], tag[z + 1]),
            (tag[a], tag[z], tag[z + 1]),
            (tag[a - 1] * 256 + tag[a], tag[z], tag[z + 1]),
            (word[a], tag[z + 1], nil),
            (tag[a], word[z + 1], nil),
            (shape[a], shape[z], one),
            (suffix[z], suffix[a], one),
            (sequence, nil, nil),
            (present, tag[a], nil),
            (present, tag[z + 1], nil),
            (present, tag[a - 1], nil),
            (opening, tag[a], nil),
            (closing, tag[z + 1], tag[z + 2]),
            (odd & 14, (odd >> 1 ^ odd >> 2) & 1, nil),
            (closing, word[z + 1], nil),
        )
        for kind in range(SPAN_FEATURES):
            features[row, kind] = key(kind, values[kind][0], values[kind][1], values[kind][2])
    return features
