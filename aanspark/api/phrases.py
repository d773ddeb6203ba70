"""What a study knows of one phrase, whether or not it was kept."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from aanspark.api.arrangements import Arrangement, arrangements
from aanspark.api.bracketing import Bracketing, stored_bracketing
from aanspark.api.shares import Share, stored_share
from aanspark.base.arrays import among, flags, taken
from aanspark.base.errors import InputError
from aanspark.replication.measures import delta_pmi, delta_pmi_free
from aanspark.settings.shapes import PHRASE_KINDS, STACKS, written
from aanspark.study.query.phrases import Recorded, count_distinct, recorded
from aanspark.study.query.typed import Key, Word, as_tabled, kind_of
from aanspark.study.query.words import WordList

Measures = dict[str, dict[str, float]]
Cosines = Callable[[str, str, str], Measures]
"""Of a phrase of the study's stack, as far as the study's vectors allow."""


@dataclass(frozen=True)
class Phrase:
    phrase: str
    count: int
    parts: dict[str, int]
    """The counts of its words, as `old/adj`, and of each of two adjectives with the noun."""
    filter: str | None = None
    """The first filter that it failed. None if it was kept, or if it was not judged."""
    filter_description: str | None = None
    """What that filter asks of a phrase."""
    reverse: str | None = None
    """With its two modifiers swapped. None for an AN or NA, as are the other order's figures."""
    reverse_count: int | None = None
    order_class: str | None = None
    """`flexible` or `rigid`, for a kept AAN or NAA."""
    sentences: int | None = None
    """How many distinct sentences hold it."""
    measures: Measures | None = None
    """For a stack, by model, then by measure: all that the study's vectors and counts allow."""
    not_compared: str | None = None
    """Why a kept AAN is left out of the tests, if it is."""
    documents: int | None = None
    """How many documents hold it. None if the study has no table `documents`."""
    reverse_documents: int | None = None
    pattern: str | None = None
    strict: bool = True
    """Whether the counts are those of the pattern's table. If not, they are of `occurrences`."""
    kinds: list[str] | None = None
    """What its two modifiers mostly are, if it occurs in either order."""
    uses: int | None = None
    """Its rows in `occurrences`: `count`, and any in which a word is tagged otherwise."""
    reverse_uses: int | None = None
    share: Share | None = None
    """Of this order of two adjectives with this noun, if the study has either order."""
    pair_share: Share | None = None
    """The same with any noun."""
    arrangements: list[Arrangement] = field(default_factory=list)
    """The same words with the noun elsewhere, in a language that has such patterns."""
    bracketing: Bracketing | None = None
    """For an ANA that the corpus has, once the stage `ordering` has finished."""


def describe(known: WordList, words: list[Word], cosines: Cosines) -> Phrase:
    if len(words) < 2:
        raise InputError("Give modifiers and a noun, such as: big old house")
    study, kind = known.study, kind_of(words)
    record = recorded(study, tuple(word.lemma for word in words), kind)
    found = _counted(known, words, record, cosines)
    if found.pattern == kind:
        found = replace(found, arrangements=arrangements(known, words))
    if found.pattern == kind == "ana" and found.count:
        found = replace(found, bracketing=stored_bracketing(study, *(w.lemma for w in words)))
    if {*(found.kinds or ())} - {"adjective"} or len(words) < 3:
        return found
    first, second, *_, noun = as_tabled(words)
    if record:
        (first, second), noun = record.modifiers, record.noun or ""
    # A longer phrase that is not on record is reversed by its first two adjectives.
    pattern = found.pattern or {0: "naa", 1: "ana"}.get(kind.index("n"), "aan")
    if pattern not in study.settings.modelled_patterns:
        return found
    own, pair = (stored_share(study, pattern, first, second, word) for word in (noun, None))
    return replace(found, share=own, pair_share=pair)


