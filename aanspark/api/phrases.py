"""Gather what a study knows of one phrase, for `Study.phrase`.

A study counts phrases in two places. The table of a pattern, such as `aan`, counts its *strict*
uses: plain adjectives with a noun. The table `occurrences` also has wider uses, such as those in
which a word is tagged as a participle or a noun. Its rows for a phrase and its reverse are that
phrase's *record*. So a phrase falls under one of four cases, among which `_with_counts` chooses:

1. An adjective with a noun (*old house*) is counted by the table `an` or `na`.
2. Two adjectives with a noun (*big old house*) are counted by `aan`, `ana` or `naa`. But if that
   table lacks an order that the record has, the counts are the record's.
3. Any other phrase that has a record (*big and old house*) is counted from the record.
4. Any other phrase has the count 0, provided that the study would have recorded it.

Two modifiers with no noun (*big old*) are a pair, which `describe_modifiers` counts like case 3.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from aanspark.api.phrase_details import (
    Arrangement,
    Bracketing,
    Share,
    arrangements,
    stored_bracketing,
    stored_share,
)
from aanspark.base.arrays import among, flags, taken
from aanspark.base.errors import InputError
from aanspark.replication.measures import delta_pmi, delta_pmi_free
from aanspark.settings.shapes import PHRASE_KINDS, STACKS, written
from aanspark.study.folder import StudyFolder
from aanspark.study.query.pairs import Pair
from aanspark.study.query.phrases import Recorded, count_distinct, recorded
from aanspark.study.query.typed import Key, QueryWord, as_tabled, kind_of
from aanspark.study.query.words import WordList

Measures = dict[str, dict[str, float]]
"""The paper's measures of one phrase, by model and then by the measure's name."""
Cosines = Callable[[str, str, str], Measures]
"""A function from `first`, `second` and `noun` to the cosines that the study's vectors allow."""

_NOUNS_LISTED = 10


@dataclass(frozen=True)
class Phrase:
    """What a study knows of a phrase. A field is None where it does not apply."""

    phrase: str
    """The phrase's lemmas, in written order."""
    count: int
    parts: dict[str, int]
    """The count of each word, keyed like `old/adj`, and of each of two adjectives with the noun."""
    filter: str | None = None
    """The first filter that the phrase failed. It is None if it was kept, or was not judged."""
    filter_description: str | None = None
    """What that filter asks of a phrase."""
    reverse: str | None = None
    """The phrase with its two modifiers swapped. An AN or NA has no reverse, nor its figures."""
    reverse_count: int | None = None
    order_class: str | None = None
    """`flexible` or `rigid`, for a kept AAN or NAA."""
    sentences: int | None = None
    """How many distinct sentences hold the phrase."""
    measures: Measures | None = None
    """For two adjectives on one side of a noun, all the measures that the study can give."""
    not_compared: str | None = None
    """Why a kept AAN is left out of the tests, if it is."""
    documents: int | None = None
    """How many documents hold the phrase. It is None if the study has no table `documents`."""
    reverse_documents: int | None = None
    pattern: str | None = None
    """The name of the pattern that the phrase fits, such as `aan` or `coordinated`."""
    strict: bool = True
    """Whether the counts are those of the pattern's table. If not, they are of `occurrences`."""
    kinds: list[str] | None = None
    """The commonest kind of each modifier, such as `participle`, if either order occurs."""
    uses: int | None = None
    """The phrase's rows in `occurrences`: `count`, and any in which a word is tagged otherwise."""
    reverse_uses: int | None = None
    share: Share | None = None
    """The share of this order of two adjectives with this noun, if either order occurs."""
    pair_share: Share | None = None
    """The share of this order of the two adjectives with any noun."""
    arrangements: list[Arrangement] = field(default_factory=list)
    """The same words with the noun elsewhere, in a language that has such patterns."""
    bracketing: Bracketing | None = None
    """Which adjective of an ANA is the inner one, if it occurs and `ordering` has finished."""
    nouns: dict[str, int] | None = None
    """For two modifiers with no noun, their commonest nouns in this order, with their counts."""
    reverse_nouns: dict[str, int] | None = None


