"""The section `[advice]` of a language: what a teacher would say of its modifiers."""

import re
from collections.abc import Iterable
from functools import cached_property

from pydantic import model_validator

from aanspark.language.schema.values import Expression, LanguageSection, Words, Written

NUMBER, COLOUR, ORIGIN, MATERIAL, PURPOSE = "number", "colour", "origin", "material", "purpose"
"""The classes that have rules of their own, in a language that has them."""


class Article(LanguageSection):
    """An article whose form depends on the next sound."""

    plain: str
    before_vowel: str
    vowel: Expression
    """A word takes `before_vowel` if its start matches this, and does not match `consonant`."""
    consonant: Expression = "(?!)"
    before_cluster: str | None = None
    cluster: Expression = "(?!)"
    """A word whose start matches this takes `before_cluster`, such as the Italian *lo*."""
    agrees: Expression = "(?!)"
    """This matches the words that have the article's gender."""
    similar: tuple[Words, ...] = ()
    """The forms of other words that change in the same way, in the order of `forms`."""

    @property
    def forms(self) -> tuple[str, ...]:
        return self.plain, self.before_vowel, self.before_cluster or self.plain

    def with_similar(self) -> "list[Article]":
        """Return this article, and one for each word that changes in the same way."""
        names = ("plain", "before_vowel", "before_cluster")
        changes = (dict(zip(names, forms, strict=False)) for forms in self.similar)
        return [self, *(self.model_copy(update=change) for change in changes)]

    def before(self, word: str) -> str:
        """Return the form that this article takes before `word`."""
        if self.before_cluster and re.match(self.cluster, word):
            return self.before_cluster
        is_vowel = re.match(self.vowel, word) and not re.match(self.consonant, word)
        return self.before_vowel if is_vowel else self.plain

    def agreement(self, words: Iterable[str]) -> int:
        """Count the words whose endings show the gender of this article."""
        return sum(bool(re.fullmatch(self.agrees, word)) for word in words)


class AdviceData(LanguageSection):
    """The word lists and classes that `order` and `check` use besides a predictor.

    The English `advice.toml` shows and explains every key.
    """

    textbook: Written = ()
    """The classes of modifier in the textbook's order, from the outermost inwards."""
    disputed: tuple[Written, ...] = ()
    titles: dict[str, str] = {}
    determiners: Words = ()
    conjunctions: Words = ()
    prepositions: Words = ()
    passed_over: Words = ()
    """Language files written for 0.2.0 have this key. Its words are read as `prepositions`."""
    labelled: Words = ()
    grading: Words = ()
    adverb: Expression = "(?!)"
    comparing: Words = ()
    shades: Words = ()
    tints: Words = ()
    two_objects: Words = ()
    subordinators: Words = ()
    auxiliaries: Words = ()
    plurals: Words = ()
    lower_case: Words = ()
    times: Words = ()
    measures: Words = ()
    by_last_part: Written = ()
    article: Article | None = None
    other_articles: tuple[Article, ...] = ()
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
        """Return the textbook class of a normalised word, or None if no list or rule gives one."""
        if word in self._listed:
            return self._listed[word]
        for name, expression in self.endings.items():
            if re.fullmatch(expression, word):
                return name
        of_last = self._listed.get(word.rpartition("-")[2])
        return of_last if of_last in self.by_last_part else None

    def articles_with(self, form: str) -> list[Article]:
        """Return the articles that have this form. The French l' belongs to both le and la."""
        return [article for article in self._articles if form in article.forms]

    @cached_property
    def _articles(self) -> list[Article]:
        declared = filter(None, (self.article, *self.other_articles))
        return [article for first in declared for article in first.with_similar()]

    def textbook_sign(self, outer: str | None, inner: str | None) -> int:
        """Return 1 if two classes are in the textbook's order, -1 if not, and 0 if it is silent."""
        if outer is None or inner is None or outer == inner:
            return 0
        return 1 if self.textbook.index(outer) < self.textbook.index(inner) else -1

    def is_disputed(self, one: str | None, other: str | None) -> bool:
        """Return whether textbooks differ on the order of these two classes."""
        return any({one, other} == set(pair) for pair in self.disputed)
