"""From what a user types to a study's words, with suggestions where there is no such word."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

from aanspark.api.lookup import rows_with
from aanspark.errors import InputError
from aanspark.io.arrays import among
from aanspark.language.normalising import normalise
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import TYPES, read_file, shard_file

Text = str | Sequence[str]
"""Lemmas separated by spaces, or a list of lemmas if one of them holds a space."""

CLASSES = {"noun": "a noun", "adj": "an adjective", "verb": "a verb", "adv": "an adverb"}
CLASSES |= {"propn": "a proper noun", "other": "another kind of word"}


@dataclass(frozen=True)
class Word:
    lemma: str
    word_class: str | None
    """None for a single word whose class was not given."""


def parse(text: Text) -> list[Word]:
    """A word, as `light` or `light/adj`, or any number of adjectives and then a noun."""
    typed = text.split() if isinstance(text, str) else [part.strip() for part in text]
    if not typed or not all(typed):
        raise InputError("Give a word or a phrase, such as: old house")
    places = [None] if len(typed) == 1 else [*["adj"] * (len(typed) - 1), "noun"]
    words = []
    for part, expected in zip(typed, places, strict=True):
        part = normalise(part)
        lemma, _, given = part.rpartition("/")
        if not (lemma and given in CLASSES):
            words.append(Word(part, expected))
        elif expected in (None, given):
            words.append(Word(lemma, given))
        else:
            raise InputError(f"{part}: a phrase is one or more adjectives and then a noun.")
    return words


def is_one_word(space: StoredSpace, text: str) -> bool:
    """Whether the text, spaces and all, is a lemma that has a vector."""
    return bool(_vocabulary_rows(space, parse([text])[0]))


def vector_row(study: StudyFolder, space: StoredSpace, word: Word) -> int:
    """A word's id. Of several classes with the same lemma, the commonest is taken."""
    rows = _vocabulary_rows(space, word)
    if not rows:
        raise unknown(study, space, word, sum(corpus_counts(study, word).values()))
    return max(rows, key=lambda row: row["count"])["id"]


def counted_word(study: StudyFolder, space: StoredSpace, word: Word) -> tuple[Word, int]:
    """A word of the corpus, which need not have a vector, and its count."""
    counts = {row["kind"]: row["count"] for row in _vocabulary_rows(space, word)}
    counts = counts or corpus_counts(study, word)
    if not counts:
        raise unknown(study, space, word, 0)
    commonest = max(counts, key=lambda word_class: counts[word_class])
    return Word(word.lemma, commonest), counts[commonest]


def corpus_counts(study: StudyFolder, word: Word) -> dict[str, int]:
    keys = {(word.lemma, word_class) for word_class in _classes(word)}
    return {row["pos"]: row["count"] for row in rows_with(study, "words", keys).values()}


def unknown(study: StudyFolder, space: StoredSpace, word: Word, count: int) -> InputError:
    role = f" as {CLASSES[word.word_class]}" if word.word_class else ""
    message = f"The corpus has no {word.lemma!r}{role}."
    if count:
        message = (
            f"{word.lemma!r} has no vector{role}, though its count is {count:,}. Only the "
            "commonest nouns and adjectives have one."
        )
    items = zip(space.column("item"), space.column("kind"), strict=True)
    known = dict.fromkeys(item for item, kind in items if kind in _classes(word))
    similar = [lemma for lemma in _lemmas_of_form(study, word.lemma) if lemma in known]
    similar += difflib.get_close_matches(word.lemma, known)
    if suggestions := list(dict.fromkeys(similar))[:3]:
        message += f" Did you mean {' or '.join(suggestions)}?"
    return InputError(message)


def _classes(word: Word) -> list[str]:
    return [word.word_class] if word.word_class else list(CLASSES)


def _vocabulary_rows(space: StoredSpace, word: Word) -> list[dict]:
    rows = space.vocabulary.filter(among(space.vocabulary["item"], [word.lemma])).to_pylist()
    return [row for row in rows if row["kind"] in _classes(word)]


def _lemmas_of_form(study: StudyFolder, form: str) -> list[str]:
    """What the start of the corpus makes of an inflected word: *older* gives *old*."""
    file = shard_file(study.root, TYPES, study.table("sources", ["shard"])["shard"][0].as_py())
    if not file.exists():  # A study may be passed on without its corpus.
        return []
    types = read_file(file, ["form", "lemma"])
    return types.filter(among(types["form"], [form]))["lemma"].to_pylist()
