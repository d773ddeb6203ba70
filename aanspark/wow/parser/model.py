"""The probability distributions of Collins's Model 2, and their estimation from counts.

The model generates a tree from the top down. Every phrase has a head word with a tag, and makes its
children in these steps, each of which has a distribution here:

1. It chooses the label of its *head child*, which inherits the head word (`head_contexts`).
2. For each side of the head it chooses a subcategorisation *frame*: the arguments that must appear
   on that side, such as one NP after *saw* (`frame_contexts`).
3. It adds *modifiers* on that side, from the head outwards, until it chooses to stop. Any child but
   the head is a modifier. First comes the modifier's label with its head tag (`modifier_contexts`),
   and then its head word (`word_contexts`). An argument is struck off the frame, and a side can
   stop only when its frame is empty.

Most detailed contexts are too rare to estimate from, so each distribution backs off to coarser
ones, which `probability` interpolates. All counts are in one hash table. Training and decoding find
them through the same functions, so the two cannot disagree.

In the arguments below, `parent` is the label of the phrase, `head` is the label of its head child,
and `tag` and `word` belong to its head word.
"""

from collections.abc import Callable
from typing import cast

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel

Contexts = tuple[int, int, int, int]
"""The hashes of up to four back-off contexts, from the least specific to the most. 0 is none."""

as_int = cast(Callable[[int], int], np.int64)
"""Cast to int64. Given a constant or a 32-bit number, numba would compile the callee again."""

RIGHT, LEFT = 0, 1
NONE = -1
"""No label. It is the outcome that stops a side, and the "previous modifier" of the first one."""

LABEL = np.dtype(
    [
        ("is_verb", "?"),
        ("is_base_np", "?"),
        ("role", "i4"),  # Its coarse class as a previous modifier: see `distance`.
        ("slot", "i4"),  # What one argument with this label adds to a frame.
    ]
)
"""What the model needs to know about a label. A `labels` array has one of these for each."""
SLOT_RANGE = 16
"""A frame is a number in this base, with one digit for each kind of argument. The digit counts the
arguments of that kind, so a label's slot is a power of this number, and the empty frame is 0.
"""

COUNT = np.dtype([("key", "i8"), ("count", "f4"), ("diversity", "f4")])
"""A cell of the hash table, for a context or for an outcome in a context. The key 0 marks a free
cell. `diversity` is the number of different outcomes that a context has had.
"""

DIVERSITY_WEIGHT = 5.0
"""The larger this is, the more `probability` relies on the coarser contexts."""
FLOOR = 1e-9
"""The probability of an outcome that not even the least specific context has seen."""


@inlined
def mix(key: int, value: int) -> int:
    """Return the hash `key` with one more value mixed into it."""
    mixed = (key ^ (key >> 29)) * 0x2545F4914F6CDD1D + (value + 2) * 0x1B03738712FAD5C9
    return mixed ^ (mixed >> 32)


@kernel
def key(kind: int, a: int, b: int, c: int) -> int:
    """Hash four numbers. `kind` is a constant that keeps different uses apart, or another hash."""
    return mix(mix(mix(kind, a), b), c)


@kernel
def root_contexts() -> Contexts:
    """Return the context for the label and head tag of a whole sentence."""
    return key(1, 0, 0, 0), 0, 0, 0


@kernel
def head_contexts(parent: int, tag: int, word: int) -> Contexts:
    """Return the contexts for the label of a phrase's head child."""
    return key(2, parent, 0, 0), key(3, parent, tag, 0), key(4, parent, tag, word), 0


@kernel
def frame_contexts(side: int, parent: int, head: int, tag: int, word: int) -> Contexts:
    """Return the contexts for the frame on one side of the head."""
    plain = key(5, side, parent, head)
    return plain, mix(plain, tag), key(plain, tag, word, 0), 0


