"""Sentences of the stored corpus in which a word or phrase occurs."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.api.lookup import indexed_rows
from aanspark.api.phrases import check_unrecorded
from aanspark.base.arrays import among, flags, looked_up, numbers
from aanspark.base.threads import in_turn
from aanspark.language.grammar import Rule, Step
from aanspark.phrases.matcher import Matcher
from aanspark.study.folder import StudyFolder
from aanspark.study.lemmas import marks_of, may_hold
from aanspark.study.query.phrases import recorded
from aanspark.study.query.typed import Word, as_tabled, kind_of
from aanspark.study.query.words import WordList
from aanspark.study.shards import CORPUS, Shard, shards
from aanspark.study.text import ShardText


@dataclass(frozen=True)
class Example:
    text: str
    """The sentence's tokens, joined by spaces."""
    start: int
    end: int
    """The phrase is `text[start:end]`."""
    source: str
    line: int
    document: int | None = None
    """Its row of `documents`, which a study of format 1 lacks."""
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)


def examples(known: WordList, words: list[Word], limit: int) -> list[Example]:
    """The first distinct sentences that hold a word or phrase, with their metadata."""
    study, found = known.study, _find(known, words, max(limit, 0))
    if not (found and study.has_table("documents")):
        return found
    rows = indexed_rows(study, "documents", "document", {e.document for e in found}).to_pylist()
    shown = {*study.facts("tokenize")["fields"], "folder"}
    fields = {
        r["document"]: {k: v for k, v in r.items() if k in shown and v is not None} for r in rows
    }
    return [replace(example, metadata=fields[example.document]) for example in found]


def _find(known: WordList, words: list[Word], limit: int) -> list[Example]:
    study, lemmas = known.study, tuple(word.lemma for word in words)
    if len(words) == 1:
        word, count = known.counted(words[0])
        return _search(study, [word], limit, count)
    kind, tabled = kind_of(words), as_tabled(words)
    if (row := known.vocabulary_row(kind, tabled)) and row["order_class"]:
        table = study.table("examples")  # These are ready, also where the corpus is not at hand.
        stored = table.filter(among(table["item"], [row["item"]])).drop_columns("item").to_pylist()
        if len(stored) >= limit or (len(stored) == row["sentences"] and not _can_look_up(study)):
            return [Example(**example) for example in stored[:limit]]
    inner = (
        None
        if len(words) > 2 and study.has_table("occurrences")
        else known.phrase_rows(kind[-3:], [tabled[-3:]])
    )
    if not inner and (record := recorded(study, lemmas, kind)):
        return _look_up(study, record.uses, limit)
    if len(words) > 2 and (inner is None or not all(map(known.counts, words))):
        check_unrecorded(known, words)
        return []
    for word in words:
        known.counted(word)
    total = sum(row["count"] for row in (inner or {}).values())
    return _search(study, words, limit, total if len(words) <= 3 or not total else None)


def _can_look_up(study: StudyFolder) -> bool:
    return study.has_table("occurrences") and (study.root / CORPUS).exists()


def _look_up(study: StudyFolder, uses: pa.Table, limit: int) -> list[Example]:
    """Strict uses come first."""
    sentence, position = numbers(uses["sentence"]), numbers(uses["position"])
    repeats = flags(uses["repeat"])
    order = np.lexsort((position, sentence, ~flags(uses["strict"])))
    order = order[~repeats[order]] if not repeats.all() else order[:1]
    chosen = order[np.sort(np.unique(sentence[order], return_index=True)[1])][:limit]
    return quoted(study, uses, chosen)


def quoted(study: StudyFolder, uses: pa.Table, chosen: np.ndarray) -> list[Example]:
    """The sentences of some rows of `occurrences`. Only the shards that hold them are read."""
    sentence, position, length = (numbers(uses[n]) for n in ("sentence", "position", "length"))

    def quote(shard: Shard) -> dict[int, Example]:
        rows = shard.rows_of(sentence[chosen])
        if (rows < 0).all():
            return {}
        text = ShardText.load(shard)
        uses = chosen[rows >= 0]
        start = text.offsets[np.searchsorted(text.rows, rows[rows >= 0])] + position[uses]
        quotes = text.quotes(start, start + length[uses])
        return {use: Example(**own) for use, own in zip(uses, quotes, strict=True)}

    found = {use: e for quotes in in_turn(quote, shards(study)) for use, e in quotes.items()}
    return [found[use] for use in chosen]


def _search(study: StudyFolder, words: list[Word], limit: int, total: int | None) -> list[Example]:
    """The first `limit` distinct sentences. The search ends once it has met all `total`
    occurrences, if their number is known."""
    found: dict[str, Example] = {}
    met = 0
    if total == 0 or limit < 1:
        return []
    marks = marks_of([word.lemma for word in words])
    likely = (shard for shard in shards(study) if may_hold(shard, marks))
    with closing(in_turn(partial(_in_shard, study, words, limit), likely)) as results:
        for occurrences, examples in results:
            met += occurrences
            for example in examples:
                found.setdefault(example.text, example)
            if len(found) >= limit or met == total:
                break
    return list(found.values())[:limit]


def _rule(study: StudyFolder, words: list[Word]) -> tuple[Rule, list[str]]:
    """What finds the words, and the slots that they fill. More adjectives extend the AAN."""
    if len(words) == 1:
        return Rule.of(f"word:{words[0].word_class}"), ["word"]
    name = kind_of(words)[-3:]
    pattern = study.settings.patterns[name]
    outer = [f"outer{number}" for number in range(len(words) - 3)]
    more = tuple(Step(slot, frozenset(["adj"]), 1, 1) for slot in outer)
    alternatives = tuple(more + steps for steps in pattern.rule.alternatives)
    return pattern.rule._replace(alternatives=alternatives), [*outer, *pattern.slots]


def _in_shard(
    study: StudyFolder, words: list[Word], limit: int, shard: Shard
) -> tuple[int, list[Example]]:
    """How often the words occur, and their first distinct sentences."""
    text, (rule, slots) = ShardText.load(shard), _rule(study, words)
    fitting = [flags(among(text.types["lemma"], [word.lemma])) for word in words]
    holding = np.ones(len(text), bool)
    for fits in fitting:
        own = np.zeros(len(text), bool)
        own[text.sentence_of(np.flatnonzero(looked_up(fits, text.tokens)))] = True
        holding &= own
    text = text.select(holding)
    found = Matcher(text, study.language, [rule]).find(rule)
    for slot, fits in zip(slots, fitting, strict=True):
        found = found.at(fits[text.tokens[found.slots[slot]]])
    examples: dict[str, Example] = {}
    for at in range(len(found.start)):
        [quote] = text.quotes(found.start[at : at + 1], found.stop[at : at + 1])
        examples.setdefault(quote["text"], Example(**quote))
        if len(examples) == limit:
            break
    return len(found.start), list(examples.values())
