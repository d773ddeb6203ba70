"""Where the adjectives of a phrase stand, and which of two is the inner one.

Tables have `first` and `second` in written order. The study speaks of the outer adjective, Ax, and
the inner one, Ay, which is next to the noun: *Ax Ay N*, or in a mirror *N Ay Ax*.
"""

import re
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_NOUN_AT = {"an": 1, "na": 0, "aan": 2, "ana": 1, "naa": 0}
PHRASE_KINDS = tuple(_NOUN_AT)
"""The patterns whose phrases may have a vector. Each name spells its words' order."""

_MIRRORED = {"AAN": "NAA", "AN": "NA", "AxN": "NAx", "AyN": "NAy", "Ax Ay N": "N Ay Ax"}
_TERM = re.compile(rf"\b({'|'.join(_MIRRORED)})(?=s?\b)")


def written(kind: str, *words: T) -> tuple[T, ...]:
    """Any adjectives in written order and then the noun, as tables have them, put as written."""
    *adjectives, noun = words
    return (*adjectives[: _NOUN_AT[kind]], noun, *adjectives[_NOUN_AT[kind] :])


def noun_last(kind: str, *words: T) -> tuple[T, ...]:
    """The inverse of `written`."""
    at = _NOUN_AT[kind]
    return (*words[:at], *words[at + 1 :], words[at])


def bracketed(inner: str, first: str, noun: str, second: str) -> str:
    """An ANA whose `first` or `second` adjective is the inner one."""
    return f"[{first} {noun}] {second}" if inner == "first" else f"{first} [{noun} {second}]"


class Stack(NamedTuple):
    """Two adjectives on one side of a noun."""

    name: str
    pair: str
    """The pattern of one adjective on that side."""
    inner: str
    outer: str
    side: str

    def turned(self, one: T, other: T) -> tuple[T, T]:
        """`first` and `second` as the outer and the inner adjective, or those as these."""
        return (one, other) if self.inner == "second" else (other, one)

    def inwards(self, words: list[T], noun: int) -> list[T]:
        """A phrase from its outermost adjective to the word at `noun`. Where it has adjectives on
        both sides, those on this stack's side are taken to be the inner ones."""
        before, after = words[:noun], words[:noun:-1]
        outer, inner = self.turned(after, before)
        return [*outer, *inner, words[noun]]

    def worded(self, text: str) -> str:
        """Our own words about AANs, ANs, AxN and AyN, in this stack's terms."""
        return text if self.inner == "second" else _TERM.sub(lambda m: _MIRRORED[m[0]], text)


STACKS = {
    "aan": Stack("aan", pair="an", inner="second", outer="first", side="before"),
    "naa": Stack("naa", pair="na", inner="first", outer="second", side="after"),
}
