"""Conditions on one token, such as `[lemma="red|blue" & tag!="JJS"]`.

A condition is tested once for each word type, and the matcher then treats it as a kind of word.

Regular expressions run in Arrow's RE2, which takes linear time whatever is typed. Its classes such
as `\\w` know only ASCII, so they are rewritten to cover all alphabets. What RE2 lacks (look-around,
back-references and word boundaries) runs in Python's `re`.
"""

import re
import unicodedata
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_, or_
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import (
    Flags,
    among,
    flags,
    numbers,
    replaced,
    rows_holding,
    spans,
    strings,
    taken,
)
from aanspark.language.normalising import VARIANTS, normalise, normalise_all
from aanspark.language.sentences import WORD_CLASSES
from aanspark.phrases.kinds import Kinds

ATTRIBUTES = ("word", "lemma", "pos", "tag")

_LITERAL = re.compile(r"(?:[^\\.^$*+?{}\[\]()|]|\\[^A-Za-z0-9])+", re.S)
_PIECE = re.compile(r"\\.|\[:\^?[a-z]+:\]|\[\^?\]?|\{,(?=\d+\})|.", re.S)
_CLASSES = {
    r"\w": r"\p{L}\p{N}_",
    r"\d": r"\p{Nd}",
    r"\s": r"\s\p{Z}",
    "[:alpha:]": r"\p{L}",
    "[:alnum:]": r"\p{L}\p{N}",
    "[:word:]": r"\p{L}\p{N}_",
    "[:lower:]": r"\p{Ll}",
    "[:upper:]": r"\p{Lu}",
    "[:punct:]": r"[:punct:]\p{P}",
}
"""What each class of characters stands for in all alphabets, as it is written within brackets."""


class Spelling(NamedTuple):
    """A normalised lemma, or a normalised form, that can be looked up in an index."""

    text: str
    is_lemma: bool


Spellings = frozenset[Spelling] | None
"""A token can fit a condition only if it has one of these. None means that any token might."""


class Condition(Protocol):
    """A condition on one token."""

    def fitting(self, kinds: Kinds) -> Flags:
        """Return whether each word type meets the condition."""

    @property
    def spellings(self) -> Spellings: ...


@dataclass(frozen=True)
class Attribute:
    """The whole value of one of `ATTRIBUTES` matches a regular expression."""

    name: str
    expression: str
    ignores_case: bool = False
    ignores_accents: bool = False

    def check(self) -> None:
        """Raise `ValueError` if the expression is faulty, or asks for an unknown word class."""
        is_class = self._matches(strings(WORD_CLASSES))
        if self.name == "pos" and not is_class.any():
            raise ValueError(
                f'pos is one of {", ".join(WORD_CLASSES)}, and never "{self.expression}". The '
                f'corpus\'s own tags are in the attribute tag, as in [tag="{self.expression}"]'
            )

    def fitting(self, kinds: Kinds) -> Flags:
        if self.name == "pos":
            return self._matches(strings(WORD_CLASSES))[kinds.classes]
        if self.name == "tag":
            return self._matches(kinds.tags.dictionary)[numbers(kinds.tags.indices)]
        if self.name == "lemma":
            return self._matches(kinds.lemmas)
        if self.spellings is None:
            return self._matches(_composed(kinds.written))
        words = [spelling.text for spelling in self.spellings]
        return _tested_by_initial(kinds.written, words, lambda some: self._matches(_composed(some)))

    @property
    def spellings(self) -> Spellings:
        if self.name not in ("word", "lemma") or self.ignores_accents or self._literals is None:
            return None
        return frozenset(Spelling(normalise(text), self.name == "lemma") for text in self._literals)

    @cached_property
    def _source(self) -> str:
        """The expression, spelt as the values that it is compared with are."""
        source = unicodedata.normalize("NFC", self.expression)
        if self.name == "lemma" and re.search(r"\w", source):
            source = source.translate(str.maketrans(VARIANTS))
        return without_accents(strings([source]))[0].as_py() if self.ignores_accents else source

    @cached_property
    def _literals(self) -> list[str] | None:
        """The values that match, if the expression only lists them, as `red|blue` does."""
        grouped = re.fullmatch(r"\(([^()]*)\)", self._source)
        parts = (grouped[1] if grouped else self._source).split("|")
        if not all(map(_LITERAL.fullmatch, parts)):
            return None
        return [re.sub(r"\\(.)", r"\1", part, flags=re.S) for part in parts]

    @cached_property
    def _regular(self) -> Callable[[pa.Array], Flags]:
        return _whole_matcher(self._source, self.ignores_case)

    def _matches(self, values: pa.Array) -> Flags:
        if self.ignores_accents:
            values = without_accents(values)
        if self._literals is not None and not self.ignores_case:
            return flags(among(values, self._literals))
        matches = self._regular(values)
        if self._literals is not None:
            # RE2 also takes the long s for an s. The index does not, and the two must agree.
            rows, wanted = np.flatnonzero(matches), set(map(normalise, self._literals))
            matches[rows] = [normalise(text) in wanted for text in taken(values, rows).to_pylist()]
        return matches


