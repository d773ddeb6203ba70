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
from aanspark.predictor.advice.tokens import TaggedText

_OFTEN, _MOSTLY = 0.4, 0.8
"""Shares of a word's uses that are as an adjective."""
_UNGRADED = (ORIGIN, MATERIAL, PURPOSE)


class Role(Enum):
    """The kind of modifier that a word acts as."""

    ADJECTIVE = auto()
    NOUN = auto()
    NAME = auto()
    NUMBER = auto()


class Member(NamedTuple):
    """A modifier of a run, with any words before it that qualify it: *very old*, *dark blue*.

    `start` is the index of its first token, and `word` that of the modifier itself.
    """

    start: int
    word: int
    role: Role
    is_bound: bool
    """Whether it is tied to the words before it, so that no other modifier may move past it."""


class MemberFinder:
    """Recognises modifiers in a tagged text. All positions are indices of tokens."""

    def __init__(self, tokens: TaggedText, lexicon: Lexicon) -> None:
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

    def before(self, token: int) -> int | None:
        """Return the previous token, or None at the start of a sentence."""
        return None if self.tokens.opens_sentence[token] else token - 1

    def is_determined(self, start: int) -> bool:
        """Whether a determiner stands directly before this token."""
        return self.before(start) is not None and bool(self._determiners[start - 1])

    def is_attributive(self, start: int) -> bool:
        """Whether the words from here follow a determiner, or a verb that takes an object."""
        if self.before(start) is None:
            return False
        is_object = self.tags[start - 1] == VERB and not self._copulas[start - 1]
        return is_object or self.is_determined(start)

    def is_named(self, adjective: int, noun: int) -> bool:
        """Whether capitals show that the adjective is part of a name."""
        if not self.forms[adjective][0].isupper() or self._is_capital_idle(adjective):
            return False
        key = self.keys[adjective]
        is_plain = self.lexicon.describes(key) and self.lexicon.class_of(key) != ORIGIN
        follows_capital = self.forms[adjective - 1][0].isupper() and not self._is_capital_idle(
            adjective - 1
        )
        is_title = follows_capital and not self._is_classed(adjective)
        return is_plain or is_title or self.forms[noun][0].isupper()

    def _is_capital_idle(self, token: int) -> bool:
        """Whether a capital here is no sign of a name: it opens a sentence, or all is in
        capitals.
        """
        is_shouted = all(form.isupper() for form in self.forms[max(token - 1, 0) : token + 2])
        return is_shouted or self.tokens.is_initial(token)

    def role(self, token: int) -> Role | None:
        """Return the kind of modifier that this token may be, or None if it can be none."""
        key, tag, lexicon = self.keys[token], self.tags[token], self.lexicon
        name = lexicon.class_of(key)
        if name == NUMBER and tag != ADJ:
            return Role.NUMBER if key.isalpha() else None
        if not (name or tag <= ADJ or self.participles[token]):
            return None
        if self.forms[token][0].isupper() and name != ORIGIN and not self._is_capital_idle(token):
            is_adjective = tag == ADJ or lexicon.adjective_share(key) > _MOSTLY
            return Role.ADJECTIVE if is_adjective else Role.NAME
        if name == MATERIAL or (name == PURPOSE and tag != ADJ):
            return Role.ADJECTIVE if lexicon.adjective_share(key) > _MOSTLY else Role.NOUN
        if tag == ADJ or name or lexicon.adjective_share(key) > _OFTEN:
            return Role.ADJECTIVE
        return {NOUN: Role.NOUN, PROPN: Role.NAME}.get(tag)

    def member(self, token: int, role: Role) -> Member:
        """Return the modifier at this token, extended left over its shade, region or adverbs.

        A grading adverb before a word that has no degrees (*very wooden old*) was meant for the
        next word, so it is not included.
        """
        lexicon, key, start = self.lexicon, self.keys[token], token
        if role is not Role.ADJECTIVE or self.before(token) is None:
            return Member(token, token, role, False)
        is_region = lexicon.class_of(key) == ORIGIN and self.tags[token - 1] == PROPN
        if lexicon.is_shade(self.keys[token - 1], key) or (
            is_region and not self._is_classed(token - 1)
        ):
            start -= 1
        elif (is_half := self._is_half(token - 1)) or self._is_coordinated(token):
            return Member(token - 1 if is_half else token, token, role, True)
        is_ungraded, next_is_ungraded = (
            lexicon.class_of(word) in _UNGRADED for word in self.keys[token : token + 2]
        )
        plain, has_degrees = start, next_is_ungraded or not is_ungraded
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
        return Member(start, token, role, start < plain)

    def _is_coordinated(self, token: int) -> bool:
        """Whether a conjunction joins it to an earlier modifier, which would be left behind.

        That is a word of its class (white and green), or any adjective after a determiner.
        """
        if not self._links[token - 1] or self.before(token - 1) is None:
            return False
        name = self.lexicon.class_of(self.keys[token])
        if name and self.lexicon.class_of(self.keys[token - 2]) == name:
            return True
        return self.tags[token - 2] == ADJ and self.is_determined(token - 2)

    def _is_half(self, token: int) -> bool:
        """Whether it makes one modifier with the next word: brand new, ten years old."""
        if self.lemmas[token] in self.data.measures:
            return self.lexicon.class_of(self.keys[token - 1]) == NUMBER
        is_noun = self.tags[token] in (NOUN, ADV)
        return (
            is_noun and self.lexicon.hyphenated(self.keys[token], self.keys[token + 1]) is not None
        )

    def _is_classed(self, token: int) -> bool:
        return self.lexicon.class_of(self.keys[token]) is not None

    def _is_degree(self, token: int) -> bool:
        """Whether the token is an adverb of degree, as in *pretty good*."""
        return self.tags[token] == ADV and bool(self._intensifiers[token])

    def is_verb(self, member: Member) -> bool:
        """Whether it is tagged as a verb, and is in no class of adjectives."""
        return self.tags[member.word] == VERB and not self.lexicon.describes(self.keys[member.word])
