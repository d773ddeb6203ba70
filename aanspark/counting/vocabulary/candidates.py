"""The phrases that are made of phrase words, read from the frequency tables as integers."""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of
from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.base.threads import in_turn
from aanspark.settings.shapes import Stack
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import SUMS


class Candidates:
    """`an`, `aan` and `coordinated` hold the column `evidence`, which decides on order.

    They are of the study's stack, on whichever side: a key has the outer adjective first.
    """

    def __init__(
        self,
        study: StudyFolder,
        stack: Stack,
        adjectives: pa.Array,
        nouns: pa.Array,
        commonest: int,
        evidence: str,
    ) -> None:
        self._adjectives, self._nouns = adjectives, nouns
        self._stack = stack
        names = {"an": stack.pair, "aan": stack.name, "coordinated": "coordinated"}
        self.tables = {role: self._read(study, name) for role, name in names.items()}
        """The rows of phrase words, as a `key` and its sums."""
        self.an, self.aan, self.coordinated = (
            Tally(table["key"].to_numpy(), table[evidence].to_numpy())
            for table in self.tables.values()
        )
        self.documents = Tally(self.aan.keys, self.tables["aan"]["documents"].to_numpy())
        self.commonest = self.an.keys[:0]
        if commonest:
            # The commonest of all ANs are at least as common as the commonest of these.
            floor = np.sort(self.an.counts)[-commonest] if commonest <= len(self.an.keys) else 0
            common = study.table(stack.pair, where=pc.field(evidence) >= floor)
            leaders = ranked(common.select(["adjective", "noun", *SUMS]), evidence)
            self.commonest = self._keyed(leaders[:commonest])["key"].to_numpy()

    def _read(self, study: StudyFolder, name: str) -> pa.Table:
        groups = chain([TABLES[name].schema.empty_table()], study.row_groups(name))
        table = pa.concat_tables(in_turn(self._keyed, groups))
        # So that nothing depends on how the table was cut into parts.
        return table.take(np.argsort(table["key"].to_numpy()))

    def _keyed(self, table: pa.Table) -> pa.Table:
        stacked = (self._stack.outer, self._stack.inner)
        adjectives = ("adjective",) if "adjective" in table.column_names else stacked
        ids = [
            index_of(table[name], self._nouns if name == "noun" else self._adjectives)
            for name in (*adjectives, "noun")
        ]
        known = np.min(ids, axis=0) >= 0
        return table.select(list(SUMS)).append_column("key", [key(*ids)]).filter(known)

    def spelt(self, name: str, chosen: np.ndarray) -> pa.Table:
        """The outer adjective's column comes first. An AN's one adjective is `second`."""
        rows = self.tables[name].filter(chosen)
        slots = ("second",) if name == "an" else (self._stack.outer, self._stack.inner)
        *adjectives, noun = split(rows["key"].to_numpy(), len(slots) + 1)
        columns = dict(zip(slots, map(self._adjectives.take, adjectives), strict=True))
        columns["noun"] = self._nouns.take(noun)
        return pa.table(columns | {name: rows[name] for name in SUMS})


def _words_of(table: pa.Table) -> list[str]:
    return [name for name in table.column_names if name not in SUMS]


def ranked(table: pa.Table, by: str = "count") -> pa.Table:
    """Commonest first, then in code point order, which is the order of UTF-8 bytes."""
    return table.sort_by([(by, "descending"), *((name, "ascending") for name in _words_of(table))])
