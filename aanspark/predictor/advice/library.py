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
    """Put modifiers in their best order before a noun, and give the reasons.

    The built-in English model answers, so no study is needed. `Study.order` asks a study's own.

    Args:
        *words: The modifiers in any order, and then the noun. They may be one string, several
            strings, or a list. A determiner stays in front, and *a* or *an* is corrected.
        noun: The noun, if it is not the last word. It may have several words.

    Returns:
        An `Answer`, with the reordered `phrase`, the `probability` of that order among all orders,
        and a reason for each two neighbours in `pairs`. Printing it shows the whole explanation.

    Raises:
        InputError: If there is no modifier or no noun, or there are more than 16 different
            modifiers or 50 words.

    >>> answer = order("a red old car")
    >>> answer.phrase
    'an old red car'
    >>> answer.pairs[0].reason
    'Age goes before colour.'
    >>> order(["red", "big"], noun="fire truck").phrase
    'big red fire truck'
    """
    return ordered(builtin_predictor(), words, noun)


def ordered(predictor: Predictor, words: Sequence[str | Sequence[str]], noun: str | None) -> Answer:
    """Do what `order` does, with the given predictor."""
    typed: list[str] = []
    for part in words:
        typed += [part] if isinstance(part, str) else part
    return answer(predictor, typed, noun)


def check(
    text: Source, *, below: float | None = None, markdown: bool | None = None
) -> "list[Finding]":
    """Find the phrases of a text whose modifiers are out of order.

    The built-in English model answers, so no study is needed. `Study.check` asks a study's own.

    Args:
        text: The text itself as a string, or the `pathlib.Path` of a UTF-8 file or of a folder of
            Markdown and `.txt` files. A string is never taken for a file's name.
        below: Flag two neighbours whose order has a probability below this, which must be above 0
            and at most 0.5. The default is 0.025. An order that breaks the textbook's rule is
            flagged more readily, and a fixed term less readily.
        markdown: True to read the text as Markdown, skipping code and markup, and False to read it
            as plain text. By default a file goes by its name, and a string is read as Markdown in
            which indenting makes no code.

    Returns:
        A `Finding` for each such phrase, in the order of the text, with its `line` and `column`,
        the `phrase` as written, a `suggestion` and a `reason`.

    Raises:
        InputError: If `below` is out of range, or a file cannot be read or is over 50 MB.

    >>> (finding,) = check("He has an Italian old car.")
    >>> finding.line, finding.column, finding.suggestion
    (1, 8, 'an old Italian car')
    >>> check("The name `red big car` is code.")
    []
    """
    return findings(builtin_predictor(), text, below, markdown)


def findings(
    predictor: Predictor, text: Source, below: float | None, markdown: bool | None
) -> "list[Finding]":
    """Do what `check` does, with the given predictor."""
    from aanspark.predictor.advice import checking
    from aanspark.predictor.advice.prose import Prose, read_prose

    if isinstance(text, str):
        texts = iter([Prose(text.removeprefix("\ufeff"), None, markdown)])
    else:
        texts = read_prose([os.fspath(text)], markdown)
    return [
        finding for prose in texts for finding in checking.check(predictor, prose, below).findings
    ]
