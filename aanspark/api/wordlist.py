"""The words and phrases that a study has, with suggestions where there is no such word."""

import difflib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from aanspark.api.lookup import Key, rows_with
from aanspark.api.parsing import CLASSES, Word
from aanspark.errors import InputError
from aanspark.io.arrays import among, flags, taken
from aanspark.language.normalising import normalise_all
from aanspark.settings.shapes import PHRASE_KINDS, written
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import TYPES, read_file, shard_file


@dataclass(frozen=True)
class WordList:
    """A study's words and phrases. Those of the vocabulary are found without a search."""

    study: StudyFolder
    vocabulary: pa.Table
    """Empty until the stage `cooccurrence` is done."""
    _searched: dict[Word, dict[str, int]] = field(default_factory=dict)

    @cached_property
    def patterns(self) -> list[str]:
        return list(self.study.settings.counted_patterns)

    @cached_property
    def inflects(self) -> bool:
        """Whether adjectives agree, so that nobody would write a phrase as its lemmas."""
        return bool(self.study.language.agreement)

    def readings(self, typed: Word) -> dict[Word, int]:
        """The words that it may be, and their counts. With its class, a lemma is only itself."""
        counts = {Word(typed.lemma, name): count for name, count in self._search(typed).items()}
        if not self.inflects or (counts and typed.word_class) or self._types is None:
            return counts
        rows = np.flatnonzero(flags(among(self._forms, [typed.lemma])))
        types = taken(self._types, rows)
        keys = {(row["lemma"], row["pos"]) for row in types.to_pylist()}
        found = rows_with(self.study, "words", {key for key in keys if key[1] in _classes(typed)})
        counts |= {Word(*key): row["count"] for key, row in sorted(found.items())}
        # `occurrences` has a participle under a spelling of its own.
        if any(word.word_class == "verb" for word in counts):
            counts.setdefault(Word(self.study.language.participles.spelt(typed.lemma), "verb"), 1)
        return counts

    def vocabulary_rows(self, word: Word) -> list[dict]:
        return [row for row in self._items(word.lemma) if row["kind"] in _classes(word)]

    def vocabulary_row(self, kind: str, lemmas: Key) -> dict | None:
        """Of a phrase, whose lemmas are `as_tabled`."""
        wanted = kind, *(None, *lemmas)[-3:]
        rows = self._items(" ".join(written(kind, *lemmas))) if kind in PHRASE_KINDS else []
        names = ("kind", "first", "second", "noun")
        return next((row for row in rows if tuple(map(row.get, names)) == wanted), None)

    def phrase_rows(self, kind: str, phrases: list[Key]) -> dict[Key, dict]:
        """Of those of some phrases of one pattern that occur."""
        rows = {key: row for key in phrases if (row := self.vocabulary_row(kind, key))}
        # Of all these tables, only `na` has its noun first.
        keys = {key[::-1] if kind == "na" else key: key for key in phrases if key not in rows}
        found = rows_with(self.study, kind, keys.keys()) if kind in self.patterns else {}
        return rows | {keys[key]: row for key, row in found.items()}

    def vector_row(self, word: Word) -> int:
        """A word's id. Of several classes with the same lemma, the commonest is taken."""
        rows = self.vocabulary_rows(word)
        if not rows:
            raise self.unknown(word)
        return max(rows, key=lambda row: row["count"])["id"]

    def counts(self, word: Word) -> dict[str, int]:
        """By class, for a word of the corpus, which need not have a vector."""
        counts = {row["kind"]: row["count"] for row in self.vocabulary_rows(word)}
        return counts or self._search(word)

    def counted(self, word: Word) -> tuple[Word, int]:
        """The word in its commonest class, and its count."""
        counts = self.counts(word)
        if not counts:
            raise self.unknown(word)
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

    def unknown(self, word: Word) -> InputError:
        role = f" as {CLASSES[word.word_class]}" if word.word_class else ""
        message = f"The corpus has no {word.lemma!r}{role}."
        if count := sum(self.counts(word).values()):
            message = (
                f"{word.lemma!r} has no vector{role}, though its count is {count:,}. Only the "
                "commonest nouns and adjectives have one."
            )
        rows = self.vocabulary.filter(among(self.vocabulary["kind"], _classes(word)))
        known = dict.fromkeys(rows["item"].to_pylist())
        inflected = [
            r["lemma"] for r in self._types_written(word.lemma) if r["pos"] in _classes(word)
        ]
        similar = [lemma for lemma in inflected if lemma in known or not known]
        similar += difflib.get_close_matches(word.lemma, known)
        if suggestions := list(dict.fromkeys(similar))[:3]:
            message += f" Did you mean {' or '.join(suggestions)}?"
        return InputError(message)

    def _types_written(self, form: str) -> list[dict]:
        """What the start of the corpus makes of an inflected word."""
        types = self._types
        return [] if types is None else types.filter(among(types["form"], [form])).to_pylist()

    @cached_property
    def _types(self) -> pa.Table | None:
        """None for a study that was passed on without its corpus."""
        shard = self.study.table("sources", ["shard"])["shard"][0].as_py()
        file = shard_file(self.study.root, TYPES, shard)
        return read_file(file, ["form", "lemma", "pos"]) if file.exists() else None

    @cached_property
    def _forms(self) -> pa.Array:
        assert self._types is not None
        return normalise_all(self._types["form"].combine_chunks())


def _classes(word: Word) -> list[str]:
    return [word.word_class] if word.word_class else list(CLASSES)
