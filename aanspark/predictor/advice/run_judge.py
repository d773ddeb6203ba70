"""Which runs of modifiers in a text are out of order, and their better order."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np

from aanspark.language.schema.advice import COLOUR, MATERIAL, NUMBER, ORIGIN, PURPOSE
from aanspark.language.sentences import ADV, NOUN, PROPN
from aanspark.predictor.advice import reasons
from aanspark.predictor.advice.lexicon import Lexicon
from aanspark.predictor.advice.members import Member, Role
from aanspark.predictor.advice.runs import Run, RunFinder
from aanspark.predictor.advice.tokens import Fault, TaggedText, within_sentence
from aanspark.predictor.network import logistic
from aanspark.predictor.records import order_record
from aanspark.predictor.sequences import best_order

# Log odds that are added to the predictor's for two words as they are written.
_RULE, _FIRM_RULE = 2.9, 3.7
"""The textbook's bonus. Writers keep to it most firmly with colours, origins and materials."""
_TERM = 4.0
_COMMA, _FREE_COMMA = 1.0, 6.0
"""A comma between two adjectives makes their order freer, and almost free unless the first is a
colour, an origin or a material.
"""
_SETTLED = 50.0
"""These log odds are so large that the two words never change places."""
_AS_WRITTEN = 0.5
"""In a phrase that is corrected, this keeps two words that may go either way as they are."""


