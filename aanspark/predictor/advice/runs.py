"""Find the runs of modifiers in a writer's text, including those in a wrong order.

`aanspark.phrases.runs` finds where a run may end. A pattern cannot find where it begins, because
that depends on the words themselves. A noun before an adjective usually ends another phrase, as in
"gave the students new books", but in "a leather black jacket" it is the very error that we look
for. So each run is extended leftwards as far as it can go, and then cut back to where its phrase
begins.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aanspark.language.grammar import Rule
from aanspark.language.schema.advice import MATERIAL, NUMBER, ORIGIN, PURPOSE
from aanspark.language.sentences import ADJ, NOUN, PROPN, VERB
from aanspark.phrases.matcher import Matcher
from aanspark.phrases.runs import find_runs
from aanspark.predictor.advice.members import Member, MemberFinder, Role
from aanspark.predictor.advice.tokens import UNCOMPILED
from aanspark.predictor.sequences import MAX_ADJECTIVES

_COMPOUND_USES = 3
"""Two nouns count as a compound if the corpus has them alone together this often."""

_RUN_ENDING = Rule.of(
    [
        "modifiers:any modifiers:adj|noun|propn|past_participle|present_participle|has_class "
        "noun:noun|propn",
        "modifiers:any modifiers:has_class noun:verb",
    ]
)
"""The last two words of a possible run, and its noun. `has_class` stands for the words that have a
semantic class, such as colour, whatever their tag. After one, the noun may be tagged as a verb."""


class Run(NamedTuple):
    """The modifiers of one noun, in written order. `noun` and `head` are positions of tokens."""

    members: list[Member]
    noun: int
    """The noun that the adjectives describe. This is the head, or an earlier part of a compound."""
    head: int
    """The noun that ends the phrase."""


class RunFinder(MemberFinder):
    """An iterable over the runs of a text that have at least two modifiers."""

    def __iter__(self) -> Iterator[Run]:
        """Yield the runs from the end of the text to its start."""
        has_class = [bool(self.lexicon.class_of(key)) for key in self.tokens.distinct_keys]
        kinds = self.tokens.kinds.with_kind("has_class", np.array(has_class, bool))
        with UNCOMPILED.spending(0):
            matcher = Matcher(self.tokens.sentences, self.lexicon.language, [_RUN_ENDING], kinds)
            heads = find_runs(matcher, _RUN_ENDING).noun.tolist()
        latest_start = len(self.keys)  # A word inside one run cannot be the head of another.
        for head in reversed(heads):
            if head < latest_start and self._may_be_head(head) and (run := self._run_before(head)):
                latest_start = run.members[0].start
                yield run

    def _may_be_head(self, position: int) -> bool:
        """Return whether this word can be the noun that ends a phrase, whatever its tag says.

        After a wrong order the tagger may take the noun for a verb, as in "a garden lovely shed".
        Few plurals modify a noun, so a "noun" after a plural is usually a mistagged verb. Words of
        time are usually adverbial.
        """
        previous = self.keys[position - 1]
        if self.tags[position] == VERB:
            uses = self.lexicon.record(self.keys[position])
            return self.tags[position - 1] == ADJ and 4 * uses.noun > uses.other
        follows_plural = self.tags[position - 1] == NOUN and previous != self.lemmas[position - 1]
        if follows_plural and not self.lexicon.class_of(previous):
            return self.lexicon.link(previous, self.keys[position]).adjacent > 0
        return self.keys[position] not in self.data.times

    def _run_before(self, head: int) -> Run | None:
        """Return the run that ends at `head`, if it has two members and an adjective or number."""
        members: list[Member] = []
        position = head
        while self.before(position) is not None and len(members) < MAX_ADJECTIVES:
            has_comma = self.keys[position - 1] == "," and self.before(position - 1) is not None
            position -= 2 if has_comma else 1
            if has_comma and not self._may_span_comma(position, members):
                break
            if (role := self.role(position)) is None:
                break
            members.insert(0, self.member(position, role))
            position = members[0].start
        members = members[self._first_of_phrase(members, head) :]
        if members and self._ends_opening(members, head):
            members = members[1:]
        adjectives = [m.word for m in members if m.role in (Role.ADJECTIVE, Role.NUMBER)]
        if len(members) < 2 or not adjectives:
            return None
        if self.tags[head] == VERB and not self.is_determined(members[0].start):
            return None
        for noun in range(adjectives[-1] + 1, head):
            if self._is_described(noun, adjectives):
                return Run(members, noun, head)
        return Run(members, head, head)

    def _ends_opening(self, members: list[Member], head: int) -> bool:
        """Return whether the first member rather ends a phrase or clause that opens the sentence.

        In "In Italian long vowels are rare" the sentence would have no subject otherwise: no comma
        or other noun phrase comes between its opening word and its verb.
        """
        first, tokens = members[0], self.tokens
        governor = self.before(first.start)
        is_nominal = self.lexicon.class_of(self.keys[first.word]) in (ORIGIN, MATERIAL)
        if governor is not None and is_nominal and self.is_determined(first.start):
            governor = None if self._awaits_singular(first.start, head) else self.before(governor)
        if governor is None or first.word + 1 == head:
            return False
        if not (self._copulas[governor] or (is_nominal and self.prepositions[governor])):
            return False
        opening = governor
        while not tokens.is_initial(opening):
            opening -= 1
        is_dependent = self.prepositions[opening] or self.keys[opening] in self.data.subordinators
        if not is_dependent or "," in self.keys[opening:governor]:
            return False
        # The tagger may take the verb for a noun, as in "old customs matter".
        is_compound = self.tags[head - 1] == NOUN and self.keys[head - 1] != self.lemmas[head - 1]
        if is_compound or head + 1 == len(self.keys):
            return is_compound
        is_last_word = self.keys[head + 1].isalpha() and self.keys[head + 2 : head + 3] in (
            [],
            ["."],
        )
        is_verb = self.tags[head + 1] == VERB and not self.participles[head + 1]
        return is_verb or is_last_word or self.lemmas[head + 1] in self.data.auxiliaries

    def _is_described(self, noun: int, adjectives: list[int]) -> bool:
        """Return whether the adjectives describe this noun and not a later one.

        They skip a material and describe the next noun, unless one of them forms a fixed term with
        the material.
        """
        key, lexicon = self.keys[noun], self.lexicon
        if lexicon.class_of(key) != MATERIAL:
            return True
        return any(lexicon.is_term(self.keys[position], key) for position in adjectives)

    def _may_span_comma(self, position: int, members: list[Member]) -> bool:
        """Return whether the word at `position` may join the `members` that follow its comma.

        The textbook must give an order for the two words, and a number or a word of purpose never
        follows a comma within a run.
        """
        if not members or self.lexicon.class_of(self.keys[members[0].word]) in (NUMBER, PURPOSE):
            return False
        return bool(self.lexicon.textbook_sign(self.keys[position], self.keys[members[0].word]))

    def _is_participle(self, members: list[Member]) -> bool:
        """Return whether the last member, a verb form, is a modifier and takes no object."""
        *earlier, verb = members
        if any(member.role in (Role.NOUN, Role.NAME) for member in earlier):
            return False
        is_purpose = self.lexicon.class_of(self.keys[verb.word]) == PURPOSE
        return self.is_determined(members[0].start) or (is_purpose and bool(earlier))

    def _first_of_phrase(self, members: list[Member], head: int) -> int:
        """Return the index of the member that begins the head's phrase.

        Reading leftwards, we stop at a verb, a comma or a noun that belongs to another phrase.
        """
        adjective = None  # The nearest adjective to the right of the current member.
        for index in reversed(range(len(members))):
            member, start = members[index], members[0].start
            is_noun = member.role in (Role.NOUN, Role.NAME)
            if self.is_verb(member) and not self._is_participle(members[: index + 1]):
                return index + 1
            if self.keys[member.word + 1] == ",":
                if is_noun:
                    continues_phrase = self._awaits_singular(start, head)
                else:
                    continues_phrase = self.is_attributive(start)
                if not continues_phrase:
                    return index + 1
            if is_noun and adjective and not self._modifies(member, adjective, start, head):
                return index + 1
            if member.role is Role.ADJECTIVE:
                adjective = member
        return 0

    def _awaits_singular(self, start: int, head: int) -> bool:
        """Return whether an indefinite article stands before `start` and the head is singular.

        The article then most likely belongs to the head, and so does every word between the two.
        """
        has_article = self.is_determined(start) and self.lexicon.is_article(self.keys[start - 1])
        return has_article and self.keys[head] == self.lemmas[head]

    def _modifies(self, noun: Member, adjective: Member, start: int, head: int) -> bool:
        """Return whether a noun that stands before an adjective modifies the same head."""
        word, lexicon = self.keys[noun.word], self.lexicon
        if noun.role is Role.NAME or self.tags[head] == PROPN:
            return False
        awaits_singular = self._awaits_singular(start, head)
        is_determined = self.is_determined(start)
        governor = self.before(start - 1 if is_determined else start)
        if not awaits_singular and governor is not None:
            # The noun may end a first object ("gave the students new books"), or an opening
            # prepositional phrase ("In the garden old trees grow").
            if is_determined and self.lemmas[governor] in self.data.two_objects:
                return False
            if self.prepositions[governor] and self.tokens.is_initial(governor):
                return False
        if lexicon.class_of(word) == MATERIAL:
            return awaits_singular or lexicon.describes(self.keys[adjective.word])
        if lexicon.class_of(self.keys[adjective.word]) in (None, PURPOSE):
            return False
        is_compound = lexicon.link(word, self.keys[head]).alone >= _COMPOUND_USES
        is_purpose = lexicon.class_of(word) == PURPOSE
        return is_determined and sum([awaits_singular, is_purpose, is_compound]) >= 2
