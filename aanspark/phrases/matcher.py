"""Match patterns in tagged sentences. Counting, `inspect`, `search` and `check` all use this."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.base.arrays import Flags, Positions, grouped
from aanspark.base.kernels.compiling import kernel
from aanspark.language.grammar import PARTICIPLE, Choice, Rule, Steps
from aanspark.language.schema import Language
from aanspark.language.sentences import ADJ, Sentences
from aanspark.phrases.frames import Frames, has_a_noun
from aanspark.phrases.kinds import Kinds
from aanspark.phrases.participles import CANDIDATES, KIND_OF_ROLE, prenominal
from aanspark.phrases.search import Matches, Search, position_keys

__all__ = ["Matcher", "Matches", "participles_as_adjectives"]

_AROUND_A_PARTICIPLE = ("past_participle", "present_participle", "adj", "adv", "joins_modifiers")
"""The kinds of word that may stand between a participle and the words that show it to be one."""


class Matcher:
    """Finds the matches of rules in one batch of sentences.

    Args:
        text: The sentences.
        language: The language that defines the kinds of word named in the rules.
        rules: Every rule that will be passed to `find`. The text is prepared once for them all.
        kinds: The kinds of `text.types`, if they have been worked out already.
    """

    def __init__(
        self, text: Sentences, language: Language, rules: Iterable[Rule], kinds: Kinds | None = None
    ) -> None:
        self.text, self._language = text, language
        self.kinds = kinds or Kinds(text.types, language)
        choices = [choice for rule in rules for choice in rule.choices()]
        of_participles = {choice for choice in choices if PARTICIPLE in choice}
        self._search = self._prepare_search(
            choices + (self._participle_choices if of_participles else [])
        )
        for choice in of_participles:
            self._search.mark(choice, self.participles)

    def find(self, rule: Rule) -> Matches:
        """Return the rule's matches.

        If the text has dependency arcs and the rule can use them, a match is made of words that
        belong to one noun, and other words may stand between its slots.
        """
        if not self._uses_arcs(rule):
            return self._find_adjacent(self._search, rule)
        alternatives = [self._frames.find(self._search, steps, rule) for steps in rule.alternatives]
        keys = [position_keys(matches.stop, matches.slots["noun"]) for matches in alternatives]
        return _merge_alternatives(alternatives, keys)

    @cached_property
    def participles(self) -> Positions:
        """The positions of the participles that modify a noun.

        This is the only kind of word that depends on its context, so `Kinds` cannot decide it. A
        language may give a rule for it; otherwise `aanspark.phrases.participles` decides.
        """
        rule, search = self._language.participles.rule, self._search
        if not all(choice in search for choice in self._participle_choices):
            search = self._prepare_search(self._participle_choices)
        if not rule.alternatives:
            return prenominal(self.text, self.kinds, search.positions(CANDIDATES))
        positions = np.unique(self._find_adjacent(search, rule).slots[PARTICIPLE])
        return positions[self.kinds["verb"][self.text.tokens[positions]]]

    def on(self, text: Sentences, rules: Iterable[Rule]) -> "Matcher":
        """Return a matcher for other sentences that have the same table of word types."""
        return Matcher(text, self._language, rules, self.kinds)

    def surroundings(
        self, start: Positions, stop: Positions, sentences: Positions, rules: Iterable[Rule]
    ) -> tuple[Positions, Positions]:
        """Widen each span of tokens until it holds all that these rules can see from within it.

        No match reaches past a word that none of the rules asks for, so a span ends with the first
        such word on either side. Arcs can reach anywhere in their sentence: see `sentences`.
        """
        opening, closing = self.text.offsets[sentences], self.text.offsets[sentences + 1]
        if self.text.arcs is not None:
            return opening, closing
        rules = [*rules, self._language.participles.rule]
        options = {option for rule in rules for choice in rule.choices() for option in choice}
        if PARTICIPLE in options:
            options |= set(_AROUND_A_PARTICIPLE)
        tokens = self.text.tokens
        return _widened(start, stop, opening, closing, tokens, self.kinds.any_of(options))

    def type_groups(self, rules: Iterable[Rule]) -> NDArray[np.int32]:
        """Give each type a number that it shares with the types that these rules treat alike."""
        rules = [*rules, self._language.participles.rule]
        choices = {choice for rule in rules for choice in rule.choices()}
        columns: list[np.ndarray] = [self.kinds.classes]
        columns += map(self.kinds.any_of, sorted(choices, key=sorted))
        columns += (self.kinds[name] for name in KIND_OF_ROLE.values())
        features = sorted({feature for rule in rules for feature in rule.agree})
        columns += map(self.kinds.feature_values, features)
        groups, count = np.zeros(len(self.text.types), np.int64), 1
        for column in columns:
            if count >> 24:  # Number the groups afresh, so that further columns fit in 64 bits.
                first_types, new_groups = grouped(groups)
                groups, count = new_groups.astype(np.int64), len(first_types)
            values = int(column.max(initial=0)) + 1
            groups, count = groups * values + column, count * values
        return grouped(groups)[1]

    def excepted(self, rule: Rule, slots: Mapping[str, Positions]) -> Flags:
        """Return whether the rule's `unless` excludes each phrase whose slots hold these words.

        The exceptions make up for having no arcs, so they do not apply where arcs are used.
        """
        if self._uses_arcs(rule):
            rule = rule._replace(unless=())
        return _excepted(self._search, rule, slots)

    def passed_over(self, rule: Rule, positions: Positions, nouns: Positions) -> Flags:
        """Return whether each word between the slots of a match is no part of the phrase.

        `nouns` has the position of the noun of each word's match. Only arcs pass over words.
        """
        if not self._uses_arcs(rule):
            return np.zeros(len(positions), bool)
        return ~self._frames.coordinating(positions, nouns)

    @property
    def _participle_choices(self) -> list[Choice]:
        """The choices that must be searched for in order to find `participles`."""
        return list(self._language.participles.rule.choices()) or [CANDIDATES]

    def _prepare_search(self, choices: list[Choice]) -> Search:
        fitting = {choice: self.kinds.any_of(choice) for choice in dict.fromkeys(choices)}
        return Search(self.text.tokens, self.text.offsets[1:] - 1, fitting)

    def _uses_arcs(self, rule: Rule) -> bool:
        has_arcs = self.text.arcs is not None
        return has_arcs and rule.by_arcs and all(map(has_a_noun, rule.alternatives))

    @cached_property
    def _frames(self) -> Frames:
        return Frames(self.text, self.kinds)

    def _find_adjacent(self, search: Search, rule: Rule) -> Matches:
        """Return the matches among neighbouring words that agree and are not exceptions."""

        def matches_of(steps: Steps) -> Matches:
            matches = search.find(steps, rule)
            if not (rule.agree or rule.unless):
                return matches
            is_excepted = _excepted(search, rule, matches.slots)
            return matches.at(self._agrees(rule, matches) & ~is_excepted)

        if rule.longest or len(rule.alternatives) == 1:
            # A query may have hundreds of alternatives, so each is merged as soon as it is found.
            return reduce(_longer_at_each_end, map(matches_of, rule.alternatives))
        alternatives = list(map(matches_of, rule.alternatives))
        return _merge_alternatives(alternatives, [matches.stop for matches in alternatives])

    def _agrees(self, rule: Rule, matches: Matches) -> Flags:
        """Return whether the slot words of each match share a value of each feature in `agree`."""
        agrees = np.ones(len(matches.start), bool)
        for feature in rule.agree:
            values_of_type = self.kinds.feature_values(feature)
            shared_values = np.full(len(agrees), ~np.uint16(0))
            for name, starts in matches.slots.items():
                lengths = matches.slot_stops[name] - starts
                for offset in range(lengths.max(initial=0)):
                    rows = np.flatnonzero(lengths > offset)
                    shared_values[rows] &= values_of_type[self.text.tokens[starts[rows] + offset]]
            agrees &= shared_values != 0
        return agrees


@kernel
def _widened(
    start: Positions,
    stop: Positions,
    opening: Positions,
    closing: Positions,
    tokens: NDArray[np.int32],
    is_asked_for: Flags,
) -> tuple[Positions, Positions]:
    """Extend each span on either side up to and including the first word that is not asked for.

    `opening` and `closing` are the bounds of each span's sentence, which it stays within.
    """
    start, stop = start.copy(), stop.copy()
    for span in range(len(start)):
        while start[span] > opening[span]:
            start[span] -= 1
            if not is_asked_for[tokens[start[span]]]:
                break
        while stop[span] < closing[span]:
            stop[span] += 1
            if not is_asked_for[tokens[stop[span] - 1]]:
                break
    return start, stop


def _excepted(search: Search, rule: Rule, slots: Mapping[str, Positions]) -> Flags:
    """Return whether a match of one of `rule.unless` has the same words in the slots it names."""
    phrase_count = len(next(iter(slots.values())))
    is_excepted = np.zeros(phrase_count, bool)
    for steps in rule.unless:
        exceptions = search.find(steps, Rule((steps,))).slots
        phrase_keys = position_keys(*(slots[name] for name in exceptions))
        is_excepted |= np.isin(phrase_keys, position_keys(*exceptions.values()))
    return is_excepted


def _merge_alternatives(alternatives: list[Matches], keys: list[Positions]) -> Matches:
    """Join the matches of a rule's alternatives, and sort them by their `keys`.

    Where several matches have the same key, only that of the earliest alternative is kept.
    """
    slots, slot_stops = {}, {}
    for name in dict.fromkeys(name for matches in alternatives for name in matches.slots):
        # In an alternative that lacks the slot, the slot is empty.
        slots[name] = np.concatenate([m.slots.get(name, m.stop) for m in alternatives])
        slot_stops[name] = np.concatenate([m.slot_stops.get(name, m.stop) for m in alternatives])
    start = np.concatenate([matches.start for matches in alternatives])
    stop = np.concatenate([matches.stop for matches in alternatives])
    first_of_each_key, _ = grouped(np.concatenate(keys))
    return Matches(start, stop, slots, slot_stops).at(first_of_each_key)


def _longer_at_each_end(one: Matches, other: Matches) -> Matches:
    """Join the matches of two alternatives. Where both end, keep the longer, or else the first."""
    if not len(other.stop):
        return one
    merged = _merge_alternatives(
        [one, other], [position_keys(m.stop, m.start) for m in (one, other)]
    )
    return merged.at(np.diff(merged.stop, prepend=-1) > 0)


def participles_as_adjectives(sentences: Sentences, language: Language) -> Sentences:
    """Return the sentences with each participle that modifies a noun turned into an adjective.

    The word keeps its tag. Its form becomes its lemma, so that we count *estimated* and not
    *estimate*. New types are added for these tokens, since other tokens of the old ones stay verbs.
    """
    if not len(sentences):
        return sentences
    types, matcher = sentences.types, Matcher(sentences, language, [])
    old_types, new_type = np.unique(sentences.tokens[matcher.participles], return_inverse=True)
    columns = [
        types["form"].take(old_types),
        matcher.kinds.spellings.take(old_types),
        types["tag"].take(old_types),
        pa.array(np.full(len(old_types), ADJ, np.int8)),
    ]
    tokens = sentences.tokens.copy()
    tokens[matcher.participles] = len(types) + new_type
    types = pa.concat_tables([types, pa.Table.from_arrays(columns, schema=types.schema)])
    return replace(sentences, types=types.combine_chunks(), tokens=tokens)
