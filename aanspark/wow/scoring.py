"""Score parses against gold trees by PARSEVAL, as the program EVALB does with COLLINS.prm.

A *bracket* is a phrase's category with its first and last word. Precision is the share of the
parse's brackets that the gold tree has too, recall is the reverse, and F is their harmonic mean.
Punctuation, traces and the root TOP are deleted first.

`score_files` serves `aanspark wow score`, and the experiment uses `score_parse`.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from enum import IntEnum
from typing import Any

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.progress import say
from aanspark.wow.treebank import TreeEntry, entries, read_lines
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
    """The counts for one sentence, as in a line of EVALB's table.

    Attributes:
        length: The number of words in the gold tree, with punctuation.
        status: Whether the sentence counts.
        matched: The number of brackets that both trees have.
        gold: The number of brackets in the gold tree.
        test: The number of brackets in the parse.
        crossing: The number of the parse's brackets that overlap a gold one without nesting.
        words: The number of words, without punctuation.
        correct_tags: How many of those have the right tag.
        fault: The reason, if the status is `ERROR`.
    """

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
    """Score a `test` tree exactly as EVALB does.

    Each tree's punctuation is deleted by its own tags. So a mistagged comma makes the words of the
    two trees differ, and the sentence gets the status `ERROR`.
    """
    length = len(gold.tokens())
    gold_leaves, gold_brackets = _brackets(gold)
    test_leaves, test_brackets = _brackets(test or Tree(ROOT))
    if not test_leaves:
        return Score(length, Status.SKIPPED)
    if len(gold_leaves) != len(test_leaves):
        fault = f"{len(gold_leaves)} words in the gold tree, {len(test_leaves)} in the test tree"
        return Score(length, Status.ERROR, fault=fault)
    pairs = list(zip(gold_leaves, test_leaves, strict=True))
    for gold_leaf, test_leaf in pairs:
        if gold_leaf.word != test_leaf.word:
            fault = f"'{gold_leaf.word}' in the gold tree, '{test_leaf.word}' in the test tree"
            return Score(length, Status.ERROR, fault=fault)
    return Score(
        length,
        matched=(Counter(gold_brackets) & Counter(test_brackets)).total(),
        gold=len(gold_brackets),
        test=len(test_brackets),
        crossing=sum(_crosses(bracket, gold_brackets) for bracket in test_brackets),
        words=len(pairs),
        correct_tags=sum(
            _canonical(gold_leaf.label) == _canonical(test_leaf.label)
            for gold_leaf, test_leaf in pairs
        ),
    )


def score_parse(gold: Tree, parse: Tree, ignored_tag: str = "") -> Score:
    """Score a parse of the gold tree's own words, so that it counts whatever its tags are.

    The gold tags say which words are deleted from both trees: punctuation and `ignored_tag`.
    """
    deleted = set()
    for gold_leaf, parse_leaf in zip(gold.tokens(), parse.tokens(), strict=True):
        if gold_leaf.label in PUNCTUATION or gold_leaf.label == ignored_tag:
            deleted |= {id(gold_leaf), id(parse_leaf)}

    def scored(tree: Tree) -> Tree:
        kept = tree.without(lambda leaf: id(leaf) in deleted) or Tree(ROOT)
        for leaf in kept.tokens():
            if leaf.label in _DELETED:
                leaf.label = "mistagged"  # Otherwise `score` would delete it from this tree alone.
        return kept

    result = score(scored(gold), scored(parse))
    length = sum(leaf.label != ignored_tag for leaf in gold.tokens())
    return replace(result, length=length, status=Status.SCORED)


def summary(scores: Iterable[Score]) -> dict[str, float]:
    """Return the figures of EVALB's summary for these sentences. Shares are in percent."""
    sentences = list(scores)
    valid = [sentence for sentence in sentences if sentence.status == Status.SCORED]
    matched, gold, test, crossing, words, tags = (
        sum(getattr(sentence, name) for sentence in valid)
        for name in ("matched", "gold", "test", "crossing", "words", "correct_tags")
    )
    complete = sum(sentence.matched == sentence.gold == sentence.test for sentence in valid)
    return {
        "sentences": len(sentences),
        "errors": sum(sentence.status == Status.ERROR for sentence in sentences),
        "skipped": sum(sentence.status == Status.SKIPPED for sentence in sentences),
        "valid": len(valid),
        "recall": _percent(matched, gold),
        "precision": _percent(matched, test),
        "f1": _percent(2 * matched, gold + test),
        "complete_match": _percent(complete, len(valid)),
        "average_crossing": _percent(crossing, len(valid)) / 100,
        "no_crossing": _percent(sum(sentence.crossing == 0 for sentence in valid), len(valid)),
        "two_or_less_crossing": _percent(
            sum(sentence.crossing <= 2 for sentence in valid), len(valid)
        ),
        "tagging_accuracy": _percent(tags, words),
    }


