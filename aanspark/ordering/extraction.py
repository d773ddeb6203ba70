"""From the frequency tables to evidence, and to the examples that are learned from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aanspark.kernels.tallies import Tally, key, split
from aanspark.language.sentences import NOUN, PROPN
from aanspark.ordering import profiles
from aanspark.ordering.evidence import UNKNOWN, Evidence, Phrases
from aanspark.ordering.frequencies import Columns, Frequencies


class Examples(NamedTuple):
    """Two adjectives and a noun, once for both orders."""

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

    def tally(self) -> Tally:
        first, second, noun = self.phrases
        keys = np.concatenate([key(first, second, noun), key(second, first, noun)])
        return Tally.of(keys, self.counts.ravel())


def tally(table: Columns, *names: str, keep: np.ndarray | bool = True) -> Tally:
    """Of the rows whose first two named words are listed."""
    keep = keep & (table[names[0]] != UNKNOWN) & (table[names[1]] != UNKNOWN)
    return Tally.of(key(*(table[name][keep] for name in names)), table["count"][keep])


def stack_tally(counted: Frequencies, keep: np.ndarray | bool = True) -> Tally:
    stacks = counted.tables["stacks"]
    keep = keep & (stacks["first_form"] != stacks["second_form"])
    return tally(stacks, "first_form", "second_form", "noun", keep=keep)


def examples(counted: Frequencies) -> Examples:
    """From runs of two. The pairs of a longer run would give each other away."""
    stacks = counted.tables["stacks"]
    return Examples.of(stack_tally(counted, (stacks["adjectives"] == 2) & stacks["complete"]))


def word_evidence(counted: Frequencies, seed: int) -> Evidence:
    """All that does not come from stacks."""
    tables, size = counted.tables, len(counted.words)
    ans = tally(tables["an"], "adjective", "noun")
    inside = tally(tables["aan"], "second", "noun").get(*split(ans.keys, 2))
    lone = Tally(ans.keys, ans.counts - inside)
    # Or an AN that only its stacks lifted over the cut would give their order away.
    lone = lone.where(counted.cuts["an"].keeps(lone.counts, counted.lots[split(lone.keys, 2)[1]]))
    joined = tally(tables["coordinated"], "first", "second")
    modifiers = tally(tables["modifiers"], "first_form", "second_form")
    lemmas, classes = profiles.lemma_ids(counted), profiles.class_counts(counted)
    vectors, noun_vectors = profiles.vectors(lone, joined, size, seed)
    attributive, modified = (np.bincount(ids, lone.counts, size) for ids in split(lone.keys, 2))
    in_compound = np.bincount(split(modifiers.keys, 2)[1], modifiers.counts, size)
    noun = np.column_stack([classes[:, [NOUN, PROPN]], modified, in_compound])
    arrays = {
        "lemma": lemmas,
        "as_noun": classes[:, NOUN] + classes[:, PROPN] / 10,
        "attributive": attributive.astype(np.float32),
        "share": ((modified + in_compound) / max(modified.sum(), 1)).astype(np.float32),
        "usage": profiles.usage(counted, lemmas),
        "modifier": profiles.modifier_habits(counted, lemmas),
        "vectors": vectors[lemmas],
        "noun_vectors": noun_vectors,
        "noun": (np.log1p(noun) / 8).astype(np.float16),
    }
    tallies = {"lone": lone, "coordinated": joined, "modifiers": modifiers}
    return Evidence(counted.words, arrays, tallies, counted.language)


def with_stacks(evidence: Evidence, triples: Tally) -> Evidence:
    first, second, noun = split(triples.keys, 3)
    named = noun != UNKNOWN
    pairs = key(first, second)
    tallies = {
        "triples": triples,
        "pair_tokens": Tally.of(pairs, triples.counts),
        "pair_nouns": Tally.of(pairs),
        "outer": Tally.of(key(first, noun)[named], triples.counts[named]),
        "inner": Tally.of(key(second, noun)[named], triples.counts[named]),
    }
    arrays = {
        name: np.bincount(ids, minlength=len(evidence.words)).astype(np.int32)
        for name, ids in (("ahead", first), ("behind", second))
    }
    return replace(
        evidence, arrays={**evidence.arrays, **arrays}, tallies={**evidence.tallies, **tallies}
    )