def _counted(
    known: WordList, words: list[Word], record: Recorded | None, cosines: Cosines
) -> Phrase:
    lemmas, kind = tuple(word.lemma for word in words), kind_of(words)
    if len(words) == 2:
        if not record or known.phrase_rows(kind, [as_tabled(words)]):
            return _describe_pair(known, words)
    elif kind in PHRASE_KINDS and kind in known.patterns and all(map(known.counts, words)):
        found = _describe_triple(known, words, cosines)
        if not record:
            return found
        # The table's count of 0 would say that an order is absent when it is only tagged otherwise.
        hides_an_order = (len(record.uses) and not found.count) or (
            len(record.reverse_uses) and not found.reverse_count and not found.order_class
        )
        if record.pattern == kind and not hides_an_order:
            return replace(found, **_wide_figures(record))
        judged: dict = {"filter": found.filter, "filter_description": found.filter_description}
        wide = _describe_record(record, lemmas)
        return replace(wide, parts=found.parts, measures=found.measures, **judged)
    if record:
        return _describe_record(record, lemmas)
    check_unrecorded(known, words)
    reverse, (one, other, *_) = list(lemmas), (at for at, own in enumerate(kind) if own == "a")
    reverse[one], reverse[other] = lemmas[other], lemmas[one]
    nothing: dict = _sums(known, None) | {"reverse_count": 0, "reverse_documents": 0}
    return Phrase(" ".join(lemmas), parts={}, reverse=" ".join(reverse), strict=False, **nothing)


def check_unrecorded(known: WordList, words: list[Word]) -> None:
    """Raise unless the lack of a record means that the corpus lacks the phrase."""
    study, kinds = known.study, [known.kinds(word.lemma) for word in words]
    for word, own in zip(words, kinds, strict=True):
        if not own or (word.word_class == "noun" and own.isdisjoint(["noun", "propn"])):
            known.counted(word)
    study.require("occurrences")
    is_run = all(own & {"adj", "participle", "noun", "propn"} for own in kinds)
    modifiers = [own for word, own in zip(words, kinds, strict=True) if word.word_class != "noun"]
    if not (is_run and (modifiers[0] | modifiers[1]) & {"adj", "participle"}):
        patterns = [name for name, p in study.settings.counted_patterns.items() if p.recorded]
        raise InputError(
            f"The study has no record of {' '.join(word.lemma for word in words)!r}: the corpus "
            f"lacks it, or it fits none of the patterns {', '.join(patterns)}. To count others, "
            "run it again with a setting such as --set patterns.binomial.enabled=true."
        )


def _wide_figures(record: Recorded) -> dict:
    uses = {"uses": len(record.uses), "reverse_uses": len(record.reverse_uses)}
    return uses | {"kinds": record.kinds}


def _describe_record(record: Recorded, lemmas: Key) -> Phrase:
    own, other = record.uses, record.reverse_uses
    return Phrase(
        " ".join(lemmas),
        len(own),
        {},
        reverse=" ".join(record.reverse),
        reverse_count=len(other),
        sentences=count_distinct(taken(own, np.flatnonzero(~flags(own["repeat"]))), "sentence"),
        documents=count_distinct(own, "document"),
        reverse_documents=count_distinct(other, "document"),
        pattern=record.pattern,
        strict=bool(flags(own["strict"]).all() and flags(other["strict"]).all()),
        **_wide_figures(record),
    )


def _sums(known: WordList, row: dict | None) -> dict:
    none = 0 if known.study.has_table("documents") else None
    row = row or {"count": 0, "sentences": none, "documents": none}
    return {name: row.get(name) for name in ("count", "sentences", "documents")}


def _describe_pair(known: WordList, words: list[Word]) -> Phrase:
    parts, kind, lemmas = _word_counts(known, words), kind_of(words), as_tabled(words)
    row, failed = known.phrase_rows(kind, [lemmas]).get(lemmas), None
    is_judged = kind == known.study.settings.stack.pair and known.study.has("cooccurrence")
    if row and not row.get("trained") and is_judged:
        failed = "count" if all(_is_phrase_word(known, word) for word in words) else "phrase_words"
    text, fate = " ".join(written(kind, *lemmas)), _fate(known, kind, failed)
    return Phrase(text, parts=parts, pattern=kind, **_sums(known, row), **fate)


