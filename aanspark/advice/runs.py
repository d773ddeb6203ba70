"""The runs of modifiers in a text, wrongly ordered ones included.

A tagger has learned from correct text, so it takes the first word of "leather black jacket" for
the end of another phrase. Here a word's class and its uses in the corpus count beside its tag.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from aanspark.advice.lexicon import Lexicon
from aanspark.advice.tokens import Tokens
from aanspark.language.schema.advice import MATERIAL, NUMBER, ORIGIN, PURPOSE
from aanspark.language.sentences import ADJ, ADV, NOUN, PROPN, VERB
from aanspark.ordering.records import link_record
from aanspark.ordering.sequences import MAX_ADJECTIVES

_OFTEN, _MOSTLY = 0.4, 0.8
"""Shares of a word's uses that are as an adjective."""
_COMPOUND_USES = 3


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
    is_graded: bool


class Run(NamedTuple):
    """Places are those of tokens."""

    members: list[Member]
    noun: int
    """The first after the last adjective, but for a material."""
    head: int


class RunFinder:
    def __init__(self, tokens: Tokens, lexicon: Lexicon) -> None:
        self.tokens, self.lexicon, self.data = tokens, lexicon, lexicon.data
        self.keys, self.forms = tokens.keys, tokens.forms
        kinds, rows = tokens.kinds, tokens.sentences.tokens
        self.tags: list[int] = kinds.classes[rows].tolist()
        self.lemmas: list[str] = tokens.each(kinds.lemmas.to_pylist())
        self._participles = (kinds["past_participle"] | kinds["present_participle"])[rows]
        self._prepositions, self._copulas = kinds["preposition"][rows], kinds["copula"][rows]
        self._intensifiers = kinds["intensifier"][rows]
        listed = [key in self.data.determiners for key in tokens.distinct_keys]
        self._determiners = (kinds["opens_phrase"] | listed)[rows]

    def __iter__(self) -> Iterator[Run]:
        """From the end of the text. Only a noun after what may be a modifier is looked at."""
        kinds, rows = self.tokens.kinds, self.tokens.sentences.tokens
        classed = [bool(self.lexicon.class_of(key)) for key in self.tokens.distinct_keys]
        nominal = (kinds["noun"] | kinds["propn"])[rows]
        modifying = (kinds["adj"] | classed)[rows] | nominal | self._participles
        joined = ~self.tokens.opens_sentence[:-1]
        heads = nominal & joined & np.roll(modifying & joined, 1)
        done = len(rows)
        for head in np.flatnonzero(heads)[::-1].tolist():
            if head < done and self.keys[head] not in self.data.times and (run := self._run(head)):
                done = run.members[0].start
                yield run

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

    def _role(self, at: int) -> Role | None:
        key, tag, lexicon = self.keys[at], self.tags[at], self.lexicon
        name = lexicon.class_of(key)
        if name == NUMBER and tag != ADJ:
            return Role.NUMBER if key.isalpha() else None
        if not (name or tag <= ADJ or self._participles[at]):
            return None
        if self.forms[at][0].isupper() and name != ORIGIN and not self._is_capital_idle(at):
            is_adjective = tag == ADJ or lexicon.adjective_share(key) > _MOSTLY
            return Role.ADJECTIVE if is_adjective else Role.NAME
        if name == MATERIAL or (name == PURPOSE and tag != ADJ):
            return Role.ADJECTIVE if lexicon.adjective_share(key) > _MOSTLY else Role.NOUN
        if tag == ADJ or name or lexicon.adjective_share(key) > _OFTEN:
            return Role.ADJECTIVE
        return {NOUN: Role.NOUN, PROPN: Role.NAME}.get(tag)

    def _run(self, head: int) -> Run | None:
        members: list[Member] = []
        at = head
        while self.before(at) is not None and len(members) < MAX_ADJECTIVES:
            has_comma = self.keys[at - 1] == "," and self.before(at - 1) is not None
            at -= 1 + has_comma
            if has_comma and not self._spans_comma(at, members):
                break
            if (role := self._role(at)) is None:
                break
            members.insert(0, self._member(at, role))
            at = members[0].start
        members = members[self._first(members, head) :]
        adjectives = [m.word for m in members if m.role in (Role.ADJECTIVE, Role.NUMBER)]
        if len(members) < 2 or not adjectives:
            return None
        nouns = range(adjectives[-1] + 1, head)
        noun = next((n for n in nouns if self.lexicon.class_of(self.keys[n]) != MATERIAL), head)
        return Run(members, noun, head)

    def _spans_comma(self, at: int, members: list[Member]) -> bool:
        if not members or members[0].role is not Role.ADJECTIVE:
            return False
        return bool(self.lexicon.textbook_sign(self.keys[at], self.keys[members[0].word]))

    def _member(self, at: int, role: Role) -> Member:
        """An adverb before a word that has no degrees was meant for another, and stays there."""
        lexicon, key, start = self.lexicon, self.keys[at], at
        if role is not Role.ADJECTIVE or self.before(at) is None:
            return Member(at, at, role, False)
        is_region = lexicon.class_of(key) == ORIGIN and self.tags[at - 1] == PROPN
        if lexicon.is_shade(self.keys[at - 1], key) or (is_region and not self._is_classed(at - 1)):
            start -= 1
        plain, has_degrees = start, lexicon.class_of(key) not in (ORIGIN, MATERIAL, PURPOSE)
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

    def _is_classed(self, at: int) -> bool:
        return self.lexicon.class_of(self.keys[at]) is not None

    def _is_degree(self, at: int) -> bool:
        """As in "pretty good"."""
        return self.tags[at] == ADV and bool(self._intensifiers[at])

    def is_verb(self, member: Member) -> bool:
        return self.tags[member.word] == VERB and not self.lexicon.describes(self.keys[member.word])

    def _is_participle(self, members: list[Member]) -> bool:
        """Whether the last of them, a verb form, is a modifier and has no object."""
        *earlier, verb = members
        if any(member.role in (Role.NOUN, Role.NAME) for member in earlier):
            return False
        is_purpose = self.lexicon.class_of(self.keys[verb.word]) == PURPOSE
        return self.is_determined(members[0].start) or (is_purpose and bool(earlier))

    def _first(self, members: list[Member], head: int) -> int:
        """Which member begins the phrase. A verb, a noun or a comma may belong to another."""
        adjective = None
        for place in reversed(range(len(members))):
            member, start = members[place], members[0].start
            is_noun = member.role in (Role.NOUN, Role.NAME)
            if self.is_verb(member) and not self._is_participle(members[: place + 1]):
                return place + 1
            if self.keys[member.word + 1] == ",":
                is_opened = self._is_closed(start, head) if is_noun else self.is_attributive(start)
                if not is_opened:
                    return place + 1
            if is_noun and adjective and not self._modifies(member, adjective, start, head):
                return place + 1
            adjective = member if member.role is Role.ADJECTIVE else adjective
        return 0

    def _is_closed(self, start: int, head: int) -> bool:
        """Whether an indefinite article waits for this singular."""
        is_one = self.is_determined(start) and self.lexicon.is_article(self.keys[start - 1])
        return is_one and self.keys[head] == self.lemmas[head]

    def _modifies(self, noun: Member, adjective: Member, start: int, head: int) -> bool:
        """Whether a noun before an adjective belongs to the same head."""
        word, lexicon = self.keys[noun.word], self.lexicon
        if noun.role is Role.NAME or self.tags[head] != NOUN:
            return False
        is_closed, is_determined = self._is_closed(start, head), self.is_determined(start)
        if not is_closed and (governor := self.before(start - is_determined)) is not None:
            if is_determined and self.lemmas[governor] in self.data.two_objects:
                return False
            if self._prepositions[governor] and self.tokens.is_initial(governor):
                return False
        if lexicon.class_of(word) == MATERIAL:
            return is_closed or lexicon.describes(self.keys[adjective.word])
        if not lexicon.class_of(self.keys[adjective.word]):
            return False
        is_compound = link_record(lexicon.evidence, word, self.keys[head]).alone >= _COMPOUND_USES
        is_purpose = lexicon.class_of(word) == PURPOSE
        return is_determined and is_closed + is_purpose + is_compound >= 2
