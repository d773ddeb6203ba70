"""The words and phrases that a study has, with suggestions where there is no such word."""

import difflib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import pyarrow as pa

from aanspark.base.arrays import among
from aanspark.base.errors import InputError
from aanspark.settings.shapes import PHRASE_KINDS, written
from aanspark.study.folder import StudyFolder
from aanspark.study.query.typed import CLASSES, Key, Word


@dataclass(frozen=True)
class WordList:
    """A study's words and phrases. Those of the vocabulary are found without a search."""

    study: StudyFolder
    vocabulary: pa.Table
    """Empty until the stage `cooccurrence` is done."""
    _counts: dict[str, dict[str, int]] = field(default_factory=dict)
    _lemmas: dict[str, list[Word]] = field(default_factory=dict)

    @cached_property
    def patterns(self) -> list[str]:
        return list(self.study.settings.counted_patterns)

    @cached_property
    def inflects(self) -> bool:
        """Whether adjectives agree, so that nobody would write a phrase as its lemmas."""
        return bool(self.study.language.agreement)

    def readings(self, typed: list[Word]) -> list[dict[Word, int]]:
        """Return, for each typed word, the words of the corpus that it may be, with their counts.

        A typed word is taken both as a lemma and as a form. With its class, as in `best/adj`, a
        lemma that the corpus has is only itself.
        """
        lemmas_of = self.lemmas_of([word.lemma for word in typed])
        self._look_up([word.lemma for word in [*typed, *chain(*lemmas_of.values())]])
        readings = []
        for word in typed:
            counts = {Word(word.lemma, name): count for name, count in self._search(word).items()}
            if not (counts and word.word_class):
                for other in lemmas_of[word.lemma]:
                    if other.word_class in _classes(word) and (count := self._search(other)):
                        counts[other] = sum(count.values())
                # `occurrences` has a participle under a spelling of its own.
                if any(other.word_class == "verb" for other in counts):
                    spelling = self.study.language.participles.spelt(word.lemma)
                    counts.setdefault(Word(spelling, "verb"), 1)
            readings.append(counts)
        return readings

    def lemmas_of(self, forms: list[str]) -> dict[str, list[Word]]:
        """Return the words of which each is an inflected form, anywhere in the corpus."""
        if new := set(forms) - self._lemmas.keys():
            self._lemmas.update({form: [] for form in new})
            sql = """
                select distinct form, lemma, pos from {forms}
                where form in {wanted} and form <> lemma order by all
            """
            for row in self.study.query(sql, wanted=new).to_pylist() if self.knows_forms else ():
                self._lemmas[row["form"]].append(Word(row["lemma"], row["pos"]))
        return {form: self._lemmas[form] for form in forms}

    @cached_property
    def knows_forms(self) -> bool:
        """Whether forms can be looked up, in their own table or else in the stored corpus."""
        return self.study.has_table("forms") or self.study.has_corpus()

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
        found = self.study.rows_with(kind, keys.keys()) if kind in self.patterns else {}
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
        inflects = any(word.word_class == "verb" for word in self.lemmas_of([text])[text])
        return found | {"participle"} if inflects else found

    def _search(self, word: Word) -> dict[str, int]:
        self._look_up([word.lemma])
        return {name: n for name, n in self._counts[word.lemma].items() if name in _classes(word)}

    def _look_up(self, lemmas: list[str]) -> None:
        if new := set(lemmas) - self._counts.keys():
            self._counts.update({lemma: {} for lemma in new})
            sql = "select lemma, pos, count from {words} where lemma in {wanted} order by all"
            for row in self.study.query(sql, wanted=new).to_pylist():
                self._counts[row["lemma"]][row["pos"]] = row["count"]

    def _items(self, item: str) -> list[dict]:
        return self.vocabulary.filter(among(self.vocabulary["item"], [item])).to_pylist()

    def unknown(self, word: Word) -> InputError:
        role = f" as {CLASSES[word.word_class]}" if word.word_class else ""
        message = f"The corpus has no {word.lemma!r}{role}."
        if not self.knows_forms:
            message = (
                f"The study has no lemma {word.lemma!r}{role}, and lacks the folder corpus, in "
                "which forms are looked up. Give each word as its lemma."
            )
        if count := sum(self.counts(word).values()):
            message = (
                f"{word.lemma!r} has no vector{role}, though its count is {count:,}. Only the "
                "commonest nouns and adjectives have one."
            )
        rows = self.vocabulary.filter(among(self.vocabulary["kind"], _classes(word)))
        known = dict.fromkeys(rows["item"].to_pylist())
        inflected = self.lemmas_of([word.lemma])[word.lemma]
        similar = [w.lemma for w in inflected if w.word_class in _classes(word)]
        similar = [lemma for lemma in similar if lemma in known or not known]
        similar += difflib.get_close_matches(word.lemma, known)
        if suggestions := list(dict.fromkeys(similar))[:3]:
            message += f" Did you mean {' or '.join(suggestions)}?"
        return InputError(message)


def _classes(word: Word) -> list[str]:
    return [word.word_class] if word.word_class else list(CLASSES)
