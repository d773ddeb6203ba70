"""From the frequency tables to evidence, and to the examples that are learned from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.language.sentences import ADJ, NOUN, PROPN
from aanspark.predictor import profiles
from aanspark.predictor.evidence import (
    MIXED,
    PLACEMENT,
    THE_NOUN,
    UNKNOWN,
    Evidence,
    Layer,
    Phrases,
)
from aanspark.predictor.frequencies import Frequencies
from aanspark.predictor.lemmas import Columns

_BESIDE_THE_NOUN = {
    "an": (("aan", "second"), ("ana", "first")),
    "na": (("naa", "first"), ("ana", "second")),
}
"""For a table of one adjective, the adjectives of longer phrases that it counts too."""


class Examples(NamedTuple):
    """Two modifiers and a noun, once for both orders."""

    phrases: Phrases
    counts: np.ndarray
    """Two rows: the uses of this order and of the reverse."""

    @classmethod
    def of(cls, triples: Tally) -> "Examples":
        first, second, noun = split(triples.keys, 3)
        low, high = np.minimum(first, second), np.maximum(first, second)
        keys, places = np.unique(key(low, high, noun), return_inverse=True)
        counts = np.zeros((2, len(keys)), np.int64)
        counts[(first > second).astype(np.intp), places] = triples.counts
        return cls(Phrases(*split(keys, 3)), counts)

    def at(self, rows: np.ndarray) -> "Examples":
        return Examples(self.phrases.at(rows), self.counts[:, rows])

    def keys(self) -> np.ndarray:
        """Of each phrase, and then of each one's reverse."""
        first, second, noun = self.phrases
        return np.concatenate([key(first, second, noun), key(second, first, noun)])


class Source(NamedTuple):
    """What a layer is made of."""

    triples: Tally
    examples: Examples
    """A fair sample of those that can be learned from."""


def tally(table: Columns, *names: str, keep: np.ndarray | bool = True) -> Tally:
    """Of the rows whose first two named words are listed."""
    keep = keep & (table[names[0]] != UNKNOWN) & (table[names[1]] != UNKNOWN)
    return Tally.of(key(*(table[name][keep] for name in names)), table["count"][keep])


def pair_tally(counted: Frequencies, layer: str, keep: np.ndarray | bool = True) -> Tally:
    table, first, second = pairs_of(counted, layer)
    return tally(table, first, second, "noun", keep=keep & (table[first] != table[second]))


def pairs_of(counted: Frequencies, layer: str) -> tuple[Columns, str, str]:
    """A layer's table, and the columns of its outer and inner word."""
    if layer == MIXED:
        return counted.tables["modifiers"], "first_form", "second_form"
    if layer == "aan" and not counted.language.predictor.by_lemma:
        return counted.tables["stacks"], "first_form", "second_form"
    outer, inner = ("second", "first") if layer == "naa" else ("first", "second")
    return counted.tables[layer], outer, inner


def sources(counted: Frequencies) -> dict[str, Source]:
    """Of the layers that have examples, that of the commonest pattern first. There are none
    if no two adjectives share a noun."""
    found = {}
    for name in [name for name in ("aan", "ana", "naa") if name in counted.tables] + [MIXED]:
        table = pairs_of(counted, name)[0]
        # The pairs of a longer run would give each other away.
        usable = table["complete"] & (table.get("adjectives", table.get("modifiers", 2)) == 2)
        examples = Examples.of(pair_tally(counted, name, usable))
        if len(examples.phrases.noun):
            found[name] = Source(pair_tally(counted, name), examples)
    if found.keys() <= {MIXED}:
        return {}
    ranked = sorted(found, key=lambda name: (name == MIXED, -found[name].triples.counts.sum()))
    found = {name: found[name] for name in ranked}
    if "na" in counted.tables and len((placement := _placement(counted)).triples.keys):
        found[PLACEMENT] = placement
    return found


def _placement(counted: Frequencies) -> Source:
    before, after = _joined(_alone(counted, "an"), _other_modifiers(counted)), _alone(counted, "na")
    sides = []
    for side, step in ((before, 1), (after, -1)):
        words, nouns = split(side.keys, 2)
        pair = (words, np.full(len(words), THE_NOUN))[::step]
        sides.append(Tally(key(*pair, nouns), side.counts))
    triples = _joined(*sides)
    return Source(triples, Examples.of(triples))


def _joined(*tallies: Tally) -> Tally:
    return Tally.of(*map(np.concatenate, zip(*tallies, strict=True)))


def _alone(counted: Frequencies, name: str) -> Tally:
    """The ANs or NAs that have no other modifier."""
    tables = counted.tables
    every = tally(tables[name], "adjective", "noun")
    inside = [
        tally(tables[pattern], column, "noun")
        for pattern, column in _BESIDE_THE_NOUN[name]
        if pattern in tables
    ]
    if name == "an":
        mixed = tables["modifiers"]
        last = (mixed["second_kind"] == ADJ) & (mixed["modifiers"] == 2)
        inside.append(tally(mixed, "second", "noun", keep=last))
    ids = split(every.keys, 2)
    counts = every.counts - sum(part.get(*ids) for part in inside)
    # Or a phrase that only its pairs lifted over the cut would give their order away.
    return Tally(every.keys, counts).where(counted.cuts[name].keeps(counts, counted.lots[ids[1]]))


def _other_modifiers(counted: Frequencies) -> Tally:
    return tally(counted.tables["lone_modifiers"], "form", "noun")


def word_evidence(counted: Frequencies, seed: int) -> Evidence:
    """All that does not come from pairs of modifiers."""
    tables, size, lemmas = counted.tables, len(counted.words), counted.lemmas
    lone = _joined(*(_alone(counted, name) for name in ("an", "na") if name in tables))
    joined, others = tally(tables["coordinated"], "first", "second"), _other_modifiers(counted)
    words, nouns = split(others.keys, 2)
    every = _joined(lone, Tally(key(lemmas[words], nouns), others.counts))
    vectors, noun_vectors = profiles.vectors(every, joined, size, seed)
    attributive, modified = (np.bincount(ids, every.counts, size) for ids in split(every.keys, 2))
    classes = profiles.class_counts(counted)
    noun = np.column_stack(
        [classes[:, [NOUN, PROPN]], modified, np.bincount(nouns, others.counts, size)]
    )
    arrays = {
        "lemma": lemmas,
        "as_noun": classes[:, NOUN] + classes[:, PROPN] / 10,
        "attributive": attributive.astype(np.float32),
        "share": (modified / max(modified.sum(), 1)).astype(np.float32),
        "kinds": profiles.kinds(counted),
        "usage": profiles.usage(counted),
        "modifier": profiles.coordination_habits(counted),
        "vectors": vectors[lemmas],
        "outside": np.zeros((size, 0), np.float16),  # For vectors from outside the corpus.
        "noun_vectors": noun_vectors,
        "noun": (np.log1p(noun) / 8).astype(np.float16),
    }
    tallies = {"lone": lone, "coordinated": joined, "modifiers": others}
    return Evidence(counted.words, arrays, tallies, {}, counted.language)


def with_layers(evidence: Evidence, triples: Mapping[str, Tally]) -> Evidence:
    size = len(evidence.words)
    return replace(evidence, layers={name: Layer.of(own, size) for name, own in triples.items()})
