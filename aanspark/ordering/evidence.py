"""What the corpus says about words and their order, and the features that are made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aanspark.kernels.tallies import Tally
from aanspark.language.schema import Language
from aanspark.ordering.spelling import PIECES, TRAITS, singulars, spell

UNKNOWN = 0
"""The id of every word that is not listed. Nothing is counted for it."""

FAMILIES = {
    "pair": "Counts of the two adjectives in each order, with other nouns",
    "position": "Each adjective's learned position, and how often it comes first",
    "noun": "How closely each adjective goes with the noun (`delta_pmi` and its parts)",
    "vectors": "Vectors of the adjectives and the noun, from what they modify or are joined to",
    "usage": "How each adjective is used alone: its articles, grading, and use as a predicate",
    "modifiers": "The words' order when coordinated, or tagged as nouns, names or participles",
    "spelling": "Beginnings, endings (so degree too), length and syllables",
}
TALLIES = (
    "triples", "pair_tokens", "pair_nouns", "outer", "inner", "lone", "coordinated", "modifiers",
)  # fmt: skip

Spelled = tuple[np.ndarray, np.ndarray]
"""What `spell` gives, for each side of each phrase."""
Blocks = dict[str, np.ndarray]
"""Columns of features, by family."""


class Features(NamedTuple):
    """For some phrases. Arrays with a leading axis of 2 have each adjective's side in turn."""

    sides: Blocks
    """Of an adjective, by itself."""
    pairs: Blocks
    """Of an adjective, in this phrase."""
    nouns: Blocks
    ids: np.ndarray
    pieces: np.ndarray


class Phrases(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    noun: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "Phrases":
        return Phrases(*(column[rows] for column in self))


def _log(*counts: np.ndarray) -> np.ndarray:
    return np.log1p(np.stack(counts, axis=-1), dtype=np.float32) / 2


def lean(ahead: np.ndarray, behind: np.ndarray) -> np.ndarray:
    return np.log((ahead + 0.5) / (behind + 0.5), dtype=np.float32)


@dataclass(frozen=True)
class Evidence:
    words: list[str]
    """Adjectives by their forms and nouns by their lemmas, the commonest adjectives first."""
    arrays: Mapping[str, np.ndarray]
    """With a row for each word."""
    tallies: Mapping[str, Tally]
    language: Language

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def adjective_ids(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.ids.get(word, UNKNOWN) for word in words], np.int64)

    def noun_id(self, noun: str) -> int:
        readings = [
            self.ids.get(word, UNKNOWN)
            for word in (noun, *singulars(noun, self.language.predictor))
        ]
        return max(readings, key=self.arrays["as_noun"].__getitem__)

    def uses(self, phrases: Phrases) -> np.ndarray:
        """Two rows: the counts of each phrase and of its reverse."""
        first, second, noun = phrases
        triples = self.tallies["triples"]
        return np.stack([triples.get(first, second, noun), triples.get(second, first, noun)])

    def features(
        self, phrases: Phrases, own: np.ndarray, spelled: Spelled | None = None
    ) -> Features:
        """`own` is the phrases' `uses`, which are taken out of every sum that they went into.

        `spelled` is needed only if an adjective is not listed.
        """
        arrays, ids = self.arrays, np.stack(phrases[:2])
        traits, pieces = spelled or self._spelled(ids)
        gone = own > 0
        tokens = self._count("pair_tokens", ids, ids[::-1]) - own
        nouns = self._count("pair_nouns", ids, ids[::-1]) - gone
        ahead, behind = arrays["ahead"][ids] - gone, arrays["behind"][ids] - gone[::-1]
        lemmas = arrays["lemma"][ids]
        vectors = arrays["vectors"][ids].astype(np.float32)
        noun_vectors = arrays["noun_vectors"][phrases.noun].astype(np.float32)
        fit = np.vecdot(vectors[..., : noun_vectors.shape[1]], noun_vectors)
        joined = self._count("coordinated", lemmas, lemmas[::-1])
        other = self._count("modifiers", ids, ids[::-1])
        sides = {
            "position": np.dstack([_log(ahead, behind) / 2, lean(ahead, behind)]),
            "vectors": vectors,
            "usage": arrays["usage"][ids],
            "modifiers": arrays["modifier"][ids],
            "spelling": traits,
        }
        pairs = {
            "pair": np.dstack([_log(tokens, nouns), nouns > 0, lean(nouns, nouns[::-1])]),
            "noun": self._closeness(ids, phrases.noun, own, ahead + behind),
            "vectors": fit[..., None] / 4,
            "modifiers": np.dstack([_log(joined, other), joined > 0, other > 0]),
        }
        of_noun = {"vectors": noun_vectors, "noun": arrays["noun"][phrases.noun]}
        return Features(sides, pairs, of_noun, ids, pieces)

    def _closeness(
        self, ids: np.ndarray, noun: np.ndarray, own: np.ndarray, stacks: np.ndarray
    ) -> np.ndarray:
        """How often each adjective meets the noun, in each way, and against chance."""
        nouns, own = np.stack([noun, noun]), own * (noun != UNKNOWN)
        lemmas = self.arrays["lemma"][ids]
        counts = (
            self._count("lone", lemmas, nouns),
            self._count("modifiers", ids, nouns),
            self._count("outer", ids, nouns) - own,
            self._count("inner", ids, nouns) - own[::-1],
        )
        together = np.sum(counts, axis=0)
        expected = (self.arrays["attributive"][lemmas] + stacks + 1) * self.arrays["share"][nouns]
        pmi = np.log((together + 0.1) / (expected + 0.1))
        return np.dstack([_log(*counts), together > 0, lean(together, expected) / 2, pmi / 3])

    def _count(self, name: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return self.tallies[name].get(left.ravel(), right.ravel()).reshape(left.shape)

    def _spelled(self, ids: np.ndarray) -> Spelled:
        traits, pieces, is_known = self._spellings
        new = np.unique(ids[~is_known[ids]])
        words = [self.words[at] for at in new.tolist()]
        traits[new], pieces[new] = spell(words, self.language.predictor)
        is_known[new] = True
        return traits[ids], pieces[ids]

    @cached_property
    def _spellings(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Filled in as words are met."""
        size = len(self.words)
        traits, pieces = np.zeros((size, TRAITS), np.float32), np.zeros((size, PIECES), np.int32)
        return traits, pieces, np.zeros(size, bool)
