"""The one matcher of patterns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, reduce
from operator import or_

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, Positions, looked_up
from aanspark.base.errors import InputError
from aanspark.language.grammar import PARTICIPLE, Choice, Rule
from aanspark.language.schema import Language
from aanspark.language.sentences import ADJ, Sentences
from aanspark.phrases.frames import Frames, has_a_noun
from aanspark.phrases.kinds import Kinds
from aanspark.phrases.search import LAST, Matches, Search, keys

__all__ = ["Matcher", "Matches", "participles_as_adjectives"]

LEADING_UP_TO_A_NOUN = ("past_participle", "present_participle", "adj", "adv", "joins_modifiers")
"""The kinds of word that may stand between a participle and the words that show it to be one."""


class Matcher:
    def __init__(
        self, text: Sentences, language: Language, rules: Iterable[Rule], kinds: Kinds | None = None
    ) -> None:
        """`rules` are all that will be asked for."""
        self.text, self._language = text, language
        self.kinds = kinds or Kinds(text.types, language)
        choices = dict.fromkeys(choice for rule in rules for choice in rule.choices())
        if len(choices) > 63:
            raise InputError("The patterns use over 63 different choices of words. Disable some.")
        self._search = self._searching(choices)

    def on(self, text: Sentences, rules: Iterable[Rule]) -> "Matcher":
        """Return a matcher for other sentences that have the same table of word types."""
        return Matcher(text, self._language, rules, self.kinds)

    def surroundings(
        self, start: Positions, stop: Positions, rules: Iterable[Rule]
    ) -> tuple[Positions, Positions]:
        """Widen each span of tokens until it holds all that these rules can see from within it.

        No match reaches past a word that none of the rules asks for, so a span ends with the first
        such word on either side. Arcs can reach anywhere in their sentence.
        """
        sentences = self.text.sentence_of(start)
        opening, closing = self.text.offsets[sentences], self.text.offsets[sentences + 1]
        if self.text.arcs is not None:
            return opening, closing
        rules = [*rules, self._language.participles.rule]
        options = {option for rule in rules for choice in rule.choices() for option in choice}
        if PARTICIPLE in options:
            options |= set(LEADING_UP_TO_A_NOUN)
        is_asked_for = reduce(or_, map(self.kinds.__getitem__, options))
        edges = []
        for edge, limit, step in ((start.copy(), opening, -1), (stop - 1, closing - 1, 1)):
            growing = np.arange(len(edge))
            while len(growing := growing[edge[growing] != limit[growing]]):
                edge[growing] += step
                growing = growing[is_asked_for[self.text.tokens[edge[growing]]]]
            edges.append(edge)
        return edges[0], edges[1] + 1

    def _searching(self, choices: Iterable[Choice], participles: bool = True) -> Search:
        bits = {choice: 2 << at for at, choice in enumerate(dict.fromkeys(choices))}
        text = self.text
        of_type: np.ndarray = np.zeros(len(text.types), np.min_scalar_type(1 << len(bits)))
        for choice, bit in bits.items():
            of_type |= reduce(or_, map(self.kinds.__getitem__, choice)) * of_type.dtype.type(bit)
        flags = looked_up(of_type, text.tokens)
        flags[text.offsets[1:] - 1] |= LAST
        if participles and (own := sum(b for choice, b in bits.items() if PARTICIPLE in choice)):
            flags[self.participles] |= own
        return Search(flags, bits)

    @cached_property
    def participles(self) -> Positions:
        """The one kind that depends on the words around it."""
        rule = self._language.participles.rule
        if not rule.alternatives:
            from aanspark.phrases.participles import prenominal  # Most queries do without numba.

            return prenominal(self.text, self.kinds)
        search = self._searching(rule.choices(), participles=False)
        found = np.unique(self._adjacent(search, rule).slots[PARTICIPLE])
        return found[self.kinds["verb"][self.text.tokens[found]]]

    def find(self, rule: Rule) -> Matches:
        """By the text's arcs, if it has any. Then other words may stand between the slots."""
        if not self._by_arcs(rule):
            return self._adjacent(self._search, rule)
        found = [self._frames.find(self._search, steps, rule) for steps in rule.alternatives]
        return _merged(found, [keys(matches.stop, matches.slots["noun"]) for matches in found])

    def excepted(self, rule: Rule, slots: Mapping[str, Positions]) -> Flags:
        """Whether the rule's `unless` holds of the words at these places."""
        return _excepted(
            self._search, rule._replace(unless=()) if self._by_arcs(rule) else rule, slots
        )

    def passed_over(self, rule: Rule, places: Positions, nouns: Positions) -> Flags:
        """Whether words between the slots of the rule's matches are no part of the phrase."""
        if not self._by_arcs(rule):
            return np.zeros(len(places), bool)
        return ~self._frames.coordinating(places, nouns)

    def _by_arcs(self, rule: Rule) -> bool:
        has_arcs = self.text.arcs is not None
        return has_arcs and rule.by_arcs and all(map(has_a_noun, rule.alternatives))

    @cached_property
    def _frames(self) -> Frames:
        return Frames(self.text, self.kinds)

    def _adjacent(self, search: Search, rule: Rule) -> Matches:
        found = [search.find(steps, rule) for steps in rule.alternatives]
        if rule.agree or rule.unless:
            found = [
                m.at(self._agreeing(rule, m) & ~_excepted(search, rule, m.slots)) for m in found
            ]
        return found[0] if len(found) == 1 else _merged(found, [matches.stop for matches in found])

    def _agreeing(self, rule: Rule, found: Matches) -> Flags:
        agreeing = np.ones(len(found.start), bool)
        for feature in rule.agree:
            values = self.kinds.values(feature)
            shared = np.full(len(agreeing), ~np.uint16(0))
            for name, at in found.slots.items():
                lengths = found.slot_stops[name] - at
                for step in range(lengths.max(initial=0)):
                    rows = np.flatnonzero(lengths > step)
                    shared[rows] &= values[self.text.tokens[at[rows] + step]]
            agreeing &= shared != 0
        return agreeing


