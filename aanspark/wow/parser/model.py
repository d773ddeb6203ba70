"""The generative model: its distributions, and their estimation from counts.

A phrase generates its head child; then, on the right and on the left, a subcategorisation frame
and modifiers from the inside out until it stops. A modifier is a category with a head tag, and
then a head word. Each distribution is a tuple of hashed contexts, from the least specific to
the most, with 0 for none. Training and decoding share these functions, so they cannot disagree.
"""

from collections.abc import Callable
from typing import cast

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel

Contexts = tuple[int, int, int, int]

as_int = cast(Callable[[int], int], np.int64)
"""Widens a constant or a 32-bit number, for which numba would compile the callee once more."""

RIGHT, LEFT = 0, 1
NONE = -1
"""No label: the outcome that stops a side, and the previous modifier of the first one."""

LABEL = np.dtype(
    [
        ("is_verb", "?"),
        ("is_base_np", "?"),
        ("role", "i4"),  # What a previous modifier backs off to: conjunction, mark or other.
        ("slot", "i4"),  # A frame is a multiset, held as a sum of its members' slots.
    ]
)
SLOT_RANGE = 16
"""Each slot is a power of this number."""

COUNT = np.dtype([("key", "i8"), ("count", "f4"), ("diversity", "f4")])
"""A cell of the hash table, for a context or for an outcome in a context."""

DIVERSITY_WEIGHT = 5.0
FLOOR = 1e-9
"""The probability of an outcome that not even the least specific context has seen."""


@inlined
def mix(key: int, value: int) -> int:
    mixed = (key ^ (key >> 29)) * 0x2545F4914F6CDD1D + (value + 2) * 0x1B03738712FAD5C9
    return mixed ^ (mixed >> 32)


@kernel
def key(kind: int, a: int, b: int, c: int) -> int:
    return mix(mix(mix(kind, a), b), c)


@kernel
def root_contexts() -> Contexts:
    return key(1, 0, 0, 0), 0, 0, 0


@kernel
def head_contexts(parent: int, tag: int, word: int) -> Contexts:
    return key(2, parent, 0, 0), key(3, parent, tag, 0), key(4, parent, tag, word), 0


@kernel
def frame_contexts(side: int, parent: int, head: int, tag: int, word: int) -> Contexts:
    plain = key(5, side, parent, head)
    return plain, mix(plain, tag), key(plain, tag, word, 0), 0


@kernel
def modifier_contexts(
    side: int, parent: int, head: int, tag: int, word: int, frame: int, previous: int, distance: int
) -> Contexts:
    """`distance` says what kind the previous modifier is, and whether a verb has intervened."""
    loose = key(mix(6, side), parent, frame, distance // 2)
    plain = key(loose, head, distance, 0)
    tagged = key(plain, tag, previous, 0)
    return loose, plain, tagged, mix(tagged, word)


@kernel
def word_contexts(side: int, parent: int, head: int, tag: int, word: int, outcome: int) -> Contexts:
    """For the head word of a modifier. Below these lies the word's probability given its tag."""
    plain = key(7, outcome, parent, side)
    tagged = key(plain, head, tag, 0)
    return plain, tagged, mix(tagged, word), 0


@kernel
def tag_contexts(tag: int) -> Contexts:
    return key(8, 0, 0, 0), key(9, tag, 0, 0), 0, 0


@inlined
def modifier(label: int, is_argument: int, tag: int) -> int:
    """The three things that are generated together, as one outcome."""
    return ((label * 2 + is_argument) << 20) + tag


@inlined
def distance(role: int, has_verb: int) -> int:
    """Collins's measure. Role 0 means that there is no previous modifier: the head is adjacent."""
    return role * 2 + has_verb


@inlined
def _cell(table: np.ndarray, wanted: int) -> int:
    mask = len(table) - 1
    at = wanted & mask
    while table[at]["key"] != wanted and table[at]["key"] != 0:
        at = (at + 1) & mask
    return at


@kernel
def probability(table: np.ndarray, contexts: Contexts, outcome: int, base: float) -> float:
    """Witten-Bell interpolation, as Bikel gives it: a context seen c times with u different
    outcomes has the weight c / (c + 5u), and the less specific ones have the rest."""
    estimate = base
    is_seen = True
    for context in contexts:
        if context == 0:
            break
        cell = table[_cell(table, context)]
        if cell["key"] == 0:
            break
        # What a context has not seen, a more specific one has not seen either.
        count = table[_cell(table, mix(context, outcome) + 1)]["count"] if is_seen else 0.0
        is_seen = count > 0
        reserved = DIVERSITY_WEIGHT * cell["diversity"]
        estimate = (count + reserved * estimate) / (cell["count"] + reserved)
    return estimate


@kernel
def given_tags(table: np.ndarray, words: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """P(word | tag) for each pair, backed off to P(word) so that a word can take a new tag."""
    out = np.empty(len(words))
    for row in range(len(words)):
        out[row] = probability(table, tag_contexts(tags[row]), words[row], FLOOR)
    return out


@kernel
def count_events(table: np.ndarray, events: np.ndarray) -> bool:
    """Count rows of four contexts and an outcome. False if the table is too small for them."""
    used = 0
    for event in events:
        if used > len(table) * 0.7:
            return False
        for context in event[:4]:
            if context == 0:
                break
            pair = mix(context, event[4]) + 1
            seen = table[_cell(table, pair)]
            is_new = seen["key"] == 0
            seen["key"] = pair
            seen["count"] += 1
            cell = table[_cell(table, context)]
            used += is_new + (cell["key"] == 0)
            cell["key"] = context
            cell["count"] += 1
            cell["diversity"] += is_new
    return True
