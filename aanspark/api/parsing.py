"""From what a user types to a study's words, with suggestions where there is no such word."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from aanspark.api.lookup import Key, rows_with
from aanspark.errors import InputError
from aanspark.io.arrays import among
from aanspark.language.normalising import normalise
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


@dataclass(frozen=True)
class WordList:
    """A study's words and phrases. Those of the vocabulary are found without a search."""

    study: StudyFolder
    vocabulary: pa.Table
    """Empty until the stage `cooccurrence` is done."""
    _searched: dict[Word, dict[str, int]] = field(default_factory=dict)

    def parse(self, text: Text) -> list[Word]:
        """Text that is a lemma with a vector, spaces and all, is one word."""
        whole = isinstance(text, str) and self.vocabulary_rows(parse([text])[0])
        return parse([str(text)] if whole else text)

    def vocabulary_rows(self, word: Word) -> list[dict]:
        return [row for row in self._items(word.lemma) if row["kind"] in _classes(word)]

    def vocabulary_row(self, lemmas: Key) -> dict | None:
        """Of an AN or AAN."""
        wanted = (None, *lemmas)[-3:]
        rows = self._items(" ".join(lemmas))
        return next((r for r in rows if (r["first"], r["second"], r["noun"]) == wanted), None)

    def phrase_rows(self, phrases: list[Key]) -> dict[Key, dict]:
        """Of those of some ANs, or of some AANs, that occur."""
        rows = {key: row for key in phrases if (row := self.vocabulary_row(key))}
        table = "an" if len(phrases[0]) == 2 else "aan"
        return rows | rows_with(self.study, table, set(phrases) - rows.keys())

    def vector_row(self, word: Word) -> int:
        """A word's id. Of several classes with the same lemma, the commonest is taken."""
        rows = self.vocabulary_rows(word)
        if not rows:
            raise self._unknown(word)
        return max(rows, key=lambda row: row["count"])["id"]

    def counts(self, word: Word) -> dict[str, int]:
        """By class, for a word of the corpus, which need not have a vector."""
        counts = {row["kind"]: row["count"] for row in self.vocabulary_rows(word)}
        return counts or self._search(word)

    def counted(self, word: Word) -> tuple[Word, int]:
        """The word in its commonest class, and its count."""
        counts = self.counts(word)
        if not counts:
            raise self._unknown(word)
        commonest = max(counts, key=lambda word_class: counts[word_class])
        return Word(word.lemma, commonest), counts[commonest]

    def kinds(self, text: str) -> set[str]:
        """The classes that have a fair share of a lemma, and `participle` for a verb's form."""
        counts = self._search(Word(text, None))
        found = {name for name, count in counts.items() if 100 * count > sum(counts.values())}
        forms = self._types_written(text)
        inflects = any(row["pos"] == "verb" and row["lemma"] != text for row in forms)
        return found | {"participle"} if inflects else found

    def _search(self, word: Word) -> dict[str, int]:
        if word not in self._searched:
            found = rows_with(self.study, "words", {(word.lemma, c) for c in _classes(word)})
            self._searched[word] = {row["pos"]: row["count"] for row in found.values()}
        return self._searched[word]

    def _items(self, item: str) -> list[dict]:
        return self.vocabulary.filter(among(self.vocabulary["item"], [item])).to_pylist()

    def _unknown(self, word: Word) -> InputError:
        role = f" as {CLASSES[word.word_class]}" if word.word_class else ""
        message = f"The corpus has no {word.lemma!r}{role}."
        if count := sum(self.counts(word).values()):
            message = (
                f"{word.lemma!r} has no vector{role}, though its count is {count:,}. Only the "
                "commonest nouns and adjectives have one."
            )
        rows = self.vocabulary.filter(among(self.vocabulary["kind"], _classes(word)))
        known = dict.fromkeys(rows["item"].to_pylist())
        written = [
            r["lemma"] for r in self._types_written(word.lemma) if r["pos"] in _classes(word)
        ]
        similar = [lemma for lemma in written if lemma in known or not known]
        similar += difflib.get_close_matches(word.lemma, known)
        if suggestions := list(dict.fromkeys(similar))[:3]:
            message += f" Did you mean {' or '.join(suggestions)}?"
        return InputError(message)

    def _types_written(self, form: str) -> list[dict]:
        """What the start of the corpus makes of an inflected word."""
        shard = self.study.table("sources", ["shard"])["shard"][0].as_py()
        file = shard_file(self.study.root, TYPES, shard)
        if not file.exists():  # A study may be passed on without its corpus.
            return []
        types = read_file(file, ["form", "lemma", "pos"])
        return types.filter(among(types["form"], [form])).to_pylist()


def _classes(word: Word) -> list[str]:
    return [word.word_class] if word.word_class else list(CLASSES)
