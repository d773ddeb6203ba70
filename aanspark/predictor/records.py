"""The counts behind an answer, for words as they are typed."""

from typing import NamedTuple

import numpy as np

from aanspark.predictor.evidence import (
    PATTERN_OF,
    PLACEMENT,
    UNKNOWN,
    Evidence,
    PhraseIds,
    outer_first,
)


class WordRecord(NamedTuple):
    """How often the corpus uses a word in each way.

    The first six fields are the columns of the evidence's array `kinds`.
    """

    adjective: int
    noun: int
    name: int
    participle: int
    """Uses as a participle before a noun."""
    number: int
    """Uses as a number before a noun."""
    other: int
    """Uses as a verb, an adverb or anything else, numbers included."""
    ahead: int
    """The number of distinct phrases in which it is the outer of two modifiers on one side."""
    behind: int
    """The number of distinct phrases in which it is the inner one."""


class LinkRecord(NamedTuple):
    """How often a modifier is used with a noun."""

    adjacent: int
    """Uses next to the noun, be that the head or another modifier."""
    apart: int
    """Uses as the outer of two modifiers of the noun."""
    alone: int
    """Uses as the noun's only modifier."""


class OrderRecord(NamedTuple):
    """How often two modifiers have this order and the reverse: with one noun, and with others."""

    this: int
    reverse: int
    others_this: int
    others_reverse: int


def word_record(evidence: Evidence, word: str) -> WordRecord:
    ids, arrays = evidence.adjective_ids([word]), evidence.arrays
    kinds = arrays["kinds"][ids[0]].astype(np.float64)
    # Nouns are counted by their lemmas.
    kinds[1] = max(kinds[1], arrays["kinds"][evidence.noun_id(word), 1])
    sided = [layer for name, layer in evidence.layers.items() if name not in ("ana", PLACEMENT)]
    ahead = sum(int(layer.ahead[ids[0]]) for layer in sided)
    behind = sum(int(layer.behind[ids[0]]) for layer in sided)
    return WordRecord._make([*map(round, kinds), ahead, behind])


def link_record(evidence: Evidence, modifier: str, noun: str) -> LinkRecord:
    word, noun_as_modifier = evidence.adjective_ids([modifier, noun])[:, None]
    head = np.array([evidence.noun_id(noun)])
    alone = evidence.tallies["lone"].get(evidence.arrays["lemma"][word], head)
    alone += evidence.tallies["modifiers"].get(word, head)
    adjacent, apart = alone.copy(), np.zeros(1, np.int64)
    for name, layer in evidence.layers.items():
        if name != PLACEMENT:
            adjacent += layer.inner.get(word, head) + layer.pair_tokens.get(word, noun_as_modifier)
            if name == "ana":  # Both adjectives of an ANA are next to the noun.
                adjacent += layer.outer.get(word, head)
            else:
                apart += layer.outer.get(word, head)
    return LinkRecord(int(adjacent[0]), int(apart[0]), int(alone[0]))


def order_record(
    evidence: Evidence, first: str, second: str, noun: str, pattern: str | None = None
) -> OrderRecord:
    """Return the counts of both orders of two modifiers.

    `first` and `second` are in written order. The default pattern is the commonest.
    """
    pattern, ids = pattern or evidence.patterns[0], evidence.adjective_ids([first, second])
    phrase = outer_first(PhraseIds(ids[:1], ids[1:], np.array([evidence.noun_id(noun)])), pattern)
    ids, with_noun, with_any_noun = (
        np.concatenate(phrase[:2]),
        np.zeros(2, np.int64),
        np.zeros(2, np.int64),
    )
    for name, layer in evidence.layers.items():
        if PATTERN_OF[name] == pattern:
            with_noun += layer.uses(phrase)[:, 0] * (phrase.noun != UNKNOWN)
            with_any_noun += layer.pair_tokens.get(ids, ids[::-1])
    return OrderRecord(*with_noun.tolist(), *np.maximum(with_any_noun - with_noun, 0).tolist())
