"""The network's inputs, made from the evidence."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.tallies import Tally
from aanspark.predictor.evidence import PLACEMENT, UNKNOWN, Evidence, PhraseIds, Spelled, lean

FAMILIES = {
    "pair": "Counts of the two words in each order, with other nouns",
    "position": "Each word's learned position, and how often it comes first",
    "noun": "How closely each word goes with the noun (`delta_pmi` and its parts)",
    "vectors": "Vectors of the words and the noun, from what they modify or are joined to",
    "usage": "How each word is used alone: its classes, articles, grading, and use as a predicate",
    "modifiers": "The words' order when coordinated, and whether one modifies the other",
    "spelling": "Beginnings, endings (so degree too), length and syllables",
}
GROUPS = (*FAMILIES, "pattern")
"""The families, and a last group that marks the pattern and is never withheld."""

Blocks = dict[str, np.ndarray]
"""Columns of features, by group."""


class Features(NamedTuple):
    """The features of some phrases.

    Arrays other than those of `nouns` have the shape (2, phrases, ...), with the first modifiers
    and then the second.
    """

    sides: Blocks
    """The features of a modifier by itself."""
    pairs: Blocks
    """The features of a modifier in relation to the other modifier and the noun."""
    nouns: Blocks
    ids: np.ndarray
    pieces: np.ndarray


def features(
    evidence: Evidence,
    phrases: PhraseIds,
    pattern: str,
    own_uses: Mapping[str, np.ndarray],
    spelled: Spelled | None = None,
) -> Features:
    """Compute the features of phrases of one pattern.

    `own_uses` is `Evidence.uses` of the phrases. It is subtracted from every count that it went
    into, so that no phrase gives away its own order. For the same reason no feature depends on how
    the phrase's own words were tagged, since tags follow position. `spelled` is needed only if a
    word is not in the vocabulary.
    """
    arrays, ids = evidence.arrays, np.stack(phrases[:2])
    traits, pieces = spelled or evidence.spelled(ids)
    nouns, lemmas = np.stack([phrases.noun] * 2), arrays["lemma"][ids]
    counted = [
        _LayerFeatures.of(evidence, name, ids, nouns, own_uses.get(name, np.zeros_like(ids)))
        for name in evidence.layers
    ]
    vectors = arrays["vectors"][ids].astype(np.float32)
    noun_vectors = arrays["noun_vectors"][phrases.noun].astype(np.float32)
    fit = np.vecdot(vectors[..., : noun_vectors.shape[1]], noun_vectors)
    # The marks are a one-hot code of the pattern, which is empty if there is only one pattern.
    marks = np.array([name == pattern for name in evidence.patterns])[: _marks(evidence)]
    sides = {
        "position": np.dstack([layer.position for layer in counted]),
        "vectors": np.dstack([vectors, arrays["outside"][ids]]),
        # A lone adjective's neighbours would tell on which side of the noun it stood.
        "usage": arrays["usage"][ids] * (pattern != PLACEMENT),
        "modifiers": arrays["modifier"][ids],
        "spelling": traits,
        "pattern": np.broadcast_to(marks, (*ids.shape, len(marks))),
    }
    pairs = {
        "pair": np.dstack([layer.pair for layer in counted]),
        "noun": _closeness(evidence, ids, nouns, counted),
        "vectors": fit[..., None] / 4,
        "modifiers": _links(evidence, ids, lemmas, nouns),
    }
    noun_features = {
        "vectors": noun_vectors,
        "noun": arrays["noun"][phrases.noun],
        "pattern": sides["pattern"][0],
    }
    return Features(sides, pairs, noun_features, ids, pieces)


def _marks(evidence: Evidence) -> int:
    return len(evidence.patterns) if len(evidence.patterns) > 1 else 0


class _LayerFeatures(NamedTuple):
    """The features from one layer's counts, after the phrases' own uses are subtracted."""

    pair: np.ndarray
    position: np.ndarray
    with_noun: tuple[np.ndarray, np.ndarray]
    """Each modifier's uses with the noun, as the outer and as the inner word."""
    phrases: np.ndarray
    """The number of distinct phrases that each modifier is in."""

    @classmethod
    def of(
        cls, evidence: Evidence, name: str, ids: np.ndarray, nouns: np.ndarray, own_uses: np.ndarray
    ) -> "_LayerFeatures":
        layer, own_types, own_with_noun = (
            evidence.layers[name],
            own_uses > 0,
            own_uses * (nouns != UNKNOWN),
        )
        # Clip at zero, because a pruned tally may hold less than the phrase contributed.
        tokens, types, ahead, behind, outer, inner = (
            np.maximum(counts - taken, 0)
            for counts, taken in (
                (_count(layer.pair_tokens, ids, ids[::-1]), own_uses),
                (_count(layer.pair_nouns, ids, ids[::-1]), own_types),
                (layer.ahead[ids].astype(np.int64), own_types),
                (layer.behind[ids].astype(np.int64), own_types[::-1]),
                (_count(layer.outer, ids, nouns), own_with_noun),
                (_count(layer.inner, ids, nouns), own_with_noun[::-1]),
            )
        )
        pair = np.dstack([_log(tokens, types), types > 0, lean(types, types[::-1])])
        position = np.dstack([_log(ahead, behind) / 2, lean(ahead, behind)])
        return cls(pair, position, (outer, inner), (ahead + behind) * (name != PLACEMENT))