@dataclass(frozen=True)
class PlainWord:
    """The token's lemma, or its form in any letter case, is this normalised word."""

    word: str

    def fitting(self, kinds: Kinds) -> Flags:
        words = [self.word]
        is_form = _tested_by_initial(
            kinds.written, words, lambda forms: flags(among(normalise_all(forms), words))
        )
        return is_form | flags(among(kinds.lemmas, words))

    @property
    def spellings(self) -> Spellings:
        return frozenset([Spelling(self.word, True), Spelling(self.word, False)])


@dataclass(frozen=True)
class Not:
    condition: Condition

    def fitting(self, kinds: Kinds) -> Flags:
        return ~self.condition.fitting(kinds)

    @property
    def spellings(self) -> Spellings:
        return None


@dataclass(frozen=True)
class AllOf:
    conditions: tuple[Condition, ...]

    def fitting(self, kinds: Kinds) -> Flags:
        return reduce(and_, (condition.fitting(kinds) for condition in self.conditions))

    @property
    def spellings(self) -> Spellings:
        known = [condition.spellings for condition in self.conditions]
        return min(filter(None, known), key=len, default=None)


@dataclass(frozen=True)
class AnyOf:
    conditions: tuple[Condition, ...]

    def fitting(self, kinds: Kinds) -> Flags:
        return reduce(or_, (condition.fitting(kinds) for condition in self.conditions))

    @property
    def spellings(self) -> Spellings:
        return any_spelling([condition.spellings for condition in self.conditions])


def any_spelling(alternatives: list[Spellings]) -> Spellings:
    """Return the spellings of a token that may fit any one of several conditions."""
    return None if None in alternatives else frozenset().union(*filter(None, alternatives))


def without_accents(words: pa.Array) -> pa.Array:
    """Return the words with their diacritics removed.

    >>> without_accents(strings(["città"])).to_pylist()
    ['citta']
    """
    return pc.replace_substring_regex(pc.utf8_normalize(words, "NFD"), r"\p{Mn}", "")


def _composed(words: pa.Array) -> pa.Array:
    """Return the words with composed accents. Only those that are not ASCII go through Python."""
    rows = rows_holding(words, lambda data: data > 127)
    composed = [unicodedata.normalize("NFC", word) for word in taken(words, rows).to_pylist()]
    return replaced(words, rows, strings(composed))


def _tested_by_initial(
    forms: pa.Array, words: list[str], test: Callable[[pa.Array], Flags]
) -> Flags:
    """Apply a slow test to just the forms whose first byte lets them be one of these words."""
    initials = "".join(unicodedata.normalize("NFD", word)[:1] for word in words)
    is_possible = np.arange(256) > 127
    is_possible[list((initials + initials.upper()).encode())] = True
    data, starts, _ = spans(forms)
    rows = np.flatnonzero(is_possible[np.append(data, np.uint8(0))[starts]])
    passes = np.zeros(len(forms), bool)
    passes[rows] = test(taken(forms, rows))
    return passes


def _whole_matcher(expression: str, ignores_case: bool) -> Callable[[pa.Array], Flags]:
    """Return a function that says which strings match as a whole. Raise `ValueError` on a fault."""
    try:
        translated = _for_re2(expression)
        pc.match_substring_regex(strings([""]), translated)  # The group below could hide a fault.
    except ValueError as error:
        fault = str(error).removeprefix("Invalid regular expression: ").partition(":")[0]
    else:
        whole = rf"(?s{'i' * ignores_case})\A(?:{translated})\z"
        return lambda values: flags(pc.match_substring_regex(values, whole))
    try:
        with warnings.catch_warnings(action="error"):  # Python would misread [[:alpha:]].
            compiled = re.compile(expression, re.S | (re.I if ignores_case else 0))
    except (re.error, Warning, OverflowError, RecursionError):
        raise ValueError(
            f'"{expression}" is not a regular expression ({fault}). To mean a character such as '
            "? or ( itself, put a backslash before it"
        ) from None
    return lambda values: np.array([bool(compiled.fullmatch(v)) for v in values.to_pylist()], bool)


def _for_re2(expression: str) -> str:
    """Rewrite the classes of characters for all alphabets. Raise `ValueError` if that fails."""
    pieces, in_brackets, position = [], False, 0
    while match := _PIECE.match(expression, position):
        piece = match[0]
        if in_brackets and piece[0] == "[" and not piece.startswith("[:"):
            piece = "["
        position += len(piece)
        is_negated = piece in (r"\W", r"\D", r"\S")
        if piece in (r"\b", r"\B") or (is_negated and in_brackets) or piece.startswith("[:^"):
            raise ValueError(f"{piece} cannot be used here")
        if is_negated:
            piece = f"[^{_CLASSES[piece.lower()]}]"
        elif piece in _CLASSES:
            piece = _CLASSES[piece] if in_brackets else f"[{_CLASSES[piece]}]"
        elif piece == "{," and not in_brackets:
            piece = "{0,"
        elif piece == "]" or (piece[0] == "[" and not piece.startswith("[:")):
            in_brackets = piece != "]"
        pieces.append(piece)
    return "".join(pieces)
