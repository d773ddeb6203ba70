"""Matching by dependency arcs. A noun's frame is the noun and the words that belong to it, in
written order. Patterns are sought in frames, as they otherwise are in sentences."""

from collections import Counter

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.language.grammar import Choice, Rule, Steps, lemma_option
from aanspark.language.sentences import (
    ADV,
    CLAUSE,
    CONJUNCT,
    COORDINATOR,
    MODIFIER,
    PROPN,
    Sentences,
)
from aanspark.phrases.kinds import Kinds
from aanspark.phrases.search import LAST, Matches, Search, keys

_NOUN: Choice = frozenset(["the frame's own noun"])


def has_a_noun(steps: Steps) -> bool:
    return [(step.least, step.most) for step in steps if step.slot == "noun"] == [(1, 1)]


class Frames:
    def __init__(self, text: Sentences, kinds: Kinds) -> None:
        assert text.arcs is not None
        relations, classes = text.arcs["relation"], kinds.classes[text.tokens]
        heads = np.arange(len(classes), dtype=np.int32) + text.arcs["head"]
        attached = text.arcs["head"] != 0
        to_a_noun = attached & (classes[heads] <= PROPN)
        participles = (relations == CLAUSE) & kinds["past_participle"][text.tokens]
        modified = np.where(to_a_noun & ((relations == MODIFIER) | participles), heads, -1)
        conjuncts = np.flatnonzero(relations == CONJUNCT)
        linked = conjuncts[relations[heads[conjuncts]] == COORDINATOR]
        heads[linked] = heads[heads[linked]]  # In TIGER, a conjunct depends on its "und".
        conjoined = _add_conjuncts(modified, heads, conjuncts)
        self._modified = modified

        # An adverb or a grammatical word goes with its noun, or with its modifier's.
        commas = kinds[lemma_option(",")][text.tokens]
        lesser = attached & (modified < 0) & (classes >= ADV) & (relations != CONJUNCT)
        nouns = np.where(lesser, np.where(to_a_noun, heads, modified[heads]), modified)
        words = np.flatnonzero((nouns >= 0) & ~commas)
        self._places, self._nouns = _in_order(words, nouns[words], np.flatnonzero(commas))
        links = (relations == COORDINATOR) | kinds["link"][text.tokens]
        self._is_noun = self._places == self._nouns
        self._parts = (commas | links | conjoined)[self._places]
        """Coordination is never passed over, or its words would look like a stack."""
        self._modifies = modified[self._places] == self._nouns
        self._is_conjunct = self._modifies & (relations[self._places] == CONJUNCT)

    def find(self, search: Search, steps: Steps, rule: Rule) -> Matches:
        """`search` is of the text itself, and so are the places of the matches."""
        own = tuple(step._replace(choice=_NOUN) if step.slot == "noun" else step for step in steps)
        bits = {choice: 2 << at for at, choice in enumerate(dict.fromkeys(s.choice for s in own))}
        flags = np.zeros(len(self._places), np.uint16)
        for choice in bits.keys() - {_NOUN}:
            flags[search.fitting(self._places, choice) & ~self._is_noun] |= bits[choice]
        noun = next(step.choice for step in steps if step.slot == "noun")
        flags[self._is_noun] = bits[_NOUN]
        rows = np.flatnonzero(((flags != 0) | self._parts) & search.fitting(self._nouns, noun))
        flags, places = flags[rows], self._places[rows]
        flags[self._ends(rows, steps)] |= LAST
        found = _in_the_text(Search(flags, bits).find(own, Rule((own,))), places)
        nouns, outside = found.slots["noun"], np.zeros(len(found.start), bool)
        for at, choice in (
            (found.start - 1, rule.not_preceded_by),
            (found.stop % max(len(self._modified), 1), rule.not_followed_by),
        ):
            outside |= search.fitting(at, choice) & (self._modified[at] == nouns)
        return found.at(~outside)

    def coordinating(self, places: Positions, nouns: Positions) -> Flags:
        """Whether each word is a link, a comma or a conjunct in the frame of its noun."""
        own = keys(self._nouns[self._parts], self._places[self._parts])
        return np.isin(keys(nouns, places), own)

    def _ends(self, rows: Positions, steps: Steps) -> Flags:
        """After which of these rows no match can go on."""
        ends = np.diff(self._nouns[rows]) != 0
        ends |= self._modifies[rows[:-1]] & self._is_conjunct[rows[1:]]  # As in "and/or", unlinked.
        sizes = Counter[str | None]()
        for step in steps:
            sizes[step.slot] += step.most * bool(step.slot)
        if max(sizes.values()) > 1:  # A slot of several words is known only by its two ends.
            ends |= np.diff(self._places[rows]) != 1
        return np.append(ends, True)[: len(rows)]


def _add_conjuncts(modified: Positions, heads: Positions, conjuncts: Positions) -> Flags:
    """A modifier's conjunct modifies the same noun. Returns which words are so conjoined."""
    conjoined = np.zeros(len(modified), bool)
    while (ready := modified[heads[conjuncts]] >= 0).any():
        some, conjuncts = conjuncts[ready], conjuncts[~ready]
        modified[some] = modified[heads[some]]
        conjoined[some] = conjoined[heads[some]] = True
    return conjoined


def _in_order(words: Positions, nouns: Positions, commas: Positions) -> tuple[Positions, Positions]:
    """The places and the nouns of all frames' words: these, the nouns themselves, and the commas
    among them, wherever those attach, for parsers differ on that."""
    own, frames = np.unique(nouns.astype(np.int64), return_inverse=True)
    first, last = own.copy(), own.copy()
    np.minimum.at(first, frames, words)
    np.maximum.at(last, frames, words)
    first, last = np.searchsorted(commas, first), np.searchsorted(commas, last)
    counts = last - first
    inside = commas[np.arange(counts.sum()) + np.repeat(last - np.cumsum(counts), counts)]
    places = np.concatenate([words, own, inside])
    owners = np.concatenate([nouns, own, np.repeat(own, counts)])
    order = np.argsort(keys(owners, places), kind="stable")
    return places[order], owners[order]


def _in_the_text(found: Matches, places: Positions) -> Matches:
    slots = {name: places[at] for name, at in found.slots.items()}
    stops = {
        name: slots[name] + stop - found.slots[name] for name, stop in found.slot_stops.items()
    }
    return Matches(places[found.start], places[found.stop - 1] + 1, slots, stops)
