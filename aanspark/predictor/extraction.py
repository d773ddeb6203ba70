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
    PhraseIds,
)
from aanspark.predictor.frequencies import Columns, Frequencies

_BESIDE_THE_NOUN = {
    "an": (("aan", "second"), ("ana", "first")),
    "na": (("naa", "first"), ("ana", "second")),
}
"""The tables `an` and `na` also count the adjective next to the noun in longer phrases. For each of
the two, these are the tables and columns of such adjectives.
"""


class OrderExamples(NamedTuple):
    """Distinct phrases of two modifiers and a noun. One entry covers both orders of a phrase."""

    phrases: PhraseIds
    counts: np.ndarray
    """Two rows: the uses of this order and of the reverse."""

    @classmethod
    def of(cls, triples: Tally) -> "OrderExamples":
        """Join the counts of both orders of each triple. The lower word id is put first."""
        first, second, noun = split(triples.keys, 3)
        low, high = np.minimum(first, second), np.maximum(first, second)
        keys, places = np.unique(key(low, high, noun), return_inverse=True)
        counts = np.zeros((2, len(keys)), np.int64)
        counts[(first > second).astype(np.intp), places] = triples.counts
        return cls(PhraseIds(*split(keys, 3)), counts)

    def at(self, rows: np.ndarray) -> "OrderExamples":
        return OrderExamples(self.phrases.at(rows), self.counts[:, rows])

    def keys(self) -> np.ndarray:
        """Return the tally keys of all the phrases, followed by those of their reverses."""
        first, second, noun = self.phrases
        return np.concatenate([key(first, second, noun), key(second, first, noun)])


class LayerData(NamedTuple):
    """The counts that a layer is built from, and its examples for training and testing."""

    triples: Tally
    examples: OrderExamples
    """An unbiased sample of the phrases that have exactly two modifiers."""


def tally(table: Columns, *names: str, keep: np.ndarray | bool = True) -> Tally:
    """Sum a table's counts by the named columns, skipping rows whose first two words are
    unlisted.
    """
    keep = keep & (table[names[0]] != UNKNOWN) & (table[names[1]] != UNKNOWN)
    return Tally.of(key(*(table[name][keep] for name in names)), table["count"][keep])


def pair_tally(counted: Frequencies, layer: str, keep: np.ndarray | bool = True) -> Tally:
    """Return the counts of a layer's triples, skipping those that have the same modifier twice."""
    table, first, second = pairs_of(counted, layer)
    return tally(table, first, second, "noun", keep=keep & (table[first] != table[second]))


def pairs_of(counted: Frequencies, layer: str) -> tuple[Columns, str, str]:
    """Return a layer's table, and the names of the columns of its outer and inner word."""
    if layer == MIXED:
        return counted.tables["modifiers"], "first_form", "second_form"
    if layer == "aan" and not counted.language.predictor.by_lemma:
        return counted.tables["stacks"], "first_form", "second_form"
    outer, inner = ("second", "first") if layer == "naa" else ("first", "second")
    return counted.tables[layer], outer, inner


def sources(counted: Frequencies) -> dict[str, LayerData]:
    """Return the data of each layer that has examples, starting with the commonest pattern.

    The result is empty if no two adjectives ever share a noun.
    """
    layers = {}
    for name in [name for name in ("aan", "ana", "naa") if name in counted.tables] + [MIXED]:
        table = pairs_of(counted, name)[0]
        # The pairs of a longer run would give each other away.
        usable = table["complete"] & (table.get("adjectives", table.get("modifiers", 2)) == 2)
        examples = OrderExamples.of(pair_tally(counted, name, usable))
        if len(examples.phrases.noun):
            layers[name] = LayerData(pair_tally(counted, name), examples)
    if layers.keys() <= {MIXED}:
        return {}
    ranked = sorted(layers, key=lambda name: (name == MIXED, -layers[name].triples.counts.sum()))
    layers = {name: layers[name] for name in ranked}
    if "na" in counted.tables and len((placement := _placement(counted)).triples.keys):
        layers[PLACEMENT] = placement
    return layers


def _placement(counted: Frequencies) -> LayerData:
    """Return lone modifiers as pairs with `THE_NOUN`, whose order is the modifier's side."""
    before, after = _joined(_alone(counted, "an"), _other_modifiers(counted)), _alone(counted, "na")
    words, nouns = split(before.keys, 2)
    word_first = Tally(key(words, np.full(len(words), THE_NOUN), nouns), before.counts)
    words, nouns = split(after.keys, 2)
    noun_first = Tally(key(np.full(len(words), THE_NOUN), words, nouns), after.counts)
    triples = _joined(word_first, noun_first)
    return LayerData(triples, OrderExamples.of(triples))


def _joined(*tallies: Tally) -> Tally:
    return Tally.of(*map(np.concatenate, zip(*tallies, strict=True)))


def _alone(counted: Frequencies, name: str) -> Tally:
    """Return the counts of the table `an` or `na`, less the uses that have a further modifier."""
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
    # Apply the cut again. Otherwise a phrase that passed it only thanks to its uses in pairs would
    # give away the order of those pairs.
    return Tally(every.keys, counts).where(counted.cuts[name].keeps(counts, counted.lots[ids[1]]))


def _other_modifiers(counted: Frequencies) -> Tally:
    return tally(counted.tables["lone_modifiers"], "form", "noun")


def word_evidence(counted: Frequencies, seed: int) -> Evidence:
    """Return all the evidence that does not come from pairs of modifiers, so with no layers.

    Its arrays have a row for each word:

    - `lemma`: the id of its lemma as an adjective.
    - `as_noun`: its uses as a noun, with a use as a name counting a tenth.
    - `attributive`: its uses as a noun's only modifier.
    - `share`: its share, as the noun, of all phrases with one modifier.
    - `noun`: scaled log counts that describe it as a noun.
    - `kinds`, `usage`, `modifier`, `vectors` and `noun_vectors`: see `profiles`.
    """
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
    """Return the evidence with layers that are built from these counts of triples."""
    size = len(evidence.words)
    return replace(
        evidence, layers={name: Layer.of(counts, size) for name, counts in triples.items()}
    )
