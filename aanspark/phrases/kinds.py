"""Which of a text's distinct tokens are of a class, lemma, tag or one of the language's kinds."""

from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import Flags, Positions, among, flags, numbers, replaced, strings, taken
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
        self._values: dict[str, NDArray[np.uint16]] = {}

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

    def values(self, feature: str) -> NDArray[np.uint16]:
        """A bit for each value that a type can have. One that shows none can have any."""
        if feature not in self._values:
            bits = np.zeros(len(self.classes), np.uint16)
            for place, kind in enumerate(self._language.agreement[feature].values()):
                for description in kind:
                    bits[self._fitting(description)] |= 1 << place
            self._values[feature] = np.where(bits, bits, ~bits)
        return self._values[feature]

    @cached_property
    def spellings(self) -> pa.Array:
        """What each type goes by as a participle: its form, without the endings of agreement."""
        participles = self._language.participles
        if not participles.endings:
            return self.forms
        rows = np.flatnonzero(self["verb"])
        forms = taken(self.forms, rows).to_pylist()
        return replaced(self.forms, rows, strings(list(map(participles.spelt, forms))))

    def _fitting(self, wanted: Description) -> Positions:
        """The cheap conditions come first, and leave few strings to look at."""
        keep = np.logical_or.reduce([self[name] for name in wanted.classes or [ANY]])
        if wanted.tags:
            keep &= self._tagged(wanted.tags)
        if wanted.except_tags:
            keep &= ~self._tagged(wanted.except_tags)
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
            rows = rows[_ending(taken(self.forms, rows), wanted.endings)]
        if wanted.except_endings:
            rows = rows[~_ending(taken(self.forms, rows), wanted.except_endings)]
        if wanted.lemma_endings:
            rows = rows[_ending(taken(self.lemmas, rows), wanted.lemma_endings)]
        return rows

    @cached_property
    def _listed_lemmas(self) -> Flags:
        kinds = [*self._language.kinds.values()]
        kinds += [kind for values in self._language.agreement.values() for kind in values.values()]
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


def _ending(words: pa.Array, endings: tuple[str, ...]) -> Flags:
    return np.logical_or.reduce([flags(pc.ends_with(words, ending)) for ending in endings])
