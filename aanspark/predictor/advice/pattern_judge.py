"""Which matches of a language's patterns are out of order, and their better order."""

from collections.abc import Iterator

import numpy as np

from aanspark.phrases.matcher import Matcher
from aanspark.predictor.advice.answers import OrderProblem
from aanspark.predictor.advice.lexicon import Lexicon, Modifier
from aanspark.predictor.advice.tokens import UNCOMPILED, Fault, TaggedText, within_sentence
from aanspark.predictor.network import logistic
from aanspark.settings.patterns import Pattern


class PatternJudge:
    """Judges phrases of two adjectives, in a language that has no textbook order.

    Each of `matches` is a pattern's name and the token indices of the first adjective, the second
    and the noun.
    """

    def __init__(self, tokens: TaggedText, lexicon: Lexicon) -> None:
        self.tokens, self.lexicon = tokens, lexicon
        declared = lexicon.language.defaults["patterns"]
        rules = {
            name: Pattern.model_validate(declared[name]).rule
            for name in lexicon.predictor.patterns
            if name in declared
        }
        with UNCOMPILED.spending(0):
            matcher = Matcher(tokens.sentences, lexicon.language, rules.values())
            slots_by_pattern = {name: matcher.find(rule).slots for name, rule in rules.items()}
        self.matches = [
            (name, *places)
            for name, slots in slots_by_pattern.items()
            for places in zip(
                *(slots[s].tolist() for s in ("first", "second", "noun")), strict=True
            )
            if max(places) - min(places) == 2
        ]
        self.phrases = len(self.matches)

    def faults(self, limit: float) -> Iterator[Fault]:
        """Yield the phrases whose log odds are under `limit`, worst first and never overlapping."""
        if not self.matches:
            return
        keys, done = self.tokens.keys, set[int]()
        names, *places = zip(*self.matches, strict=True)
        firsts, seconds, nouns = ([keys[token] for token in column] for column in places)
        log_odds = self.lexicon.predictor.log_odds(firsts, seconds, nouns, names)
        for row in np.argsort(log_odds, kind="stable")[: np.sum(log_odds < limit)]:
            _, first, second, noun = self.matches[row]
            if done & {first, second, noun} or self._is_left_alone(first, second, noun):
                continue
            done |= {first, second, noun}
            words = [Modifier.of(keys[token]) for token in (first, second)]
            order, before, _ = OrderProblem(self.lexicon, words, keys[noun]).best()
            better = [(first, second)[index] for index in order]
            better.insert(before, noun)
            if better != sorted(better):
                probability = float(logistic(log_odds[row]))
                yield Fault(
                    min(better), max(better) + 1, better, probability, self._reason(better, noun)
                )

    def _is_left_alone(self, first: int, second: int, noun: int) -> bool:
        """Whether it has a name, a fixed term, a unit, or a graded or coordinated word.

        None of those can be moved by itself.
        """
        tokens, start, stop = self.tokens, min(first, noun), max(second, noun) + 1
        inner, outer = (first, second) if noun < first else (second, first)
        words = (tokens.keys[token] for token in (outer, inner, noun))
        if abs(outer - noun) == 2 and self.lexicon.binds(*words):
            return True
        if second == first + 1 and self.lexicon.is_unit(tokens.keys[first], tokens.keys[second]):
            return True
        is_shouted = all(form.isupper() for form in tokens.forms[start:stop])
        if not is_shouted and any(
            tokens.forms[token][0].isupper() and not tokens.is_initial(token)
            for token in (first, second)
        ):
            return True
        if (start == first and self._joins(start - 1, start - 2)) or (
            stop - 1 == second and self._joins(stop, stop + 1)
        ):
            return True
        graded = start == first and not tokens.opens_sentence[start]
        return graded and self.lexicon.is_adverb(tokens.keys[start - 1])

    def _joins(self, link: int, adjective: int) -> bool:
        """Whether these two neighbouring tokens are a conjunction and an adjective."""
        kinds, rows = self.tokens.kinds, self.tokens.sentences.tokens
        if not 0 <= adjective < len(rows):
            return False
        return bool(kinds["link"][rows[link]] and kinds["adj"][rows[adjective]])

    def _reason(self, better: list[int], noun: int) -> str:
        forms = [
            within_sentence(self.tokens, self.lexicon, token) for token in better if token != noun
        ]
        first, second = (f"“{form}”" for form in forms)
        if better[1] == noun:
            return f"{first} goes before the noun, and {second} after it."
        if not self.lexicon.is_sided:
            return f"{first} goes before {second}."
        return f"Both go {'after' if better[0] == noun else 'before'} the noun, {first} first."
