"""Read treebanks in Penn brackets. A malformed tree is reported and skipped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from aanspark.base.errors import InputError
from aanspark.base.files.compression import content
from aanspark.base.files.storage import Location
from aanspark.base.files.text import as_text
from aanspark.base.progress import say
from aanspark.wow.trees import ROOT, ROOT_LABELS, MalformedTree, Tree, parse_trees

_ROOT_START = re.compile(r"\s*\(\s*(?:(?:TOP|ROOT|S1)\s*)?(?:\(|$)")
_MARKUP = "CODE"
"""MASC's tag for turn marks and transcribers' comments, which are no part of the sentence."""


@dataclass(frozen=True)
class TreeEntry:
    """A tree with the line at which it starts. If it is malformed, `fault` says why instead."""

    line: int
    tree: Tree | None
    fault: str = ""


@dataclass(frozen=True)
class TreebankSentence:
    """A usable tree, with the place where it was read."""

    file: str
    line: int
    brackets: str
    """The tree on one line, under TOP. Text is a tenth the size of nodes, and quick to send."""


@dataclass
class Treebank:
    sentences: list[TreebankSentence] = field(default_factory=list)
    malformed: list[str] = field(default_factory=list)
    """A message for each tree that was skipped."""


def read_treebank(where: Location) -> Treebank:
    """Read the sentences of a file, or of every file in and below a folder, in order of path."""
    treebank = Treebank()
    for file in _files(where):
        for entry in entries(read_lines(file)):
            fault = _fault(entry.tree) if entry.tree else entry.fault
            if fault:
                treebank.malformed.append(f"{file}, line {entry.line}: skipped a tree: {fault}")
            elif entry.tree and (tree := _cleaned(entry.tree)):
                treebank.sentences.append(TreebankSentence(str(file), entry.line, str(tree)))
    if not treebank.sentences:
        first = f" ({treebank.malformed[0]})" if treebank.malformed else ""
        raise InputError(
            f"{where}: found no tree{first}. Give a file or folder of trees in Penn brackets, "
            "such as ( (S (NP (PRP It)) (VP (VBD rained))) )."
        )
    return treebank


def read_and_tell(where: Location) -> Treebank:
    """Read a treebank, and say which trees were skipped."""
    treebank = read_treebank(where)
    for message in treebank.malformed:
        say(message)
    skipped = len(treebank.malformed)
    say(f"{where}: sentences: {len(treebank.sentences):,}; malformed trees skipped: {skipped:,}")
    return treebank


def read_lines(file: Location) -> list[str]:
    return re.split(r"\r\n?|\n", as_text(b"".join(content(file)), file))


def entries(lines: list[str]) -> Iterator[TreeEntry]:
    """Yield every tree in a file's lines, as written. A malformed one does not affect the rest."""
    for line, text in _tree_texts(lines):
        is_remark = not text.lstrip().startswith("(") and not re.search(r"\)\s*\)", text)
        if is_remark:  # Such as the copyright notice that heads the Penn Treebank's files.
            continue
        try:
            yield from [TreeEntry(line, tree) for tree in parse_trees(text)]
        except MalformedTree as fault:
            yield TreeEntry(line, None, str(fault))


def _tree_texts(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Cut a file where trees start, and yield each piece with the number of its first line.

    Counting brackets is not enough, because one missing bracket would swallow the rest of the file.
    So a line that is indented no further than the current tree's first line also starts a tree if
    it opens a root bracket, or any bracket when the current tree has no root bracket.
    """
    piece: list[str] = []
    first = depth = margin = 0
    has_root = is_tree = False
    for number, line in enumerate(lines, 1):
        if not (text := line.lstrip()):
            continue
        indent = len(line) - len(text)
        opens_root = _ROOT_START.match(line) is not None
        if indent <= margin:
            starts = depth <= 0 or opens_root or (not has_root and text[0] == "(")
        else:
            starts = depth <= 0 and opens_root
        if starts or not is_tree:
            if piece:
                yield first, "\n".join(piece)
            piece, first, depth, margin = [], number, 0, indent
            has_root, is_tree = opens_root, text[0] == "("
        piece.append(line)
        depth += line.count("(") - line.count(")")
    if piece:
        yield first, "\n".join(piece)


def _files(where: Location) -> list[Location]:
    """Return the file itself, or all files below a folder except hidden ones."""
    if not where.exists():
        raise InputError(f"{where}: no such file or folder. Check the path.")
    if not where.is_folder():
        return [where]
    return [
        where.at(info.path)
        for info in where.entries(recursive=True)
        if info.is_file and "/." not in info.path[len(where.path) :]
    ]


def _fault(tree: Tree) -> str:
    """Return the reason why a tree with balanced brackets is unusable, or an empty string."""
    if tree.word:
        return "it is a lone (TAG word) pair"
    for node in tree.nodes():
        if not node.label and node is not tree and len(node.children) > 1:
            return "a bracket inside it has no label"
        if not node.word and not node.children:
            return f"({node.label}) is empty"
    return ""


def _cleaned(tree: Tree) -> Tree | None:
    """Return the tree under TOP and without markup, or None if no word is left."""
    rooted = Tree(ROOT, tree.children if tree.label in ROOT_LABELS else [tree])
    for node in rooted.nodes():
        while not node.label:  # A quoted sentence that came with a root bracket of its own.
            (child,) = node.children
            node.label, node.children, node.word = child.label, child.children, child.word
    kept = rooted.without(lambda leaf: leaf.label == _MARKUP)
    return kept if kept and kept.tokens() else None
