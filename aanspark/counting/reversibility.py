"""Find out whether a use of two modifiers would have been recorded in the other order too.

Patterns do not treat both orders alike. In English, *some Turkish stone domes* is recorded and
*some stone Turkish domes* is not, because a noun before an adjective usually ends another phrase.
Counting such uses would make the order look fixed. So we rewrite the text around each use, search
it again with the same pattern, and note whether the use is still found.
"""

import numpy as np

from aanspark.base.arrays import Flags, index_of, spanned
from aanspark.counting.pairs import ModifierPairs, find_pairs
from aanspark.language.sentences import PROPN, Sentences
from aanspark.phrases.matcher import Matcher
from aanspark.settings.patterns import Pattern


def reversibility(matcher: Matcher, pattern: Pattern, pairs: ModifierPairs) -> dict[str, Flags]:
    """Return the columns `reversible` and `reversible_as_noun` of the table `occurrences`."""
    tokens, classes = matcher.text.tokens, matcher.kinds.classes
    reversible = pairs.between == 0
    neighbours = pairs.at(reversible)
    swapped = tokens[neighbours.second], tokens[neighbours.first]
    reversible[pairs.between == 0] = _is_recorded(matcher, pattern, neighbours, *swapped)
    as_noun = reversible.copy()
    if pattern.wider:
        # The phrase's own noun stands in for a first modifier that is tagged as a noun.
        pairs = pairs.at(reversible)
        first, second = tokens[pairs.first], tokens[pairs.second]
        adjective = np.where(classes[second] > PROPN, second, first)
        as_noun[reversible] = _is_recorded(matcher, pattern, pairs, tokens[pairs.noun], adjective)
    return {"reversible": reversible, "reversible_as_noun": as_noun}


def _is_recorded(
    matcher: Matcher, pattern: Pattern, pairs: ModifierPairs, first: np.ndarray, second: np.ndarray
) -> Flags:
    """Return whether each use is found when these word types take its modifiers' places.

    The words around each use are copied into a sentence of their own, so that uses which overlap
    do not disturb each other.
    """
    if not len(first):
        return np.zeros(0, bool)
    text, rules = matcher.text, [pattern.rule, pattern.wider_rule]
    start, stop = matcher.surroundings(*pairs.bounds(), rules)
    offsets, positions = spanned(start, stop)
    shift = offsets[:-1] - start
    moved = pairs._replace(
        first=pairs.first + shift,
        second=pairs.second + shift,
        noun=np.where(pairs.noun < 0, -1, pairs.noun + shift),
    )
    tokens = text.tokens[positions]
    tokens[moved.first], tokens[moved.second] = first, second
    tokens.flags.writeable = False  # numba would compile a kernel again for a writable array.
    arcs = None if text.arcs is None else text.arcs[positions]
    rewritten = Sentences(text.types, tokens, offsets, np.zeros(len(first), np.int64), arcs=arcs)
    return index_of(moved.keys(), find_pairs(matcher.on(rewritten, rules), pattern).keys()) >= 0
