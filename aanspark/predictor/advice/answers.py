"""The best order of a user's words, with the reasons and the evidence for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

import numpy as np

from aanspark.base.errors import InputError
from aanspark.language.normalising import normalise
from aanspark.language.schema.advice import PURPOSE
from aanspark.predictor.advice import reasons
from aanspark.predictor.advice.lexicon import Lexicon, Modifier, spaced
from aanspark.predictor.advice.reasons import RIGID_FROM, shown
from aanspark.predictor.advice.typed import read_typed
from aanspark.predictor.evidence import UNKNOWN
from aanspark.predictor.model import Predictor
from aanspark.predictor.network import logistic
from aanspark.predictor.sequences import MAX_ADJECTIVES, MAX_AROUND, best_arrangement, best_order

DIGITS = 6
_TERM, _TERM_CEILING = 2.5, 5.0
"""What a fixed term adds to the log odds of keeping it whole, and the most it raises them to."""
_STRENGTHS = {"rigid": "strongly preferred", "flexible": "only mildly preferred"}
"""The words for an answer's class. In the report, "flexible" means a phrase seen in both orders."""
_RIGID = np.log(RIGID_FROM / (1 - RIGID_FROM))


@dataclass(frozen=True)
class Pair:
    """Two neighbouring modifiers of an answer, with the reason and the evidence for their order."""

    first: str
    second: str
    probability: float
    """The probability of this order and not the reverse, with the noun where it is."""
    evidence: list[str]
    reason: str
    pattern: str


@dataclass(frozen=True)
class Place:
    """The side of the noun on which an adjective goes."""

    adjective: str
    side: str
    """`before` or `after` the noun."""
    probability: float
    """The probability of that side, if this were the only adjective."""


@dataclass(frozen=True)
class Answer:
    """The best order of some modifiers. `str(answer)` is the explanation that `order` prints."""

    phrase: str
    adjectives: list[str]
    """All the modifiers, in order. Words that move as one are one item."""
    noun: str
    probability: float
    """The probability of this order among all orders of the modifiers."""
    order_class: str
    """`rigid` from a probability of `RIGID_FROM`, and otherwise `flexible`."""
    pairs: list[Pair]
    """An entry for each two neighbouring modifiers."""
    unknown: list[str]
    """The words of which the predictor has no record."""
    head: str
    """The noun, with the modifiers that make a compound or a fixed term with it."""
    terms: list[str]
    """The words that were kept together."""
    classes: dict[str, str]
    """The textbook's class of each modifier that has one. They are model-labelled."""
    places: list[Place]
    """Each adjective's side. This is empty if all the language's adjectives precede the noun."""

    def __str__(self) -> str:
        lines = [
            self.phrase,
            f"Probability {shown(self.probability)}: the order is {_STRENGTHS[self.order_class]}.",
        ]
        if self.classes:
            listed = ", ".join(f"{word} ({name})" for word, name in self.classes.items())
            lines += [f"Classes, model-labelled: {listed}."]
        if self.terms:
            lines += [f"Kept together: {', '.join(self.terms)}."]
        for place in self.places:
            alone = f"alone, it does so with probability {shown(place.probability)}"
            lines += [f"“{place.adjective}” goes {place.side} the noun; {alone}."]
        for pair in self.pairs:
            lines += ["", f"{pair.first} before {pair.second}: {shown(pair.probability)}"]
            lines += [f"  {sentence}" for sentence in (pair.reason, *pair.evidence)]
        if self.unknown:
            lines += ["", f"Too rare in the corpus to be known: {', '.join(self.unknown)}."]
        return "\n".join(lines)


def answer(predictor: Predictor, typed: Sequence[str] | str, noun: str | None = None) -> Answer:
    """Read the typed words, and return their best order. `noun` defaults to one of those words."""
    lexicon = Lexicon(predictor)
    determiners, given, noun, noun_key = read_typed(lexicon, typed, noun)
    # A repeated adjective stays together. Sorting makes ties independent of the order typed.
    groups: dict[tuple[str, str], list[Modifier]] = {}
    for word in sorted(given, key=lambda word: (word.key, normalise(word.text))):
        groups.setdefault((word.key, normalise(word.text)), []).append(word)
    most = MAX_AROUND if lexicon.is_sided else MAX_ADJECTIVES
    if len(groups) > most:
        raise InputError(f"There are {len(groups)} different adjectives. Give at most {most}.")
    problem = OrderProblem(lexicon, [group[0] for group in groups.values()], noun, noun_key)
    order, before, probability = problem.best()
    texts = [[word.text for word in group] for group in groups.values()]
    left = [text for index in order[:before] for text in texts[index]]
    right = [text for index in order[before:] for text in texts[index]]
    phrase = " ".join([*left, noun, *right])
    if determiners:
        phrase = spaced([*determiners[:-1], lexicon.after_determiner(determiners[-1], phrase)])
    words = [problem.words[index] for index in order]
    head = problem.head(order)
    terms = [word.text for word in words if " " in word.text and word.text not in head]
    unknown = [word.text for word in words if predictor.unknown_adjectives([word.key])]
    if predictor.evidence.noun_id(problem.key) == UNKNOWN:
        unknown.append(noun)
    if head != noun:
        terms.append(head)
    return Answer(
        phrase=phrase,
        adjectives=left + right,
        noun=noun,
        probability=round(probability, DIGITS),
        order_class="rigid" if probability >= RIGID_FROM else "flexible",
        pairs=[
            problem.pair(
                order, i, j, "aan" if index < before else "ana" if index == before else "naa"
            )
            for index, (i, j) in enumerate(pairwise(order), 1)
        ],
        unknown=unknown,
        head=head,
        terms=terms,
        classes={word.text: name for word in words if (name := lexicon.class_of(word.key))},
        places=problem.places(order, before),
    )


