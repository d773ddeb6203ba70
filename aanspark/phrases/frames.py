"""Match patterns by dependency arcs instead of by adjacency.

A noun's *frame* is the noun and the words that belong to it, in written order: its modifiers,
their adverbs and conjunctions, and any commas among them. We lay all frames end to end and search
them as if each were a sentence. So the same patterns and the same search serve with and without
arcs, and words that belong to something else do not interrupt a phrase.
"""

from collections import Counter

import numpy as np

from aanspark.base.arrays import Flags, Positions, spanned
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
from aanspark.phrases.search import Matches, Search, position_keys

_OWN_NOUN: Choice = frozenset(["the frame's own noun"])
"""This choice replaces that of the slot `noun`, so that no other noun in a frame can fill it."""


def has_a_noun(steps: Steps) -> bool:
    """Return whether the steps have a slot `noun` of exactly one word, as frames require."""
    return [(step.least, step.most) for step in steps if step.slot == "noun"] == [(1, 1)]


class Frames:
    """The frames of all nouns in a text, as a table with a row for each word of each frame."""

    def __init__(self, text: Sentences, kinds: Kinds) -> None:
        assert text.arcs is not None
        relations, classes = text.arcs["relation"], kinds.classes[text.tokens]
        heads = np.arange(len(classes), dtype=np.int32) + text.arcs["head"]
        has_head = text.arcs["head"] != 0
        head_is_noun = has_head & (classes[heads] <= PROPN)
        is_participle = (relations == CLAUSE) & kinds["past_participle"][text.tokens]
        is_modifier = head_is_noun & ((relations == MODIFIER) | is_participle)
        modified_noun = np.where(is_modifier, heads, -1)
        conjuncts = np.flatnonzero(relations == CONJUNCT)
        # In the TIGER treebank a conjunct depends on its "und", so skip over that word.
        via_conjunction = conjuncts[relations[heads[conjuncts]] == COORDINATOR]
        heads[via_conjunction] = heads[heads[via_conjunction]]
        is_conjoined = _add_conjuncts(modified_noun, heads, conjuncts)
        self._modified_noun = modified_noun
        """For each token of the text, the position of the noun that it modifies, or -1."""

        # An adverb or a function word joins the frame of its head: a noun, or a noun's modifier.
        is_comma = kinds[lemma_option(",")][text.tokens]
        is_minor = has_head & (modified_noun < 0) & (classes >= ADV) & (relations != CONJUNCT)
        frame_of_head = np.where(head_is_noun, heads, modified_noun[heads])
        nouns = np.where(is_minor, frame_of_head, modified_noun)
        words = np.flatnonzero((nouns >= 0) & ~is_comma)

        # The remaining arrays have an entry for each row of the frames.
        self._positions, self._nouns = _frame_rows(words, nouns[words], np.flatnonzero(is_comma))
        is_link = (relations == COORDINATOR) | kinds["link"][text.tokens]
        self._is_noun = self._positions == self._nouns
        self._coordinates = (is_comma | is_link | is_conjoined)[self._positions]
        self._modifies = modified_noun[self._positions] == self._nouns
        self._is_conjunct = self._modifies & (relations[self._positions] == CONJUNCT)

    def find(self, search: Search, steps: Steps, rule: Rule) -> Matches:
        """Return the matches of `steps` within frames, as positions in the text.

        `search` is over the text itself, and tells us which words fit which choice. Words that fit
        no step are skipped. Words of coordination are never skipped, or *red and white* would look
        like the stack *red white*.
        """
        frame_steps = tuple(
            step._replace(choice=_OWN_NOUN) if step.slot == "noun" else step for step in steps
        )
        fitting = {
            step.choice: search.fits(self._positions, step.choice) & ~self._is_noun
            for step in steps
            if step.slot != "noun"
        }
        fitting[_OWN_NOUN] = self._is_noun
        noun_choice = next(step.choice for step in steps if step.slot == "noun")
        is_searched = np.any([*fitting.values(), self._coordinates], axis=0)
        rows = np.flatnonzero(is_searched & search.fits(self._nouns, noun_choice))
        # Each row of the frames is searched as a token with a type of its own.
        breaks = np.flatnonzero(self._breaks_after(rows, steps))
        frames = Search(rows.astype(np.int32), breaks, fitting)
        matches = frames.find(frame_steps, Rule((frame_steps,)))
        matches = _as_text_positions(matches, self._positions[rows])

        # A forbidden neighbour only counts if it modifies the same noun.
        nouns, is_forbidden = matches.slots["noun"], np.zeros(len(matches.start), bool)
        for neighbours, choice in (
            (matches.start - 1, rule.not_preceded_by),
            (matches.stop % max(len(self._modified_noun), 1), rule.not_followed_by),
        ):
            modifies_noun = self._modified_noun[neighbours] == nouns
            is_forbidden |= search.fits(neighbours, choice) & modifies_noun
        return matches.at(~is_forbidden)

    def coordinating(self, positions: Positions, nouns: Positions) -> Flags:
        """Return whether each word is a conjunction, comma or conjunct in its noun's frame."""
        rows = self._coordinates
        coordinating = position_keys(self._nouns[rows], self._positions[rows])
        return np.isin(position_keys(nouns, positions), coordinating)

    def _breaks_after(self, rows: Positions, steps: Steps) -> Flags:
        """Return, for each of these rows, whether a match may not continue to the next."""
        breaks = np.diff(self._nouns[rows]) != 0
        # A conjunct is no stack with the modifier before it, even if no word links the two.
        breaks |= self._modifies[rows[:-1]] & self._is_conjunct[rows[1:]]
        slot_sizes = Counter[str]()
        for step in steps:
            if step.slot:
                slot_sizes[step.slot] += step.most
        # A slot of several words is stored as its start and stop, so it can have no gaps.
        if max(slot_sizes.values()) > 1:
            breaks |= np.diff(self._positions[rows]) != 1
        return np.append(breaks, True)[: len(rows)]


