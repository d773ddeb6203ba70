"""Load a study's phrases of two adjectives and a noun as arrays of word ids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of
from aanspark.base.kernels.tallies import ID_BITS, Tally, key
from aanspark.settings.shapes import STACKS
from aanspark.study.folder import StudyFolder
from aanspark.study.query.stacks import stack_counts

UNLISTED = 0
"""The id of every word that has none of its own. Three ids must fit into one integer key, so the
rarest words of a huge corpus go unlisted."""
_WORDS = ["first", "second", "noun"]


class Triples(NamedTuple):
    """Phrases of two adjectives and a noun. Each array has an entry for each distinct phrase."""

    ahead: np.ndarray
    """The id of a stack's outer adjective, or of the adjective before the noun in an ANA."""
    behind: np.ndarray
    """The id of a stack's inner adjective, or of the adjective after the noun in an ANA."""
    noun: np.ndarray
    uses: np.ndarray

    @property
    def adjectives(self) -> tuple[np.ndarray, np.ndarray]:
        return self.ahead, self.behind

    @property
    def words(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.ahead, self.behind, self.noun

    def at(self, rows: np.ndarray | slice) -> "Triples":
        """Select phrases by a mask, by row numbers or by a slice."""
        return Triples(*(column[rows] for column in self))

    def swapped(self) -> "Triples":
        """Return the phrases with their two adjectives exchanged."""
        return self._replace(ahead=self.behind, behind=self.ahead)

    def tally(self) -> Tally:
        """Return a table in which a phrase's uses can be looked up by its `words`."""
        return Tally.of(key(*self.words), self.uses)

    def votes(self) -> np.ndarray:
        """Return each phrase's share of the uses of its three words in either order.

        Any three words thus have one vote in all, and no stock phrase can dominate a fit.
        """
        return self.uses / (self.uses + self.tally().get(*self.swapped().words))

    def showing_order(self) -> "Triples":
        """Keep only the phrases whose two adjectives are listed and differ from each other."""
        listed = (self.ahead != UNLISTED) & (self.behind != UNLISTED)
        return self.at(listed & (self.ahead != self.behind))


def concatenated(parts: Sequence[Triples]) -> Triples:
    return Triples(*map(np.concatenate, zip(*parts, strict=True)))


class PhraseTables(NamedTuple):
    """The phrases of each pattern (`aan`, `naa`, `ana`) that a study has."""

    words: pa.Array
    """The word of each id, commonest first. The entry for `UNLISTED` is null."""
    tables: dict[str, pa.Table]
    """Each pattern's phrases as strings, commonest first."""
    triples: dict[str, Triples]
    """The same rows as ids."""

    def ids(self, column: pa.ChunkedArray | pa.Array) -> np.ndarray:
        """Map words to their ids, and any other word to `UNLISTED`."""
        return np.maximum(index_of(column, self.words), UNLISTED).astype(np.int64)


def read_phrases(
    study: StudyFolder, count: str = "count", *, true_stacks: bool = False
) -> PhraseTables:
    """Load the study's phrases. `count` names the column that gives their numbers of uses.

    Statistics on order ask for `true_stacks` alone. Bracketing takes every phrase, because one with
    a fixed term in it shows best which adjective is the inner one.
    """
    order = [("count", "descending"), *((name, "ascending") for name in _WORDS)]
    tables, chunks = {}, []
    for pattern in (*STACKS, "ana"):
        if study.has_table(pattern):
            table = stack_counts(study, pattern) if true_stacks else study.table(pattern)
            table = table.select([*_WORDS, count]).rename_columns([*_WORDS, "count"])
            tables[pattern] = table.sort_by(order)
            for column in _WORDS:
                chunks += tables[pattern][column].chunks
    counts = pc.value_counts(pa.chunked_array(chunks, pa.string()))
    ranked = pa.table(counts.flatten(), ["word", "phrases"])
    ranked = ranked.sort_by([("phrases", "descending"), ("word", "ascending")])
    listed = ranked[: (1 << ID_BITS) - 1]["word"].combine_chunks()
    phrases = PhraseTables(pa.concat_arrays([pa.nulls(1, pa.string()), listed]), tables, {})
    for pattern, table in tables.items():
        ahead, behind, noun = (phrases.ids(table[column]) for column in _WORDS)
        if pattern in STACKS:
            ahead, behind = STACKS[pattern].turned(ahead, behind)
        phrases.triples[pattern] = Triples(ahead, behind, noun, table["count"].to_numpy())
    return phrases