class OrderProblem:
    """The problem of ordering some distinct modifiers of a noun.

    An order is a list of indices into `words`. `log_odds[pattern][i, j]` is for word i before word
    j.
    """

    def __init__(
        self, lexicon: Lexicon, words: list[Modifier], noun: str, noun_key: str | None = None
    ) -> None:
        self.lexicon, self.predictor = lexicon, lexicon.predictor
        self.words, self.keys = words, [word.key for word in words]
        self.is_sided = lexicon.is_sided
        self.noun, self.key = noun, noun_key or normalise(noun)
        firsts = [key for key in self.keys for _ in words]
        self._rows = firsts, self.keys * len(words), [self.key] * len(firsts)
        self.log_odds = {
            name: self.predictor.log_odds(*self._rows, name).reshape(len(words), -1)
            for name in self.predictor.patterns
        }
        self.fixed: dict[tuple[int, int], list[int]] = {}
        """Maps two modifiers whose order a term explains to the modifiers of that term."""
        if not self.is_sided:
            self._keep_terms(self.log_odds["aan"])

    def best(self) -> tuple[list[int], int, float]:
        """Return the best order, how many of its words precede the noun, and its probability."""
        if not self.is_sided:
            order, probability = best_order(self.log_odds["aan"])
            return order, len(order), probability
        size = len(self.words)
        patterns = self.predictor.pattern_probabilities(*self._rows).T.reshape(-1, size, size)
        chances = {
            name: pattern_chance * logistic(odds)
            for pattern_chance, (name, odds) in zip(patterns, self.log_odds.items(), strict=True)
        }
        return best_arrangement(chances, self._sides)

    @cached_property
    def _sides(self) -> np.ndarray:
        """The log odds that each word stands before the noun when it is alone."""
        return self.predictor.before_noun(self.keys, [self.key] * len(self.keys))

    def _keep_terms(self, log_odds: np.ndarray) -> None:
        """Raise, in place, the log odds of orders that keep a term or a saying whole.

        The term is noted in `fixed`, to be given as the reason, only where the textbook and the
        predictor do not already settle the order.
        """
        lexicon, keys, given = self.lexicon, self.keys, log_odds.copy()
        adjectives = [index for index, w in enumerate(self.words) if " " not in w.text]
        sayings = [
            (odds, i, j)
            for i, j in permutations(adjectives, 2)
            if not (lexicon.is_noun(keys[i]) or lexicon.is_noun(keys[j]))
            and (odds := lexicon.saying_log_odds(keys[i], keys[j], self.key))
        ]
        wanted = {
            (i, j): (given[i, j] + _TERM, [j])
            for j in adjectives
            for i in range(len(keys))
            if i != j and lexicon.binds(keys[i], keys[j], self.key)
        }
        if sayings:
            odds, first, second = max(sayings)
            wanted[first, second] = max(odds, given[first, second]), [first, second]
            for i in set(range(len(keys))) - {first, second}:
                for j in (first, second):
                    wanted[i, j] = given[i, j] + _TERM, [first, second]
        for (i, j), (odds, term) in wanted.items():
            if odds <= 0 or (j, i) in self.fixed:
                continue
            log_odds[i, j] = max(given[i, j], min(odds, _TERM_CEILING))
            log_odds[j, i] = -log_odds[i, j]
            is_sure = given[i, j] >= (0 if len(term) == 1 else _RIGID)
            if not (is_sure and lexicon.textbook_sign(keys[i], keys[j]) > 0):
                self.fixed[i, j] = term

    def head(self, order: list[int]) -> str:
        """Return the noun with the last modifiers that make a term or a compound with it."""
        lexicon, size = self.lexicon, 0
        for term in self.fixed.values():
            if order[-len(term) :] == term:
                size = max(size, len(term))
        for index in order[::-1][size:] if lexicon.language.predictor.compounds else ():
            key = self.keys[index]
            is_kind = lexicon.is_noun(key) and lexicon.class_of(key) in (None, PURPOSE)
            is_name = self.words[index].text[0].isupper() and not self.noun[0].isupper()
            if not is_kind or is_name:
                break
            size += 1
        return " ".join(
            [*(self.words[index].text for index in order[len(order) - size :]), self.noun]
        )

    def pair(self, order: list[int], i: int, j: int, pattern: str) -> Pair:
        """Explain why word `i` comes before its neighbour `j` in this order."""
        first, second = self.words[i], self.words[j]
        probability = float(logistic(self.log_odds[pattern][i, j]))
        spelt = {word.key: word.spelt for word in (first, second)} | {self.key: self.noun}
        asked = self.lexicon, first.key, second.key, self.key, pattern
        evidence = [*reasons.counts(*asked, spelt), *reasons.cues(*asked)]
        if (term := self.fixed.get((i, j))) and order[-len(term) :] == term:
            words = " ".join([*(self.words[index].text for index in term), self.noun])
            reason = f"“{words}” is a fixed term, and stays whole."
        else:
            attested = self.lexicon.is_attested(*asked[1:])
            reason = reasons.reason(self.lexicon, first.key, second.key, probability, attested)
        return Pair(first.text, second.text, round(probability, DIGITS), evidence, reason, pattern)

    def places(self, order: list[int], before: int) -> list[Place]:
        """Return each adjective's side, given that the first `before` of them precede the noun."""
        if not self.is_sided:
            return []
        signs = np.where(np.arange(len(order)) < before, 1, -1)
        chances = logistic(signs * self._sides[order]).round(DIGITS).tolist()
        return [
            Place(self.words[index].text, "before" if sign > 0 else "after", chance)
            for index, sign, chance in zip(order, signs, chances, strict=True)
        ]
