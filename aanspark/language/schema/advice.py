"""The part `[advice]` of a language: what a teacher would say of its modifiers."""

import re
from functools import cached_property

from pydantic import model_validator

from aanspark.language.schema.values import Expression, Part, Words, Written

NUMBER, COLOUR, ORIGIN, MATERIAL, PURPOSE = "number", "colour", "origin", "material", "purpose"
"""The classes that have rules of their own, in a language that has them."""


class Article(Part):
    """An article whose form depends on the next sound."""

    plain: str
    before_vowel: str
    vowel: Expression
    consonant: Expression = "(?!)"

    def before(self, word: str) -> str:
        is_vowel = re.match(self.vowel, word) and not re.match(self.consonant, word)
        return self.before_vowel if is_vowel else self.plain


class AdviceData(Part):
    textbook: Written = ()
    disputed: tuple[Written, ...] = ()
    titles: dict[str, str] = {}
    determiners: Words = ()
    passed_over: Words = ()
    grading: Words = ()
    adverb: Expression = "(?!)"
    comparing: Words = ()
    shades: Words = ()
    tints: Words = ()
    two_objects: Words = ()
    lower_case: Words = ()
    times: Words = ()
    measures: Words = ()
    by_last_part: Written = ()
    article: Article | None = None
    endings: dict[str, Expression] = {}
    classes: dict[str, Words] = {}

    @model_validator(mode="after")
    def _classes_are_in_the_textbook(self) -> "AdviceData":
        named = {*self.classes, *self.endings, *self.by_last_part}.union(*self.disputed)
        if strays := sorted(named - set(self.textbook)):
            raise ValueError(f"`textbook` lacks the class {strays[0]}")
        return self

    @cached_property
    def _listed(self) -> dict[str, str]:
        return {word: name for name, words in self.classes.items() for word in words}

    def class_of(self, word: str) -> str | None:
        """Of a normalised word. None where the lists and rules do not tell."""
        if word in self._listed:
            return self._listed[word]
        for name, expression in self.endings.items():
            if re.fullmatch(expression, word):
                return name
        of_last = self._listed.get(word.rpartition("-")[2])
        return of_last if of_last in self.by_last_part else None

    def textbook_sign(self, outer: str | None, inner: str | None) -> int:
        """Of two classes: 1 in the textbook's order, -1 against it, and 0 where it is silent."""
        if outer is None or inner is None or outer == inner:
            return 0
        return 1 if self.textbook.index(outer) < self.textbook.index(inner) else -1

    def is_disputed(self, one: str | None, other: str | None) -> bool:
        return any({one, other} == set(pair) for pair in self.disputed)
