"""Read the phrases that could enter the vocabulary: those made only of phrase words."""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of, numbers
from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.base.threads import in_turn
from aanspark.settings.shapes import Stack
from aanspark.study.folder import StudyFolder
from aanspark.study.query.stacks import stack_counts
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import SUMS


class Candidates:
    """The ANs, AANs and coordinations of phrase words, with each phrase as one integer key.

    A key packs the indices of the outer adjective, the inner adjective and the noun, in that order,
    on whichever side of the noun the study's adjectives stand.

    Args:
        study: A study that has its frequency tables.
        stack: The pattern that is studied.
        adjectives: The lemmas of the phrase adjectives.
        nouns: The lemmas of the phrase nouns.
        commonest: How many of the corpus's commonest ANs are likely idioms.
        evidence: The column by which order is judged: `count` or `sentences`.
        true_stacks: Whether `aan` and `documents` count only the uses that are true stacks.

    Attributes:
        an, aan, coordinated: The `evidence` of each phrase.
        documents: The number of documents of each AAN.
        commonest: The keys of the likely idioms.
    """

    def __init__(
        self,
        study: StudyFolder,
        stack: Stack,
        adjectives: pa.Array,
        nouns: pa.Array,
        commonest: int,
        evidence: str,
        true_stacks: bool,
    ) -> None:
        self._adjectives, self._nouns = adjectives, nouns
        self._stack = stack
        names = {"an": stack.pair, "aan": stack.name, "coordinated": "coordinated"}
        self.tables = {role: self._read(study, name) for role, name in names.items()}
        """The rows made of phrase words, sorted by key, with the column `key` and the sums."""
        self.an, self.aan, self.coordinated = (
            Tally(table["key"].to_numpy(), table[evidence].to_numpy())
            for table in self.tables.values()
        )
        self.documents = Tally(self.aan.keys, self.tables["aan"]["documents"].to_numpy())
        if true_stacks:
            # A review must not outdate the co-occurrences, so only `analysis` allows for it.
            counts = stack_counts(study, stack.name, adjectives, nouns, before_review=True)
            stacks = self._with_keys(counts)
            keys = self.aan.keys
            self.aan, self.documents = (
                Tally(keys, Tally.of(numbers(stacks["key"]), numbers(stacks[name])).get(keys))
                for name in (evidence, "documents")
            )
        self.commonest = self.an.keys[:0]
        if commonest:
            # The commonest ANs are taken from the whole corpus. They are at least as common as
            # the commonest of phrase words, so rarer rows need not be read.
            least_count = (
                np.sort(self.an.counts)[-commonest] if commonest <= len(self.an.keys) else 0
            )
            common = study.table(stack.pair, where=pc.field(evidence) >= least_count)
            most_common = ranked(common.select(["adjective", "noun", *SUMS]), evidence)
            self.commonest = self._with_keys(most_common[:commonest])["key"].to_numpy()

    def _read(self, study: StudyFolder, name: str) -> pa.Table:
        groups = chain([TABLES[name].schema.empty_table()], study.row_groups(name))
        table = pa.concat_tables(in_turn(self._with_keys, groups))
        # Sorting makes the result independent of how the table was split into parts.
        return table.take(np.argsort(table["key"].to_numpy()))

    def _with_keys(self, table: pa.Table) -> pa.Table:
        """Replace the word columns by a `key`, and drop rows that have other than phrase words."""
        stacked = (self._stack.outer, self._stack.inner)
        adjectives = ("adjective",) if "adjective" in table.column_names else stacked
        ids = [
            index_of(table[name], self._nouns if name == "noun" else self._adjectives)
            for name in (*adjectives, "noun")
        ]
        are_phrase_words = np.min(ids, axis=0) >= 0
        return table.select(list(SUMS)).append_column("key", [key(*ids)]).filter(are_phrase_words)

    def with_lemmas(self, name: str, chosen: np.ndarray) -> pa.Table:
        """Return the `chosen` rows of `tables[name]`, with their keys turned back into lemmas.

        The outer adjective's column comes first. The only adjective of an AN is called `second`.
        """
        rows = self.tables[name].filter(chosen)
        slots = ("second",) if name == "an" else (self._stack.outer, self._stack.inner)
        *adjectives, noun = split(rows["key"].to_numpy(), len(slots) + 1)
        columns = dict(zip(slots, map(self._adjectives.take, adjectives), strict=True))
        columns["noun"] = self._nouns.take(noun)
        return pa.table(columns | {name: rows[name] for name in SUMS})


def _word_columns(table: pa.Table) -> list[str]:
    return [name for name in table.column_names if name not in SUMS]


def ranked(table: pa.Table, by: str = "count") -> pa.Table:
    """Sort the commonest rows first. Break ties by the words, in order of Unicode code points."""
    return table.sort_by(
        [(by, "descending"), *((name, "ascending") for name in _word_columns(table))]
    )
