"""Training trees as the events that the model counts: an outcome, with its contexts."""

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.wow.parser.model import (
    LEFT,
    NONE,
    Contexts,
    as_int,
    distance,
    frame_contexts,
    head_contexts,
    modifier,
    modifier_contexts,
    root_contexts,
    tag_contexts,
    word_contexts,
)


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
