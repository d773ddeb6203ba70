"""Find a query's hits in the stored corpus, a batch of sentences at a time.

Three steps spare a search for rare words nearly all of the work. Shards whose index lacks the words
are skipped. Of the others, only the sentences that hold the words are kept. And if few are left,
the matcher's kernels run as plain Python, which is done before numba could have been loaded.
"""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain, islice
from operator import and_, or_

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, Positions, looked_up, numbers, spanned
from aanspark.base.kernels.compiling import Allowance
from aanspark.base.threads import in_turn
from aanspark.language.grammar import Choice, Rule, lemma_option
from aanspark.language.schema import Language
from aanspark.phrases import planes
from aanspark.phrases.kinds import Kinds
from aanspark.phrases.matcher import Matcher, Matches
from aanspark.phrases.queries import Query
from aanspark.study.folder import StudyFolder
from aanspark.study.lemmas import marks_held, marks_of
from aanspark.study.shards import Shard, read_file, shards
from aanspark.study.text import ShardText, read_types

_BATCH_CELLS = 1 << 22
"""A bound on a batch's tokens times the query's steps, since every token may be a hit."""
_FIRST_BATCH_TOKENS = 200
_SAMPLED_TOKENS = 20_000
_RARE_SHARE = 0.005
"""It pays to pick out the sentences of a word that makes up less than this share of the tokens."""
_MOST_SPELLINGS = 1_000
_UNCOMPILED = Allowance(planes.__name__, if_cached=100_000, if_not=1_500_000)
"""A unit of work is one token for one choice, which takes one or two microseconds uncompiled."""


@dataclass(frozen=True)
class Hits:
    """The hits in some sentences of one shard."""

    text: ShardText
    matches: Matches

    @property
    def count(self) -> int:
        return len(self.matches.stop)

    def at(self, rows: np.ndarray | slice) -> "Hits":
        return Hits(self.text, self.matches.at(rows))

    def sentences(self) -> Positions:
        """Return the index in `text` of each hit's sentence."""
        return self.text.sentence_of(self.matches.start)

    def sentence_numbers(self) -> Positions:
        """Return the number in the corpus of each hit's sentence."""
        return self.text.shard.corpus_order(self.text.rows)[self.sentences()]

    def places(self) -> Positions:
        """Return where each hit ends, as a number that rises through the corpus.

        It does not depend on how the corpus is cut into shards. A sentence has under 2^15 tokens.
        """
        text = self.text
        shifts = (text.shard.corpus_order(text.rows) << 15) - text.offsets[:-1]
        return shifts[self.sentences()] + self.matches.stop


