"""How words go with nouns, from counts that are the same whichever order any phrase has."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from aanspark.kernels.tallies import Tally
from aanspark.regression.uses import Uses, paired
from aanspark.settings.patterns import Pattern
from aanspark.study.folder import StudyFolder

_STACKED = ("aan", "coordinated")
_ROWS_AT_ONCE = 2_000_000
_LOW = (1 << 32) - 1


class Association:
    """The inner adjective of a phrase makes an AN and the outer does not, so only the ANs count
    that end no stack or coordination. That sum is exact where the pattern ends in an AN. For any
    other, the pattern's own phrases are counted instead, with a word in either place."""

    def __init__(self, uses: Uses) -> None:
        patterns, phrases = uses.study.settings.patterns, uses.phrases
        stacked = [name for name in _STACKED if _ends_in(patterns[name], patterns["an"])]
        self.of_lone_ans = uses.name in stacked
        words = np.append(phrases["a"], phrases["b"])
        if self.of_lone_ans:
            self._tally = _lone_ans(uses, stacked)
        else:
            keys = paired(words, np.tile(phrases["noun"], 2))
            self._tally = Tally.of(keys, np.tile(phrases["uses"], 2))
        size, (keys, counts) = len(uses.lexicon.numbers), self._tally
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


def _ends_in(pattern: Pattern, an: Pattern) -> bool:
    """Whether each of its matches ends in a match of `an`, of its second word and its noun."""
    slots = {"second": "adjective", "noun": "noun"}
    endings = {
        tuple(step._replace(slot=slots.get(step.slot or "")) for step in steps[-2:])
        for steps in pattern.rule.alternatives
    }
    same_end = pattern.not_followed_by == an.not_followed_by
    return same_end and not an.not_preceded_by and endings == set(an.rule.alternatives)


def _lone_ans(uses: Uses, stacked: list[str]) -> Tally:
    keys, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for rows in _signed_counts(uses.study, stacked):
        keys.append(paired(uses.lexicon.add(rows["word"]), uses.lexicon.add(rows["noun"])))
        counts.append(rows["count"].to_numpy())
    tally = Tally.of(np.concatenate(keys), np.concatenate(counts))
    return tally.where(tally.counts > 0)


def _signed_counts(study: StudyFolder, stacked: list[str]) -> Iterator[pa.Table]:
    """In large pieces, since each distinct word of a piece is looked up."""
    waiting = []
    for table, word, sign in [("an", "adjective", 1), *((name, "second", -1) for name in stacked)]:
        for group in study.row_groups(table, [word, "noun", "count"]):
            columns = [group[word], group["noun"], sign * group["count"].to_numpy()]
            waiting.append(pa.table(columns, ["word", "noun", "count"]))
            if sum(map(len, waiting)) > _ROWS_AT_ONCE:
                yield pa.concat_tables(waiting)
                waiting.clear()
    if waiting:
        yield pa.concat_tables(waiting)