class RunJudge:
    """Judges runs of all kinds of modifier, in a language that has a textbook order."""

    def __init__(self, tokens: TaggedText, lexicon: Lexicon) -> None:
        self.tokens, self.lexicon, self.keys = tokens, lexicon, tokens.keys
        self.finder = RunFinder(tokens, lexicon)
        self.runs = list(self.finder)
        self.phrases = len(self.runs)

    def faults(self, limit: float) -> Iterator[Fault]:
        """Yield the runs in which two neighbours have log odds under `limit`, after their leeway.

        The predictor must also favour the other order by itself, so leeway alone makes no fault.
        A run is reported only if its best order does reverse its worst two neighbours.
        """
        pairs = [
            (run, *two)
            for run in self.runs
            for two in pairwise(run.members)
            if self._may_move(run, *two)
        ]
        worst: dict[int, tuple[float, Run, Member, Member]] = {}
        for odds, pair in zip(self._log_odds(pairs).tolist(), pairs, strict=True):
            if odds < min(limit + _FIRM_RULE, 0) and odds + self._leeway(*pair) < limit:
                head = pair[0].head
                if head not in worst or odds < worst[head][0]:
                    worst[head] = odds, *pair
        runs = [run for _, run, _, _ in worst.values()]
        pair_odds = iter(
            self._log_odds([(r, *two) for r in runs for two in combinations(r.members, 2)])
        )
        for odds, run, outer, inner in worst.values():
            members = self._reordered(run, pair_odds)
            if members.index(inner) < members.index(outer):
                probability = float(logistic(np.array(odds)))
                reason = self._reason(inner, outer)
                start = run.members[0].start
                yield Fault(start, run.head + 1, self._spelt(run, members), probability, reason)

    def _log_odds(self, pairs: list[tuple[Run, Member, Member]]) -> np.ndarray:
        """Return the predictor's log odds for each pair, in the order as written."""
        rows = [
            (self.keys[outer.word], self.keys[inner.word], self.keys[run.noun])
            for run, outer, inner in pairs
        ]
        return self.lexicon.predictor.log_odds(*zip(*rows, strict=True)) if rows else np.empty(0)

    def _may_move(self, run: Run, outer: Member, inner: Member) -> bool:
        """Whether `inner` may be moved in front of `outer` at all."""
        if outer.role in (Role.NUMBER, Role.NAME) or inner.role in (Role.NOUN, Role.NAME):
            return False
        first, second = self.keys[outer.word], self.keys[inner.word]
        if inner.role is Role.NUMBER:
            is_plain = first == self.finder.lemmas[outer.word]  # Not "the oldest three".
            is_adjective = is_plain and self.lexicon.describes(first)
            return is_adjective and self._counts_the_noun(run, first, second)
        if self.tokens.forms[run.head].isupper() and self.tokens.forms[inner.word].isupper():
            # Where all is in capitals, nothing tells a name from a phrase but its words.
            return all(
                self.lexicon.class_of(word) not in (None, PURPOSE) for word in (first, second)
            )
        if outer.is_bound or self.finder.is_verb(inner):
            return False  # A graded adjective may well come first: "a very old big house".
        if self.lexicon.hyphenated(first, second) or self._belongs_to_next(run, outer, inner):
            return False
        return first != second and not self.finder.is_named(inner.word, run.noun)

    def _belongs_to_next(self, run: Run, outer: Member, inner: Member) -> bool:
        """Whether `inner` is part of a unit or a term that begins with it, and so cannot leave."""
        lexicon, after = self.lexicon, inner.word + 1
        first, second, following = (self.keys[token] for token in (outer.word, inner.word, after))
        if after == run.head:
            # In "an Irish young people's charity" the article shows that the phrase goes on.
            is_plural = self.finder.lemmas[after] != following or following in lexicon.data.plurals
            is_possessor = self.keys[after + 1 : after + 2] in (["'s"], ["'"])
            article = self.finder.before(run.members[0].start)
            has_article = article is not None and lexicon.is_article(self.keys[article])
            return is_plural and is_possessor and has_article
        is_material = lexicon.class_of(following) == MATERIAL
        if following == "," or (is_material and lexicon.describes(second)):
            return False
        if lexicon.is_unit(second, following) and not lexicon.describes(following):
            return not lexicon.is_term(following, self.keys[run.head])
        if lexicon.hyphenated(second, following):
            return not lexicon.is_term(following, self.keys[run.head])
        # "The Indian small car market" is one for small cars. An origin often stands before a kind.
        if lexicon.class_of(first) != ORIGIN or after != run.noun:
            return False
        with_next, with_head = (lexicon.link(second, self.keys[t]) for t in (after, run.head))
        is_kind = with_next.adjacent > with_head.adjacent
        return is_kind and not lexicon.is_term(following, self.keys[run.head])

    def _counts_the_noun(self, run: Run, adjective: str, number: str) -> bool:
        """Whether a number after an adjective counts the noun, and so belongs in front.

        It does not in *a good three hours*, *the big three banks* or *large two story houses*.
        """
        finder, start = self.finder, run.members[0].start
        lemma = finder.lemmas[run.head]
        if lemma == self.keys[run.head] or run.noun != run.head or lemma in finder.data.measures:
            return False
        if not finder.is_determined(start):
            return finder.before(start) is None or finder.tags[start - 1] not in (NOUN, PROPN, ADV)
        # After an article, or if the corpus often has this order, the number is part of a unit.
        uses = order_record(self.lexicon.evidence, adjective, number, lemma)
        return uses.this + uses.others_this < 3 and not self.lexicon.is_article(
            self.keys[start - 1]
        )

    def _leeway(self, run: Run, outer: Member, inner: Member) -> float:
        """Return the log odds that the textbook, terms and commas add to the order as written."""
        lexicon = self.lexicon
        first, second, noun = (self.keys[token] for token in (outer.word, inner.word, run.noun))
        if lexicon.saying_log_odds(first, second, noun):
            return _SETTLED
        sign = lexicon.textbook_sign(first, second)
        is_disputed = lexicon.data.is_disputed(lexicon.class_of(first), lexicon.class_of(second))
        is_quantifier = lexicon.class_of(second) == NUMBER and inner.role is Role.ADJECTIVE
        is_firm = lexicon.class_of(first) in (COLOUR, ORIGIN, MATERIAL)
        leeway = sign * (_FIRM_RULE if is_firm else _RULE)
        if sign < 0 and (is_disputed or is_quantifier):
            leeway = 0
        if sign > 0 and lexicon.saying_log_odds(second, first, noun):
            leeway = 0
        if self.keys[outer.word + 1] == ",":
            leeway += _COMMA if is_firm else _FREE_COMMA
        if lexicon.binds(first, second, noun):
            leeway += _TERM
        return leeway

    def _reordered(self, run: Run, log_odds: Iterator[float]) -> list[Member]:
        """Return the run's best order, taking one value from `log_odds` for each of its pairs."""
        size = len(run.members)
        ahead = np.zeros((size, size))
        for (i, j), odds in zip(combinations(range(size), 2), log_odds, strict=False):
            pair = run, run.members[i], run.members[j]
            leeway = self._leeway(*pair) + _AS_WRITTEN
            ahead[i, j] = odds + leeway if self._may_move(*pair) else _SETTLED
        return [run.members[index] for index in _likeliest_order(ahead - ahead.T)]

    def _reason(self, outer: Member, inner: Member) -> str:
        words = self.keys[outer.word], self.keys[inner.word]
        if self.lexicon.textbook_sign(*words) > 0:
            return reasons.rule(self.lexicon, *words)
        first, second = (within_sentence(self.tokens, self.lexicon, m.word) for m in (outer, inner))
        return f"“{first}” goes before “{second}”."

    def _spelt(self, run: Run, members: list[Member]) -> list[int]:
        """Return the tokens of the corrected phrase, without commas: the right order needs none."""
        places = [token for member in members for token in range(member.start, member.word + 1)]
        return [*places, run.head]


def _likeliest_order(log_odds: np.ndarray) -> list[int]:
    """Return the order that `best_order` finds, whose time doubles with each further word.

    Where every word of one group is likelier before every other word, the best order keeps that
    group in front. So a long run is cut at such places, and each short part is ordered alone.
    """
    ranked = np.argsort(-(log_odds > 0).sum(axis=1), kind="stable")
    is_ahead = log_odds[np.ix_(ranked, ranked)] > 0
    cuts = [cut for cut in range(1, len(ranked)) if is_ahead[:cut, cut:].all()]
    order: list[int] = []
    for part in map(np.sort, np.split(ranked, cuts)):
        order += part[
            best_order(log_odds[np.ix_(part, part)])[0] if len(part) > 1 else [0]
        ].tolist()
    return order