def find_hits(
    study: StudyFolder, query: Query, documents: Flags | None = None, *, few: bool = False
) -> Generator[Hits, None, None]:
    """Yield all hits of a query, in the order of the shards.

    `documents` says which documents to search. With `few`, the caller is likely to stop early, so
    the search starts with one shard and with small batches.
    """
    language = study.language
    load = partial(_load_candidates, query, language)
    likely_shards = _likely_shards(study, query, shards_with(study, documents))
    shard_count = 0
    if not few:
        likely_shards = iter(listed := list(likely_shards))
        shard_count = len(listed)
    first_text = map(load, islice(likely_shards, 1 if few else 0))
    most_tokens = _BATCH_CELLS // max(4, *map(len, query.rule.alternatives))
    size = _FIRST_BATCH_TOKENS if few else most_tokens
    work_done = work_charged = 0
    with closing(in_turn(load, likely_shards)) as later_texts:
        for number, candidates in enumerate(chain(first_text, later_texts), 1):
            if candidates is None:
                continue
            text, kinds, first = _within(candidates[0], documents), candidates[1], 0
            while first < len(text):
                stop = int(np.searchsorted(text.offsets[:-1], text.offsets[first] + size))
                batch = text.part(first, stop)
                # The shards to come are paid for in advance, so a large search compiles at once.
                work_done += _work(query.rule, batch)
                charge = max(work_done * max(shard_count, number) // number - work_charged, 0)
                work_charged += charge
                with _UNCOMPILED.spending(charge):
                    matches = Matcher(batch, language, [query.rule], kinds).find(query.rule)
                yield Hits(batch, _with_slot_lemmas(query, kinds, batch, matches))
                first, size = stop, min(2 * size, most_tokens)


def hits_at(study: StudyFolder, uses: pa.Table) -> Iterator[Hits]:
    """Yield rows of `occurrences` as hits. Only the shards that hold them are read."""
    sentence, position, length = (numbers(uses[n]) for n in ("sentence", "position", "length"))
    order = np.lexsort((length, position + length, sentence))
    for text, rows, indices in load_sentences(shards(study), sentence[order]):
        start = text.offsets[indices] + position[order[rows]]
        yield Hits(text, Matches(start, start + length[order[rows]], {}, {}))


def load_sentences(
    all_shards: list[Shard], wanted: Positions
) -> Iterator[tuple[ShardText, Positions, Positions]]:
    """Read the sentences that have these numbers in the corpus, a shard at a time.

    Each text comes with the indices of those numbers that it has, and with their sentences in it.
    """

    def load(shard: Shard) -> tuple[ShardText, Positions, Positions] | None:
        rows = shard.rows_of(wanted)
        if not len(here := np.flatnonzero(rows >= 0)):
            return None
        text = ShardText.load(shard, lambda *_: np.unique(rows[here]))
        return text, here, np.searchsorted(text.rows, rows[here])

    return filter(None, in_turn(load, all_shards))


def shards_with(study: StudyFolder, documents: Flags | None) -> Iterator[Shard]:
    """Yield the shards that hold some of these documents, or all shards."""
    for shard in shards(study):
        if documents is not None and shard.documents is not None:
            its_documents = numbers(read_file(shard.documents)["document"].drop_null())
            if not documents[its_documents].any():
                continue
        yield shard


def _work(rule: Rule, text: ShardText) -> int:
    """Estimate the units of work that matching takes. Repeats cost more in long sentences."""
    lengths = np.diff(text.offsets)
    work = len(text.tokens) * (len(set(rule.choices())) + sum(map(len, rule.alternatives)) / 8 + 1)
    for steps in rule.alternatives:
        # Finding where a match starts may try every length of two repeated steps together.
        spreads = sorted(step.most - step.least for step in steps)[-2:]
        tries = np.prod([np.minimum(lengths, spread + 1) for spread in spreads], axis=0)
        work += np.sum(lengths * tries) / 8
    return int(work)


def _within(text: ShardText, documents: Flags | None) -> ShardText:
    if documents is None or (keep := documents[text.documents]).all():
        return text
    return text.select(keep)


def _likely_shards(study: StudyFolder, query: Query, among: Iterator[Shard]) -> Iterator[Shard]:
    """Skip the shards whose index shows that they cannot meet the query's requirements."""
    requirements = query.requirements()
    marks = _marks_by_choice(study, query, set(chain.from_iterable(requirements)))
    indexed = [[marks[choice] for choice in choices if choice in marks] for choices in requirements]
    all_marks = sorted(set(chain.from_iterable(marks.values())))
    for shard in among:
        if all(indexed):
            held = marks_held(shard, all_marks)
            if not any(all(held & wanted for wanted in needed) for needed in indexed):
                continue
        yield shard


def _marks_by_choice(
    study: StudyFolder, query: Query, choices: set[Choice]
) -> dict[Choice, set[int]]:
    """Return the marks of the lemmas that can fit each choice, as far as those can be listed."""
    has_forms = study.has_table("forms")
    listed = {
        choice: spellings
        for choice in choices
        if (spellings := query.spellings(choice))
        and len(spellings) <= _MOST_SPELLINGS
        and (has_forms or all(spelling.is_lemma for spelling in spellings))
    }
    lemmas_of: dict[str, list[str]] = {
        spelling.text: [] for spelling in chain(*listed.values()) if not spelling.is_lemma
    }
    if lemmas_of:
        sql = "select distinct form, lemma from {forms} where form in {wanted}"
        for row in study.query(sql, wanted=list(lemmas_of)).to_pylist():
            lemmas_of[row["form"]].append(row["lemma"])
    marks = {}
    for choice, spellings in listed.items():
        lemmas = [text for text, _ in spellings]  # `forms` omits a form that is its own lemma.
        lemmas += chain(*(lemmas_of[text] for text, is_lemma in spellings if not is_lemma))
        marks[choice] = set(marks_of(lemmas))
    return marks


def _load_candidates(
    query: Query, language: Language, shard: Shard
) -> tuple[ShardText, Kinds] | None:
    """Return the sentences of a shard that may have a hit, and the kinds of their words."""
    types = read_types(shard)
    kinds = Kinds(types, language)
    for name, condition in query.conditions.items():
        kinds = kinds.with_kind(name, condition.fitting(kinds))
    requirements = query.requirements()
    fitting = {choice: kinds.any_of(choice) for choice in set(chain.from_iterable(requirements))}
    occurring = {choice for choice, fits in fitting.items() if fits.any()}
    possible = [choices for choices in requirements if occurring.issuperset(choices)]
    if not possible:
        return None
    return ShardText.load(shard, partial(_candidate_rows, possible, fitting), types), kinds


def _candidate_rows(
    requirements: list[list[Choice]],
    fitting: dict[Choice, Flags],
    tokens: np.ndarray,
    offsets: Positions,
) -> Positions | None:
    """Return the sentences that meet some list of requirements, or None if those are not few."""
    if not all(requirements):
        return None
    sample = tokens[:: len(tokens) // _SAMPLED_TOKENS + 1]
    rarity = {choice: (fits[sample].sum(), fits.sum()) for choice, fits in fitting.items()}
    rarest = {min(choices, key=rarity.__getitem__) for choices in requirements}
    is_rare = reduce(or_, map(fitting.__getitem__, rarest))
    if is_rare[sample].mean() > _RARE_SHARE:
        return None
    rare_types = np.flatnonzero(is_rare).tolist()
    if len(rare_types) <= 3:  # A comparison is five times as fast as a look-up.
        positions = np.concatenate([np.flatnonzero(tokens == rare) for rare in rare_types])
    else:
        positions = np.flatnonzero(looked_up(is_rare, tokens))
    rows = np.unique(np.searchsorted(offsets, positions, side="right") - 1)
    if not len(rows):
        return rows
    starts, places = spanned(offsets[rows], offsets[rows + 1])
    their_tokens = tokens[places]
    holds = {
        choice: np.logical_or.reduceat(looked_up(fits, their_tokens), starts[:-1])
        for choice, fits in fitting.items()
    }
    return rows[reduce(or_, (reduce(and_, map(holds.get, choices)) for choices in requirements))]


def _with_slot_lemmas(query: Query, kinds: Kinds, text: ShardText, matches: Matches) -> Matches:
    """Keep the matches whose slots have the lemmas that the query asks for."""
    if not all(query.slot_lemmas):
        return matches
    is_wanted = np.zeros(len(matches.stop), bool)
    for lemmas in query.slot_lemmas:
        has_lemma = [
            kinds[lemma_option(lemma)][text.tokens[matches.slots[slot]]]
            for slot, lemma in lemmas.items()
        ]
        is_wanted |= np.all(has_lemma, axis=0)
    return matches.at(is_wanted)
