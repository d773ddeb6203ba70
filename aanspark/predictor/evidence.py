"""What the corpus says about words and their order, and the look-up of typed words in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aanspark.base.errors import InputError
from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.language.normalising import normalise, with_sharp_s
from aanspark.language.schema import Language
from aanspark.predictor.spelling import PIECES, TRAITS, citation_forms, singulars, spell

UNKNOWN = 0
"""The id of every word that is not listed in the vocabulary. Nothing is counted for it."""
THE_NOUN = 1
"""The id that stands for the noun in the layer `PLACEMENT`. A lone modifier and this id make a
pair, whose order says on which side of the noun the modifier is.
"""

MIXED, PLACEMENT = "mixed", "placement"
PATTERN_OF = {"aan": "aan", "ana": "ana", "naa": "naa", MIXED: "aan", PLACEMENT: PLACEMENT}
"""The pattern of each layer. `MIXED` has the pairs that are not both tagged as adjectives."""
MIRRORED = "naa"
"""This layer's phrases are kept back to front, so that the outer adjective is first here too."""

Spelled = tuple[np.ndarray, np.ndarray]
"""The traits and hashed pieces that `spell` returns, for both modifiers of each phrase."""


class PhraseIds(NamedTuple):
    """Three parallel arrays of word ids, for phrases of two modifiers and a noun."""

    first: np.ndarray
    second: np.ndarray
    noun: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "PhraseIds":
        return PhraseIds(*(column[rows] for column in self))


class Layer(NamedTuple):
    """The counts of one kind of phrase."""

    triples: Tally
    """The uses of each (first, second, noun)."""
    pair_tokens: Tally
    """The uses of each (first, second), over all nouns."""
    pair_nouns: Tally
    """The number of distinct nouns of each (first, second)."""
    outer: Tally
    """The uses of each (first, noun)."""
    inner: Tally
    """The uses of each (second, noun)."""
    ahead: np.ndarray
    """For each word, the number of distinct phrases in which it is first."""
    behind: np.ndarray
    """For each word, the number of distinct phrases in which it is second."""

    @classmethod
    def of(cls, triples: Tally, words: int) -> "Layer":
        """Derive all the counts from those of the triples. `words` is the vocabulary's size."""
        first, second, noun = split(triples.keys, 3)
        has_noun, pairs = noun != UNKNOWN, key(first, second)
        outer = Tally.of(key(first, noun)[has_noun], triples.counts[has_noun])
        inner = Tally.of(key(second, noun)[has_noun], triples.counts[has_noun])
        ahead, behind = (
            np.bincount(ids, minlength=words).astype(np.int32) for ids in (first, second)
        )
        tokens, nouns = Tally.of(pairs, triples.counts), Tally.of(pairs)
        return cls(triples, tokens, nouns, outer, inner, ahead, behind)

    def uses(self, phrases: PhraseIds) -> np.ndarray:
        """Return two rows: the count of each phrase, and the count of its reverse."""
        first, second, noun = phrases
        return np.stack(
            [self.triples.get(first, second, noun), self.triples.get(second, first, noun)]
        )


def lean(ahead: np.ndarray, behind: np.ndarray) -> np.ndarray:
    """Return the log ratio of two counts, after adding a half to each."""
    return np.log((ahead + 0.5) / (behind + 0.5), dtype=np.float32)


def outer_first(phrases: PhraseIds, pattern: str) -> PhraseIds:
    """Convert phrases from written order to the order that the layers use, or back."""
    return (
        PhraseIds(phrases.second, phrases.first, phrases.noun) if pattern == MIRRORED else phrases
    )


