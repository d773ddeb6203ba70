"""How words go with nouns, from counts that are the same whichever order any phrase has."""

import numpy as np

from aanspark.base.kernels.tallies import Tally
from aanspark.language.grammar import Choice, Steps
from aanspark.language.sentences import WORD_CLASSES
from aanspark.settings.patterns import Pattern
from aanspark.settings.shapes import STACKS
from aanspark.variation.regression.numbered import Uses, paired

Term = tuple[str, str, int]
"""A table, its column of adjectives, and whether its counts are added or taken away."""

_LOW = (1 << 32) - 1


class Association:
    """The inner adjective of a phrase makes an AN and the outer does not, so only the ANs count
    that end no such phrase; likewise the NAs that begin none. An ANA goes by both together. That
    sum is exact where each phrase of the pattern holds those pairs. For any other, the pattern's
    own phrases are counted instead, with a word in either place."""

    def __init__(self, uses: Uses) -> None:
        terms, phrases = _terms(uses.study.settings.counted_patterns, uses.name), uses.phrases
        self.of_lone_ans = bool(terms)
        words = np.append(phrases["a"], phrases["b"])
        if self.of_lone_ans:
            self._tally = _lone_ans(uses, terms)
        else:
            keys = paired(words, np.tile(phrases["noun"], 2))
            self._tally = Tally.of(keys, np.tile(phrases["uses"], 2))
        size, (keys, counts) = len(uses.numbering), self._tally
        self.word_totals = np.bincount(keys >> 32, counts, size)
        self.noun_totals = np.bincount(keys & _LOW, counts, size)
        self._total = counts.sum()
        types = np.bincount(words, minlength=size)
        tokens = np.bincount(words, np.tile(phrases["uses"], 2), size)
        all_types, all_tokens = len(phrases["a"]), phrases["uses"].sum()
        if self.of_lone_ans:
            types, all_types = (
                types + np.bincount(keys >> 32, minlength=size),
                all_types + len(keys),
            )
            tokens, all_tokens = tokens + self.word_totals, all_tokens + self._total
        self.gains = information_gain(types / max(all_types, 1), tokens / max(all_tokens, 1))

    def count(self, words: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        return self._tally.get(paired(words, nouns))

    def pmi(self, words: np.ndarray, nouns: np.ndarray, own: np.ndarray) -> np.ndarray:
        """In bits, without the phrase's `own` uses. A half is added to the count and to what
        chance would give, so that two rare words that have not met get about 0."""
        own = own * (not self.of_lone_ans)
        expected = (self.word_totals[words] - own) * (self.noun_totals[nouns] - 2 * own)
        expected = expected / np.maximum(self._total - 2 * own, 1)
        return np.log2((self.count(words, nouns) - own + 0.5) / (expected + 0.5))


def information_gain(types: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Of splitting all noun phrases, as sets of words, into those with a word and those without
    (Dyer, Futrell, Liu and Scontras 2021), given the shares of types and of tokens that have it.

    Each part's divergence from the whole is weighted by its share of the types. A part keeps its
    members' relative probabilities, so that divergence is minus the log of its share of tokens.
    """
    parts = ((types, tokens), (1 - types, 1 - tokens))
    return np.sum([-size * np.log2(np.where(mass > 0, mass, 1)) for size, mass in parts], axis=0)


def _terms(patterns: dict[str, Pattern], name: str) -> list[Term]:
    """The sum for a pattern, or nothing if it would not be exact."""

    def holds(whole: str, pair: str, slot: str) -> bool:
        return {whole, pair} <= patterns.keys() and _holds(patterns[whole], patterns[pair], slot)

    if name == "ana":
        sides = {"an": "first", "na": "second"}
        exact = all(holds(name, *side) for side in sides.items())
        terms = [((pair, "adjective", 1), (name, slot, -1)) for pair, slot in sides.items()]
        return [*terms[0], *terms[1]] * exact
    for stack in STACKS.values():
        wholes = [n for n in (stack.name, "coordinated") if holds(n, stack.pair, stack.inner)]
        if name in wholes:
            return [(stack.pair, "adjective", 1), *((n, stack.inner, -1) for n in wholes)]
    return []


def _holds(pattern: Pattern, pair: Pattern, slot: str) -> bool:
    """Whether in each of its matches that slot and the noun are a match of `pair`."""
    own, part, names = pattern.rule, pair.rule, {slot: "adjective", "noun": "noun"}

    def renamed(steps: Steps) -> Steps:
        return tuple(step._replace(slot=names.get(step.slot or "", step.slot)) for step in steps)

    for steps in map(renamed, own.alternatives):
        start, last = (at for at, step in enumerate(steps) if step.slot in names.values())
        before, held, after = steps[:start][-1:], steps[start : last + 1], steps[last + 1 :][:1]
        # An exception must be the phrase's too, or ask for a word before the pair that it lacks.
        exceptions = set(part.unless) - set(map(renamed, own.unless))
        if not (
            held in part.alternatives
            and _keeps_out(part.not_preceded_by, before, own.not_preceded_by)
            and _keeps_out(part.not_followed_by, after, own.not_followed_by)
            and all(
                first.least
                and tuple(rest) == held
                and _keeps_out(first.choice, before, frozenset())
                for first, *rest in exceptions
            )
        ):
            return False
    return {*part.agree} <= {*own.agree}


def _keeps_out(barred: Choice, neighbour: Steps, barred_outside: Choice) -> bool:
    """Whether the word beside a pair, within the phrase or else outside it, is never `barred`."""
    if not (barred and neighbour):
        return barred <= barred_outside
    [step] = neighbour
    are_classes = barred | step.choice <= {*WORD_CLASSES}
    return are_classes and step.least > 0 and barred.isdisjoint(step.choice)


def _lone_ans(uses: Uses, terms: list[Term]) -> Tally:
    keys, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for table, word, sign in terms:
        for rows in uses.study.row_groups(table, [word, "noun", "count"]):
            keys.append(paired(uses.numbering.add(rows[word]), uses.numbering.add(rows["noun"])))
            counts.append(sign * rows["count"].to_numpy())
    tally = Tally.of(np.concatenate(keys), np.concatenate(counts))
    return tally.where(tally.counts > 0)
