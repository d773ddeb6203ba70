"""The sentence that the report shows in every condition. It is chosen by its shape, never by how
well it was parsed."""

import re
from collections import defaultdict

from aanspark.wow.conditions import Condition
from aanspark.wow.positions import probe_of
from aanspark.wow.results import Row
from aanspark.wow.trees import Tree, parse_tree

_WORDS = 8
"""About as many as show the marker in context, in a tree that fits a phone."""
_PHRASES = frozenset({"S", "NP", "NML", "VP", "PP", "ADJP", "ADVP", "PRT"})
"""Not speakers' names, list marks, false starts, asides, citations or headings."""
_SENTENCE = re.compile(r"[A-Z][a-z]*( [A-Z]?[a-z]+)+ \.")


def example_rows(sentences: list[Row]) -> dict[tuple[str, str], Row]:
    """The chosen sentence's rows of `sentences.parquet`, by `train` and `test`."""
    scored: dict[int, dict[tuple[str, str], Row]] = defaultdict(dict)
    for row in sentences:
        if row["scored"]:
            scored[row["sentence"]][row["train"], row["test"]] = row
    return min(scored.values(), key=_faults)


def _faults(rows: dict[tuple[str, str], Row]) -> tuple[int, ...]:
    """What would make a sentence a poor example, the worst first."""
    trees = {each: parse_tree(rows[each, each]["gold"]) for each in Condition}
    original = trees[Condition.BASELINE]
    probe = probe_of(str(original))
    return (
        _oddities(original),
        probe is None or probe.clause_length != len(probe.words),  # Its words are hard to count.
        -len({tuple(tree.words()) for tree in trees.values()}),  # Two conditions look alike.
        abs(len(original.tokens()) - _WORDS),
        len(" ".join(original.words())),
    )


def _oddities(tree: Tree) -> int:
    """An ordinary sentence is a subject, a verb phrase and a full stop, in plain words."""
    parts = [part for top in tree.children for part in top.children]
    phrases = [node for top in tree.children for node in top.nodes() if node.children]
    return (
        ([part.category for part in parts] != ["NP", "VP", "."] or not parts[0].tokens())
        + any(phrase.category not in _PHRASES for phrase in phrases)
        + (not _SENTENCE.fullmatch(" ".join(tree.words())))
    )