def _describe_triple(known: WordList, words: list[Word], cosines: Cosines) -> Phrase:
    parts, study, kind = _word_counts(known, words), known.study, kind_of(words)
    first, second, noun = triple = as_tabled(words)
    reverse, stack, pairs = (second, first, noun), STACKS.get(kind), []
    for adjective, side in ((first, "an"), (second, "na")):
        pair, lemmas = stack.pair if stack else side, (adjective, noun)
        pairs.append(_sums(known, known.phrase_rows(pair, [lemmas]).get(lemmas))["count"])
        parts[" ".join(written(pair, *lemmas))] = pairs[-1]
    rows = _triple_rows(known, words, [triple, reverse] * (not stack or any(pairs)))
    row = rows.get(triple, {})
    own, other = _sums(known, row), _sums(known, rows.get(reverse))

    has_vectors = stack == study.settings.stack and all(map(known.vocabulary_rows, words))
    measures = cosines(first, second, noun) if has_vectors else {}
    if stack and all(pairs):
        (axn, ayn), (ax, ay) = stack.turned(*pairs), stack.turned(first, second)
        counts = {"axn": axn, "ayn": ayn, "ax": parts[f"{ax}/adj"], "ay": parts[f"{ay}/adj"]}
        free = delta_pmi_free(**counts, aan=own["count"], reverse=other["count"])
        association = {"delta_pmi": float(delta_pmi(**counts)), "delta_pmi_free": float(free)}
        measures = {"corp": measures.pop("corp", {}) | association} | measures
    is_analysed = row.get("order_class") and study.has("analysis")
    return Phrase(
        phrase=" ".join(written(kind, *triple)),
        parts=parts,
        reverse=" ".join(written(kind, *reverse)),
        reverse_count=other["count"],
        reverse_documents=other["documents"],
        order_class=row.get("order_class"),
        measures=measures if stack else None,
        not_compared=study.rows_with("kept_aans", {triple})[triple]["dropped"]
        if is_analysed
        else None,
        pattern=kind,
        **own,
        **_fate(known, kind, row.get("filter")),
    )


def _triple_rows(known: WordList, words: list[Word], orders: list[Key]) -> dict[Key, dict]:
    """With the filter that dropped each, from the smallest table that can tell."""
    study, kind = known.study, kind_of(words)
    if kind != study.settings.stack.name or not study.has("cooccurrence"):
        return known.phrase_rows(kind, orders)
    # A flexible AAN's reverse is kept too, and a rigid one's never occurs.
    rows = {order: known.vocabulary_row(kind, order) for order in orders}
    if kept := {order: row for order, row in rows.items() if row and row["order_class"]}:
        return kept
    if all(_is_phrase_word(known, word) for word in words):
        return study.rows_with("dropped", orders)
    found = study.rows_with(kind, orders)
    return {order: row | {"filter": "phrase_words"} for order, row in found.items()}


def _word_counts(known: WordList, words: list[Word]) -> dict[str, int]:
    return {f"{word.lemma}/{word.word_class}": known.counted(word)[1] for word in words}


def _is_phrase_word(known: WordList, word: Word) -> bool:
    settings, table = known.study.settings, known.vocabulary
    leading, excluded = {
        "adj": (settings.vocabulary.phrase_adjectives, settings.vocabulary.excluded_adjectives),
        "noun": (settings.vocabulary.phrase_nouns, settings.vocabulary.excluded_nouns),
    }[word.word_class or ""]
    core = table.filter(among(table["role"], ["core"]))
    core = core.filter(among(core["kind"], [word.word_class or ""]))
    order = [(settings.counting.evidence, "descending"), ("item", "ascending")]
    lemmas = core.sort_by(order)["item"][:leading]
    return word.lemma not in excluded and word.lemma in lemmas.to_pylist()


def _fate(known: WordList, kind: str, failed: str | None) -> dict:
    if not failed:
        return {}
    filters = {(r["kind"], r["filter"]): r for r in known.study.table("filters").to_pylist()}
    return {"filter": failed, "filter_description": filters[kind, failed]["description"]}
