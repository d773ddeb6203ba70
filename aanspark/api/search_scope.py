"""The documents that a search covers (`--where`), and its frequency in groups of them (`--by`)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aanspark.base.arrays import Flags, Positions, numbers
from aanspark.base.errors import InputError
from aanspark.base.threads import in_turn
from aanspark.study.folder import StudyFolder
from aanspark.study.query.conditions import WhereCondition
from aanspark.study.query.documents import Documents, StudyDocuments
from aanspark.study.query.fields import as_text
from aanspark.study.query.hits import Hits, shards_with
from aanspark.study.query.texts import Texts, long_whole_files
from aanspark.study.shards import SENTENCES, Shard, read_file, shard_file
from aanspark.study.text import sentence_facts
from aanspark.variation.comparing.bins import binned

MOST_GROUPS = 10_000


@dataclass(frozen=True)
class GroupFrequency:
    """How often a query matches in one group of documents."""

    group: str
    documents: int
    tokens: int
    count: int
    per_million: float | None
    low: float | None
    """The lower end of the 95% interval of `per_million`. It is None for under five texts."""
    high: float | None


class Scope:
    """The documents that pass the conditions `where`, with the field `by` if it will be needed."""

    def __init__(
        self, study: StudyFolder, where: Sequence[str], by: str | None, match: str | None
    ) -> None:
        self.study = study
        self._fields = [WhereCondition.parse(text).name for text in where] + ([by] if by else [])
        self.passes: Flags | None = None
        """Whether each document is searched. It is None if all are."""
        if where:
            self.passes = self.documents.passing(where, by, match)[~self.documents.is_copy]
            if not self.passes.any():
                raise InputError(
                    "Every document that passes --where is a copy of an earlier one, and was left "
                    "out. Remove or widen a condition."
                )

    @cached_property
    def documents(self) -> Documents:
        """The documents with just the fields that are needed, as `compare` would read them."""
        study = self.study
        needed = {"file", "tokens", "sentences", *(as_text(name).lower() for name in self._fields)}
        needed |= {"date"} if "year" in needed else set()
        names = study.schema("documents").names
        table = study.table("documents", [n for n in names if as_text(n).lower() in needed])
        corpora = [corpus.path for corpus in study.settings.corpora]
        documents = StudyDocuments(table, study.table("copies"), corpora)
        if not documents.can_place_copies(self._fields):
            documents = StudyDocuments(table, None, corpora)
        return Documents([documents], names)

    def tokens(self) -> int:
        """Return how many tokens are searched."""
        if self.study.settings.counting.skip_duplicates:  # `documents` counts the repeats too.
            return sum(int(lengths.sum()) for _, _, lengths in self.sentences())
        if self.passes is None:
            return self.study.manifest.tokens or 0
        return int(numbers(self.documents.studies[0].table["tokens"])[self.passes].sum())

    def sentences(self) -> Iterator[tuple[Positions, Positions, Positions]]:
        """Yield the document, number and length of each searched sentence, a shard at a time."""

        def of_shard(shard: Shard) -> tuple[Positions, Positions, Positions]:
            stored = read_file(shard_file(shard.root, SENTENCES, shard.name), ["start"])
            facts = sentence_facts(shard, len(stored))
            passes = True if self.passes is None else self.passes[facts.documents]
            rows = np.flatnonzero(facts.is_counted & passes)
            lengths = np.diff(numbers(stored["start"]), append=shard.tokens)
            return facts.documents[rows], shard.corpus_order(rows), lengths[rows]

        return in_turn(of_shard, shards_with(self.study, self.passes))


class GroupCounts:
    """Counts the hits in each text, for their frequency in the groups that a field makes."""

    def __init__(self, scope: Scope, by: str, match: str | None, width: str | float | None) -> None:
        documents = scope.documents
        passes = ~documents.is_copy
        if scope.passes is not None:
            passes[~documents.is_copy] = scope.passes
        field = documents.field(by).at(passes)
        self.notes = [f"The year was taken from {field.origin}."] if field.origin else []
        self._bins, bin_of_passing = binned(field.matching(match) if match else field, width)
        if len(self._bins) > MOST_GROUPS:
            raise InputError(
                f"--by {by} makes {len(self._bins):,} groups, and the limit is {MOST_GROUPS:,}. "
                "Merge values with --match or --bin, or choose documents with --where."
            )
        self._scope, passes = scope, passes[~documents.is_copy]
        self._document_group = np.full(len(passes), len(self._bins))
        self._document_group[passes] = bin_of_passing
        sentences = numbers(documents.studies[0].table["sentences"])
        long_files, _ = long_whole_files(scope.study)
        self._texts = Texts.in_groups(
            sentences, long_files[passes[long_files]], self._document_group
        )
        self._hits = np.zeros(len(self._texts), np.int64)

    def add(self, hits: Hits) -> None:
        text = hits.text
        counts = np.bincount(hits.sentences(), minlength=len(text))
        texts = self._texts.of(text.documents, text.shard.corpus_order(text.rows))
        np.add.at(self._hits, texts, counts)

    def frequencies(self) -> list[GroupFrequency]:
        """Return each group's frequency. Its interval allows for hits that cluster in texts."""
        from aanspark.variation.flexibility.estimates import rate  # scipy is slow to load.

        tokens = np.zeros(len(self._texts), np.int64)
        for documents, sentences, lengths in self._scope.sentences():
            np.add.at(tokens, self._texts.of(documents, sentences), lengths)
        group_of_text = np.repeat(self._document_group, self._texts.passages)
        texts = np.flatnonzero(tokens)
        texts = texts[np.argsort(group_of_text[texts], kind="stable")]
        bounds = np.searchsorted(group_of_text[texts], np.arange(len(self._bins) + 1))
        documents_in = np.bincount(self._document_group).tolist()
        groups = []
        for number, bin in enumerate(self._bins):
            members = texts[bounds[number] : bounds[number + 1]]
            hits, sizes = self._hits[members], tokens[members]
            figures = rate(hits, sizes.astype(float)).columns("").values() if len(members) else ()
            value, low, high = [None if x is None else 1e6 * x for x in figures] or [None] * 3
            totals = documents_in[number], int(sizes.sum()), int(hits.sum())
            groups.append(GroupFrequency(bin.label, *totals, value, low, high))
        return groups
