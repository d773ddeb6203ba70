"""What the corpus says about words and their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.language.normalising import normalise, with_sharp_s
from aanspark.language.schema import Language
from aanspark.predictor.spelling import PIECES, TRAITS, citation_forms, singulars, spell

UNKNOWN = 0
"""The id of every word that is not listed. Nothing is counted for it."""
THE_NOUN = 1
"""Stands for the noun in the layer `PLACEMENT`, whose phrases have only one modifier."""

MIXED, PLACEMENT = "mixed", "placement"
PATTERN_OF = {"aan": "aan", "ana": "ana", "naa": "naa", MIXED: "aan", PLACEMENT: PLACEMENT}
"""For each layer. `MIXED` has the pairs of modifiers that are not both tagged as adjectives."""
MIRRORED = "naa"
"""This layer's phrases are kept back to front, so that the outer adjective is first here too."""

Spelled = tuple[np.ndarray, np.ndarray]
"""What `spell` gives, for each side of each phrase."""


class Phrases(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    noun: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "Phrases":
        return Phrases(*(column[rows] for column in self))


class Layer(NamedTuple):
    """The counts of one kind of phrase."""

    triples: Tally
    pair_tokens: Tally
    pair_nouns: Tally
    outer: Tally
    """Of a first word and a noun."""
    inner: Tally
    ahead: np.ndarray
    """For each word, the distinct phrases in which it is first."""
    behind: np.ndarray

    @classmethod
    def of(cls, triples: Tally, words: int) -> "Layer":
        first, second, noun = split(triples.keys, 3)
        named, pairs = noun != UNKNOWN, key(first, second)
        outer, inner = (
            Tally.of(key(ids, noun)[kept], triples.counts[kept])
            for ids, kept in ((first, named), (second, named))
        )
        ahead, behind = (
            np.bincount(ids, minlength=words).astype(np.int32) for ids in (first, second)
        )
        tokens, nouns = Tally.of(pairs, triples.counts), Tally.of(pairs)
        return cls(triples, tokens, nouns, outer, inner, ahead, behind)

    def uses(self, phrases: Phrases) -> np.ndarray:
        """Two rows: the counts of each phrase and of its reverse."""
        first, second, noun = phrases
        return np.stack(
            [self.triples.get(first, second, noun), self.triples.get(second, first, noun)]
        )


def lean(ahead: np.ndarray, behind: np.ndarray) -> np.ndarray:
    return np.log((ahead + 0.5) / (behind + 0.5), dtype=np.float32)


def outer_first(phrases: Phrases, pattern: str) -> Phrases:
    """From the written order to that of the layers, or back."""
    return Phrases(phrases.second, phrases.first, phrases.noun) if pattern == MIRRORED else phrases


@dataclass(frozen=True)
class Evidence:
    words: list[str]
    """Modifiers by their forms and nouns by their lemmas, the commonest modifiers first."""
    arrays: Mapping[str, np.ndarray]
    """With a row for each word."""
    tallies: Mapping[str, Tally]
    """Of two words: an adjective and the noun that it modifies alone (`lone`), any other
    modifier and such a noun (`modifiers`), and two adjectives that are `coordinated`."""
    layers: Mapping[str, Layer]
    """That of the commonest pattern first."""
    language: Language

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        """With `PLACEMENT`, if adjectives stand on both sides."""
        return tuple(dict.fromkeys(PATTERN_OF[name] for name in self.layers))

    def modifier(self, typed: str) -> str:
        """The word under which its evidence is, or would be. `a|b` is the commoner of the two."""
        data, uses = self.language.predictor, self.arrays["attributive"]
        words = _alternatives(typed)
        if data.by_lemma:
            words = [self._lemma(word) for word in words]
        best = max(words, key=lambda word: uses[self.ids.get(word, UNKNOWN)])
        if data.by_lemma and self.ids.get(best, UNKNOWN) == UNKNOWN:
            lemmas = map(self._lemma, with_sharp_s(typed))
            return next((lemma for lemma in lemmas if self.ids.get(lemma, UNKNOWN)), best)
        return best

    def _lemma(self, word: str) -> str:
        """The corpus's, or else the commonest that its ending suggests, or else the likeliest."""
        guesses, uses = citation_forms(word, self.language.predictor), self.arrays["attributive"]
        own, *others = (self.arrays["lemma"][self.ids.get(w, UNKNOWN)] for w in (word, *guesses))
        best = max(others, key=uses.__getitem__)
        if own != UNKNOWN and (uses[own] or not uses[best]):
            return self.words[own]
        return self.words[best] if uses[best] else guesses[0]

    def adjective_ids(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.ids.get(self.modifier(word), UNKNOWN) for word in words], np.int64)

    def noun_id(self, typed: str) -> int:
        return self._noun_id(_alternatives(typed)) or self._noun_id(with_sharp_s(typed))

    def _noun_id(self, spellings: list[str]) -> int:
        readings = [
            self.ids.get(word, UNKNOWN)
            for noun in spellings
            for word in (noun, *singulars(noun, self.language.predictor))
        ]
        return max(readings, key=self.arrays["as_noun"].__getitem__, default=UNKNOWN)

    def uses(self, phrases: Phrases, pattern: str) -> dict[str, np.ndarray]:
        """`Layer.uses`, in each layer of the pattern."""
        layers = self.layers.items()
        return {name: layer.uses(phrases) for name, layer in layers if PATTERN_OF[name] == pattern}

    def spelled(self, ids: np.ndarray) -> Spelled:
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


def _alternatives(typed: str) -> list[str]:
    """Some lemmatisers write `a|b` for a form of either."""
    word = normalise(typed.strip())
    return [part for part in word.split("|") if part] or [word]
