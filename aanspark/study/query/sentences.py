"""Fetch the sentences around hits from the stored corpus."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Positions, among, flags, looked_up, numbers
from aanspark.base.threads import in_turn
from aanspark.language.grammar import Rule
from aanspark.phrases.matcher import Matcher
from aanspark.study.folder import StudyFolder
from aanspark.study.lemmas import marks_of, may_hold
from aanspark.study.shards import Shard, shards
from aanspark.study.text import ShardText


@dataclass(frozen=True)
class Example:
    """A sentence of the corpus, with the place of a word or phrase in it."""

    text: str
    """The sentence's tokens, joined by spaces."""
    start: int
    end: int
    """The phrase is `text[start:end]`."""
    source: str
    """The path of the sentence's file."""
    line: int
    document: int | None = None
    """Its row in the table `documents`, if the study has that table."""
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)


def quote_uses(study: StudyFolder, uses: pa.Table, rows: Positions) -> list[Example]:
    """Return the sentence of each of these rows of `uses`, which come from `occurrences`.

    Only the shards that hold those sentences are read.
    """
    sentence, position, length = (numbers(uses[n]) for n in ("sentence", "position", "length"))

    def quote_shard(shard: Shard) -> dict[int, Example]:
        shard_rows = shard.rows_of(sentence[rows])
        is_here = shard_rows >= 0
        if not is_here.any():
            return {}
        text, wanted = ShardText.load(shard), rows[is_here]
        start = text.offsets[np.searchsorted(text.rows, shard_rows[is_here])] + position[wanted]
        quotes = text.quotes(start, start + length[wanted])
        return {row: Example(**quote) for row, quote in zip(wanted, quotes, strict=True)}

    examples: dict[int, Example] = {}
    for quotes in in_turn(quote_shard, shards(study)):
        examples |= quotes
    return [examples[row] for row in rows]


def search_corpus(
    study: StudyFolder, rule: Rule, lemmas: dict[str, str], limit: int, total: int | None = None
) -> list[Example]:
    """Return the first `limit` distinct sentences in which a rule matches with these lemmas.

    `lemmas` gives the lemma for each of the rule's slots. If the `total` number of matches is
    known, the search stops as soon as it has met them all.
    """
    if total == 0 or limit < 1:
        return []
    examples: dict[str, Example] = {}
    matches_met, marks = 0, marks_of(list(lemmas.values()))
    likely_shards = (shard for shard in shards(study) if may_hold(shard, marks))
    search = partial(_search_shard, study, rule, lemmas, limit)
    # The first shard is usually enough, so it is searched before any thread starts on another.
    first_result = map(search, islice(likely_shards, 1))
    with closing(in_turn(search, likely_shards)) as later_results:
        for matches, shard_examples in chain(first_result, later_results):
            matches_met += matches
            for example in shard_examples:
                examples.setdefault(example.text, example)
            if len(examples) >= limit or matches_met == total:
                break
    return list(examples.values())[:limit]


def _search_shard(
    study: StudyFolder, rule: Rule, lemmas: dict[str, str], limit: int, shard: Shard
) -> tuple[int, list[Example]]:
    """Return the number of matches in one shard, and their first distinct sentences."""
    text = ShardText.load(shard)
    has_lemma = {slot: flags(among(text.types["lemma"], [lemma])) for slot, lemma in lemmas.items()}
    # Matching is the slow step, so first keep only the sentences that hold every lemma.
    holds_all = np.ones(len(text), bool)
    for of_type in has_lemma.values():
        holds_this = np.zeros(len(text), bool)
        holds_this[text.sentence_of(np.flatnonzero(looked_up(of_type, text.tokens)))] = True
        holds_all &= holds_this
    text = text.select(holds_all)
    matches = Matcher(text, study.language, [rule]).find(rule)
    for slot, of_type in has_lemma.items():
        matches = matches.at(of_type[text.tokens[matches.slots[slot]]])
    examples: dict[str, Example] = {}
    for row in range(len(matches.start)):
        [quote] = text.quotes(matches.start[row : row + 1], matches.stop[row : row + 1])
        examples.setdefault(quote["text"], Example(**quote))
        if len(examples) == limit:
            break
    return len(matches.start), list(examples.values())


def with_metadata(study: StudyFolder, examples: list[Example]) -> list[Example]:
    """Give each example the folder and the metadata fields of its document."""
    numbered = {example.document for example in examples if example.document is not None}
    if not numbered:
        return examples
    wanted = {*study.facts("tokenize")["fields"], "folder"}
    metadata = {
        row["document"]: {k: v for k, v in row.items() if k in wanted and v is not None}
        for row in study.documents(numbered).to_pylist()
    }
    return [replace(example, metadata=metadata[example.document]) for example in examples]
