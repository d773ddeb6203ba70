"""What a study knows of one phrase, whether or not it was kept."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from aanspark.analysis.measures import delta_pmi, delta_pmi_free
from aanspark.api.lookup import Key, rows_with
from aanspark.api.parsing import Word, WordList
from aanspark.api.recorded import Recorded, distinct, recorded
from aanspark.api.shares import Share, stored_share
from aanspark.errors import InputError
from aanspark.io.arrays import among, flags, taken

Measures = dict[str, dict[str, float]]
Cosines = Callable[[str, str, str], Measures]
"""Of an AAN, as far as the study's vectors allow."""


@dataclass(frozen=True)
class Phrase:
    phrase: str
    count: int
    parts: dict[str, int]
    """The counts of its words, as `old/adj`, and of an AAN's two ANs."""
    filter: str | None = None
    """The first filter that it failed. None if it was kept, or if it was not judged."""
    filter_description: str | None = None
    """What that filter asks of a phrase."""
    reverse: str | None = None
    """With its two modifiers swapped. None for an AN, as are the other order's figures."""
    reverse_count: int | None = None
    order_class: str | None = None
    """`flexible` or `rigid`, for a kept AAN."""
    sentences: int | None = None
    """How many distinct sentences hold it."""
    measures: Measures | None = None
    """For an AAN, by model, then by measure: all that the study's vectors and counts allow."""
    not_compared: str | None = None
    """Why a kept AAN is left out of the tests, if it is."""
    documents: int | None = None
    """How many documents hold it. None in a study of format 1."""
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
    """Of this order of two adjectives before this noun, if the study has either order."""
    pair_share: Share | None = None
    """The same before any noun."""


def describe(known: WordList, words: list[Word], cosines: Cosines) -> Phrase:
    found, lemmas = _counted(known, words, cosines), [word.lemma for word in words]
    if (
        len(words) < 3
        or found.pattern not in (None, "aan")
        or {*(found.kinds or ())} - {"adjective"}
    ):
        return found
    first, second, *_, noun = lemmas
    if found.reverse != " ".join([second, first, *lemmas[2:]]):
        return found
    own = stored_share(known.study, first, second, noun)
    return replace(found, share=own, pair_share=stored_share(known.study, first, second))


def _counted(known: WordList, words: list[Word], cosines: Cosines) -> Phrase:
    if len(words) < 2:
        raise InputError("Give modifiers and a noun, such as: big old house")
    lemmas = tuple(word.lemma for word in words)
    record = recorded(known.study, lemmas)
    if len(words) == 2:
        if not record or known.phrase_rows([lemmas]):
            return _describe_an(known, words)
    elif len(words) == 3 and all(map(known.counts, words)):
        found = _describe_aan(known, words, cosines)
        if not record:
            return found
        if record.pattern == "aan" and (found.count or found.reverse_count):
            return replace(found, **_wide_figures(record))
        return replace(_describe_record(record, lemmas), parts=found.parts, measures=found.measures)
    if record:
        return _describe_record(record, lemmas)
    check_unrecorded(known, words)
    reverse = " ".join([lemmas[1], lemmas[0], *lemmas[2:]])
    nothing: dict = _sums(known, None) | {"reverse_count": 0, "reverse_documents": 0}
    return Phrase(" ".join(lemmas), parts={}, reverse=reverse, strict=False, **nothing)


def check_unrecorded(known: WordList, words: list[Word]) -> None:
    """Raise unless the lack of a record means that the corpus lacks the phrase."""
    study, kinds = known.study, [known.kinds(word.lemma) for word in words]
    for word, own in zip(words, kinds, strict=True):
        if not own or (word is words[-1] and own.isdisjoint(["noun", "propn"])):
            known.counted(word)
    if not study.has_table("occurrences"):
        raise InputError(
            f"{study.root} was made by an earlier aanspark, which counted only ANs and AANs. "
            f"This phrase needs the table occurrences; {study.how_to_rerun()}."
        )
    is_run = all(own & {"adj", "participle", "noun", "propn"} for own in kinds)
    if not (is_run and (kinds[0] | kinds[1]) & {"adj", "participle"}):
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
        sentences=distinct(taken(own, np.flatnonzero(~flags(own["repeat"]))), "sentence"),
        documents=distinct(own, "document"),
        reverse_documents=distinct(other, "document"),
        pattern=record.pattern,
        strict=bool(flags(own["strict"]).all() and flags(other["strict"]).all()),
        **_wide_figures(record),
    )


def _sums(known: WordList, row: dict | None) -> dict:
    none = 0 if known.study.has_table("documents") else None
    row = row or {"count": 0, "sentences": none, "documents": none}
    return {name: row.get(name) for name in ("count", "sentences", "documents")}


def _describe_an(known: WordList, words: list[Word]) -> Phrase:
    parts, lemmas = _word_counts(known, words), tuple(word.lemma for word in words)
    row, failed = known.phrase_rows([lemmas]).get(lemmas), None
    if row and not row.get("trained") and known.study.has("cooccurrence"):
        failed = "count" if all(_is_phrase_word(known, word) for word in words) else "phrase_words"
    fate = _fate(known, "an", failed)
    return Phrase(" ".join(lemmas), parts=parts, pattern="an", **_sums(known, row), **fate)


def _describe_aan(known: WordList, words: list[Word], cosines: Cosines) -> Phrase:
    parts, study = _word_counts(known, words), known.study
    first, second, noun = triple = tuple(word.lemma for word in words)
    reverse, ans = (second, first, noun), known.phrase_rows([(first, noun), (second, noun)])
    axn, ayn = (_sums(known, ans.get((adjective, noun)))["count"] for adjective in (first, second))
    parts |= {f"{first} {noun}": axn, f"{second} {noun}": ayn}
    rows = _aan_rows(known, words, [order for order in (triple, reverse) if order[1:] in ans])
    row = rows.get(triple, {})
    own, other = _sums(known, row), _sums(known, rows.get(reverse))

    measures = cosines(first, second, noun) if all(map(known.vocabulary_rows, words)) else {}
    counts = {"axn": axn, "ayn": ayn, "ax": parts[f"{first}/adj"], "ay": parts[f"{second}/adj"]}
    if axn and ayn:
        free = delta_pmi_free(**counts, aan=own["count"], reverse=other["count"])
        association = {"delta_pmi": float(delta_pmi(**counts)), "delta_pmi_free": float(free)}
        measures = {"corp": measures.pop("corp", {}) | association} | measures
    is_analysed = row.get("order_class") and study.has("analysis")
    return Phrase(
        phrase=" ".join(triple),
        parts=parts,
        reverse=" ".join(reverse),
        reverse_count=other["count"],
        reverse_documents=other["documents"],
        order_class=row.get("order_class"),
        measures=measures,
        not_compared=rows_with(study, "kept_aans", {triple})[triple]["dropped"]
        if is_analysed
        else None,
        pattern="aan",
        **own,
        **_fate(known, "aan", row.get("filter")),
    )


def _aan_rows(known: WordList, words: list[Word], orders: list[Key]) -> dict[Key, dict]:
    """With the filter that dropped each, from the smallest table that can tell."""
    # A flexible AAN's reverse is kept too, and a rigid one's never occurs.
    if kept := {order: row for order in orders if (row := known.vocabulary_row(order))}:
        return kept
    if not known.study.has("cooccurrence"):
        return rows_with(known.study, "aan", orders)
    if all(_is_phrase_word(known, word) for word in words):
        return rows_with(known.study, "dropped", orders)
    found = rows_with(known.study, "aan", orders)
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
