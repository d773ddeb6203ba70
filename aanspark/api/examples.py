"""Choose the quickest way to the sentences in which a word or phrase occurs.

A kept phrase has a few sentences ready in the table `examples`. Any phrase of two modifiers has its
places in `occurrences`. A single word or an AN is sought by the search of `study.query.hits`.
"""

import numpy as np
import pyarrow as pa

from aanspark.api.phrases import check_unrecorded
from aanspark.base.arrays import flags, numbers
from aanspark.language.grammar import Rule, Step
from aanspark.phrases.queries import Query
from aanspark.study.folder import StudyFolder
from aanspark.study.query.pairs import Pair
from aanspark.study.query.phrases import recorded
from aanspark.study.query.sentences import Example, quote_uses, search_corpus, with_metadata
from aanspark.study.query.typed import QueryWord, as_tabled, kind_of
from aanspark.study.query.words import WordList


def examples(word_list: WordList, words: list[QueryWord], limit: int) -> list[Example]:
    """Return the first distinct sentences that hold a word or phrase, with their metadata."""
    return with_metadata(word_list.study, _find(word_list, words, max(limit, 0)))


def examples_of_pair(study: StudyFolder, pair: Pair, limit: int) -> list[Example]:
    """Return the first distinct sentences that hold two modifiers in this order, with any noun."""
    return with_metadata(study, _first_sentences(study, pair.uses, max(limit, 0)))


def _find(word_list: WordList, words: list[QueryWord], limit: int) -> list[Example]:
    """Return the examples without their metadata, from the quickest source that has them."""
    study = word_list.study
    if len(words) == 1:
        word, count = word_list.counted(words[0])
        rule = Rule.of(f"word:{word.word_class}")
        return search_corpus(study, Query(rule, slot_lemmas=({"word": word.lemma},)), limit, count)
    if (ready := _ready_examples(word_list, words, limit)) is not None:
        return ready
    kind = kind_of(words)
    # `occurrences` has every use of two modifiers, so such a phrase needs no search.
    is_on_record_if_anywhere = len(words) > 2 and study.has_table("occurrences")
    counted = {}
    if not is_on_record_if_anywhere:
        counted = word_list.phrase_rows(kind[-3:], [as_tabled(words)[-3:]])
    if not counted and (record := recorded(study, tuple(word.lemma for word in words), kind)):
        return _first_sentences(study, record.uses, limit)
    if is_on_record_if_anywhere or (len(words) > 2 and not all(map(word_list.counts, words))):
        check_unrecorded(word_list, words)
        return []
    for word in words:
        word_list.counted(word)  # This refuses a word that the corpus lacks.
    total = sum(row["count"] for row in counted.values())
    # The count of a longer phrase's last three words says only whether it can occur at all.
    is_exact = len(words) <= 3 or not total
    return search_corpus(study, _query_for(study, words), limit, total if is_exact else None)


def _ready_examples(
    word_list: WordList, words: list[QueryWord], limit: int
) -> list[Example] | None:
    """Return a kept phrase's rows of the table `examples`, unless more could be had elsewhere."""
    study, row = word_list.study, word_list.vocabulary_row(kind_of(words), as_tabled(words))
    if not (row and row["order_class"]):
        return None
    stored = study.query(
        "select * exclude item from {examples} where item = {item}", item=row["item"]
    )
    can_look_up = study.has_table("occurrences") and study.has_corpus()
    if len(stored) >= limit or (len(stored) == row["sentences"] and not can_look_up):
        return [Example(**example) for example in stored.to_pylist()[:limit]]
    return None


def _first_sentences(study: StudyFolder, uses: pa.Table, limit: int) -> list[Example]:
    """Quote the first distinct sentences of some uses. Strict uses come before the others."""
    sentence, position = numbers(uses["sentence"]), numbers(uses["position"])
    is_repeat = flags(uses["repeat"])
    rows = np.lexsort((position, sentence, ~flags(uses["strict"])))
    rows = rows[:1] if is_repeat.all() else rows[~is_repeat[rows]]
    first_in_sentence = np.sort(np.unique(sentence[rows], return_index=True)[1])
    return quote_uses(study, uses, rows[first_in_sentence][:limit])


def _query_for(study: StudyFolder, words: list[QueryWord]) -> Query:
    """Return the query that finds a phrase wherever its pattern counts it.

    A phrase of more than three words is sought as an AAN with further adjectives before it.
    """
    pattern = study.settings.patterns[kind_of(words)[-3:]]
    outer_slots = [f"outer{number}" for number in range(len(words) - 3)]
    outer_steps = tuple(Step(slot, frozenset(["adj"]), 1, 1) for slot in outer_slots)
    alternatives = tuple(outer_steps + steps for steps in pattern.rule.alternatives)
    slots = [*outer_slots, *pattern.slots]
    lemmas = {slot: word.lemma for slot, word in zip(slots, words, strict=True)}
    return Query(pattern.rule._replace(alternatives=alternatives), slot_lemmas=(lemmas,))