@dataclass(frozen=True)
class Evidence:
    """The vocabulary of a predictor, with everything that was counted for it."""

    words: list[str]
    """The vocabulary, commonest modifiers first. Modifiers are forms and nouns are lemmas."""
    arrays: Mapping[str, np.ndarray]
    """Arrays with a row for each word. `extraction.word_evidence` describes them."""
    tallies: Mapping[str, Tally]
    """Counts of two words: an adjective and a noun that it modifies alone (`lone`), any other
    modifier and such a noun (`modifiers`), and two adjectives that are `coordinated`.
    """
    layers: Mapping[str, Layer]
    """The layers by name, starting with that of the commonest pattern."""
    language: Language

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        """The patterns of the layers, including `PLACEMENT` if adjectives stand on both sides."""
        return tuple(dict.fromkeys(PATTERN_OF[name] for name in self.layers))

    def modifier(self, typed: str) -> str:
        """Return the spelling under which a typed modifier is listed, or would be if known.

        That is its lemma in a language that pools forms. `a|b` is read as the commoner of the two.
        """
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
        """Return an adjective's lemma.

        The corpus's own lemma is preferred, then the commonest known word that the ending suggests,
        and last the likeliest guess from the ending.
        """
        guesses, uses = citation_forms(word, self.language.predictor), self.arrays["attributive"]
        corpus_lemma, *guessed_lemmas = (
            self.arrays["lemma"][self.ids.get(w, UNKNOWN)] for w in (word, *guesses)
        )
        best = max(guessed_lemmas, key=uses.__getitem__)
        if corpus_lemma != UNKNOWN and (uses[corpus_lemma] or not uses[best]):
            return self.words[corpus_lemma]
        return self.words[best] if uses[best] else guesses[0]

    def adjective_ids(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.ids.get(self.modifier(word), UNKNOWN) for word in words], np.int64)

    def noun_id(self, typed: str) -> int:
        """Return the id of a typed noun or of its singular, whichever is commoner as a noun."""
        return self._noun_id(_alternatives(typed)) or self._noun_id(with_sharp_s(typed))

    def _noun_id(self, spellings: list[str]) -> int:
        readings = [
            self.ids.get(word, UNKNOWN)
            for noun in spellings
            for word in (noun, *singulars(noun, self.language.predictor))
        ]
        return max(readings, key=self.arrays["as_noun"].__getitem__, default=UNKNOWN)

    def uses(self, phrases: PhraseIds, pattern: str) -> dict[str, np.ndarray]:
        """Return `Layer.uses` for each layer of the pattern."""
        layers = self.layers.items()
        return {name: layer.uses(phrases) for name, layer in layers if PATTERN_OF[name] == pattern}

    def spelled(self, ids: np.ndarray) -> Spelled:
        """Return `spell` of the words with these ids, computing it once for each word."""
        traits, pieces, is_known = self._spellings
        new = np.unique(ids[~is_known[ids]])
        words = [self.words[word_id] for word_id in new.tolist()]
        traits[new], pieces[new] = spell(words, self.language.predictor)
        is_known[new] = True
        return traits[ids], pieces[ids]

    @cached_property
    def _spellings(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cache of `spelled`: traits, pieces, and which words have been filled in."""
        size = len(self.words)
        traits, pieces = np.zeros((size, TRAITS), np.float32), np.zeros((size, PIECES), np.int32)
        return traits, pieces, np.zeros(size, bool)


def _alternatives(typed: str) -> list[str]:
    """Split a typed word at `|`, since some lemmatisers write `a|b` for an ambiguous form."""
    word = normalise(typed.strip())
    return [part for part in word.split("|") if part] or [word]


class PhraseQuery(NamedTuple):
    """A user's rows of words as ids. Each distinct modifier is looked up and spelled only once."""

    places: np.ndarray
    """Two rows, for the first and second modifiers, of indices into `ids`, `traits` and
    `pieces`.
    """
    ids: np.ndarray
    traits: np.ndarray
    pieces: np.ndarray
    nouns: np.ndarray

    @classmethod
    def of(
        cls, evidence: Evidence, firsts: Sequence[str], seconds: Sequence[str], nouns: Sequence[str]
    ) -> "PhraseQuery":
        written = [*firsts, *seconds]
        listed_as = {word: evidence.modifier(word) for word in set(written)}
        words = sorted(set(listed_as.values()))
        place = {word: index for index, word in enumerate(words)}
        noun_id = {noun: evidence.noun_id(noun) for noun in set(nouns)}
        return cls(
            np.array([place[listed_as[word]] for word in written], np.intp).reshape(2, -1),
            np.array([evidence.ids.get(word, UNKNOWN) for word in words], np.int64),
            *spell(words, evidence.language.predictor),
            np.array([noun_id[noun] for noun in nouns], np.int64),
        )

    @property
    def phrases(self) -> PhraseIds:
        return PhraseIds(self.ids[self.places[0]], self.ids[self.places[1]], self.nouns)

    def at(self, rows: np.ndarray | slice) -> "PhraseQuery":
        return self._replace(places=self.places[:, rows], nouns=self.nouns[rows])


def check_columns(**columns: Sequence[str | None]) -> None:
    """Raise `InputError` unless the arguments are lists of the same length."""
    if any(isinstance(column, str) for column in columns.values()):
        raise InputError("Give lists of words, as in probabilities(['big'], ['red'], ['car']).")
    if len(set(map(len, columns.values()))) > 1:
        sizes = ", ".join(f"{len(column)} {name}" for name, column in columns.items())
        raise InputError(f"There are {sizes}. Give as many of each.")