def _add_conjuncts(modified_noun: Positions, heads: Positions, conjuncts: Positions) -> Flags:
    """Make each conjunct of a modifier modify the same noun, by updating `modified_noun`.

    Each round follows chains of conjuncts one arc further. Return which tokens are conjoined.
    """
    is_conjoined = np.zeros(len(modified_noun), bool)
    while (head_modifies := modified_noun[heads[conjuncts]] >= 0).any():
        resolved, conjuncts = conjuncts[head_modifies], conjuncts[~head_modifies]
        modified_noun[resolved] = modified_noun[heads[resolved]]
        is_conjoined[resolved] = is_conjoined[heads[resolved]] = True
    return is_conjoined


def _frame_rows(
    words: Positions, nouns: Positions, commas: Positions
) -> tuple[Positions, Positions]:
    """Return the position and the noun of each row of the frames, sorted by noun, then position.

    `words[i]` belongs to `nouns[i]`. A frame also gets its noun and every comma between its first
    and last word. The commas' own arcs are ignored, because parsers attach commas differently.
    """
    frame_nouns, frame_of_word = np.unique(nouns.astype(np.int64), return_inverse=True)
    first_word, last_word = frame_nouns.copy(), frame_nouns.copy()
    np.minimum.at(first_word, frame_of_word, words)
    np.maximum.at(last_word, frame_of_word, words)
    offsets, inside = spanned(*np.searchsorted(commas, [first_word, last_word]))
    positions = np.concatenate([words, frame_nouns, commas[inside]])
    row_nouns = np.concatenate([nouns, frame_nouns, np.repeat(frame_nouns, np.diff(offsets))])
    order = np.argsort(position_keys(row_nouns, positions), kind="stable")
    return positions[order], row_nouns[order]


def _as_text_positions(matches: Matches, positions: Positions) -> Matches:
    """Translate matches from the searched rows to the text. `positions` has each row's token."""
    slots, slot_stops = {}, {}
    for name, starts in matches.slots.items():
        slots[name] = positions[starts]
        slot_stops[name] = slots[name] + matches.slot_stops[name] - starts
    return Matches(positions[matches.start], positions[matches.stop - 1] + 1, slots, slot_stops)
