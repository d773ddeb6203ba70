"""The section `[stacks]` of a language: which two modifiers do not each modify the noun."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from aanspark.language.normalising import normalise
from aanspark.language.schema.values import LanguageSection, Words


def _as_lines(entries: object) -> object:
    is_list = isinstance(entries, list) and all(isinstance(entry, str) for entry in entries)
    return "\n".join(entries) if is_list else entries  # type: ignore[arg-type]


def _tidied(text: str) -> str:
    """Normalise a list of terms, and refuse an entry that is not two or three words."""
    lines = [" ".join(normalise(line).split()) for line in text.splitlines()]
    for line in filter(None, lines):
        if line.count(" ") not in (1, 2):
            raise ValueError(f"{line!r} is not two or three words. Write one entry on each line")
    return "\n".join(filter(None, lines))


def _checked(text: str) -> str:
    """Like `_tidied`, but quick on a long list that is tidy, since every command loads it."""
    data = text.strip().encode()
    spaces = data.translate(None, b"abcdefghijklmnopqrstuvwxyz")
    is_tidy = not (
        spaces.strip(b" \n")
        or any(run in b"\n" + spaces + b"\n" for run in (b"\n\n", b"   "))
        or b"  " in data.replace(b"\n", b" ")
    )
    return text.strip() if is_tidy else _tidied(text)


Entries = Annotated[str, BeforeValidator(_as_lines), AfterValidator(_checked)]
"""Entries of two or three words, one on each line. A file may also give them as a list."""


class StackData(LanguageSection):
    """What a language knows beforehand about units and fixed terms. See docs/stacks.md.

    In `units`, `fragments` and `free`, an item such as `-est` stands for every graded form with
    that ending. A file may also name a class of `[advice.classes]` there, as in `<colour>`.
    """

    degrees: dict[str, str] = {}
    """For each ending of a comparative or superlative, that ending without gender and number."""
    units: Annotated[tuple[tuple[Words, Words], ...], Field(max_length=30)] = ()
    """Pairs of lists. A word of the one list modifies a word of the other: *dark blue*."""
    fragments: Words = ()
    """Words that are tagged as adjectives, but are only ever a part of a modifier."""
    free: Words = ()
    """Words that describe a compound noun as a whole, and hardly ever its first part."""
    names: Literal["none", "noun", "all"] = "none"
    """Which words of a phrase must have a capital, within a sentence, for it to be a name."""
    terms: Entries = ""
    """Fixed terms, which no further modifier can enter: *real estate*."""
    compounds: Entries = ""
    """Other entries whose two words are one unit when they stand before a noun: *long term*."""

    def graded(self, form: str, lemma: str) -> str | None:
        """Return a comparative or superlative as it is counted, or None for a plain adjective."""
        ending = max(filter(form.endswith, self.degrees), key=len, default=None)
        if ending is None:
            return None
        spelt = form.removesuffix(ending) + self.degrees[ending]
        return None if lemma.startswith(spelt) else spelt

    def is_term(self, *words: str) -> bool:
        """Return whether these normalised words, in written order, are a listed term."""
        return " ".join(words) in self._terms

    def is_compound(self, left: str, right: str) -> bool:
        """Return whether the two words, in this order, are listed in `compounds`."""
        return f"{left} {right}" in self._compounds

    def is_unit(self, left: str, right: str) -> bool:
        """Return whether, in this order, the two words are in the lists of one of the `units`."""
        return any(left in one and right in other for one, other in self.units)

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset(self.terms.split("\n"))

    @cached_property
    def _compounds(self) -> frozenset[str]:
        return frozenset(self.compounds.split("\n"))

    @property
    def word_lists(self) -> list[tuple[str, ...]]:
        """`fragments`, `free`, and then the two lists of each of the `units`."""
        return [self.fragments, self.free, *(words for unit in self.units for words in unit)]

    def with_classes(self, classes: Mapping[str, tuple[str, ...]]) -> "StackData":
        """Return a copy whose lists have the words of each class in place of its name."""

        def spelt_out(items: tuple[str, ...]) -> tuple[str, ...]:
            words: list[str] = []
            for item in items:
                is_class = item.startswith("<") and item.endswith(">")
                if is_class and item[1:-1] not in classes:
                    raise ValueError(f"it has {item}, but [advice.classes] has no such class")
                words += classes[item[1:-1]] if is_class else [item]
            return tuple(words)

        units = tuple((spelt_out(one), spelt_out(other)) for one, other in self.units)
        lists = {"fragments": spelt_out(self.fragments), "free": spelt_out(self.free)}
        return self.model_copy(update=lists | {"units": units})
