"""Turn training trees into arrays, with the preprocessing that Collins's model expects.

Traces are removed, and each phrase's head and arguments are marked. Two categories are added. A
*base NP* (NPB) is an NP with no NP among its children, other than a possessive. A *subjectless
clause* (SG) is an S whose subject was only a trace.
"""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from aanspark.base.errors import InputError
from aanspark.wow.parser.heads import find_arguments, find_head
from aanspark.wow.trees import EMPTY, Tree, category

MAX_LABELS = 500
BASE_NP = "NPB"
SUBJECTLESS = "SG"
TREEBANK_LABELS = {BASE_NP: "NP", SUBJECTLESS: "S"}
"""The parser's own categories, and what they are in its output."""

NODE = np.dtype(
    [
        ("label", "i4"),
        ("head", "i4"),  # The head word's index among all tokens.
        ("start", "i4"),
        ("end", "i4"),
        ("parent", "i4"),  # -1 for the top of a sentence.
        ("head_child", "i4"),  # -1 for a word.
        ("left", "i4"),  # The sisters on either side, or -1.
        ("right", "i4"),
        ("is_argument", "i4"),
    ]
)
_LABEL, _HEAD, _START, _END, _PARENT, _HEAD_CHILD, _LEFT, _RIGHT, _IS_ARGUMENT = range(9)


@dataclass(frozen=True)
class Encoded:
    """The training trees as arrays. Tokens are numbered consecutively through all sentences.

    Attributes:
        labels: The name of each label: first the tags, then the phrase categories. One name may be
            both.
        tag_count: How many of the labels are tags.
        sentences: The words of each sentence.
        tags: The tag of each token.
        nodes: All words and phrases, of type `NODE`. Children come before their parents.
    """

    labels: list[str]
    tag_count: int
    sentences: list[list[str]]
    tags: np.ndarray
    nodes: np.ndarray


def encode(trees: Iterable[Tree]) -> Encoded:
    """Encode training trees. Each must have TOP as its root, which is left out."""
    encoder = _Encoder()
    for tree in trees:
        encoder.add_sentence(tree)
    if len(encoder.ids) > MAX_LABELS:
        raise InputError(
            f"The training trees have {len(encoder.ids):,} different tags and categories, and the "
            f"parser takes {MAX_LABELS}. Check that they use the Penn Treebank's labels."
        )
    # Each key is (name, is_tag). Renumber them so that tags come first, in alphabetical order.
    names = sorted(encoder.ids, key=lambda name: (not name[1], name[0]))
    renumbered = np.argsort([encoder.ids[name] for name in names]).astype(np.int32)
    nodes = np.frombuffer(encoder.finished, NODE).copy()
    nodes["label"] = renumbered[nodes["label"]]
    return Encoded(
        labels=[name for name, _ in names],
        tag_count=sum(is_tag for _, is_tag in names),
        sentences=encoder.sentences,
        tags=nodes["label"][nodes["head_child"] < 0],
        nodes=nodes,
    )


@cache
def _analyse(parent: str, labels: tuple[str, ...]) -> tuple[int, set[int]]:
    """Return the index of the head and the indices of the arguments among a phrase's children."""
    children = [category(label) for label in labels]
    head = find_head(parent, children)
    return head, find_arguments(parent, children, labels, head)


class _Encoder:
    """Collects the nodes of one sentence after another, each as a row of `NODE`'s fields."""

    def __init__(self) -> None:
        self.ids: dict[tuple[str, bool], int] = {}
        self.finished = array("i")
        # Only the current sentence's nodes are lists, by row. Keeping lists for all sentences
        # would keep the garbage collector busy, so they then move to `finished`.
        self.rows: dict[int, list[int]] = {}
        self.count = 0
        self.sentences: list[list[str]] = []
        self.tokens = 0
        self.possessives: set[int] = set()

    def add_sentence(self, tree: Tree) -> None:
        self.sentences.append([])
        # A root with several pronounced children gets one FRAG over them.
        spoken = [child for child in tree.children if len(tree.children) == 1 or child.tokens()]
        self._as_full_np(self._add(spoken[0] if len(spoken) == 1 else Tree("FRAG", spoken)))
        self.finished.extend(chain.from_iterable(self.rows.values()))
        self.rows.clear()

    def _add(self, node: Tree) -> int:
        """Add a node and all below it. Return its row, or -1 if it has no words."""
        if node.word:
            return -1 if node.label == EMPTY else self._add_word(node)
        rows, labels = [], []
        lacks_subject = is_complex = False
        for child in node.children:
            row = self._add(child)
            if row < 0:
                lacks_subject |= "-SBJ" in child.label
                continue
            rows.append(row)
            labels.append(child.label)
            is_complex |= child.category == "NP" and row not in self.possessives
        if not rows:
            return -1
        name = node.category
        head, arguments = _analyse(name, tuple(labels))
        if name == "NP" and not is_complex:
            row = self._add_phrase(BASE_NP, rows, head, set())
            if labels[-1] == "POS":
                self.possessives.add(row)
            return row
        if name == "S" and lacks_subject and category(labels[head]) == "VP":
            name = SUBJECTLESS
        # A base NP is bare only as the head of a larger NP. Elsewhere it gets an NP above it, so
        # that what governs an NP need not choose between the two kinds.
        rows = [
            row if name == "NP" and index == head else self._as_full_np(row)
            for index, row in enumerate(rows)
        ]
        return self._add_phrase(name, rows, head, arguments)

    def _as_full_np(self, row: int) -> int:
        """Return the row of a new NP over a base NP. Return any other row as it is."""
        is_base = self.rows[row][_LABEL] == self.ids.get((BASE_NP, False))
        return self._add_phrase("NP", [row], 0, set()) if is_base else row

    def _add_word(self, leaf: Tree) -> int:
        position = self.tokens
        self.tokens += 1
        self.sentences[-1].append(leaf.word)
        return self._append(
            [self._id(leaf.category, True), position, position, position + 1, -1, -1, -1, -1, 0]
        )

    def _add_phrase(self, name: str, children: list[int], head: int, arguments: set[int]) -> int:
        rows, row = self.rows, self.count
        for index, child in enumerate(children):
            rows[child][_PARENT] = row
            rows[child][_IS_ARGUMENT] = int(index in arguments)
            if index:
                rows[child][_LEFT], rows[children[index - 1]][_RIGHT] = children[index - 1], child
        word = rows[children[head]][_HEAD]
        start, end = rows[children[0]][_START], rows[children[-1]][_END]
        return self._append(
            [self._id(name, False), word, start, end, -1, children[head], -1, -1, 0]
        )

    def _append(self, row: list[int]) -> int:
        self.rows[self.count] = row
        self.count += 1
        return self.count - 1

    def _id(self, name: str, is_tag: bool) -> int:
        return self.ids.setdefault((name, is_tag), len(self.ids))
