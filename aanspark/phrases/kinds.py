"""Decide which word types fit each option of a pattern: a class, a lemma, a tag or a kind.

A *kind* is a set of words that the language describes, such as `quantifier`. It is worked out once
for each type and not for each token, since a text has far fewer types.
"""

from collections.abc import Iterable
from copy import copy
from fnmatch import fnmatchcase
from functools import cached_property, reduce
from operator import or_

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import (
    Flags,
    Positions,
    among,
    flags,
    numbers,
    replaced,
    strings,
    taken,
)
from aanspark.language.grammar import ANY
from aanspark.language.normalising import normalise_all
from aanspark.language.schema import Description, Language
from aanspark.language.sentences import WORD_CLASSES


class Kinds:
    """The properties of a text's word types. Every array has one entry for each type.

    `kinds["adj"]`, `kinds["'and'"]`, `kinds["<VBN>"]` and `kinds["quantifier"]` are boolean arrays.
    They are cached, so callers must not change them.
    """

    def __init__(self, types: pa.Table, language: Language) -> None:
        self._types, self._language = types, language
        self.classes = numbers(types["pos"])
        self.lemmas: pa.Array = types["lemma"].combine_chunks()
        self._cache: dict[str, Flags] = {}
        self._feature_values: dict[str, NDArray[np.uint16]] = {}

    @cached_property
    def written(self) -> pa.Array:
        """Each type's form, exactly as it was written."""
        return self._types["form"].combine_chunks()

    @cached_property
    def forms(self) -> pa.Array:
        """Each type's form, normalised in the same way as the lemmas."""
        return normalise_all(self.written)

    @cached_property
    def inflected(self) -> Flags:
        """Whether each type's form differs from its lemma."""
        return flags(pc.not_equal(self.forms, self.lemmas))

    def __getitem__(self, option: str) -> Flags:
        """Return whether each type fits the option. A kind that the language lacks has no words."""
        if option not in self._cache:
            self._cache[option] = self._find(option)
        return self._cache[option]

    def any_of(self, options: Iterable[str]) -> Flags:
        """Return whether each type fits at least one of the options."""
        return reduce(or_, (self[option] for option in options))

    def with_kind(self, name: str, is_of_kind: Flags) -> "Kinds":
        """Return a copy that has one more kind, given as a flag for each type."""
        extended = copy(self)
        extended._cache = self._cache | {name: is_of_kind}
        return extended

    def _find(self, option: str) -> Flags:
        if option in WORD_CLASSES:
            return self.classes == WORD_CLASSES.index(option)
        if option[0] == "'":
            return flags(among(self.lemmas, [option[1:-1]]))
        if option[0] == "<":
            return self._has_tag((option[1:-1],))
        is_of_kind = np.full(len(self.classes), option == ANY)
        for description in self._language.kinds.get(option, ()):
            is_of_kind[self._types_fitting(description)] = True
        return is_of_kind

    def feature_values(self, feature: str) -> NDArray[np.uint16]:
        """Return a bit set for each type: the values, say of `gender`, that the type can have.

        A type that shows no value of the feature gets all bits, so that it agrees with anything.
        """
        if feature not in self._feature_values:
            bits = np.zeros(len(self.classes), np.uint16)
            for index, kind in enumerate(self._language.agreement[feature].values()):
                for description in kind:
                    bits[self._types_fitting(description)] |= 1 << index
            self._feature_values[feature] = np.where(bits, bits, ~bits)
        return self._feature_values[feature]

    @cached_property
    def spellings(self) -> pa.Array:
        """The name of each type when it is counted as a participle: its form, without any ending
        that marks agreement."""
        participles = self._language.participles
        if not participles.endings:
            return self.forms
        rows = np.flatnonzero(self["verb"])
        forms = taken(self.forms, rows).to_pylist()
        return replaced(self.forms, rows, strings(list(map(participles.spelt, forms))))

    def _types_fitting(self, description: Description) -> Positions:
        """Return the types that meet all conditions of one description from the language's data.

        The cheap conditions are tested first, so that few strings are left to compare.
        """
        keep = self.any_of(description.classes or [ANY]).copy()
        if description.tags:
            keep &= self._has_tag(description.tags)
        if description.except_tags:
            keep &= ~self._has_tag(description.except_tags)
        if description.inflected is not None:
            keep &= self.inflected == description.inflected
        if description.lemmas:
            keep &= self._listed_lemmas
        rows = np.flatnonzero(keep)
        if description.lemmas:
            rows = rows[flags(among(taken(self.lemmas, rows), description.lemmas))]
        if description.except_lemmas:
            rows = rows[~flags(among(taken(self.lemmas, rows), description.except_lemmas))]
        if description.forms:
            rows = rows[flags(among(taken(self.forms, rows), description.forms))]
        if description.endings:
            rows = rows[_ends_with_any(taken(self.forms, rows), description.endings)]
        if description.except_endings:
            rows = rows[~_ends_with_any(taken(self.forms, rows), description.except_endings)]
        if description.lemma_endings:
            rows = rows[_ends_with_any(taken(self.lemmas, rows), description.lemma_endings)]
        return rows

    @cached_property
    def _listed_lemmas(self) -> Flags:
        """Whether any description lists each type's lemma. This one pass spares each description a
        pass over all lemmas."""
        kinds = [*self._language.kinds.values()]
        kinds += [kind for values in self._language.agreement.values() for kind in values.values()]
        listed: set[str] = set()
        for kind in kinds:
            for description in kind:
                listed.update(description.lemmas)
        return flags(among(self.lemmas, listed))

    @cached_property
    def tags(self) -> pa.DictionaryArray:
        """Each type's fine tag."""
        return self._types["tag"].combine_chunks().dictionary_encode()

    def _has_tag(self, patterns: tuple[str, ...]) -> Flags:
        """Return whether each type's tag fits a pattern. Case is ignored and `*` is a wildcard."""
        escaped = [pattern.upper().replace("[", "[[]").replace("?", "[?]") for pattern in patterns]
        tags = self.tags.dictionary.to_pylist()
        fits = [any(fnmatchcase(tag.upper(), pattern) for pattern in escaped) for tag in tags]
        return np.array(fits, bool)[numbers(self.tags.indices)]


def _ends_with_any(words: pa.Array, endings: tuple[str, ...]) -> Flags:
    return np.logical_or.reduce([flags(pc.ends_with(words, ending)) for ending in endings])
