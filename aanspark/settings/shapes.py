"""Convert between the written order of a phrase and its order from outer to inner adjective.

Tables have `first` and `second` in written order. The study speaks of the outer adjective, Ax, and
the inner one, Ay, which is next to the noun. That is *Ax Ay N* if adjectives precede the noun, and
its mirror image *N Ay Ax* if they follow it.
"""

import re
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_NOUN_INDEX = {"an": 1, "na": 0, "aan": 2, "ana": 1, "naa": 0}
PHRASE_KINDS = tuple(_NOUN_INDEX)
"""The patterns whose phrases may have a vector. Each name spells the order of its words."""

_MIRRORED = {"AAN": "NAA", "AN": "NA", "AxN": "NAx", "AyN": "NAy", "Ax Ay N": "N Ay Ax"}
_TERM = re.compile(rf"\b({'|'.join(_MIRRORED)})(?=s?\b)")


def written(kind: str, *words: T) -> tuple[T, ...]:
    """Put a phrase in written order, given its adjectives and then its noun, as tables have them.

    >>> written("ana", "buon", "rosso", "vino")
    ('buon', 'vino', 'rosso')
    """
    *adjectives, noun = words
    return (*adjectives[: _NOUN_INDEX[kind]], noun, *adjectives[_NOUN_INDEX[kind] :])


def noun_last(kind: str, *words: T) -> tuple[T, ...]:
    """Move the noun of a phrase in written order to the end. This is the inverse of `written`.

    >>> noun_last("ana", "buon", "vino", "rosso")
    ('buon', 'rosso', 'vino')
    """
    index = _NOUN_INDEX[kind]
    return (*words[:index], *words[index + 1 :], words[index])


def bracketed(inner: str, first: str, noun: str, second: str) -> str:
    """Write an ANA with brackets around the noun and its inner adjective.

    >>> bracketed("second", "buon", "vino", "rosso")
    'buon [vino rosso]'
    """
    return f"[{first} {noun}] {second}" if inner == "first" else f"{first} [{noun} {second}]"


class Stack(NamedTuple):
    """A pattern of two adjectives on one side of a noun: AAN or NAA."""

    name: str
    pair: str
    """The pattern of one adjective on that side."""
    inner: str
    """The column, `first` or `second`, of the adjective next to the noun."""
    outer: str
    side: str
    """Where the adjectives stand: `before` or `after` the noun."""

    def turned(self, one: T, other: T) -> tuple[T, T]:
        """Convert (first, second) to (outer, inner), or the other way round."""
        return (one, other) if self.inner == "second" else (other, one)

    def inwards(self, words: list[T], noun: int) -> list[T]:
        """Reorder a written phrase from its outermost adjective to its noun, `words[noun]`.

        If there are adjectives on both sides, those on this stack's side count as the inner ones.

        >>> STACKS["naa"].inwards(["buon", "vino", "rosso", "italiano"], noun=1)
        ['buon', 'italiano', 'rosso', 'vino']
        """
        before, after = words[:noun], words[:noun:-1]
        outer, inner = self.turned(after, before)
        return [*outer, *inner, words[noun]]

    def worded(self, text: str) -> str:
        """Adapt one of our messages about AANs to this stack, by mirroring its terms if need be.

        >>> STACKS["naa"].worded("AANs and their AyN")
        'NAAs and their NAy'
        """
        if self.inner == "second":
            return text
        return _TERM.sub(lambda match: _MIRRORED[match[0]], text)


STACKS = {
    "aan": Stack("aan", pair="an", inner="second", outer="first", side="before"),
    "naa": Stack("naa", pair="na", inner="first", outer="second", side="after"),
}