def _crosses(bracket: Bracket, others: list[Bracket]) -> bool:
    """Return whether a bracket overlaps any of `others` without one containing the other."""
    _, start, end = bracket
    return any(
        other_start < start < other_end < end or start < other_start < end < other_end
        for _, other_start, other_end in others
    )


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


def _canonical(label: str) -> str:
    """Return the label to compare by. COLLINS.prm counts PRT and ADVP as the same."""
    return "ADVP" if label == "PRT" else label


def _brackets(tree: Tree) -> tuple[list[Tree], list[Bracket]]:
    """Return the leaves that count, and each phrase as (category, start, end) among them."""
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
            brackets.append((_canonical(label), start, len(leaves)))

    visit(tree)
    return leaves, brackets


def score_files(gold: Location, test: Location) -> list[Score]:
    """Score each tree of the file `test` against the same tree of the file `gold`.

    Sentences that do not count are named on standard error.
    """
    for file in (gold, test):
        if file.is_folder():
            raise InputError(
                f"{file} is a folder. Give a file of trees, such as the output of "
                "`aanspark wow transform FOLDER --condition baseline`."
            )
    scores = []
    for gold_entry, test_entry in _paired_entries(gold, test):
        if gold_entry.tree is None or test_entry.fault:
            file, entry = (test, test_entry) if gold_entry.tree else (gold, gold_entry)
            length = len(gold_entry.tree.tokens()) if gold_entry.tree else 0
            scores.append(Score(length, Status.ERROR, fault=entry.fault))
        else:
            file, entry = test, test_entry
            scores.append(score(gold_entry.tree, test_entry.tree))
        if scores[-1].status != Status.SCORED:
            say(f"{file}, line {entry.line}: not scored: {scores[-1].fault or 'it has no words'}")
    if not any(sentence.status == Status.SCORED for sentence in scores):
        raise InputError(
            f"{test}: no tree could be scored against {gold}. "
            "Give two files of trees in Penn brackets, with the same sentences in the same order."
        )
    return scores


def as_object(scores: list[Score], by_sentence: bool) -> dict[str, Any]:
    """Return what `aanspark wow score --json` prints: the summary, and each score if asked for."""
    figures: dict[str, Any] = summary(scores) | {
        "up_to_40_words": summary(within_length_limit(scores))
    }
    return figures | (
        {"by_sentence": [asdict(sentence) for sentence in scores]} if by_sentence else {}
    )


def within_length_limit(scores: list[Score]) -> list[Score]:
    return [sentence for sentence in scores if sentence.length <= LENGTH_LIMIT]


def _paired_entries(gold: Location, test: Location) -> list[tuple[TreeEntry, TreeEntry]]:
    """Pair each gold tree with its parse: in order if they are equally many, or else by line."""
    test_lines = read_lines(test)
    gold_entries, test_entries = list(entries(read_lines(gold))), list(entries(test_lines))
    if len(gold_entries) == len(test_entries):
        return list(zip(gold_entries, test_entries, strict=True))
    # With one tree a line, an empty line stands for a sentence that the parser gave up on.
    by_line = {entry.line: entry for entry in test_entries}
    gold_lines = {entry.line for entry in gold_entries}
    filled_lines = sum(bool(line.strip()) for line in test_lines)
    parses_are_lines = len(by_line) == len(test_entries) == filled_lines
    golds_are_lines = len(gold_lines) == len(gold_entries)
    lines_match = by_line.keys() < gold_lines and max(gold_lines) < len(test_lines)
    if parses_are_lines and golds_are_lines and lines_match:
        return [
            (entry, by_line.get(entry.line, TreeEntry(entry.line, None))) for entry in gold_entries
        ]
    raise InputError(
        f"{gold} has {len(gold_entries):,} trees, but {test} has {len(test_entries):,}. "
        "Give one parse for each gold tree, in the same order, with (()) where there is none."
    )