@kernel
def modifier_contexts(
    side: int, parent: int, head: int, tag: int, word: int, frame: int, previous: int, distance: int
) -> Contexts:
    """Return the contexts for the next modifier on one side, or for stopping there.

    `frame` holds the arguments that are still needed, `previous` is the label of the last modifier
    on this side, and `distance` is a result of the function of that name.
    """
    loose = key(mix(6, side), parent, frame, distance // 2)
    plain = key(loose, head, distance, 0)
    tagged = key(plain, tag, previous, 0)
    return loose, plain, tagged, mix(tagged, word)


@kernel
def word_contexts(side: int, parent: int, head: int, tag: int, word: int, outcome: int) -> Contexts:
    """Return the contexts for the head word of a modifier. `outcome` is a result of `modifier`.

    The last resort, when none of these has been seen, is P(word | tag) from `given_tags`.
    """
    plain = key(7, outcome, parent, side)
    tagged = key(plain, head, tag, 0)
    return plain, tagged, mix(tagged, word), 0


@kernel
def tag_contexts(tag: int) -> Contexts:
    """Return the contexts for P(word | tag): no condition at all, and then the tag."""
    return key(8, 0, 0, 0), key(9, tag, 0, 0), 0, 0


@inlined
def modifier(label: int, is_argument: int, tag: int) -> int:
    """Pack a modifier's label, argument status and head tag, which are generated as one outcome."""
    return ((label * 2 + is_argument) << 20) + tag


@inlined
def distance(role: int, has_verb: int) -> int:
    """Pack Collins's distance measure, which describes what lies between a head and a modifier.

    `role` is the class of the previous modifier: 1 for a conjunction, 2 for a comma or colon, 3 for
    other punctuation or the marker, and 4 for anything else. It is 0 if there is none, so that the
    head is adjacent. `has_verb` is 1 if any modifier in between contains a verb.
    """
    return role * 2 + has_verb


@inlined
def _cell(table: np.ndarray, wanted: int) -> int:
    """Find the cell with the `wanted` key, or the free cell where it would go, by linear probing.

    The length of the table must be a power of two.
    """
    mask = len(table) - 1
    index = wanted & mask
    while table[index]["key"] != wanted and table[index]["key"] != 0:
        index = (index + 1) & mask
    return index


@kernel
def probability(table: np.ndarray, contexts: Contexts, outcome: int, base: float) -> float:
    """Return P(outcome | contexts), smoothed by Witten-Bell interpolation as Bikel gives it.

    The estimate starts as `base` and is refined by each context in turn. If a context was seen c
    times with u different outcomes, its relative frequency gets the weight c / (c + 5u), and the
    estimate so far gets the rest. So a context is trusted more if it is common and predictable.
    """
    estimate = base
    is_seen = True
    for context in contexts:
        if context == 0:
            break
        cell = table[_cell(table, context)]
        if cell["key"] == 0:
            break
        # If a coarser context never had this outcome, nor did this one, so skip the look-up.
        count = table[_cell(table, mix(context, outcome) + 1)]["count"] if is_seen else 0.0
        is_seen = count > 0
        reserved = DIVERSITY_WEIGHT * cell["diversity"]
        estimate = (count + reserved * estimate) / (cell["count"] + reserved)
    return estimate


@kernel
def given_tags(table: np.ndarray, words: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """Return P(word | tag) for each pair. It backs off to P(word), so a word can take a new tag."""
    out = np.empty(len(words))
    for row in range(len(words)):
        out[row] = probability(table, tag_contexts(tags[row]), words[row], FLOOR)
    return out


@kernel
def count_events(table: np.ndarray, events: np.ndarray) -> bool:
    """Add `events` to the hash table. Each row is four contexts and then an outcome.

    Return False if the table gets too full. The caller must then start again with a larger one.
    """
    used = 0
    for event in events:
        if used > len(table) * 0.7:
            return False
        for context in event[:4]:
            if context == 0:
                break
            outcome_key = mix(context, event[4]) + 1
            outcome_cell = table[_cell(table, outcome_key)]
            is_new = outcome_cell["key"] == 0
            outcome_cell["key"] = outcome_key
            outcome_cell["count"] += 1
            context_cell = table[_cell(table, context)]
            used += is_new + (context_cell["key"] == 0)
            context_cell["key"] = context
            context_cell["count"] += 1
            context_cell["diversity"] += is_new
    return True
