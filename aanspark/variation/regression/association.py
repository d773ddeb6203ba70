"""Measure how strongly words go with nouns, from counts that do not depend on any phrase's order.

The obvious counts, those of the table `an`, would leak the outcome. *Big red ball* adds one to *red
ball* and nothing to *big ball*. So whichever adjective was written next to the noun would look more
strongly associated with it, even in a corpus whose orders were random.

Therefore only *lone* ANs count: those that do not end an AAN or a coordination. They are found by
subtraction, as the table `an` less the inner adjectives and nouns of those longer phrases. In the
same way an NAA goes by the NAs that begin no NAA, and an ANA by the ANs and NAs that are in no ANA.

The subtraction is exact only if every longer phrase was also counted as an AN or NA. Users can
change the patterns, so `_contains_pair` checks that. Where it fails, and for any other pattern, the
pattern's own phrases are counted instead. Both of a phrase's words then count with its noun, which
is again the same in either order.
"""

from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.tallies import Tally
from aanspark.language.grammar import Choice, Steps
from aanspark.language.sentences import WORD_CLASSES
from aanspark.settings.patterns import Pattern
from aanspark.settings.shapes import STACKS
from aanspark.variation.regression.numbered import PatternUses, padded, paired

_LOW_32_BITS = (1 << 32) - 1
_LEAST_MERGED = 2_000_000
"""Rows are added to the counts in batches of this many or more, so few are in memory twice."""


class _Term(NamedTuple):
    """One term of the sum that gives the counts of lone ANs."""

    table: str
    adjective_column: str
    sign: int
    """1 if the table's counts are added, and -1 if they are subtracted."""


