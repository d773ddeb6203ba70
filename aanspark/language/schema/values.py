"""The types of the values in a language's files."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from aanspark.language.normalising import normalise
from aanspark.language.sentences import WordClass


def _split(words: object) -> object:
    return words.split() if isinstance(words, str) else words


def listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _checked(expression: str) -> str:
    try:
        re.compile(expression)
    except re.error as error:
        raise ValueError(f"it is not a regular expression ({error})") from None
    return expression


Written = Annotated[tuple[str, ...], BeforeValidator(_split)]
Words = Annotated[Written, AfterValidator(lambda words: tuple(map(normalise, words)))]
Classes = Annotated[tuple[WordClass, ...], BeforeValidator(_split)]
Expression = Annotated[str, AfterValidator(_checked)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
