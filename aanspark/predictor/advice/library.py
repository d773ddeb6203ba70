"""`aanspark.order` and `aanspark.check`, which ask the built-in English model."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from aanspark.predictor.advice.answers import Answer, answer
from aanspark.predictor.builtin import builtin_predictor
from aanspark.predictor.model import Predictor

if TYPE_CHECKING:
    from aanspark.predictor.advice.checking import Finding

Source = str | os.PathLike[str]
"""A string is the text itself. A `Path` names a file or a folder."""


def order(*words: str | Sequence[str], noun: str | None = None) -> Answer:
    """The best order of some modifiers before the last word, with the reasons for it.

    >>> order("a red old car").phrase
    'an old red car'
    """
    return ordered(builtin_predictor(), words, noun)


def ordered(predictor: Predictor, words: Sequence[str | Sequence[str]], noun: str | None) -> Answer:
    typed = [word for part in words for word in ([part] if isinstance(part, str) else part)]
    return answer(predictor, typed, noun)


def check(
    text: Source, *, below: float | None = None, markdown: bool | None = None
) -> "list[Finding]":
    """The phrases of a text, or of the files at a `Path`, whose modifiers are out of order.

    >>> [found.suggestion for found in check("He has an Italian old car.")]
    ['an old Italian car']
    """
    return findings(builtin_predictor(), text, below, markdown)


def findings(
    predictor: Predictor, text: Source, below: float | None, markdown: bool | None
) -> "list[Finding]":
    from aanspark.predictor.advice import checking
    from aanspark.predictor.advice.prose import Prose, read_prose

    if isinstance(text, str):
        texts = iter([Prose(text.removeprefix("\ufeff"), None, markdown)])
    else:
        texts = read_prose([os.fspath(text)], markdown)
    return [found for prose in texts for found in checking.check(predictor, prose, below).findings]
