"""Choosing the items and the contexts from the frequency tables, on the driver."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.errors import InputError
from aanspark.counting.vocabulary.candidates import Candidates, ranked
from aanspark.counting.vocabulary.classes import (
    Thresholds,
    aan_filters,
    has_many_documents,
    judge,
)
from aanspark.counting.vocabulary.extras import (
    Pair,
    Row,
    bracketing_extras,
    phrase_item,
    wanted_extras,
    word_item,
)
from aanspark.counting.vocabulary.growth import growth
from aanspark.settings.counting import Vocabulary
from aanspark.settings.shapes import Stack
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES

_MOST_WORDS = 1_000_000  # With the extras, their ids fit a phrase's key.
_CONTENT_CLASSES = ["noun", "adj", "verb", "adv"]


@dataclass(frozen=True)
class Choice:
    items: pa.Table
    contexts: pa.Table
    filters: list[Row]
    dropped: pa.Table
    growth: list[Row]
    thresholds: Thresholds


def choose(
    study: StudyFolder,
    settings: Vocabulary,
    stack: Stack,
    evidence: str,
    wanted_words: set[Pair],
    wanted_ans: set[Pair],
) -> Choice:
    """`wanted_words` are lemmas with their classes. They and `wanted_ans` become extras.

    `evidence` is the column that decides on order. The space always goes by `count`.
    """
    facts = study.facts("frequencies")
    tokens = facts["tokens"], facts["tokens" if evidence == "count" else "unrepeated_tokens"]
    many = has_many_documents(study.facts("tokenize"))
    limits = Thresholds.in_force(settings, *tokens, many)
    nouns, adjectives, contexts = _words(study, settings)
    phrase_adjectives = ranked(adjectives, evidence)[: settings.phrase_adjectives]
    phrases = Candidates(
        study,
        stack,
        _without(phrase_adjectives, settings.excluded_adjectives),
        _without(ranked(nouns, evidence)[: settings.phrase_nouns], settings.excluded_nouns),
        settings.commonest_ans,
        evidence,
    )
    an, aan = phrases.an, phrases.aan
    verdicts = judge(aan, phrases.documents, an, phrases.coordinated, phrases.commonest, limits)
    is_trained = phrases.tables["an"]["count"].to_numpy() >= limits.an_min
    is_kept = verdicts.failed < 0
    trained = ranked(phrases.spelt("an", is_trained))
    classes = np.where(verdicts.flexible[is_kept], "flexible", "rigid")
    kept = ranked(phrases.spelt("aan", is_kept).append_column("order_class", [classes]))

    core = ranked(pa.concat_tables([nouns, adjectives]))
    items = [word_item(row, "core") for row in core.to_pylist()]
    items += [
        phrase_item(row, stack.pair, "phrase") | {"trained": True} for row in trained.to_pylist()
    ]
    items += [phrase_item(row, stack.name, "phrase") for row in kept.to_pylist()]
    items += wanted_extras(study, stack, items, wanted_words, wanted_ans)
    items += bracketing_extras(study, items, settings.extra_stacks)

    described = aan_filters(stack, limits, settings.commonest_ans, evidence)
    dropped = phrases.spelt("aan", ~is_kept)
    dropped = dropped.append_column("filter", pa.array(described).take(verdicts.failed[~is_kept]))
    an_steps = [("count", f"A count of at least {limits.an_min:.4g}", len(an.keys) - len(trained))]
    aan_steps = [
        (name, description, int((verdicts.failed == place).sum()))
        for place, (name, description) in enumerate(described.items())
    ]
    filters = _filter_rows(stack.pair, facts["distinct"], len(an.keys), an_steps)
    filters += _filter_rows(stack.name, facts["distinct"], len(aan.keys), aan_steps)
    return Choice(
        items=_numbered(
            pa.Table.from_pylist(items, TABLES["vocabulary"].schema).drop_columns("id")
        ),
        contexts=_numbered(contexts),
        filters=filters,
        dropped=dropped,
        growth=growth(phrases, settings, *tokens, many),
        thresholds=limits,
    )


def _words(study: StudyFolder, settings: Vocabulary) -> tuple[pa.Table, pa.Table, pa.Table]:
    """The core's nouns, its adjectives, and the contexts."""
    is_content = pc.field("pos").isin(_CONTENT_CLASSES)
    words = ranked(
        study.table("words", where=is_content & (pc.field("count") >= settings.min_word_count))
    )
    nouns = words.filter(pc.field("pos") == "noun")[: settings.nouns]
    adjectives = words.filter(pc.field("pos") == "adj")[: settings.adjectives]
    contexts = words[settings.stop_words : settings.stop_words + settings.contexts]
    if len(nouns) + len(adjectives) + len(contexts) > _MOST_WORDS:
        raise InputError(
            f"The core and the contexts would have over {_MOST_WORDS:,} words. Lower "
            "vocabulary.nouns, vocabulary.adjectives or vocabulary.contexts."
        )
    return nouns, adjectives, contexts


def _without(words: pa.Table, excluded: list[str]) -> pa.Array:
    lemmas = words["lemma"].to_pylist()
    return pa.array([w for w in lemmas if w not in excluded], pa.string())


def _numbered(table: pa.Table) -> pa.Table:
    return table.add_column(0, "id", pa.array(np.arange(len(table), dtype=np.int32)))


def _filter_rows(
    kind: str, distinct: dict[str, int], of_phrase_words: int, steps: list[tuple[str, str, int]]
) -> list[Row]:
    rows, remaining = [], distinct[kind]
    first = ("phrase_words", "Made of phrase words", remaining - of_phrase_words)
    for name, description, removed in [first, *steps]:
        remaining -= removed
        names = {"kind": kind, "filter": name, "description": description}
        rows.append(names | {"removed": removed, "remaining": remaining})
    return rows
