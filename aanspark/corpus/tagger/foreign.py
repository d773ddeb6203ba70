"""Tell text in the model's language from other text, by how many of its words the model knows."""

import re

import numpy as np

from aanspark.corpus.tagger.forms import Forms, Ints, Longs, totals
from aanspark.corpus.tagger.model import Card
from aanspark.corpus.tagger.traits import (
    CAPITALISED,
    CAPITALS,
    CASE,
    CERTAIN,
    DICTIONARY,
    LETTERS,
    OTHER_CASE,
    ROLE,
    SHAPE,
    SMALL,
    STRANGER,
    USUAL,
)

_SHORTEST = 3
"""Shorter words are much alike in all languages."""
_STRANGER = 2
"""Another language's grammatical word counts as so many unknown ones."""
_UNKNOWN, _KNOWN, _GRAMMAR = 2, 1, 3
"""How much a word weighs. Other languages have many words that look like known ones."""
# The bytes that start a character; one that is no letter; and one of the scripts of East and
# South-East Asia, which put no space between words.
_BYTES = [
    np.array([bool(re.match(kind, bytes([byte]))) for byte in range(256)], np.int64)
    for kind in (rb"[^\n\x80-\xbf]", rb"[^\na-z'\x80-\xff]", rb"[\xe0\xe3-\xe9]")
]


def foreignness(forms: Forms, traits: Ints, bounds: Longs, card: Card) -> Longs:
    """For each stretch of tokens, by how much its unknown words outweigh its known ones.

    A capitalised word that is unknown may be a name, so it does not count. Nor does one in
    capitals, unless those are the rule.
    """
    if not card.tells_languages:
        return np.zeros(len(bounds) - 1, np.int64)
    tags = card.tags
    traits, letters = traits[:-1], traits[:-1, SHAPE] & LETTERS
    lengths, others, unspaced = (
        np.add.reduceat(kind.take(forms.keys.data), forms.keys.bounds[:-1]) for kind in _BYTES
    )
    is_word = (letters != 0) & (others == 0) & (lengths > 1)
    as_small = np.where(traits[:, CASE] == CAPITALISED, traits[:, OTHER_CASE], traits[:, USUAL])
    known = (traits[:, DICTIONARY] != 0) | ~tags.among(["_", *tags.borrowed])[as_small & 0x3F]
    grammatical = (
        is_word & tags.among(tags.grammatical)[as_small & 0x3F] & (traits[:, CERTAIN] != 0)
    )
    is_word &= lengths >= _SHORTEST
    unknown = np.maximum(unspaced // 2, is_word) * ~known
    strange = traits[:, ROLE] == STRANGER
    unknown[strange] = _STRANGER
    small, capitals = (letters == SMALL), (letters == CAPITALS)
    own = np.where(grammatical, _GRAMMAR, _KNOWN * (is_word & known)) * ~strange

    def two_totals(low: np.ndarray, high: np.ndarray) -> tuple[Longs, Longs]:
        sums = totals(low + (high.astype(np.int64) << 32), forms.ids, bounds)
        return sums & 0xFFFFFFFF, sums >> 32

    shouted, spoken = two_totals(capitals, letters & SMALL)
    doubts, score = two_totals(unknown * capitals, _UNKNOWN * unknown * small - own)
    return score + _UNKNOWN * doubts * (shouted > 4 * spoken)
