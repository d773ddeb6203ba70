"""The runs of modifiers in a text, wrongly ordered ones included.

The hard part is where one begins. A noun before an adjective mostly ends another phrase, as in
"gave the students new books", but in "a leather black jacket" it is the error.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aanspark.language.schema.advice import MATERIAL, NUMBER, PURPOSE
from aanspark.language.sentences import ADJ, NOUN, PROPN, VERB
from aanspark.predictor.advice.members import Member, MemberFinder, Role
from aanspark.predictor.sequences import MAX_ADJECTIVES

_COMPOUND_USES = 3


class Run(NamedTuple):
    """Places are those of tokens."""

    members: list[Member]
    noun: int
    """The one that its adjectives are taken to describe."""
    head: int


class RunFinder(MemberFinder):
    def __iter__(self) -> Iterator[Run]:
        """From the end of the text. Only a noun after what may be a modifier is looked at."""
        kinds, rows = self.tokens.kinds, self.tokens.sentences.tokens
        classed = [bool(self.lexicon.class_of(key)) for key in self.tokens.distinct_keys]
        nominal = (kinds["noun"] | kinds["propn"])[rows]
        modifying = (kinds["adj"] | classed)[rows] | nominal | self.participles
        joined = ~self.tokens.opens_sentence[:-1]
        misread = kinds["verb"][rows] & np.roll(np.array(classed, bool)[rows], 1)
        heads = (nominal | misread) & joined & np.roll(modifying & joined, 1)
        done = len(rows)
        for head in np.flatnonzero(heads)[::-1].tolist():
            if head < done and self._may_be_head(head) and (run := self._run(head)):
                done = run.members[0].start
                yield run

    def _may_be_head(self, at: int) -> bool:
        """Few plurals modify a noun, so after one the tagger has mostly misread a verb. After
        a wrong order it may misread the noun: "a garden lovely shed"."""
        left = self.keys[at - 1]
        if self.tags[at] == VERB:
            uses = self.lexicon.record(self.keys[at])
            return self.tags[at - 1] == ADJ and 4 * uses.noun > uses.other
        follows_plural = self.tags[at - 1] == NOUN and left != self.lemmas[at - 1]
        if follows_plural and not self.lexicon.class_of(left):
            return self.lexicon.link(left, self.keys[at]).adjacent > 0
        return self.keys[at] not in self.data.times

    def _run(self, head: int) -> Run | None:
        members: list[Member] = []
        at = head
        while self.before(at) is not None and len(members) < MAX_ADJECTIVES:
            has_comma = self.keys[at - 1] == "," and self.before(at - 1) is not None
            at -= 1 + has_comma
            if has_comma and not self._spans_comma(at, members):
                break
            if (role := self.role(at)) is None:
                break
            members.insert(0, self.member(at, role))
            at = members[0].start
        members = members[self._first(members, head) :]
        adjectives = [m.word for m in members if m.role in (Role.ADJECTIVE, Role.NUMBER)]
        if len(members) < 2 or not adjectives:
            return None
        if self.tags[head] == VERB and not self.is_determined(members[0].start):
            return None
        nouns = range(adjectives[-1] + 1, head)
        return Run(members, next((n for n in nouns if self._is_meant(n, adjectives)), head), head)

    def _is_meant(self, noun: int, adjectives: list[int]) -> bool:
        """Adjectives pass over a material to the next noun, unless one makes a term with it."""
        key, lexicon = self.keys[noun], self.lexicon
        is_material = lexicon.class_of(key) == MATERIAL
        return not is_material or any(lexicon.is_term(self.keys[at], key) for at in adjectives)

    def _spans_comma(self, at: int, members: list[Member]) -> bool:
        if not members or self.lexicon.class_of(self.keys[members[0].word]) in (NUMBER, PURPOSE):
            return False
        return bool(self.lexicon.textbook_sign(self.keys[at], self.keys[members[0].word]))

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
        if noun.role is Role.NAME or self.tags[head] == PROPN:
            return False
        is_closed, is_determined = self._is_closed(start, head), self.is_determined(start)
        if not is_closed and (governor := self.before(start - is_determined)) is not None:
            if is_determined and self.lemmas[governor] in self.data.two_objects:
                return False
            if self.prepositions[governor] and self.tokens.is_initial(governor):
                return False
        if lexicon.class_of(word) == MATERIAL:
            return is_closed or lexicon.describes(self.keys[adjective.word])
        if lexicon.class_of(self.keys[adjective.word]) in (None, PURPOSE):
            return False
        is_compound = lexicon.link(word, self.keys[head]).alone >= _COMPOUND_USES
        is_purpose = lexicon.class_of(word) == PURPOSE
        return is_determined and is_closed + is_purpose + is_compound >= 2
