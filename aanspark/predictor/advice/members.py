"""What part each word of a text may play before a noun.

A tagger has learned from correct text, and misreads a wrong order. So a word's class and its uses
in the corpus count beside its tag.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from aanspark.language.schema.advice import MATERIAL, NUMBER, ORIGIN, PURPOSE
from aanspark.language.sentences import ADJ, ADV, NOUN, PROPN, VERB
from aanspark.predictor.advice.lexicon import Lexicon
from aanspark.predictor.advice.tokens import Tokens

_OFTEN, _MOSTLY = 0.4, 0.8
"""Shares of a word's uses that are as an adjective."""
_UNGRADED = (ORIGIN, MATERIAL, PURPOSE)


class Role(Enum):
    ADJECTIVE = auto()
    NOUN = auto()
    NAME = auto()
    NUMBER = auto()


class Member(NamedTuple):
    """A modifier, with any words before it that grade it or say which: very old, dark blue."""

    start: int
    word: int
    role: Role
    is_bound: bool
    """To the words before it, so that no other may pass it."""


class MemberFinder:
    """Places are those of tokens."""

    def __init__(self, tokens: Tokens, lexicon: Lexicon) -> None:
        self.tokens, self.lexicon, self.data = tokens, lexicon, lexicon.data
        self.keys, self.forms = tokens.keys, tokens.forms
        kinds, rows = tokens.kinds, tokens.sentences.tokens
        is_lower = np.array([form.islower() for form in tokens.distinct_forms], bool)
        tags = np.where((kinds.classes == PROPN) & is_lower, NOUN, kinds.classes)
        self.tags: list[int] = tags[rows].tolist()
        self.lemmas: list[str] = tokens.each(kinds.lemmas.to_pylist())
        self.participles = (kinds["past_participle"] | kinds["present_participle"])[rows]
        self.prepositions, self._copulas = kinds["preposition"][rows], kinds["copula"][rows]
        self._intensifiers, self._links = kinds["intensifier"][rows], kinds["link"][rows]
        listed = np.array([key in self.data.determiners for key in tokens.distinct_keys], bool)
        self._determiners = (kinds["opens_phrase"] | listed)[rows]

    def before(self, at: int) -> int | None:
        return None if self.tokens.opens_sentence[at] else at - 1

    def is_determined(self, start: int) -> bool:
        return self.before(start) is not None and bool(self._determiners[start - 1])

    def is_attributive(self, start: int) -> bool:
        """Whether the words from here follow a determiner, or a verb that takes an object."""
        if self.before(start) is None:
            return False
        is_object = self.tags[start - 1] == VERB and not self._copulas[start - 1]
        return is_object or self.is_determined(start)

    def is_named(self, adjective: int, noun: int) -> bool:
        """Whether capitals make it part of a name."""
        if not self.forms[adjective][0].isupper() or self._is_capital_idle(adjective):
            return False
        key = self.keys[adjective]
        is_plain = self.lexicon.describes(key) and self.lexicon.class_of(key) != ORIGIN
        follows_capital = self.forms[adjective - 1][0].isupper() and not self._is_capital_idle(
            adjective - 1
        )
        is_title = follows_capital and not self._is_classed(adjective)
        return is_plain or is_title or self.forms[noun][0].isupper()

    def _is_capital_idle(self, at: int) -> bool:
        """Whether it is no sign of a name."""
        is_shouted = all(form.isupper() for form in self.forms[max(at - 1, 0) : at + 2])
        return is_shouted or self.tokens.is_initial(at)

    def role(self, at: int) -> Role | None:
        key, tag, lexicon = self.keys[at], self.tags[at], self.lexicon
        name = lexicon.class_of(key)
        if name == NUMBER and tag != ADJ:
            return Role.NUMBER if key.isalpha() else None
        if not (name or tag <= ADJ or self.participles[at]):
            return None
        if self.forms[at][0].isupper() and name != ORIGIN and not self._is_capital_idle(at):
            is_adjective = tag == ADJ or lexicon.adjective_share(key) > _MOSTLY
            return Role.ADJECTIVE if is_adjective else Role.NAME
        if name == MATERIAL or (name == PURPOSE and tag != ADJ):
            return Role.ADJECTIVE if lexicon.adjective_share(key) > _MOSTLY else Role.NOUN
        if tag == ADJ or name or lexicon.adjective_share(key) > _OFTEN:
            return Role.ADJECTIVE
        return {NOUN: Role.NOUN, PROPN: Role.NAME}.get(tag)

    def member(self, at: int, role: Role) -> Member:
        """An adverb before a word that has no degrees was meant for the next, and stays there."""
        lexicon, key, start = self.lexicon, self.keys[at], at
        if role is not Role.ADJECTIVE or self.before(at) is None:
            return Member(at, at, role, False)
        is_region = lexicon.class_of(key) == ORIGIN and self.tags[at - 1] == PROPN
        if lexicon.is_shade(self.keys[at - 1], key) or (is_region and not self._is_classed(at - 1)):
            start -= 1
        elif (is_half := self._is_half(at - 1)) or self._is_coordinated(at):
            return Member(at - is_half, at, role, True)
        own, following = (lexicon.class_of(word) in _UNGRADED for word in self.keys[at : at + 2])
        plain, has_degrees = start, following or not own
        while self.before(start) is not None:
            word, tag = self.keys[start - 1], self.tags[start - 1]
            if word in self.data.comparing + self.data.grading:
                grades = has_degrees or tag == ADJ
            else:
                grades = tag in (ADV, ADJ) and (
                    lexicon.is_adverb(word) or self._is_degree(start - 1)
                )
            if not grades:
                break
            start -= 1
        return Member(start, at, role, start < plain)

    def _is_coordinated(self, at: int) -> bool:
        """Whether a conjunction joins it to an earlier modifier, which would be left behind.

        That is a word of its class (white and green), or any adjective after a determiner.
        """
        if not self._links[at - 1] or self.before(at - 1) is None:
            return False
        name = self.lexicon.class_of(self.keys[at])
        if name and self.lexicon.class_of(self.keys[at - 2]) == name:
            return True
        return self.tags[at - 2] == ADJ and self.is_determined(at - 2)

    def _is_half(self, at: int) -> bool:
        """Whether it makes one modifier with the next word: brand new, ten years old."""
        if self.lemmas[at] in self.data.measures:
            return self.lexicon.class_of(self.keys[at - 1]) == NUMBER
        is_noun = self.tags[at] in (NOUN, ADV)
        return is_noun and self.lexicon.hyphenated(self.keys[at], self.keys[at + 1]) is not None

    def _is_classed(self, at: int) -> bool:
        return self.lexicon.class_of(self.keys[at]) is not None

    def _is_degree(self, at: int) -> bool:
        """As in "pretty good"."""
        return self.tags[at] == ADV and bool(self._intensifiers[at])

    def is_verb(self, member: Member) -> bool:
        return self.tags[member.word] == VERB and not self.lexicon.describes(self.keys[member.word])