def _excepted(search: Search, rule: Rule, slots: Mapping[str, Positions]) -> Flags:
    excepted = np.zeros(len(next(iter(slots.values()))), bool)
    for steps in rule.unless:
        theirs = search.find(steps, Rule((steps,))).slots
        excepted |= np.isin(keys(*(slots[name] for name in theirs)), keys(*theirs.values()))
    return excepted


def _merged(found: list[Matches], order: list[Positions]) -> Matches:
    """Of the matches that have the same place in the `order`, the first alternative's."""
    start, stop = (np.concatenate([matches[at] for matches in found]) for at in range(2))
    slots = (
        {name: np.concatenate([own[name] for own in part]) for name in part[0]}
        for part in ([m.slots for m in found], [m.slot_stops for m in found])
    )
    return Matches(start, stop, *slots).at(np.unique(np.concatenate(order), return_index=True)[1])


def participles_as_adjectives(sentences: Sentences, language: Language) -> Sentences:
    """Such a participle keeps its tag, and takes its form as its lemma, as an adjective would."""
    if not len(sentences):
        return sentences
    types, matcher = sentences.types, Matcher(sentences, language, [])
    rows, numbers = np.unique(sentences.tokens[matcher.participles], return_inverse=True)
    lemmas, classes = matcher.kinds.spellings.take(rows), pa.array(np.full(len(rows), ADJ, np.int8))
    columns = [types["form"].take(rows), lemmas, types["tag"].take(rows), classes]
    tokens = sentences.tokens.copy()
    tokens[matcher.participles] = len(types) + numbers
    types = pa.concat_tables([types, pa.Table.from_arrays(columns, schema=types.schema)])
    return replace(sentences, types=types.combine_chunks(), tokens=tokens)
