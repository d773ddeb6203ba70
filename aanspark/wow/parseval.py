"""PARSEVAL bracket scores, as EVALB computes them with COLLINS.prm."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from aanspark.wow.trees import EMPTY, ROOT, Tree

PUNCTUATION = frozenset({",", ":", "``", "''", "."})
LENGTH_LIMIT = 40
_DELETED = PUNCTUATION | {ROOT, EMPTY}

Bracket = tuple[str, int, int]


class Status(IntEnum):
    SCORED = 0
    ERROR = 1
    """The two trees have different words, so the sentence is left out."""
    SKIPPED = 2
    """The test tree has no words, so the sentence is left out."""


@dataclass(frozen=True)
class Score:
    """One sentence's line of EVALB's table."""

    length: int
    status: Status = Status.SCORED
    matched: int = 0
    gold: int = 0
    test: int = 0
    crossing: int = 0
    words: int = 0
    correct_tags: int = 0
    fault: str = ""


def score(gold: Tree, test: Tree | None) -> Score:
    """Each tree's punctuation is deleted by its own tags, so a mistagged comma is an error."""
    length = len(gold.tokens())
    gold_leaves, gold_brackets = _brackets(gold)
    test_leaves, test_brackets = _brackets(test or Tree(ROOT))
    if not test_leaves:
        return Score(length, Status.SKIPPED)
    if len(gold_leaves) != len(test_leaves):
        fault = f"{len(gold_leaves)} words in the gold tree, {len(test_leaves)} in the test tree"
        return Score(length, Status.ERROR, fault=fault)
    pairs = list(zip(gold_leaves, test_leaves, strict=True))
    for ours, theirs in pairs:
        if ours.word != theirs.word:
            fault = f"'{ours.word}' in the gold tree, '{theirs.word}' in the test tree"
            return Score(length, Status.ERROR, fault=fault)
    return Score(
        length,
        matched=(Counter(gold_brackets) & Counter(test_brackets)).total(),
        gold=len(gold_brackets),
        test=len(test_brackets),
        crossing=sum(
            any(a < c < b < d or c < a < d < b for _, a, b in gold_brackets)
            for _, c, d in test_brackets
        ),
        words=len(pairs),
        correct_tags=sum(_same(ours.label) == _same(theirs.label) for ours, theirs in pairs),
    )


def score_parse(gold: Tree, parse: Tree, ignored_tag: str = "") -> Score:
    """Score a parse of the gold tree's own words, so that it counts whatever its tags are.

    The gold tags say which words are deleted from both trees: punctuation and `ignored_tag`.
    """
    deleted = {
        id(leaf)
        for pair in zip(gold.tokens(), parse.tokens(), strict=True)
        if pair[0].label in PUNCTUATION or pair[0].label == ignored_tag
        for leaf in pair
    }

    def scored(tree: Tree) -> Tree:
        kept = tree.without(lambda leaf: id(leaf) in deleted) or Tree(ROOT)
        for leaf in kept.tokens():
            if leaf.label in _DELETED:
                leaf.label = "mistagged"
        return kept

    result = score(scored(gold), scored(parse))
    length = sum(leaf.label != ignored_tag for leaf in gold.tokens())
    return replace(result, length=length, status=Status.SCORED)


def summary(scores: Iterable[Score]) -> dict[str, float]:
    """The figures of EVALB's summary. Shares are in percent."""
    every = list(scores)
    valid = [each for each in every if each.status == Status.SCORED]
    matched, gold, test, crossing, words, tags = (
        sum(getattr(each, name) for each in valid)
        for name in ("matched", "gold", "test", "crossing", "words", "correct_tags")
    )
    complete = sum(each.matched == each.gold == each.test for each in valid)
    return {
        "sentences": len(every),
        "errors": sum(each.status == Status.ERROR for each in every),
        "skipped": sum(each.status == Status.SKIPPED for each in every),
        "valid": len(valid),
        "recall": _percent(matched, gold),
        "precision": _percent(matched, test),
        "f1": _percent(2 * matched, gold + test),
        "complete_match": _percent(complete, len(valid)),
        "average_crossing": _percent(crossing, len(valid)) / 100,
        "no_crossing": _percent(sum(each.crossing == 0 for each in valid), len(valid)),
        "two_or_less_crossing": _percent(sum(each.crossing <= 2 for each in valid), len(valid)),
        "tagging_accuracy": _percent(tags, words),
    }


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


def _same(label: str) -> str:
    return "ADVP" if label == "PRT" else label


def _brackets(tree: Tree) -> tuple[list[Tree], list[Bracket]]:
    leaves: list[Tree] = []
    brackets: list[Bracket] = []

    def visit(node: Tree) -> None:
        if node.word:
            if node.label not in _DELETED:
                leaves.append(node)
            return
        start = len(leaves)
        for child in node.children:
            visit(child)
        label = re.split("[-=]", node.label)[0]
        if len(leaves) > start and label not in _DELETED:
            brackets.append((_same(label), start, len(leaves)))

    visit(tree)
    return leaves, brackets