def describe(word_list: WordList, words: list[QueryWord], cosines: Cosines) -> Phrase:
    """Return all that the study knows of the phrase that has these words, in written order."""
    if len(words) < 2:
        raise InputError("Give modifiers and a noun, such as: big old house")
    study, kind = word_list.study, kind_of(words)
    lemmas = tuple(word.lemma for word in words)
    record = recorded(study, lemmas, kind)
    phrase = _with_counts(word_list, words, record, cosines)
    if phrase.pattern == kind:
        phrase = replace(phrase, arrangements=arrangements(word_list, words))
    if phrase.pattern == kind == "ana" and phrase.count:
        phrase = replace(phrase, bracketing=stored_bracketing(study, *lemmas))

    # Shares are stored only for two adjectives.
    if len(words) < 3 or any(name != "adjective" for name in phrase.kinds or ()):
        return phrase
    # A longer phrase that has no record goes by its first two adjectives and the noun's position.
    first, second, *_, noun = as_tabled(words)  # This puts the noun last.
    if record:
        (first, second), noun = record.modifiers, record.noun or ""
    pattern = phrase.pattern or {0: "naa", 1: "ana"}.get(kind.index("n"), "aan")
    if pattern not in study.settings.modelled_patterns:
        return phrase
    return replace(
        phrase,
        share=stored_share(study, pattern, first, second, noun),
        pair_share=stored_share(study, pattern, first, second),
    )


def describe_modifiers(study: StudyFolder, pair: Pair) -> Phrase:
    """Return all that the study knows of two modifiers, with whatever noun they stand."""
    assert pair.uses is not None and pair.reverse_uses is not None  # noqa: PT018
    lemmas = pair.first, pair.second
    record = Recorded(pair.pattern, pair.uses, lemmas[::-1], pair.reverse_uses)
    return replace(
        _describe_record(record, lemmas),
        strict=False,
        pair_share=stored_share(study, pair.pattern, *lemmas),
        nouns=_commonest_nouns(pair.uses),
        reverse_nouns=_commonest_nouns(pair.reverse_uses),
    )


def _commonest_nouns(uses: pa.Table) -> dict[str, int]:
    return dict(Counter(sorted(uses["noun"].drop_null().to_pylist())).most_common(_NOUNS_LISTED))


def _with_counts(
    word_list: WordList, words: list[QueryWord], record: Recorded | None, cosines: Cosines
) -> Phrase:
    """Return the phrase with its counts, by whichever of the module's four cases applies."""
    lemmas, kind = tuple(word.lemma for word in words), kind_of(words)
    if len(words) == 2:
        # Two words have a record only if the study records a pattern of two slots.
        if not record or word_list.phrase_rows(kind, [as_tabled(words)]):
            return _describe_pair(word_list, words)
    elif kind in PHRASE_KINDS and kind in word_list.patterns and all(map(word_list.counts, words)):
        triple = _describe_triple(word_list, words, cosines)
        return _merge_record(triple, record, lemmas) if record else triple
    if record:
        return _describe_record(record, lemmas)
    return _describe_absent(word_list, words)


def _describe_pair(word_list: WordList, words: list[QueryWord]) -> Phrase:
    """Case 1: describe an AN or NA, and say which filter keeps it from training the models."""
    study, kind, key = word_list.study, kind_of(words), as_tabled(words)
    parts = _word_counts(word_list, words)
    row = word_list.phrase_rows(kind, [key]).get(key)
    is_judged = kind == study.settings.stack.pair and study.has("cooccurrence")
    failed = None
    if row and not row.get("trained") and is_judged:
        has_phrase_words = all(_is_phrase_word(word_list, word) for word in words)
        failed = "count" if has_phrase_words else "phrase_words"
    return Phrase(
        " ".join(written(kind, *key)),
        parts=parts,
        pattern=kind,
        **_count_fields(word_list, row),
        **_filter_fields(word_list, kind, failed),
    )


