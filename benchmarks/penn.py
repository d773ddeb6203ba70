"""Read a treebank in Penn brackets as raw text, with an `amod` arc for each attributive adjective.

An adjective modifies a noun if it, or the adjective phrase that it ends, is an earlier sister of
that noun. The trees hold no spacing, so the text gets the usual spacing of English.
"""

from collections.abc import Iterator
from pathlib import Path

from aanspark.base.files.storage import Location
from aanspark.wow.treebank import read_treebank
from aanspark.wow.trees import Tree, parse_tree
from benchmarks.phrases import Word

_NOUN_PHRASES = ("NP", "NML", "NX", "WHNP")
_ADJECTIVE_PHRASES = ("ADJP", "WHADJP", "QP")
_SPELLINGS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"'}
_NO_SPACE_BEFORE = (",", ".", ":", "''", "-RRB-", "POS", "HYPH")
_NO_SPACE_AFTER = ("``", "-LRB-", "$", "HYPH")


def _adjective_heads(tree: Tree) -> Iterator[tuple[Tree, Tree]]:
    """Yield each attributive adjective with the last word of the noun that it modifies."""
    for node in tree.nodes():
        if node.word or node.category not in _NOUN_PHRASES:
            continue
        children = [child for child in node.children if child.tokens()]
        nouns = [i for i, child in enumerate(children) if child.category[:2] in ("NN", "NM", "NX")]
        for child in children[: nouns[-1]] if nouns else ():
            last = child.tokens()[-1]
            is_single = all(leaf.label not in ("CC", ",") for leaf in child.tokens())
            is_adjectival = child.word or child.category in _ADJECTIVE_PHRASES
            if last.label.startswith("JJ") and is_adjectival and is_single:
                yield last, children[nouns[-1]].tokens()[-1]


def parsed_trees(path: Path, text: bytearray) -> Iterator[list[Word]]:
    """Yield the sentences of a file or folder, and add each to `text` as a paragraph."""
    for sentence in read_treebank(Location.of(path)).sentences:
        tree = parse_tree(sentence.brackets)
        leaves, words = tree.tokens(), []
        place = {id(leaf): number for number, leaf in enumerate(leaves)}
        head_of = {id(adjective): place[id(noun)] for adjective, noun in _adjective_heads(tree)}
        for number, leaf in enumerate(leaves):
            is_clitic = leaf.word.lower() == "n't" or leaf.word.startswith("'")
            is_glued = is_clitic or leaf.label in _NO_SPACE_BEFORE
            if number and not is_glued and leaves[number - 1].label not in _NO_SPACE_AFTER:
                text += b" "
            form, head = _SPELLINGS.get(leaf.word, leaf.word), head_of.get(id(leaf), -1)
            tag, relation = ("ADJ", "amod") if head >= 0 else (leaf.label, "dep")
            words.append(Word(len(text), form, tag, head, relation))
            text += form.encode()
        text += b"\n\n"
        yield words
