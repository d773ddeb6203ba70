"""The network's inputs, made from the evidence."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.tallies import Tally
from aanspark.predictor.evidence import PLACEMENT, UNKNOWN, Evidence, Phrases, Spelled, lean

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
"""The last is never withheld."""

Blocks = dict[str, np.ndarray]
"""Columns of features, by group."""


class Features(NamedTuple):
    """For some phrases. Arrays with a leading axis of 2 have each modifier's side in turn."""

    sides: Blocks
    """Of a modifier, by itself."""
    pairs: Blocks
    """Of a modifier, in this phrase."""
    nouns: Blocks
    ids: np.ndarray
    pieces: np.ndarray


def features(
    evidence: Evidence,
    phrases: Phrases,
    pattern: str,
    own: Mapping[str, np.ndarray],
    spelled: Spelled | None = None,
) -> Features:
    """`own` is the phrases' `uses`, which are taken out of every sum that they went into.

    No feature depends on how a phrase's own words were tagged, since that follows their places.
    `spelled` is needed only if a word is not listed.
    """
    arrays, ids = evidence.arrays, np.stack(phrases[:2])
    traits, pieces = spelled or evidence.spelled(ids)
    nouns, lemmas = np.stack([phrases.noun] * 2), arrays["lemma"][ids]
    counted = [
        _Counted.of(evidence, name, ids, nouns, own.get(name, np.zeros_like(ids)))
        for name in evidence.layers
    ]
    vectors = arrays["vectors"][ids].astype(np.float32)
    noun_vectors = arrays["noun_vectors"][phrases.noun].astype(np.float32)
    fit = np.vecdot(vectors[..., : noun_vectors.shape[1]], noun_vectors)
    # One pattern needs no mark.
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
    of_noun = {
        "vectors": noun_vectors,
        "noun": arrays["noun"][phrases.noun],
        "pattern": sides["pattern"][0],
    }
    return Features(sides, pairs, of_noun, ids, pieces)


def _marks(evidence: Evidence) -> int:
    return len(evidence.patterns) if len(evidence.patterns) > 1 else 0


class _Counted(NamedTuple):
    """What one layer says, but for the phrases' own uses."""

    pair: np.ndarray
    position: np.ndarray
    with_noun: tuple[np.ndarray, np.ndarray]
    phrases: np.ndarray

    @classmethod
    def of(
        cls, evidence: Evidence, name: str, ids: np.ndarray, nouns: np.ndarray, own: np.ndarray
    ) -> "_Counted":
        layer, gone, named = evidence.layers[name], own > 0, own * (nouns != UNKNOWN)
        # A tally that was pruned by itself may have less than the phrase put in.
        tokens, types, ahead, behind, outer, inner = (
            np.maximum(counts - taken, 0)
            for counts, taken in (
                (_count(layer.pair_tokens, ids, ids[::-1]), own),
                (_count(layer.pair_nouns, ids, ids[::-1]), gone),
                (layer.ahead[ids].astype(np.int64), gone),
                (layer.behind[ids].astype(np.int64), gone[::-1]),
                (_count(layer.outer, ids, nouns), named),
                (_count(layer.inner, ids, nouns), named[::-1]),
            )
        )
        pair = np.dstack([_log(tokens, types), types > 0, lean(types, types[::-1])])
        position = np.dstack([_log(ahead, behind) / 2, lean(ahead, behind)])
        return cls(pair, position, (outer, inner), (ahead + behind) * (name != PLACEMENT))


def _closeness(
    evidence: Evidence, ids: np.ndarray, nouns: np.ndarray, counted: list[_Counted]
) -> np.ndarray:
    """How often each word meets the noun, in each way, and against chance."""
    arrays, lemmas = evidence.arrays, evidence.arrays["lemma"][ids]
    counts = [
        _count(evidence.tallies["lone"], lemmas, nouns),
        _count(evidence.tallies["modifiers"], ids, nouns),
    ]
    together = counts[0] + counts[1]
    for name, layer in zip(evidence.layers, counted, strict=True):
        counts += layer.with_noun
        together = together + sum(layer.with_noun) * (name != PLACEMENT)  # `lone` has those.
    uses = arrays["attributive"][lemmas] + sum(layer.phrases for layer in counted) + 1
    expected = uses * arrays["share"][nouns]
    pmi = np.log((together + 0.1) / (expected + 0.1))
    return np.dstack([_log(*counts), together > 0, lean(together, expected) / 2, pmi / 3])


def _links(
    evidence: Evidence, ids: np.ndarray, lemmas: np.ndarray, nouns: np.ndarray
) -> np.ndarray:
    """Whether a word is joined to the other, or modifies it as in *ice cream van*, and how often
    it and the noun modify a third together."""
    tallies, arrays = evidence.tallies, evidence.arrays
    joined = _count(tallies["coordinated"], lemmas, lemmas[::-1])
    other = _count(tallies["modifiers"], ids, ids[::-1])
    adjective = _count(tallies["lone"], lemmas, ids[::-1])
    expected = arrays["attributive"][lemmas] * arrays["share"][ids[::-1]]
    inside = sum(_count(layer.pair_tokens, ids, nouns) for layer in evidence.layers.values())
    # With the noun as its other word, that would be the phrase's own count.
    inside = inside * (nouns != ids).all(axis=0)
    return np.dstack([
        _log(joined, other), joined > 0, other > 0, _log(adjective, inside),
        lean(adjective + other, expected) / 2,
    ])  # fmt: skip


def _count(tally: Tally, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return tally.get(left.ravel(), right.ravel()).reshape(left.shape)


def _log(*counts: np.ndarray) -> np.ndarray:
    return np.log1p(np.stack(counts, axis=-1), dtype=np.float32) / 2
