"""Choose the items (the rows of the space) and the contexts (its columns)."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.errors import InputError
from aanspark.counting.vocabulary.candidates import Candidates, ranked
from aanspark.counting.vocabulary.classes import (
    FILTERS,
    Thresholds,
    aan_filters,
    estimate_growth,
    has_many_documents,
    judge,
)
from aanspark.counting.vocabulary.extras import (
    Pair,
    Row,
    bracketing_extras,
    graded_extras,
    phrase_item,
    wanted_extras,
    word_item,
)
from aanspark.counting.vocabulary.graded import graded_triples
from aanspark.settings.counting import Vocabulary
from aanspark.settings.shapes import Stack
from aanspark.study.folder import StudyFolder
from aanspark.study.graded_limits import can_be_tested
from aanspark.study.schemas import TABLES

_MOST_WORDS = 1_000_000
"""A word's id must fit 20 bits of a phrase's key. This limit leaves room for the extras."""
_CONTENT_CLASSES = ["noun", "adj", "verb", "adv"]


@dataclass(frozen=True)
class ChosenVocabulary:
    """The tables that `choose` makes, and the thresholds it used. `items` is `vocabulary`."""

    items: pa.Table
    contexts: pa.Table
    filters: list[Row]
    dropped: pa.Table
    growth: list[Row]
    graded: pa.Table
    graded_unit: str
    """The column of the frequency tables that counts the texts of `graded`."""
    thresholds: Thresholds


def choose(
    study: StudyFolder,
    settings: Vocabulary,
    stack: Stack,
    evidence: str,
    wanted_words: set[Pair],
    wanted_ans: set[Pair],
) -> ChosenVocabulary:
    """Choose the core words, the contexts, the training ANs, the kept AANs and the extras.

    Args:
        study: A study that has its frequency tables.
        settings: The sizes and thresholds.
        stack: The pattern that is studied.
        evidence: The column by which order is judged: `count` or `sentences`. The core, the
            contexts and the training ANs are always chosen by `count`.
        wanted_words: Pairs of a lemma and its class that should have a vector if they occur.
        wanted_ans: Pairs of an adjective and a noun that should have a vector if they occur.
    """
    facts = study.facts("frequencies")
    tokens = facts["tokens"]
    judged_tokens = tokens if evidence == "count" else facts["unrepeated_tokens"]
    many_documents = has_many_documents(study.facts("tokenize"))
    limits = Thresholds.in_force(settings, tokens, judged_tokens, many_documents)
    nouns, adjectives, contexts = _choose_words(study, settings)
    phrase_adjectives = ranked(adjectives, evidence)[: settings.phrase_adjectives]
    phrases = Candidates(
        study,
        stack,
        _lemmas_except(phrase_adjectives, settings.excluded_adjectives),
        _lemmas_except(ranked(nouns, evidence)[: settings.phrase_nouns], settings.excluded_nouns),
        settings.commonest_ans,
        evidence,
        settings.true_stacks,
    )
    an, aan = phrases.an, phrases.aan
    verdicts = judge(aan, phrases.documents, an, phrases.coordinated, phrases.commonest, limits)
    is_trained = phrases.tables["an"]["count"].to_numpy() >= limits.an_min
    is_kept = verdicts.failed < 0
    trained = ranked(phrases.with_lemmas("an", is_trained))
    classes = np.where(verdicts.flexible[is_kept], "flexible", "rigid")
    kept = ranked(phrases.with_lemmas("aan", is_kept).append_column("order_class", [classes]))

    # An item's id is its place in this list, and the core words must come first.
    core = ranked(pa.concat_tables([nouns, adjectives]))
    items = [word_item(row, "core") for row in core.to_pylist()]
    items += [
        phrase_item(row, stack.pair, "phrase") | {"trained": True} for row in trained.to_pylist()
    ]
    items += [phrase_item(row, stack.name, "phrase") for row in kept.to_pylist()]
    unit = "documents" if many_documents else evidence
    graded = graded_triples(phrases, unit, limits.part_min, settings.graded_triples)
    if can_be_tested(graded["reverse_texts"].to_numpy()):
        items += graded_extras(stack, items, graded)
    items += wanted_extras(study, stack, items, wanted_words, wanted_ans)
    items += bracketing_extras(study, items, settings.extra_stacks)

    # Record what each filter removed, for the tables `dropped` and `filters`.
    descriptions = aan_filters(stack, limits, settings, evidence)
    dropped = phrases.with_lemmas("aan", ~is_kept)
    dropped = dropped.append_column("filter", pa.array(FILTERS).take(verdicts.failed[~is_kept]))
    an_steps = [("count", f"A count of at least {limits.an_min:.4g}", len(an.keys) - len(trained))]
    aan_steps = [
        (name, description, int((verdicts.failed == FILTERS.index(name)).sum()))
        for name, description in descriptions.items()
    ]
    filters = _filter_rows(stack.pair, facts["distinct"], len(an.keys), an_steps)
    filters += _filter_rows(stack.name, facts["distinct"], len(aan.keys), aan_steps)
    return ChosenVocabulary(
        items=_with_ids(
            pa.Table.from_pylist(items, TABLES["vocabulary"].schema).drop_columns("id")
        ),
        contexts=_with_ids(contexts),
        filters=filters,
        dropped=dropped,
        growth=estimate_growth(phrases, settings, tokens, judged_tokens, many_documents),
        graded=graded.drop_columns(["sentences", "documents"]),
        graded_unit=unit,
        thresholds=limits,
    )


def _choose_words(study: StudyFolder, settings: Vocabulary) -> tuple[pa.Table, pa.Table, pa.Table]:
    """Return the core nouns, the core adjectives and the contexts, each commonest first."""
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


def _lemmas_except(words: pa.Table, excluded: list[str]) -> pa.Array:
    lemmas = words["lemma"].to_pylist()
    return pa.array([lemma for lemma in lemmas if lemma not in excluded], pa.string())


def _with_ids(table: pa.Table) -> pa.Table:
    return table.add_column(0, "id", pa.array(np.arange(len(table), dtype=np.int32)))


def _filter_rows(
    kind: str, distinct: dict[str, int], candidate_count: int, steps: list[tuple[str, str, int]]
) -> list[Row]:
    """Return the rows of the table `filters` for the pattern `kind`.

    `distinct` has the number of distinct phrases of each pattern, of which `candidate_count` are
    made of phrase words. `steps` has each later filter's name, its description and how many it
    removed.
    """
    rows, remaining = [], distinct[kind]
    first = ("phrase_words", "Made of phrase words", remaining - candidate_count)
    for name, description, removed in [first, *steps]:
        remaining -= removed
        names = {"kind": kind, "filter": name, "description": description}
        rows.append(names | {"removed": removed, "remaining": remaining})
    return rows
