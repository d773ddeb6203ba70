"""The hashed features from which the tagger and the span classifier predict.

No feature counts the words from the start of a sentence or clause to a given word. This is on
purpose: the experiment asks whether a parser can learn the rule without being given a counter.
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
"""The attributes of a token. WORD is in lower case, FORM is as written, and SHAPE is like `Aaa`."""

Template = tuple[tuple[int, int], ...]
"""The one or two attributes that a feature combines, each with its offset from the token."""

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
class TokenAttributes:
    """The tokens of one or more sentences in a row, with `PADDING` blanks around each sentence."""

    attributes: np.ndarray
    """A row for each attribute, and a column for each token or blank. All but TAG are hashes."""
    columns: np.ndarray
    """The column of each token."""

    @classmethod
    def of(cls, sentences: list[list[str]]) -> "TokenAttributes":
        types = {"": 0}
        ids = [0] * PADDING
        for words in sentences:
            ids += [types.setdefault(word, len(types)) for word in words] + [0] * PADDING
        table = np.array([_attributes(word) for word in types], np.int64)
        return cls(np.ascontiguousarray(table[ids].T), np.flatnonzero(ids))

    def set_tags(self, tags: np.ndarray) -> None:
        self.attributes[TAG, self.columns] = tags

    def features(self, templates: tuple[Template, ...]) -> np.ndarray:
        """Return the hashed features, with a row for each token and a column for each template."""
        pairs = np.array([(template[0], template[-1]) for template in templates])
        return _token_features(self.attributes, self.columns, pairs)


@lru_cache(maxsize=100_000)
def _attributes(word: str) -> tuple[int, ...]:
    """Return the attributes of a word, with -1 for the tag, which is not yet known."""
    lower = word.lower()
    shape = re.sub(r"(.)\1\1+", r"\1\1", "".join(map(_shape_of, word)))  # At most two in a row.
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


def _shape_of(character: str) -> str:
    if character.isupper():
        return "A"
    if character.isalpha():
        return "a"
    return "0" if character.isdigit() else character


@kernel
def _token_features(attributes: np.ndarray, columns: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Hash each template at each token. `pairs[template]` is two rows of (attribute, offset)."""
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
    """Return `SPAN_FEATURES` hashed features for each span.

    They describe the words and tags around the span's two ends, its length, and its make-up.

    Args:
        attributes: The array of a `TokenAttributes`, with the tags set.
        kinds: For each tag, the number from 1 to 15 of its group (verbs, commas, brackets and so
            on), or 0 if it says little about a span's make-up.
        firsts: The column of each span's first token.
        lasts: The column of each span's last token.
    """
    features = np.empty((len(firsts), SPAN_FEATURES), np.int32)
    word, tag, shape, suffix = (
        attributes[WORD],
        attributes[TAG],
        attributes[SHAPE],
        attributes[SUFFIX2],
    )
    nil = as_int(0)
    for row in range(len(firsts)):
        first, last = firsts[row], lasts[row]
        size = last - first + 1
        # Longer spans are put into five classes of length.
        length = size if size < 6 else 6 + (size > 7) + (size > 10) + (size > 15) + (size > 24)
        # `present` and `odd` have a bit for each kind that occurs, or does so an odd number of
        # times. `opening` and `closing` hold the first three kinds and the last two, in four bits
        # each. `sequence` holds all the tags of a short span.
        present = odd = opening = closing = sequence = nil
        for column in range(first, last + 1):
            kind = kinds[tag[column]]
            if kind:
                present |= 1 << kind
                odd ^= 1 << kind
                opening = opening * 16 + kind if opening < 256 else opening
                closing = (closing * 16 + kind) & 255
            if size < 6:
                sequence = sequence * 256 + tag[column] + 1
        is_single = as_int(size == 1)
        values = (
            (length, nil, nil),
            (word[first], is_single, nil),
            (word[last], is_single, nil),
            (word[first - 1], is_single, nil),
            (word[last + 1], is_single, nil),
            (word[first - 1], tag[first], is_single),
            (tag[first - 1], word[first], is_single),
            (word[last], tag[last + 1], is_single),
            (tag[last], word[last + 1], is_single),
            (word[first], tag[first + 1], is_single),
            (word[first - 1], word[first], nil),
            (word[last], word[last + 1], nil),
            (tag[first - 2], tag[first - 1], tag[first]),
            (tag[first - 1], tag[first], tag[first + 1]),
            (tag[last - 1], tag[last], tag[last + 1]),
            (tag[last], tag[last + 1], tag[last + 2]),
            (tag[first], tag[last], length),
            (tag[first - 1], tag[first], tag[last + 1]),
            (tag[first], tag[last], tag[last + 1]),
            (tag[first - 1] * 256 + tag[first], tag[last], tag[last + 1]),
            (word[first], tag[last + 1], nil),
            (tag[first], word[last + 1], nil),
            (shape[first], shape[last], is_single),
            (suffix[last], suffix[first], is_single),
            (sequence, nil, nil),
            (present, tag[first], nil),
            (present, tag[last + 1], nil),
            (present, tag[first - 1], nil),
            (opening, tag[first], nil),
            (closing, tag[last + 1], tag[last + 2]),
            # Kinds 1 to 3 are opening brackets, closing brackets and quotes. Do they pair up?
            (odd & 14, (odd >> 1 ^ odd >> 2) & 1, nil),
            (closing, word[last + 1], nil),
        )
        for kind in range(SPAN_FEATURES):
            features[row, kind] = key(kind, values[kind][0], values[kind][1], values[kind][2])
    return features
