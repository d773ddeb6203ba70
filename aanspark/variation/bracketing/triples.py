"""A study's phrases of two adjectives and a noun, as word ids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of
from aanspark.base.kernels.tallies import ID_BITS, Tally, key
from aanspark.settings.shapes import STACKS
from aanspark.study.folder import StudyFolder

UNLISTED = 0
"""The id of the rarest words of a corpus that has more than a key can hold."""
_WORDS = ["first", "second", "noun"]


class Triples(NamedTuple):
    """`ahead` is the outer adjective of a stack, and the one before the noun in an ANA."""

    ahead: np.ndarray
    behind: np.ndarray
    noun: np.ndarray
    uses: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "Triples":
        return Triples(*(column[rows] for column in self))

    def turned(self) -> "Triples":
        return self._replace(ahead=self.behind, behind=self.ahead)

    def tally(self) -> Tally:
        return Tally.of(key(*self[:3]), self.uses)

    def votes(self) -> np.ndarray:
        """Three words have one vote, which their two orders share. So no stock phrase dominates."""
        return self.uses / (self.uses + self.tally().get(*self.turned()[:3]))

    def telling(self) -> "Triples":
        """Those of two different, listed adjectives."""
        listed = (self.ahead != UNLISTED) & (self.behind != UNLISTED)
        return self.at(listed & (self.ahead != self.behind))


def joined(parts: Sequence[Triples]) -> Triples:
    return Triples(*map(np.concatenate, zip(*parts, strict=True)))


class Phrases(NamedTuple):
    words: pa.Array
    tables: dict[str, pa.Table]
    """By pattern, commonest first."""
    triples: dict[str, Triples]
    """The same rows."""

    def ids(self, column: pa.ChunkedArray | pa.Array) -> np.ndarray:
        return np.maximum(index_of(column, self.words), UNLISTED).astype(np.int64)


def read_phrases(study: StudyFolder, count: str = "count") -> Phrases:
    """`count` names the column that is taken for it."""
    order = [("count", "descending"), *((name, "ascending") for name in _WORDS)]
    tables = {
        name: study.table(name, [*_WORDS, count]).rename_columns([*_WORDS, "count"]).sort_by(order)
        for name in (*STACKS, "ana")
        if study.has_table(name)
    }
    chunks = [part for table in tables.values() for name in _WORDS for part in table[name].chunks]
    uses = pa.table(pc.value_counts(pa.chunked_array(chunks, pa.string())).flatten(), ["word", "n"])
    ranked = uses.sort_by([("n", "descending"), ("word", "ascending")])[: (1 << ID_BITS) - 1]
    words = pa.concat_arrays([pa.nulls(1, pa.string()), ranked["word"].combine_chunks()])
    phrases = Phrases(words, tables, {})
    for name, table in tables.items():
        first, second, noun = (phrases.ids(table[column]) for column in _WORDS)
        ahead, behind = STACKS[name].turned(first, second) if name in STACKS else (first, second)
        phrases.triples[name] = Triples(ahead, behind, noun, table["count"].to_numpy())
    return phrases
