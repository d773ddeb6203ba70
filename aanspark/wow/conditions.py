"""The languages of the experiment: English, and four with another passive."""

import random
from enum import StrEnum

from aanspark.wow.passives import find_passives, remove_morphology
from aanspark.wow.trees import Tree, parse_tree

MARKER = "Wow!"
MARKER_TAG = "WOW"
TARGET = 4
"""The marker's place in the clause, under the rule that counts."""


class Condition(StrEnum):
    BASELINE = "baseline"
    FOURTH = "fourth"
    TRACE = "trace"
    STRIPPED = "stripped"
    RANDOM = "random"


def transform(brackets: str, condition: Condition, position: int = TARGET, seed: int = 0) -> Tree:
    """A tree in the language of a condition. `position` is the marker's place in `fourth`."""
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
    """Remove the passive morphology from a tree, and return its passive clauses."""
    passives = find_passives(tree)
    # Inner ones first: an outer one dissolves the VP that may hold an inner one's auxiliary.
    for passive in reversed(passives):
        remove_morphology(passive)
        for trace in passive.traces if mark_traces else ():
            trace.label, trace.word = MARKER_TAG, MARKER
    return list({id(passive.clause): passive.clause for passive in passives}.values())


def start_of(clause: Tree, tree: Tree) -> int:
    """How many words of the sentence come before the clause."""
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
