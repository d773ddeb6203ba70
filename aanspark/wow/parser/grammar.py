"""The trained generative model."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from aanspark.wow.parser import model
from aanspark.wow.parser.encoding import BASE_NP, Encoded
from aanspark.wow.parser.events import list_events
from aanspark.wow.parser.heads import MARKS

KNOWN_FROM = 3
"""Rarer words are replaced by their class, in training as in parsing."""

_FRAMES_TRIED = 8
_SUFFIX = re.compile(r"..(ing|ed|ly|ion|er|est|al|ity|ive|ic|ous|y|(?<!s)s)$")
_SLOTS = {"NP": 1, "S": 2, "SG": 3, "SBAR": 4, "VP": 5}


@dataclass(frozen=True)
class Grammar:
    names: list[str]
    """Of the labels: tags, then phrase categories."""
    labels: np.ndarray
    vocabulary: dict[str, int]
    counts: np.ndarray
    frames: np.ndarray
    """By side, parent and head child: the commonest frames, then -1. No frame, no such phrase."""
    attaches: np.ndarray
    """By side, parent, modifier and whether it is an argument: has this ever been seen?"""
    priors: np.ndarray
    """log P(label, head tag), by which the beam compares items that explain different things."""

    def word_ids(self, words: list[str]) -> np.ndarray:
        return _word_ids(self.vocabulary, words)


def train_grammar(trees: Encoded) -> Grammar:
    tokens = [word for sentence in trees.sentences for word in sentence]
    frequency = Counter(map(str.lower, tokens))
    vocabulary: dict[str, int] = {}
    for word in dict.fromkeys(tokens):
        known = word.lower() if frequency[word.lower()] >= KNOWN_FROM else word_class(word)
        vocabulary.setdefault(known, len(vocabulary))
    labels = np.array(
        [_describe(name, index < trees.tag_count) for index, name in enumerate(trees.labels)],
        model.LABEL,
    )
    words = _word_ids(vocabulary, tokens)
    events, frames = list_events(trees.nodes, trees.tags.astype(np.int64), words, labels)
    counts = np.zeros(1 << max(len(events).bit_length(), 8), model.COUNT)
    while not model.count_events(counts, events):
        counts = np.zeros(2 * len(counts), model.COUNT)
    pairs = np.full((len(labels), trees.tag_count), 0.01)
    np.add.at(pairs, (trees.nodes["label"], trees.tags[trees.nodes["head"]]), 1)
    return Grammar(
        names=trees.labels,
        labels=labels,
        vocabulary=vocabulary,
        counts=counts,
        frames=_common_frames(trees, frames),
        attaches=_attachments(trees),
        priors=np.log(pairs / pairs.sum()),
    )


def word_class(word: str) -> str:
    """What stands for an unknown word: its capital, digits, hyphen and suffix."""
    suffix = _SUFFIX.search(word.lower())
    features = (
        "capital" if word[0].isupper() else "small" if word[0].isalpha() else "sign",
        "digit" if any(map(str.isdigit, word)) else "",
        "hyphen" if "-" in word else "",
        suffix[1] if suffix else "",
    )
    return f"({' '.join(features)})"  # No word has brackets.


def _word_ids(vocabulary: dict[str, int], words: list[str]) -> np.ndarray:
    def find(word: str) -> int:
        known = vocabulary.get(word.lower())
        return vocabulary.get(word_class(word), len(vocabulary)) if known is None else known

    return np.array([find(word) for word in words], np.int64)


def _describe(name: str, is_tag: bool) -> tuple[bool, bool, int, int]:
    is_verb = is_tag and name.startswith(("VB", "BES", "HVS"))
    role = 1 if name in ("CC", "CONJP") else 2 if name in (",", ":") else 3 if name in MARKS else 4
    return is_verb, name == BASE_NP and not is_tag, role, model.SLOT_RANGE ** _SLOTS.get(name, 0)


def _common_frames(trees: Encoded, frames: np.ndarray) -> np.ndarray:
    nodes, size = trees.nodes, len(trees.labels)
    common = np.full((2, size, size, _FRAMES_TRIED), -1, np.int64)
    is_phrase = nodes["head_child"] >= 0
    parents = nodes["label"][is_phrase].tolist()
    heads = nodes["label"][nodes["head_child"][is_phrase]].tolist()
    for side in (model.RIGHT, model.LEFT):
        seen = Counter(zip(parents, heads, frames[is_phrase, side].tolist(), strict=True))
        for (parent, head, frame), _ in seen.most_common():
            free = np.flatnonzero(common[side, parent, head] < 0)
            common[side, parent, head, free[:1]] = frame
    return common


def _attachments(trees: Encoded) -> np.ndarray:
    attaches = np.zeros((2, len(trees.labels), len(trees.labels), 2), bool)
    children = trees.nodes[trees.nodes["parent"] >= 0]
    parents = trees.nodes[children["parent"]]
    is_modifier = children["head"] != parents["head"]
    children, parents = children[is_modifier], parents[is_modifier]
    side = np.where(children["head"] < parents["head"], model.LEFT, model.RIGHT)
    attaches[side, parents["label"], children["label"], children["is_argument"]] = True
    return attaches
