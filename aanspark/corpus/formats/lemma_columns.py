"""Find the column of lemmas in a vertical that may have other spellings of its words too."""

import re

from aanspark.corpus.formats.lexicon import is_placeholder
from aanspark.corpus.formats.tags import Rows, column_of
from aanspark.language.normalising import normalise

_CLASS_SUFFIX = re.compile(r"(?<=.)-[a-z]$")
_CLEAR_LEAD = 5
"""A column clearly goes further than another if it alone changes this many times as many words."""
_SAME_LEMMAS = 0.95
"""Two columns that agree on this share of the tokens are taken for two taggers' lemmas."""


class AmbiguousLemmas(Exception):
    """Several `columns` of a vertical may hold its lemmas. They differ in the row `example`."""

    def __init__(self, columns: list[int], example: list[str]) -> None:
        self.columns, self.example = columns, example


def find_lemmas(rows: Rows, word: int, columns: list[int]) -> int | None:
    """Return the column of lemmas, or None. Raise `AmbiguousLemmas` if the rows leave it open.

    A lemma usually starts with the same letter as its word. So does a form in lower case or in a
    normalised spelling, but the lemma changes the words that those change, and others too.
    """
    words = list(map(normalise, column_of(rows, word)))
    similar: dict[int, list[str | None]] = {}
    varied = []
    for column in columns:
        values = column_of(rows, column)
        lemmas = [
            None if is_placeholder(form, value) else normalise(value)
            for form, value in zip(words, values, strict=True)
        ]
        pairs = [(form, lemma) for form, lemma in zip(words, lemmas, strict=True) if lemma]
        if 2 * sum(form[:1] == lemma[:1] for form, lemma in pairs) >= len(pairs):
            similar[column] = [lemma and _CLASS_SUFFIX.sub("", lemma) for lemma in lemmas]
        elif 2 * len(set(values)) > len(set(words)) and any(map(str.islower, values)):
            varied.append(column)
    if not similar:
        return next(iter(varied), None)
    words = [_CLASS_SUFFIX.sub("", form) for form in words]
    first, *rivals = [
        column
        for column, lemmas in similar.items()
        if not any(_goes_further(words, other, lemmas) for other in similar.values())
    ] or list(similar)
    for rival in rivals:
        differing = [
            row
            for row, one, other in zip(rows, similar[first], similar[rival], strict=True)
            if one and other and one != other
        ]
        if len(differing) > (1 - _SAME_LEMMAS) * len(rows):
            raise AmbiguousLemmas([first, rival], differing[0])
    return first


def _goes_further(words: list[str], one: list[str | None], other: list[str | None]) -> bool:
    """Return whether the column `one` changes the words that `other` changes, and more."""
    lead = lag = 0
    for word, ours, theirs in zip(words, one, other, strict=True):
        lead += ours not in (None, word) and theirs in (None, word)
        lag += theirs not in (None, word) and ours == word
    return lead > 0 and lead >= _CLEAR_LEAD * lag
