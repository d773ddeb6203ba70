"""The phrases that are made of phrase words, read from the frequency tables as integers."""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.counting.selection import Counts, Integers, index_of
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES


class Candidates:
    def __init__(
        self, study: StudyFolder, adjectives: pa.Array, nouns: pa.Array, commonest: int
    ) -> None:
        self._adjectives, self._nouns = adjectives, nouns
        self.size = max(len(adjectives), len(nouns), 1)
        self.an, self.aan, self.coordinated = (
            self._counts(study, name) for name in ("an", "aan", "coordinated")
        )
        # The commonest of all ANs are at least as common as the commonest of these.
        floor = np.sort(self.an.counts)[-commonest] if 0 < commonest <= len(self.an.counts) else 0
        leaders = ranked(study.table("an", where=pc.field("count") >= floor)) if commonest else None
        self.commonest = self._keyed(leaders[:commonest]).keys if leaders else self.an.keys[:0]

    def _counts(self, study: StudyFolder, name: str) -> Counts:
        groups = chain([TABLES[name].schema.empty_table()], study.row_groups(name))
        pieces = map(self._keyed, groups)
        keys, counts = map(np.concatenate, zip(*pieces, strict=True))
        order = np.argsort(keys)  # So that nothing depends on how the table was cut into parts.
        return Counts(keys[order], counts[order])

    def _keyed(self, table: pa.Table) -> Counts:
        keys, known = np.zeros(len(table), np.int64), np.ones(len(table), np.bool_)
        for name in table.column_names[:-1]:
            ids = index_of(table[name], self._nouns if name == "noun" else self._adjectives)
            keys, known = keys * self.size + ids, known & (ids >= 0)
        return Counts(keys[known], table["count"].to_numpy()[known])

    def spelt(self, phrases: Counts, chosen: np.ndarray) -> pa.Table:
        keys: Integers = phrases.keys[chosen]
        columns = {
            "first": self._adjectives.take(keys // self.size**2),
            "second": self._adjectives.take(keys // self.size % self.size),
            "noun": self._nouns.take(keys % self.size),
        }
        return pa.table(columns | {"count": phrases.counts[chosen]})


def ranked(table: pa.Table) -> pa.Table:
    """Commonest first, then in code point order, which is the order of UTF-8 bytes."""
    ties = [(name, "ascending") for name in table.column_names if name != "count"]
    return table.sort_by([("count", "descending"), *ties])