def _describe_triple(word_list: WordList, words: list[QueryWord], cosines: Cosines) -> Phrase:
    """Case 2: describe an AAN, ANA or NAA by its strict uses."""
    study, kind = word_list.study, kind_of(words)
    first, second, noun = triple = as_tabled(words)
    reverse = second, first, noun
    stack = STACKS.get(kind)  # This is None for an ANA, whose adjectives are on different sides.

    parts = _word_counts(word_list, words)
    pair_kinds = (stack.pair, stack.pair) if stack else ("an", "na")
    pair_counts = []
    for adjective, pair_kind in zip((first, second), pair_kinds, strict=True):
        pair = adjective, noun
        pair_row = word_list.phrase_rows(pair_kind, [pair]).get(pair)
        pair_counts.append(pair_row["count"] if pair_row else 0)
        parts[" ".join(written(pair_kind, *pair))] = pair_counts[-1]

    # A stack holds one of its two pairs. If neither occurs, the search for it can be saved.
    can_occur = not stack or any(pair_counts)
    rows = _triple_rows(word_list, words, [triple, reverse]) if can_occur else {}
    row = rows.get(triple, {})
    counts = _count_fields(word_list, row)
    reverse_counts = _count_fields(word_list, rows.get(reverse))

    has_vectors = stack == study.settings.stack and all(map(word_list.vocabulary_rows, words))
    measures = cosines(first, second, noun) if has_vectors else {}
    if stack and all(pair_counts):
        # In the paper's names, Ax is the outer adjective and Ay the inner one. `delta_pmi` is
        # Ax's PMI with the noun minus Ay's, and `delta_pmi_free` leaves out the phrase's own uses.
        (axn, ayn), (ax, ay) = stack.turned(*pair_counts), stack.turned(first, second)
        totals = {"axn": axn, "ayn": ayn, "ax": parts[f"{ax}/adj"], "ay": parts[f"{ay}/adj"]}
        free = delta_pmi_free(**totals, aan=counts["count"], reverse=reverse_counts["count"])
        association = {"delta_pmi": float(delta_pmi(**totals)), "delta_pmi_free": float(free)}
        measures = {"corp": measures.pop("corp", {}) | association} | measures

    not_compared = None
    if row.get("order_class") and study.has("analysis"):
        not_compared = study.rows_with("kept_aans", {triple})[triple]["dropped"]
    return Phrase(
        phrase=" ".join(written(kind, *triple)),
        parts=parts,
        reverse=" ".join(written(kind, *reverse)),
        reverse_count=reverse_counts["count"],
        reverse_documents=reverse_counts["documents"],
        order_class=row.get("order_class"),
        measures=measures if stack else None,
        not_compared=not_compared,
        pattern=kind,
        **counts,
        **_filter_fields(word_list, kind, row.get("filter")),
    )


def _merge_record(triple: Phrase, record: Recorded, lemmas: Key) -> Phrase:
    """Add its record to a phrase of case 2, and use the record's counts where the table misleads.

    A count of 0 in the table would say that an order is absent, when it is only tagged otherwise.
    """
    hides_phrase = len(record.uses) and not triple.count
    # A kept phrase keeps the counts that its order class rests on.
    hides_reverse = len(record.reverse_uses) and not triple.reverse_count and not triple.order_class
    if record.pattern == triple.pattern and not (hides_phrase or hides_reverse):
        return replace(triple, **_record_fields(record))
    return replace(
        _describe_record(record, lemmas),
        parts=triple.parts,
        measures=triple.measures,
        filter=triple.filter,
        filter_description=triple.filter_description,
    )


def _describe_record(record: Recorded, lemmas: Key) -> Phrase:
    """Case 3: describe a phrase by its rows in `occurrences`."""
    uses, reverse_uses = record.uses, record.reverse_uses
    # `sentences` means distinct sentences, so it alone leaves out repeats.
    unrepeated = taken(uses, np.flatnonzero(~flags(uses["repeat"])))
    return Phrase(
        " ".join(lemmas),
        count=len(uses),
        parts={},
        reverse=" ".join(record.reverse),
        reverse_count=len(reverse_uses),
        sentences=count_distinct(unrepeated, "sentence"),
        documents=count_distinct(uses, "document"),
        reverse_documents=count_distinct(reverse_uses, "document"),
        pattern=record.pattern,
        strict=bool(flags(uses["strict"]).all() and flags(reverse_uses["strict"]).all()),
        **_record_fields(record),
    )


def _describe_absent(word_list: WordList, words: list[QueryWord]) -> Phrase:
    """Case 4: describe a phrase that the corpus lacks. Its reverse swaps its first modifiers."""
    check_unrecorded(word_list, words)
    lemmas = [word.lemma for word in words]
    one, other = [place for place, word in enumerate(words) if word.word_class != "noun"][:2]
    reverse = lemmas.copy()
    reverse[one], reverse[other] = lemmas[other], lemmas[one]
    return Phrase(
        " ".join(lemmas),
        parts={},
        reverse=" ".join(reverse),
        reverse_count=0,
        reverse_documents=0,
        strict=False,
        **_count_fields(word_list, None),
    )