class NounAssociation:
    """The counts of modifiers with nouns for one pattern, and the predictors made from them.

    Words are given as ids in `uses.word_ids`, to which the words of the lone ANs are added.
    `word_totals` and `noun_totals` are the margins of the counts, and `gains` is each word's
    information gain, all by id. `of_lone_ans` is false if the pattern's own phrases were counted,
    and then `uses` must have kept them all.
    """

    def __init__(self, uses: PatternUses) -> None:
        terms, phrases = (
            lone_an_terms(uses.study.settings.counted_patterns, uses.name),
            uses.phrases,
        )
        self.of_lone_ans = bool(terms)
        if self.of_lone_ans:
            self._tally = _count_lone_ans(uses, terms)
        else:
            keys = paired(np.append(phrases["a"], phrases["b"]), np.tile(phrases["noun"], 2))
            self._tally = Tally.of(keys, np.tile(phrases["uses"], 2))
        keys, counts = self._tally
        self.word_totals = np.bincount(keys >> 32, counts, len(uses.word_ids))
        self.noun_totals = np.bincount(keys & _LOW_32_BITS, counts, len(uses.word_ids))
        self._total = counts.sum()
        self.gains = self._information_gains(uses)

    def _information_gains(self, uses: PatternUses) -> np.ndarray:
        """Return each word's gain, taking the pattern's phrases and any lone ANs as all phrases."""
        size = len(uses.word_ids)
        types, tokens = padded(uses.word_phrases, size), padded(uses.word_uses, size)
        all_types, all_tokens = uses.phrase_count, uses.use_count
        if self.of_lone_ans:
            types = types + np.bincount(self._tally.keys >> 32, minlength=size)
            tokens = tokens + self.word_totals
            all_types += len(self._tally.keys)
            all_tokens += self._total
        return information_gain(types / max(all_types, 1), tokens / max(all_tokens, 1))

    def count(self, words: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        """Return how often each word was counted with the noun at the same index."""
        return self._tally.get(paired(words, nouns))

    def pmi(
        self, words: np.ndarray, nouns: np.ndarray, phrase_uses: np.ndarray | int = 0
    ) -> np.ndarray:
        """Return the pointwise mutual information of each word with its noun, in bits.

        A half is added to both the observed and the expected count, so that two rare words that
        have never met get about 0.

        `phrase_uses` is the number of uses of the phrase that each word and noun come from. If the
        pattern's own phrases were counted, these uses are left out, so that no phrase is evidence
        about itself. Each had added one to the word's total and two, one for each modifier, to the
        noun's.
        """
        left_out = 0 if self.of_lone_ans else phrase_uses
        observed = self.count(words, nouns) - left_out
        expected = (self.word_totals[words] - left_out) * (self.noun_totals[nouns] - 2 * left_out)
        expected = expected / np.maximum(self._total - 2 * left_out, 1)
        return np.log2((observed + 0.5) / (expected + 0.5))


def information_gain(types: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Return, in bits, how much each word tells a listener about which noun phrase is meant.

    This is the information gain of Dyer, Futrell, Liu and Scontras (2021). A word splits all noun
    phrases, taken as sets of words, into those that have it and those that do not. `types` and
    `tokens` are the shares of the distinct phrases, and of their uses, that have the word.

    The gain is each part's Kullback-Leibler divergence from the whole, weighted by its share of the
    types. A part keeps its members' relative probabilities, so that divergence is simply minus the
    log of its share of the tokens.

    >>> information_gain(np.array([0.5]), np.array([0.5])).tolist()
    [1.0]
    """

    def divergence(share: np.ndarray) -> np.ndarray:
        return -np.log2(np.where(share > 0, share, 1))  # An empty part adds nothing.

    return np.sum([types * divergence(tokens), (1 - types) * divergence(1 - tokens)], axis=0)


def _count_lone_ans(uses: PatternUses, terms: list[_Term]) -> Tally:
    """Add up the terms, and return the positive counts, keyed by `paired(adjective, noun)`."""
    total, waiting = Tally(np.zeros(0, np.int64), np.zeros(0, np.int64)), list[Tally]()
    for table, adjective, sign in terms:
        for rows in uses.study.row_groups(table, [adjective, "noun", "count"]):
            keys = paired(uses.word_ids.add(rows[adjective]), uses.word_ids.add(rows["noun"]))
            waiting.append(Tally(keys, sign * rows["count"].to_numpy()))
            if sum(len(piece.keys) for piece in waiting) > max(len(total.keys) // 8, _LEAST_MERGED):
                total, waiting = total.plus(waiting), []
    total = total.plus(waiting)
    return total.where(total.counts > 0)


def lone_an_terms(patterns: dict[str, Pattern], name: str) -> list[_Term]:
    """Return the terms whose sum counts the lone ANs for a pattern, or none if it is not exact."""

    def contains(longer: str, pair: str, slot: str) -> bool:
        if longer not in patterns or pair not in patterns:
            return False
        return _contains_pair(patterns[longer], patterns[pair], slot)

    if name == "ana":
        if not (contains("ana", "an", "first") and contains("ana", "na", "second")):
            return []
        return [
            _Term("an", "adjective", 1),
            _Term("ana", "first", -1),
            _Term("na", "adjective", 1),
            _Term("ana", "second", -1),
        ]
    for stack in STACKS.values():
        subtracted = [
            _Term(longer, stack.inner, -1)
            for longer in (stack.name, "coordinated")
            if contains(longer, stack.pair, stack.inner)
        ]
        if any(term.table == name for term in subtracted):
            return [_Term(stack.pair, "adjective", 1), *subtracted]
    return []


def _contains_pair(pattern: Pattern, pair: Pattern, slot: str) -> bool:
    """Return whether, in every match of `pattern`, this slot and the noun are a match of `pair`.

    This is judged from the two rules alone, and the answer is no wherever there is doubt. The
    pair's rule must have the same steps, and ask no more of the words around them (`unless` lists
    its exceptions) or of their agreement (`agree`). A step is optional if its `least` is 0.
    """
    rule, pair_rule = pattern.rule, pair.rule
    pair_slots = {slot: "adjective", "noun": "noun"}

    def renamed(steps: Steps) -> Steps:
        """Return the steps with the slot under the name that it has in `pair`."""
        return tuple(
            step._replace(slot=pair_slots.get(step.slot or "", step.slot)) for step in steps
        )

    extra_exceptions = set(pair_rule.unless) - set(map(renamed, rule.unless))
    for steps in map(renamed, rule.alternatives):
        start, last = (i for i, step in enumerate(steps) if step.slot in pair_slots.values())
        inside = steps[start : last + 1]
        # These are the steps next to the pair, and are empty at the edge of the phrase.
        before, after = steps[:start][-1:], steps[last + 1 :][:1]
        if inside not in pair_rule.alternatives:
            return False
        if not _keeps_out(pair_rule.not_preceded_by, before, rule.not_preceded_by):
            return False
        if not _keeps_out(pair_rule.not_followed_by, after, rule.not_followed_by):
            return False
        # An exception that only the pair has must be unable to apply within the phrase. It must ask
        # for a word just before the pair that the phrase never has there.
        for first, *rest in extra_exceptions:
            asks_for_word_before = first.least and tuple(rest) == inside
            if not (asks_for_word_before and _keeps_out(first.choice, before, frozenset())):
                return False
    return set(pair_rule.agree) <= set(rule.agree)


def _keeps_out(barred: Choice, neighbour: Steps, barred_outside: Choice) -> bool:
    """Return whether the word on one side of a pair can never be one of `barred`.

    `neighbour` holds the phrase's step on that side. If the phrase ends there it is empty, and then
    all that is known of the word is that it is none of `barred_outside`.
    """
    if not (barred and neighbour):
        return barred <= barred_outside
    [step] = neighbour
    # Only word classes are sure to exclude each other. Other choices may overlap.
    are_classes = barred | step.choice <= {*WORD_CLASSES}
    return are_classes and step.least > 0 and barred.isdisjoint(step.choice)
