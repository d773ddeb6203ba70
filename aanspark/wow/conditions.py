"""The conditions of the experiment: English, and four languages that mark the passive otherwise."""

import random
from enum import StrEnum

from aanspark.wow.passives import find_passives, remove_morphology
from aanspark.wow.trees import Tree, parse_tree

MARKER = "Wow!"
MARKER_TAG = "WOW"
TARGET = 4
"""The marker's place in the clause, under the rule that counts."""


class Condition(StrEnum):
    """How passives are written. In all but `baseline`, the passive morphology is removed.

    `fourth` makes the marker the fourth word of the clause, and `trace` puts it in the place of the
    object. The two controls are `stripped`, with no marker, and `random`, with the marker anywhere.
    """

    BASELINE = "baseline"
    FOURTH = "fourth"
    TRACE = "trace"
    STRIPPED = "stripped"
    RANDOM = "random"


def transform(brackets: str, condition: Condition, position: int = TARGET, seed: int = 0) -> Tree:
    """Return a tree with its passives rewritten for a condition.

    Args:
        brackets: The original tree, with its traces.
        condition: How to write passives.
        position: Which word of the clause the marker becomes in `fourth`, counting from 1.
        seed: Seeds the marker's place in `random`.

    >>> seen = "(VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1))))"
    >>> transform(f"(S (NP (DT The) (JJ old) (NN kite)) {seen})", Condition.FOURTH).words()
    ['The', 'old', 'kite', 'Wow!', 'saw']
    """
    tree = parse_tree(brackets)
    if condition == Condition.BASELINE:
        return tree
    clauses = strip(tree, mark_traces=condition == Condition.TRACE)
    if condition == Condition.FOURTH:
        # From left to right, so that no marker moves one that is already in its place.
        while clauses:
            places = [
                start_of(clause, tree) + min(position - 1, len(clause.tokens()))
                for clause in clauses
            ]
            insert_marker(clauses.pop(places.index(min(places))), position)
    elif condition == Condition.RANDOM and clauses:
        # Seeded by the sentence, which then comes out the same in any file and any order.
        generator = random.Random(f"{seed} {brackets}")
        for clause in clauses:
            insert_marker(clause, generator.randint(1, len(clause.tokens()) + 1))
    return tree


def strip(tree: Tree, *, mark_traces: bool = False) -> list[Tree]:
    """Remove the passive morphology from a tree in place, and return each passive clause once.

    With `mark_traces`, the trace of each object becomes the marker.
    """
    passives = find_passives(tree)
    # Inner ones first: an outer one dissolves the VP that may hold an inner one's auxiliary.
    for passive in reversed(passives):
        remove_morphology(passive)
        if mark_traces:
            for trace in passive.traces:
                trace.label, trace.word = MARKER_TAG, MARKER
    return list({id(passive.clause): passive.clause for passive in passives}.values())


def start_of(clause: Tree, tree: Tree) -> int:
    """Return how many words of the sentence come before the clause."""
    first = clause.tokens()[0]
    return next(index for index, leaf in enumerate(tree.tokens()) if leaf is first)


def insert_marker(clause: Tree, position: int) -> None:
    """Make the marker the clause's nth word, or its last if the clause is shorter.

    It goes under the lowest node that has the words on both sides, so no phrase is broken.
    """
    node, before = clause, position - 1
    index = 0
    while before and index < len(node.children):
        size = len(node.children[index].tokens())
        if size > before:
            node, index = node.children[index], 0
        else:
            before -= size
            index += 1
    node.children.insert(index, Tree(MARKER_TAG, [], MARKER))
