"""Which of a text's distinct tokens are of a class, lemma, tag or one of the language's kinds."""

from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.io.arrays import Flags, Positions, among, flags, numbers, taken
from aanspark.language.grammar import ANY
from aanspark.language.normalising import normalise_all
from aanspark.language.schema import Description, Language
from aanspark.language.sentences import WORD_CLASSES


class Kinds:
    def __init__(self, types: pa.Table, language: Language) -> None:
        self._types, self._language = types, language
        self.classes = numbers(types["pos"])
        self.lemmas: pa.Array = types["lemma"].combine_chunks()
        self._known: dict[str, Flags] = {}

    @cached_property
    def written(self) -> pa.Array:
        return self._types["form"].combine_chunks()

    @cached_property
    def forms(self) -> pa.Array:
        """Normalised, as the lemmas are."""
        return normalise_all(self.written)

    @cached_property
    def inflected(self) -> Flags:
        return flags(pc.not_equal(self.forms, self.lemmas))

    def __getitem__(self, option: str) -> Flags:
        """A flag for each type. No word is of a kind that the language does not declare."""
        if option not in self._known:
            self._known[option] = self._find(option)
        return self._known[option]

    def _find(self, option: str) -> Flags:
        if option in WORD_CLASSES:
            return self.classes == WORD_CLASSES.index(option)
        if option[0] == "'":
            return flags(among(self.lemmas, [option[1:-1]]))
        if option[0] == "<":
            return self._tagged((option[1:-1],))
        found = np.full(len(self.classes), option == ANY)
        for description in self._language.kinds.get(option, ()):
            found[self._fitting(description)] = True
        return found

    def _fitting(self, wanted: Description) -> Positions:
        """The cheap conditions come first, and leave few strings to look at."""
        keep = np.logical_or.reduce([self[name] for name in wanted.classes or [ANY]])
        if wanted.tags:
            keep &= self._tagged(wanted.tags)
        if wanted.inflected is not None:
            keep &= self.inflected == wanted.inflected
        if wanted.lemmas:
            keep &= self._listed_lemmas
        rows = np.flatnonzero(keep)
        if wanted.lemmas:
            rows = rows[flags(among(taken(self.lemmas, rows), wanted.lemmas))]
        if wanted.except_lemmas:
            rows = rows[~flags(among(taken(self.lemmas, rows), wanted.except_lemmas))]
        if wanted.forms:
            rows = rows[flags(among(taken(self.forms, rows), wanted.forms))]
        if wanted.endings:
            forms = taken(self.forms, rows)
            rows = rows[np.any([flags(pc.ends_with(forms, e)) for e in wanted.endings], axis=0)]
        return rows

    @cached_property
    def _listed_lemmas(self) -> Flags:
        kinds = self._language.kinds.values()
        return flags(among(self.lemmas, {w for kind in kinds for d in kind for w in d.lemmas}))

    @cached_property
    def _tags(self) -> pa.DictionaryArray:
        return self._types["tag"].combine_chunks().dictionary_encode()

    def _tagged(self, patterns: tuple[str, ...]) -> Flags:
        """Letter case is ignored, and `*` stands for anything."""
        plain = [pattern.upper().replace("[", "[[]").replace("?", "[?]") for pattern in patterns]
        tags = self._tags.dictionary.to_pylist()
        fits = [any(fnmatchcase(tag.upper(), pattern) for pattern in plain) for tag in tags]
        return np.array(fits, bool)[numbers(self._tags.indices)]
