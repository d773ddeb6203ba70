"""The types of the values in a language's files."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from aanspark.language.normalising import normalise
from aanspark.language.sentences import WordClass


def _split(words: object) -> object:
    return words.split() if isinstance(words, str) else words


def listed(value: object) -> object:
    """Wrap a single value in a list, so that a file may leave out the brackets."""
    return value if isinstance(value, list | tuple) else [value]


def _checked(expression: str) -> str:
    try:
        re.compile(expression)
    except re.error as error:
        raise ValueError(f"it is not a regular expression ({error})") from None
    return expression


Written = Annotated[tuple[str, ...], BeforeValidator(_split)]
"""Strings that are kept as written. A file gives a list, or one string with spaces between them."""
Words = Annotated[Written, AfterValidator(lambda words: tuple(map(normalise, words)))]
"""Like `Written`, but each word is normalised."""
Classes = Annotated[tuple[WordClass, ...], BeforeValidator(_split)]
Expression = Annotated[str, AfterValidator(_checked)]
"""A regular expression. The default `(?!)` of some fields matches nothing."""


class LanguageSection(BaseModel):
    """A table in a language's file. It is immutable, and an unknown key is an error."""

    # Most queries never load a language, so its validators are built only when they are needed.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
