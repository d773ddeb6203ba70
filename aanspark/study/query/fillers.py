"""Count the words that fill a slot of a query, and score how strongly the slot attracts each."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, numbers, strings, taken
from aanspark.base.threads import in_turn
from aanspark.language.sentences import WORD_CLASSES
from aanspark.study.folder import StudyFolder
from aanspark.study.query.hits import Hits, shards_with
from aanspark.study.shards import Shard
from aanspark.study.text import ShardText, as_column

SCORES = ("logdice", "likelihood", "count")
"""What fillers can be ranked by. The first is the default."""
_MOST_WAITING = 2_000_000


@dataclass(frozen=True)
class Filler:
    """A word that fills a slot."""

    lemma: str
    pos: str
    count: int
    """How many tokens of the word fill the slot."""
    frequency: int
    """How many tokens of the word the searched documents have."""
    log_dice: float
    """14 + log2(2 * count / (all tokens in the slot + frequency)). It is at most 14."""
    log_likelihood: float
    """Dunning's G², with a minus sign if the word fills the slot less often than by chance."""


class WordCounts:
    """Adds up counts by lemma and word class, over shards that each number their own types."""

    def __init__(self, study: StudyFolder) -> None:
        self._study, self._tables = study, list[pa.Table]()

    def add(self, words: pa.Table) -> None:
        self._tables.append(words)
        if sum(map(len, self._tables[1:])) > max(_MOST_WAITING, len(self._tables[0])):
            self._tables = [self.table()]

    def table(self) -> pa.Table:
        """Return the columns `lemma`, `pos` and `count`, with a row for each word."""
        none = pa.table({"lemma": strings([]), "pos": strings([]), "count": as_column(np.empty(0))})
        sql = "select lemma, pos, sum(count)::bigint as count from {counts} group by all"
        return self._study.query(sql, counts=pa.concat_tables([none, *self._tables]))


def slot_words(hits: Hits) -> pa.Table:
    """Count the tokens in the hits' slots. One that is in several hits counts once."""
    text, matches = hits.text, hits.matches
    edges = np.zeros(len(text.tokens) + 1, np.int64)
    for name, starts in matches.slots.items():
        np.add.at(edges, starts, 1)
        np.add.at(edges, matches.slot_stops[name], -1)
    return _words_of(text, text.tokens[np.cumsum(edges[:-1]) > 0])


def scored(
    study: StudyFolder,
    counts: pa.Table,
    documents: Flags | None,
    tokens: int,
    score: str,
    limit: int,
) -> list[Filler]:
    """Return the `limit` words of `counts` that rank highest by `score`.

    `documents` are those that were searched, and `tokens` is their size.
    """
    sql = """
        select lemma, pos, fillers.count, corpus.count as frequency
        from {counts} as fillers join {words} as corpus using (lemma, pos)
        order by fillers.count desc, lemma, pos
    """
    in_place_of_table = {} if documents is None else {"words": _words_in(study, documents)}
    rows = study.query(sql, counts=counts, **in_place_of_table)
    count, frequency = (numbers(rows[name]).astype(float) for name in ("count", "frequency"))
    log_dice = 14 + np.log2(2 * count / (count.sum() + frequency))
    likelihood = log_likelihood(count, count.sum(), frequency, tokens)
    values = dict(zip(SCORES, (log_dice, likelihood, count), strict=True))[score]
    best = np.argsort(-values, kind="stable")[:limit]
    return [
        Filler(**row, log_dice=float(log_dice[index]), log_likelihood=float(likelihood[index]))
        for row, index in zip(taken(rows, best).to_pylist(), best, strict=True)
    ]


def log_likelihood(both: np.ndarray, slot: float, word: np.ndarray, total: int) -> np.ndarray:
    """Return the signed G² of the two-by-two table of tokens: in the slot or not, this word or not.

    >>> log_likelihood(np.array([10.0, 0.0]), 20, np.array([20.0, 50.0]), 100).round(1).tolist()
    [12.1, -32.8]
    """
    observed = np.array([both, slot - both, word - both, total - slot - word + both])
    margins = [(row, column) for row in (slot, total - slot) for column in (word, total - word)]
    expected = np.array([row * column / total for row, column in margins])
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return 2 * np.sum(observed * np.log(ratios), axis=0) * np.sign(both - expected[0])


def _words_in(study: StudyFolder, documents: Flags) -> pa.Table:
    """Return what the table `words` would hold for just these documents."""
    counts = WordCounts(study)
    for words in in_turn(partial(_shard_words, documents), shards_with(study, documents)):
        counts.add(words)
    return counts.table()


def _shard_words(documents: Flags, shard: Shard) -> pa.Table:
    text = ShardText.load(shard)
    return _words_of(text, text.tokens[np.repeat(documents[text.documents], np.diff(text.offsets))])


def _words_of(text: ShardText, tokens: np.ndarray) -> pa.Table:
    counts = np.zeros(len(text.types), np.int64)
    np.add.at(counts, tokens, 1)
    used = np.flatnonzero(counts)
    classes = taken(strings(WORD_CLASSES), numbers(text.types["pos"])[used])
    lemmas = taken(text.types["lemma"], used)
    return pa.table({"lemma": lemmas, "pos": classes, "count": as_column(counts[used])})
