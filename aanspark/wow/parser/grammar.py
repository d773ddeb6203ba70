"""Train the generative model of `model`, by counting the events in the training trees."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.wow.parser import model
from aanspark.wow.parser.encoding import BASE_NP, Encoded
from aanspark.wow.parser.heads import MARKS
from aanspark.wow.parser.model import LEFT, NONE, RIGHT, Contexts, as_int

KNOWN_FROM = 3
"""A word that occurs fewer times than this is replaced by its `word_class`, also when parsing."""

_FRAMES_TRIED = 8
"""The decoder tries only this many of the commonest frames for a side of a phrase."""
_SUFFIX = re.compile(r"..(ing|ed|ly|ion|er|est|al|ity|ive|ic|ous|y|(?<!s)s)$")
_SLOTS = {"NP": 1, "S": 2, "SG": 3, "SBAR": 4, "VP": 5}
"""The digit of a frame that counts each kind of argument. All other kinds share digit 0."""


@dataclass(frozen=True)
class Grammar:
    """The trained model, as the arrays that the decoder needs.

    Attributes:
        names: The name of each label: first the tags, then the phrase categories.
        labels: The properties of each label, of type `model.LABEL`.
        vocabulary: The id of each common word, in lower case, and of each class of rare words.
        counts: The hash table of counts, of type `model.COUNT`.
        frames: By side, parent and head child, the commonest frames, padded with -1. If there are
            none, that parent never had that head child.
        attaches: By side, parent, modifier and whether it is an argument: whether training saw it.
        priors: log P(label, head tag). It lets the beam compare items that have different heads.
    """

    names: list[str]
    labels: np.ndarray
    vocabulary: dict[str, int]
    counts: np.ndarray
    frames: np.ndarray
    attaches: np.ndarray
    priors: np.ndarray

    def word_ids(self, words: list[str]) -> np.ndarray:
        """Return each word's id, or else its class's, or else one id that training never saw."""
        return _word_ids(self.vocabulary, words)


def train_grammar(trees: Encoded) -> Grammar:
    """Estimate the model from encoded training trees."""
    tokens = [word for sentence in trees.sentences for word in sentence]
    frequency = Counter(map(str.lower, tokens))
    vocabulary: dict[str, int] = {}
    for word in dict.fromkeys(tokens):
        entry = word.lower() if frequency[word.lower()] >= KNOWN_FROM else word_class(word)
        vocabulary.setdefault(entry, len(vocabulary))
    labels = np.array(
        [_describe(name, index < trees.tag_count) for index, name in enumerate(trees.labels)],
        model.LABEL,
    )
    words = _word_ids(vocabulary, tokens)
    events, frames = list_events(trees.nodes, trees.tags.astype(np.int64), words, labels)
    counts = np.zeros(1 << max(len(events).bit_length(), 8), model.COUNT)
    while not model.count_events(counts, events):
        counts = np.zeros(2 * len(counts), model.COUNT)
    label_tag_counts = np.full((len(labels), trees.tag_count), 0.01)  # Additive smoothing.
    np.add.at(label_tag_counts, (trees.nodes["label"], trees.tags[trees.nodes["head"]]), 1)
    return Grammar(
        names=trees.labels,
        labels=labels,
        vocabulary=vocabulary,
        counts=counts,
        frames=_common_frames(trees, frames),
        attaches=_attachments(trees),
        priors=np.log(label_tag_counts / label_tag_counts.sum()),
    )


def word_class(word: str) -> str:
    """Return the stand-in for a rare word, which records its capital, digits, hyphen and suffix."""
    suffix = _SUFFIX.search(word.lower())
    features = (
        "capital" if word[0].isupper() else "small" if word[0].isalpha() else "sign",
        "digit" if any(map(str.isdigit, word)) else "",
        "hyphen" if "-" in word else "",
        suffix[1] if suffix else "",
    )
    return f"({' '.join(features)})"  # No word has brackets, so this cannot be taken for one.


def _word_ids(vocabulary: dict[str, int], words: list[str]) -> np.ndarray:
    def find(word: str) -> int:
        word_id = vocabulary.get(word.lower())
        return vocabulary.get(word_class(word), len(vocabulary)) if word_id is None else word_id

    return np.array([find(word) for word in words], np.int64)


def _describe(name: str, is_tag: bool) -> tuple[bool, bool, int, int]:
    """Return the fields of `model.LABEL` for one label."""
    is_verb = is_tag and name.startswith(("VB", "BES", "HVS"))
    if name in ("CC", "CONJP"):
        role = 1
    elif name in (",", ":"):
        role = 2
    elif name in MARKS:
        role = 3
    else:
        role = 4
    return is_verb, name == BASE_NP and not is_tag, role, model.SLOT_RANGE ** _SLOTS.get(name, 0)


def _common_frames(trees: Encoded, frames: np.ndarray) -> np.ndarray:
    """Build `Grammar.frames` from the frames of all training nodes."""
    nodes, size = trees.nodes, len(trees.labels)
    common = np.full((2, size, size, _FRAMES_TRIED), -1, np.int64)
    is_phrase = nodes["head_child"] >= 0
    parents = nodes["label"][is_phrase].tolist()
    heads = nodes["label"][nodes["head_child"][is_phrase]].tolist()
    for side in (RIGHT, LEFT):
        seen = Counter(zip(parents, heads, frames[is_phrase, side].tolist(), strict=True))
        for (parent, head, frame), _ in seen.most_common():
            free = np.flatnonzero(common[side, parent, head] < 0)
            common[side, parent, head, free[:1]] = frame
    return common


def _attachments(trees: Encoded) -> np.ndarray:
    """Build `Grammar.attaches` from the modifiers of the training trees."""
    attaches = np.zeros((2, len(trees.labels), len(trees.labels), 2), bool)
    children = trees.nodes[trees.nodes["parent"] >= 0]
    parents = trees.nodes[children["parent"]]
    is_modifier = children["head"] != parents["head"]
    children, parents = children[is_modifier], parents[is_modifier]
    side = np.where(children["head"] < parents["head"], LEFT, RIGHT)
    attaches[side, parents["label"], children["label"], children["is_argument"]] = True
    return attaches


@kernel
def _record(events: np.ndarray, count: int, contexts: Contexts, outcome: int) -> int:
    """Append an event after the first `count` rows of `events`, and return the new count."""
    for level in range(4):
        events[count, level] = contexts[level]
    events[count, 4] = outcome
    return count + 1


@kernel
def list_events(
    nodes: np.ndarray, tags: np.ndarray, words: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """List the *events* of the training trees: each choice the model makes to generate them.

    Args:
        nodes: The nodes of all trees, as in `Encoded`.
        tags: The tag of each token.
        words: The id of each token's word.
        labels: The properties of each label, of type `LABEL`.

    Returns:
        The events, as rows of four contexts and an outcome; and the frames, by node and side.
    """
    events = np.empty((5 * len(nodes), 5), np.int64)
    frames = np.zeros((len(nodes), 2), np.int32)
    has_verb = np.zeros(len(nodes), np.int64)
    count = as_int(0)
    for index in range(len(nodes)):
        node = nodes[index]
        parent, tag, word = as_int(node["label"]), tags[node["head"]], words[node["head"]]
        if node["parent"] < 0:
            outcome = model.modifier(parent, 0, tag)
            count = _record(events, count, model.root_contexts(), outcome)
            nil = as_int(NONE)
            count = _record(
                events, count, model.word_contexts(nil, nil, nil, nil, nil, outcome), word
            )
        if node["head_child"] < 0:
            count = _record(events, count, model.tag_contexts(tag), word)
            has_verb[index] = labels[tag]["is_verb"]
        else:
            head = as_int(nodes[node["head_child"]]["label"])
            count = _record(events, count, model.head_contexts(parent, tag, word), head)
            for side in range(2):
                frame = _frame(nodes, node["head_child"], side, labels)
                frames[index, side] = frame
                count = _record(
                    events, count, model.frame_contexts(side, parent, head, tag, word), frame
                )
                count = _record_side(
                    events, count, nodes, index, side, frame, tags, words, labels, has_verb
                )
        # Children come before parents, so verbs can be passed upwards. A base NP hides its verbs.
        if node["parent"] >= 0 and not labels[nodes[node["parent"]]["label"]]["is_base_np"]:
            has_verb[node["parent"]] |= has_verb[index]
    return events[:count], frames


@inlined
def _sister(nodes: np.ndarray, index: int, side: int) -> int:
    return nodes[index]["left"] if side == LEFT else nodes[index]["right"]


@inlined
def _frame(nodes: np.ndarray, head: int, side: int, labels: np.ndarray) -> int:
    """Return the frame made of the arguments on one side of the head child in row `head`."""
    frame = 0
    child = _sister(nodes, head, side)
    while child >= 0:
        frame += nodes[child]["is_argument"] * labels[nodes[child]["label"]]["slot"]
        child = _sister(nodes, child, side)
    return frame


@inlined
def _record_side(
    events: np.ndarray,
    count: int,
    nodes: np.ndarray,
    index: int,
    side: int,
    frame: int,
    tags: np.ndarray,
    words: np.ndarray,
    labels: np.ndarray,
    has_verb: np.ndarray,
) -> int:
    """Record the modifiers on one side of the phrase in row `index`, and then the stop."""
    parent, child = as_int(nodes[index]["label"]), nodes[index]["head_child"]
    head, anchor = as_int(nodes[child]["label"]), nodes[child]["head"]
    previous, role, crosses_verb = NONE, 0, 0
    while True:
        tag, word = tags[anchor], words[anchor]
        contexts = model.modifier_contexts(
            side, parent, head, tag, word, frame, previous, model.distance(role, crosses_verb)
        )
        child = _sister(nodes, child, side)
        if child < 0:
            break
        node = nodes[child]
        outcome = model.modifier(node["label"], node["is_argument"], tags[node["head"]])
        count = _record(events, count, contexts, outcome)
        contexts = model.word_contexts(side, parent, head, tag, word, outcome)
        count = _record(events, count, contexts, words[node["head"]])
        previous, role = node["label"], labels[node["label"]]["role"]
        frame -= node["is_argument"] * labels[previous]["slot"]
        if labels[parent]["is_base_np"]:
            # Within a base NP each modifier depends on the one before it, not on the head.
            head, anchor = previous, node["head"]
        else:
            crosses_verb |= has_verb[child]
    return _record(events, count, contexts, as_int(NONE))
