"""The generative model: its distributions, their back-off, and the events of a tree.

A phrase generates its head child; then, on the right and on the left, a subcategorisation frame
and modifiers from the inside out until it stops. A modifier is a category with a head tag, and
then a head word. Each distribution is a tuple of hashed contexts, from the least specific to
the most, with 0 for none. Training and decoding share these functions, so they cannot disagree.
"""

from collections.abc import Callable
from typing import cast

import numpy as np

from aanspark.kernels.compiling import inlined, kernel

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


@kernel
def _record(events: np.ndarray, at: int, contexts: Contexts, outcome: int) -> int:
    for level in range(4):
        events[at, level] = contexts[level]
    events[at, 4] = outcome
    return at + 1


@kernel
def list_events(
    nodes: np.ndarray, tags: np.ndarray, words: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Every event of some trees, as rows for `count_events`, and each node's two frames."""
    events = np.empty((5 * len(nodes), 5), np.int64)
    frames = np.zeros((len(nodes), 2), np.int32)
    has_verb = np.zeros(len(nodes), np.int64)
    at = as_int(0)
    for index in range(len(nodes)):
        node = nodes[index]
        parent, tag, word = as_int(node["label"]), tags[node["head"]], words[node["head"]]
        if node["parent"] < 0:
            outcome = modifier(parent, 0, tag)
            at = _record(events, at, root_contexts(), outcome)
            nil = as_int(NONE)
            at = _record(events, at, word_contexts(nil, nil, nil, nil, nil, outcome), word)
        if node["head_child"] < 0:
            at = _record(events, at, tag_contexts(tag), word)
            has_verb[index] = labels[tag]["is_verb"]
        else:
            head = as_int(nodes[node["head_child"]]["label"])
            at = _record(events, at, head_contexts(parent, tag, word), head)
            for side in range(2):
                frame = _frame(nodes, node["head_child"], side, labels)
                frames[index, side] = frame
                at = _record(events, at, frame_contexts(side, parent, head, tag, word), frame)
                at = _side(events, at, nodes, index, side, frame, tags, words, labels, has_verb)
        if node["parent"] >= 0 and not labels[nodes[node["parent"]]["label"]]["is_base_np"]:
            has_verb[node["parent"]] |= has_verb[index]
    return events[:at], frames


@inlined
def _sister(nodes: np.ndarray, index: int, side: int) -> int:
    return nodes[index]["left"] if side == LEFT else nodes[index]["right"]


@inlined
def _frame(nodes: np.ndarray, head: int, side: int, labels: np.ndarray) -> int:
    frame = 0
    child = _sister(nodes, head, side)
    while child >= 0:
        frame += nodes[child]["is_argument"] * labels[nodes[child]["label"]]["slot"]
        child = _sister(nodes, child, side)
    return frame


@inlined
def _side(
    events: np.ndarray,
    at: int,
    nodes: np.ndarray,
    index: int,
    side: int,
    frame: int,
    tags: np.ndarray,
    words: np.ndarray,
    labels: np.ndarray,
    has_verb: np.ndarray,
) -> int:
    """Record the modifiers on one side of a phrase, and its stop."""
    parent, child = as_int(nodes[index]["label"]), nodes[index]["head_child"]
    head, anchor = as_int(nodes[child]["label"]), nodes[child]["head"]
    previous, role, verb = NONE, 0, 0
    while True:
        tag, word = tags[anchor], words[anchor]
        contexts = modifier_contexts(
            side, parent, head, tag, word, frame, previous, distance(role, verb)
        )
        child = _sister(nodes, child, side)
        if child < 0:
            break
        node = nodes[child]
        outcome = modifier(node["label"], node["is_argument"], tags[node["head"]])
        at = _record(events, at, contexts, outcome)
        contexts = word_contexts(side, parent, head, tag, word, outcome)
        at = _record(events, at, contexts, words[node["head"]])
        previous, role = node["label"], labels[node["label"]]["role"]
        frame -= node["is_argument"] * labels[previous]["slot"]
        if labels[parent]["is_base_np"]:
            # Within a base NP each modifier depends on the one before it, not on the head.
            head, anchor = previous, node["head"]
        else:
            verb |= has_verb[child]
    return _record(events, at, contexts, as_int(NONE))
