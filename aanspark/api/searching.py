"""Search the stored corpus, for `Study.search`.

The hits come in batches from `study.query.hits`. Each batch is counted, offered to the lines that
are kept, and written to the file if there is one. So memory does not grow with the number of hits.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.api.search_scope import GroupCounts, GroupFrequency, Scope
from aanspark.base.arrays import Flags, flags, numbers
from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location, Where
from aanspark.base.wording import listed
from aanspark.interchange.concordances import write_lines
from aanspark.interchange.rows import check_table_name
from aanspark.interchange.sharing import corpus_paths
from aanspark.phrases.queries import Query, compile_query
from aanspark.study.folder import StudyFolder
from aanspark.study.query.fillers import SCORES, Filler, WordCounts, scored, slot_words
from aanspark.study.query.hits import Hits, find_hits, hits_at
from aanspark.study.query.lines import SIDES, KeptLines, LineMaker
from aanspark.study.query.pairs import Pair, read_pair
from aanspark.study.query.sentences import metadata_of
from aanspark.study.query.typed import chosen
from aanspark.study.query.words import WordList

USUAL_LIMIT = 20


@dataclass(frozen=True)
class Hit:
    """One line of a concordance. The three texts are tokens joined by spaces."""

    left: str
    match: str
    right: str
    file: str
    """The name of its file, without the folders above the corpus."""
    line: int
    """The line of that file on which its sentence starts."""
    sentence_number: int
    position: int
    """How many tokens of the sentence stand before the match."""
    document: int | None
    """Its row in the table `documents`, if the study has that table."""
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class PairOrder:
    """One order of a pair of modifiers, and its uses in the searched documents."""

    first: str
    second: str
    pattern: str
    count: int
    stacks: int | None
    """How many of the uses are taken to be true stacks. An old study does not know."""


@dataclass(frozen=True)
class Concordance:
    """The result of a search. A list that was not asked for is None."""

    query: str
    notation: str
    """How the query was read: as `cql`, `pattern`, `words` or `pair`."""
    count: int
    """The number of all hits, however many are listed."""
    tokens: int
    """The size of the searched documents."""
    per_million: float
    hits: list[Hit]
    groups: list[GroupFrequency] | None
    fillers: list[Filler] | None
    orders: list[PairOrder] | None
    notes: list[str]


@dataclass(frozen=True)
class Options:
    """The options of `Study.search`, which describes them."""

    where: Sequence[str]
    by: str | None
    match: str | None
    bin: str | float | None
    sample: int | None
    seed: int
    sort: str | None
    limit: int | None
    context: int | None
    fillers: str | None
    pair: bool
    rarer: bool
    pattern: str | None
    out: Where | None
    force: bool

    def check(self) -> None:
        """Refuse options that make no sense, alone or together."""
        for name, least in (("sample", 1), ("limit", 0), ("context", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value >= least):
                raise InputError(f"--{name} {value}: give a whole number from {least} up.")
        if self.by is None and (self.match is not None or self.bin is not None):
            raise InputError("--match and --bin divide the values of a field. Name it with --by.")
        if self.pattern is not None and not self.pair:
            raise InputError("--pattern says where a pair is looked up. Add --pair or --rarer.")
        if self.pair and self.fillers is not None:
            raise InputError("A pair has no slot to fill. `aanspark phrase` lists its nouns.")
        if self.sort is not None:
            chosen("order for --sort", self.sort, SIDES + SCORES * (self.fillers is not None))
        if self.out is not None:
            check_table_name(Location.of(self.out))


def search(word_list: WordList, text: str, options: Options) -> Concordance:
    """Carry out `Study.search`."""
    options.check()
    study, out = word_list.study, None if options.out is None else Location.of(options.out)
    sought = _sought(word_list, text, options)
    scope = Scope(study, options.where, options.by, options.match)
    groups = None
    if options.by is not None:
        groups = GroupCounts(scope, options.by, options.match, options.bin)
    fillers = None if options.fillers is None else WordCounts(study)

    if isinstance(sought, Pair):
        batches, orders, notes = _pair_hits(study, sought, scope.passes, options.rarer)
    else:
        batches, orders, notes = find_hits(study, sought, scope.passes), None, list(sought.notes)
    limit = options.limit
    if limit is None:
        limit = options.sample if options.sample and out is None else USUAL_LIMIT
    maker = LineMaker(options.context, options.sort if options.sort in SIDES else None)
    kept = KeptLines(maker, options.sample or limit, options.seed if options.sample else None)
    count = 0

    def counted_batches() -> Iterator[Hits]:
        nonlocal count
        for hits in batches:
            count += hits.count
            kept.add(hits)
            if groups:
                groups.add(hits)
            if fillers and hits.count:
                fillers.add(slot_words(hits))
            yield hits

    def lines_to_write() -> Iterator[pa.Table]:
        for hits in counted_batches():
            if out is not None and not options.sample:
                yield from maker.lines(hits)
        if options.sample:
            yield kept.table()

    with ExitStack() as stack:
        if out is None:
            for _ in counted_batches():
                pass
        else:
            draft = stack.enter_context(
                drafting(out.parent, [out.name], force=options.force, inputs=study.own_files())
            )
            stack.enter_context(study.unchanged())
            write_lines(study, lines_to_write(), draft / out.name, by_words=bool(maker.sort))

    tokens, best_fillers = scope.tokens(), None
    if fillers:
        score = options.sort if options.sort in SCORES else SCORES[0]
        best_fillers = scored(study, fillers.table(), scope.passes, tokens, str(score), limit)
    return Concordance(
        query=text,
        notation="pair" if isinstance(sought, Pair) else sought.notation,
        count=count,
        tokens=tokens,
        per_million=1e6 * count / max(tokens, 1),
        hits=_as_hits(study, kept.table()[:limit]),
        groups=groups.frequencies() if groups else None,
        fillers=best_fillers,
        orders=orders,
        notes=notes + (groups.notes if groups else []),
    )


def _sought(word_list: WordList, text: str, options: Options) -> Pair | Query:
    if options.pair:
        return read_pair(word_list, text, options.pattern)
    return compile_query(text, word_list.study.language, options.fillers)


def _pair_hits(
    study: StudyFolder, pair: Pair, documents: Flags | None, only_rarer: bool
) -> tuple[Iterator[Hits], list[PairOrder], list[str]]:
    """Return the hits of a pair, the counts of its two orders, and remarks for the user.

    The rarer order is that of the whole corpus, so that `--where` and `--by` show who uses it.
    """
    lemmas = [(pair.first, pair.second), (pair.second, pair.first)]
    orders = []
    if pair.uses is None or pair.reverse_uses is None:
        # A study with no `occurrences` has only the strict uses, which its pattern finds again.
        rule = study.settings.patterns[pair.pattern].rule
        slots = [{"first": first, "second": second} for first, second in lemmas]
        totals = [sum(h.count for h in find_hits(study, Query(rule, {}, (s,)))) for s in slots]
        orders = [PairOrder(*o, pair.pattern, n, None) for o, n in zip(lemmas, totals, strict=True)]
        wanted = _wanted_orders(totals, only_rarer)
        batches: Iterator[Hits] = find_hits(study, Query(rule, {}, tuple(slots[wanted])))
    else:
        tables = [pair.uses, pair.reverse_uses]
        totals = list(map(len, tables))
        knows_stacks = "stack" in study.stored_columns("occurrences")
        if documents is not None:
            tables = [
                uses.filter(pa.array(documents[numbers(uses["document"])])) for uses in tables
            ]
        for order, uses in zip(lemmas, tables, strict=True):
            stacks = int(flags(uses["stack"]).sum()) if knows_stacks else None
            orders.append(PairOrder(*order, pair.pattern, len(uses), stacks))
        batches = hits_at(study, pa.concat_tables(tables[_wanted_orders(totals, only_rarer)]))
    notes = []
    if only_rarer and totals[0] == totals[1] > 0:
        notes.append(f"Both orders are equally common. The hits are of {' '.join(lemmas[1])}.")
    if pair.elsewhere:
        others = listed(f"{name} ({count:,})" for name, count in pair.elsewhere)
        notes.append(f"The pair also occurs as {others}. Choose one with --pattern.")
    return batches, orders, notes


def _wanted_orders(totals: list[int], only_rarer: bool) -> slice:
    if not only_rarer:
        return slice(2)
    return slice(1) if totals[0] < totals[1] else slice(1, 2)


def _as_hits(study: StudyFolder, lines: pa.Table) -> list[Hit]:
    if not len(lines):
        return []
    paths, rows = corpus_paths(study), lines.to_pylist()
    metadata = metadata_of(study, {row["document"] for row in rows} - {-1})
    return [
        Hit(
            *(row["left"], row["match"], row["right"]),
            file=paths.file(row["source"]),
            line=row["sentence_line"],
            sentence_number=row["sentence_number"],
            position=row["position"],
            document=None if row["document"] < 0 else row["document"],
            metadata=metadata.get(row["document"], {}),
        )
        for row in rows
    ]