def _closeness(
    evidence: Evidence, ids: np.ndarray, nouns: np.ndarray, counted: list[_LayerFeatures]
) -> np.ndarray:
    """Return the family `noun`: how often each modifier meets the noun, and their PMI."""
    arrays, lemmas = evidence.arrays, evidence.arrays["lemma"][ids]
    counts = [
        _count(evidence.tallies["lone"], lemmas, nouns),
        _count(evidence.tallies["modifiers"], ids, nouns),
    ]
    together = counts[0] + counts[1]
    for name, layer in zip(evidence.layers, counted, strict=True):
        counts += layer.with_noun
        if name != PLACEMENT:  # The tally `lone` has already counted that layer's uses.
            together = together + sum(layer.with_noun)
    uses = arrays["attributive"][lemmas] + sum(layer.phrases for layer in counted) + 1
    expected = uses * arrays["share"][nouns]
    pmi = np.log((together + 0.1) / (expected + 0.1))
    return np.dstack([_log(*counts), together > 0, lean(together, expected) / 2, pmi / 3])


def _links(
    evidence: Evidence, ids: np.ndarray, lemmas: np.ndarray, nouns: np.ndarray
) -> np.ndarray:
    """Return the family `modifiers`: the links between the phrase's words elsewhere in the corpus.

    These are how often a word is coordinated with the other, how often it modifies the other (as in
    *ice cream van*), and how often it and the noun together modify a third word.
    """
    tallies, arrays = evidence.tallies, evidence.arrays
    joined = _count(tallies["coordinated"], lemmas, lemmas[::-1])
    other = _count(tallies["modifiers"], ids, ids[::-1])
    adjective = _count(tallies["lone"], lemmas, ids[::-1])
    expected = arrays["attributive"][lemmas] * arrays["share"][ids[::-1]]
    inside = sum(_count(layer.pair_tokens, ids, nouns) for layer in evidence.layers.values())
    # If the noun is also one of the modifiers, that count would be the phrase's own.
    inside = inside * (nouns != ids).all(axis=0)
    return np.dstack([
        _log(joined, other), joined > 0, other > 0, _log(adjective, inside),
        lean(adjective + other, expected) / 2,
    ])  # fmt: skip


def _count(tally: Tally, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return tally.get(left.ravel(), right.ravel()).reshape(left.shape)


def _log(*counts: np.ndarray) -> np.ndarray:
    """Stack the counts along a new last axis, on a log scale that suits the network."""
    return np.log1p(np.stack(counts, axis=-1), dtype=np.float32) / 2