def check_unrecorded(word_list: WordList, words: list[QueryWord]) -> None:
    """Raise an `InputError` unless a phrase's lack of a record shows that the corpus lacks it.

    That is so only if the study would have recorded it: every word can be a modifier or a noun,
    and one of the first two modifiers can be an adjective or a participle.
    """
    study = word_list.study
    kinds_of_words = [word_list.kinds(word.lemma) for word in words]
    modifiers = []
    for word, kinds in zip(words, kinds_of_words, strict=True):
        if not kinds or (word.word_class == "noun" and kinds.isdisjoint(["noun", "propn"])):
            word_list.counted(word)  # This refuses a word that the corpus lacks.
        if word.word_class != "noun":
            modifiers.append(kinds)
    study.require("occurrences")
    all_fit = all(kinds & {"adj", "participle", "noun", "propn"} for kinds in kinds_of_words)
    if not (all_fit and (modifiers[0] | modifiers[1]) & {"adj", "participle"}):
        patterns = [name for name, p in study.settings.counted_patterns.items() if p.recorded]
        raise InputError(
            f"The study has no record of {' '.join(word.lemma for word in words)!r}: the corpus "
            f"lacks it, or it fits none of the patterns {', '.join(patterns)}. To count others, "
            "run it again with a setting such as --set patterns.binomial.enabled=true."
        )


def _triple_rows(word_list: WordList, words: list[QueryWord], orders: list[Key]) -> dict[Key, dict]:
    """Return the row of each order that occurs, with the `filter` that dropped it, if one did.

    The rows come from the smallest table that can tell: `vocabulary`, `dropped` or the pattern's.
    """
    study, kind = word_list.study, kind_of(words)
    if kind != study.settings.stack.name or not study.has("cooccurrence"):
        return word_list.phrase_rows(kind, orders)
    # If one order is kept, the vocabulary tells of both: a flexible AAN's reverse is kept too, and
    # a rigid one's never occurs.
    rows = {order: word_list.vocabulary_row(kind, order) for order in orders}
    if kept := {order: row for order, row in rows.items() if row and row["order_class"]}:
        return kept
    if all(_is_phrase_word(word_list, word) for word in words):
        return study.rows_with("dropped", orders)
    counted = study.rows_with(kind, orders)
    return {order: row | {"filter": "phrase_words"} for order, row in counted.items()}


def _is_phrase_word(word_list: WordList, word: QueryWord) -> bool:
    """Return whether a word is among the commonest ones, of which alone phrases are kept."""
    settings, vocabulary = word_list.study.settings, word_list.vocabulary
    how_many, excluded = {
        "adj": (settings.vocabulary.phrase_adjectives, settings.vocabulary.excluded_adjectives),
        "noun": (settings.vocabulary.phrase_nouns, settings.vocabulary.excluded_nouns),
    }[word.word_class or ""]
    core = vocabulary.filter(among(vocabulary["role"], ["core"]))
    core = core.filter(among(core["kind"], [word.word_class or ""]))
    order = [(settings.counting.evidence, "descending"), ("item", "ascending")]
    commonest = core.sort_by(order)["item"][:how_many]
    return word.lemma not in excluded and word.lemma in commonest.to_pylist()


def _word_counts(word_list: WordList, words: list[QueryWord]) -> dict[str, int]:
    return {f"{word.lemma}/{word.word_class}": word_list.counted(word)[1] for word in words}


def _count_fields(word_list: WordList, row: dict | None) -> dict:
    """Return a `Phrase`'s three counts from a table's row, or those of a phrase with no row."""
    if not row:
        zero = 0 if word_list.study.has_table("documents") else None
        return {"count": 0, "sentences": zero, "documents": zero}
    return {name: row.get(name) for name in ("count", "sentences", "documents")}


def _record_fields(record: Recorded) -> dict:
    """Return the fields of a `Phrase` that only its record can give."""
    uses, reverse_uses = len(record.uses), len(record.reverse_uses)
    kinds = record.kinds if uses or reverse_uses else None
    return {"uses": uses, "reverse_uses": reverse_uses, "kinds": kinds}


def _filter_fields(word_list: WordList, kind: str, failed: str | None) -> dict:
    """Return the fields of a `Phrase` that tell which filter it failed."""
    if not failed:
        return {}
    filters = {(r["kind"], r["filter"]): r for r in word_list.study.table("filters").to_pylist()}
    return {"filter": failed, "filter_description": filters[kind, failed]["description"]}
