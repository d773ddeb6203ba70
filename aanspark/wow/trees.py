"""Phrase-structure trees, and their notation in Penn Treebank brackets."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

ROOT = "TOP"
ROOT_LABELS = frozenset({"", "TOP", "ROOT", "S1"})
EMPTY = "-NONE-"
"""The tag of traces and other leaves that are not pronounced."""

MAX_DEPTH = 200

# Only ASCII white space separates, since CRAFT has words with a no-break space inside. Other
# space is skipped where a token would start, since MASC has a file indented with it.
_ATOM = r"[^\s()][^ \t\r\n\f\v()]*"
# A token is "(LABEL" or a whole "(TAG word)", or else ")", or else stray text.
_TOKEN = re.compile(rf"\(\s*({_ATOM})?(?:[ \t\r\n]\s*({_ATOM})\s*\))?|(\))|({_ATOM})")


class MalformedTree(ValueError):
    """The text is not a tree in brackets. The message says why."""


@dataclass(slots=True)
class Tree:
    """A phrase with its children, or a leaf: a tag with its word."""

    label: str
    children: list["Tree"] = field(default_factory=list)
    word: str = ""

    def __str__(self) -> str:
        return f"({self.label} {self.word or ' '.join(map(str, self.children))})"

    @property
    def category(self) -> str:
        return category(self.label)

    def nodes(self) -> Iterator["Tree"]:
        """Yield this node and all below it, parents first and from left to right."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    def tokens(self) -> list["Tree"]:
        """Return the leaves that are not traces or other empty elements. Punctuation counts."""
        return [node for node in self.nodes() if node.word and node.label != EMPTY]

    def words(self) -> list[str]:
        return [leaf.word for leaf in self.tokens()]

    def without(self, unwanted: Callable[["Tree"], bool]) -> "Tree | None":
        """Return a copy without the `unwanted` leaves, and without the phrases that become empty.

        Return None if nothing is left.
        """
        if self.word:
            return None if unwanted(self) else Tree(self.label, [], self.word)
        children = [kept for child in self.children if (kept := child.without(unwanted))]
        return Tree(self.label, children) if children else None


@cache
def category(label: str) -> str:
    """Strip function tags and indices from a label: NP-SBJ-1 becomes NP, but -LRB- stays."""
    return label if label.startswith("-") else re.split(r"[-=|]", label)[0]


def parse_trees(text: str) -> list[Tree]:
    """Return all trees in a text, with their labels as written, or raise `MalformedTree`."""
    trees: list[Tree] = []
    open_nodes: list[Tree] = []
    siblings = trees
    for label, word, closing, stray in _TOKEN.findall(text):
        if stray:
            raise MalformedTree(f"'{stray[:40]}' is not in a (TAG word) pair")
        if closing:
            if not open_nodes:
                raise MalformedTree("it has a closing bracket too many")
            open_nodes.pop()
            siblings = open_nodes[-1].children if open_nodes else trees
            continue
        node = Tree(label, [], word)
        siblings.append(node)
        if not word:
            open_nodes.append(node)
            siblings = node.children
            if len(open_nodes) > MAX_DEPTH:
                raise MalformedTree(f"it is nested more than {MAX_DEPTH} deep")
    if open_nodes:
        raise MalformedTree("it lacks a closing bracket")
    return trees


def parse_tree(text: str) -> Tree:
    """Return the tree of a text that holds exactly one.

    >>> parse_tree("(S (NP (PRP It)) (VP (VBD rained)))").words()
    ['It', 'rained']
    """
    (tree,) = parse_trees(text)
    return tree
