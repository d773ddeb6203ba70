"""What a study knows of one AN or AAN, whether or not it was kept."""

from collections.abc import Mapping
from dataclasses import dataclass

from aanspark.analysis.measures import aan_cosines, delta_pmi, delta_pmi_free
from aanspark.api.lookup import Key, rows_with
from aanspark.api.parsing import Word, counted_word
from aanspark.composition import Model
from aanspark.io.arrays import among
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder

Measures = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Phrase:
    phrase: str
    count: int
    parts: dict[str, int]
    """The counts of its words, as `old/adj`, and of an AAN's two ANs."""
    filter: str | None
    """The first filter that it failed. None if it was kept, or if it never occurs."""
    filter_description: str | None
    """What that filter asks of a phrase."""
    reverse: str | None = None
    """An AAN with its adjectives swapped. This and what follows is None for an AN."""
    reverse_count: int | None = None
    order_class: str | None = None
    """`flexible` or `rigid`, for a kept AAN."""
    sentences: int | None = None
    """How many distinct sentences a kept AAN came from."""
    measures: Measures | None = None
    """By model, then by measure: all that the study's vectors and counts allow."""
    not_compared: str | None = None
    """Why a kept AAN is left out of the tests, if it is."""


def vocabulary_row(space: StoredSpace, lemmas: Key) -> dict | None:
    table = space.vocabulary
    for row in table.filter(among(table["item"], [" ".join(lemmas)])).to_pylist():
        if (row["first"], row["second"], row["noun"]) == (None, *lemmas)[-3:]:
            return row
    return None


def phrase_counts(study: StudyFolder, space: StoredSpace, phrases: list[Key]) -> list[int]:
    """The counts of some ANs, or of some AANs. The vocabulary spares most a search."""
    counts = {key: row["count"] for key in phrases if (row := vocabulary_row(space, key))}
    table = "an" if len(phrases[0]) == 2 else "aan"
    found = rows_with(study, table, set(phrases) - counts.keys())
    counts |= {key: row["count"] for key, row in found.items()}
    return [counts.get(key, 0) for key in phrases]


def describe_an(study: StudyFolder, space: StoredSpace, words: list[Word]) -> Phrase:
    parts, lemmas = _word_counts(study, space, words), tuple(word.lemma for word in words)
    [count], row = phrase_counts(study, space, [lemmas]), vocabulary_row(space, lemmas)
    failed = None
    if count and not (row and row["trained"]):
        failed = "count" if all(_is_phrase_word(study, space, w) for w in words) else "phrase_words"
    return Phrase(" ".join(lemmas), count, parts, failed, _description(study, "an", failed))


def describe_aan(
    study: StudyFolder, space: StoredSpace, models: Mapping[str, Model], words: list[Word]
) -> Phrase:
    parts = _word_counts(study, space, words)
    first, second, noun = triple = tuple(word.lemma for word in words)
    reverse, row = (second, first, noun), vocabulary_row(space, triple)
    axn, ayn = phrase_counts(study, space, [(first, noun), (second, noun)])
    parts |= {f"{first} {noun}": axn, f"{second} {noun}": ayn}
    count, reverse_count, failed = _aan_counts(study, space, triple, (ayn, axn))

    measures: Measures = {}
    if all(space.word(word.lemma, word.word_class or "") is not None for word in words):
        measures = aan_cosines(space, models, first, second, noun)
    counts = {"axn": axn, "ayn": ayn, "ax": parts[f"{first}/adj"], "ay": parts[f"{second}/adj"]}
    if axn and ayn:
        free = delta_pmi_free(**counts, aan=count, reverse=reverse_count)
        association = {"delta_pmi": float(delta_pmi(**counts)), "delta_pmi_free": float(free)}
        measures = {"corp": measures.pop("corp", {}) | association} | measures
    kept = rows_with(study, "kept_aans", {triple}) if row and study.has("analysis") else {}
    return Phrase(
        phrase=" ".join(triple),
        count=count,
        parts=parts,
        filter=failed,
        filter_description=_description(study, "aan", failed),
        reverse=" ".join(reverse),
        reverse_count=reverse_count,
        order_class=row["order_class"] if row else None,
        sentences=row["sentences"] if row else None,
        measures=measures,
        not_compared=kept[triple]["dropped"] if kept else None,
    )


def _aan_counts(
    study: StudyFolder, space: StoredSpace, triple: Key, inner_counts: tuple[int, int]
) -> tuple[int, int, str | None]:
    """Its count, its reverse's, and the filter that dropped it, from the smallest table that can
    tell. `inner_counts` are those of each order's inner AN, without which it cannot occur."""
    orders = [triple, (triple[1], triple[0], triple[2])]
    kept = {order: row for order in orders if (row := vocabulary_row(space, order))}
    possible = {order for order, inner in zip(orders, inner_counts, strict=True) if inner}
    words = map(Word, triple, ("adj", "adj", "noun"))
    if kept:  # A flexible AAN's reverse is kept too, and a rigid one's never occurs.
        rows = kept
    elif all(_is_phrase_word(study, space, word) for word in words):
        rows = rows_with(study, "dropped", possible)
    else:
        found = rows_with(study, "aan", possible)
        rows = {order: row | {"filter": "phrase_words"} for order, row in found.items()}
    own, reverse = (rows.get(order, {}) for order in orders)
    return own.get("count", 0), reverse.get("count", 0), own.get("filter")


def _word_counts(study: StudyFolder, space: StoredSpace, words: list[Word]) -> dict[str, int]:
    return {f"{w.lemma}/{w.word_class}": counted_word(study, space, w)[1] for w in words}


def _is_phrase_word(study: StudyFolder, space: StoredSpace, word: Word) -> bool:
    settings, table = study.settings.vocabulary, space.vocabulary
    leading, excluded = {
        "adj": (settings.phrase_adjectives, settings.excluded_adjectives),
        "noun": (settings.phrase_nouns, settings.excluded_nouns),
    }[word.word_class or ""]
    core = table.filter(among(table["role"], ["core"]))
    core = core.filter(among(core["kind"], [word.word_class or ""]))
    order = [(study.settings.counting.evidence, "descending"), ("item", "ascending")]
    lemmas = core.sort_by(order)["item"][:leading]
    return word.lemma not in excluded and word.lemma in lemmas.to_pylist()


def _description(study: StudyFolder, kind: str, name: str | None) -> str | None:
    filters = {(row["kind"], row["filter"]): row for row in study.table("filters").to_pylist()}
    return filters[kind, name]["description"] if name else None
