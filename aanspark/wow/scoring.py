"""Scoring one file of trees against another."""

from dataclasses import asdict
from typing import Any

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.progress import say
from aanspark.wow.parseval import LENGTH_LIMIT, Score, Status, score, summary
from aanspark.wow.treebank import Entry, entries, read_lines

_COLUMNS = ("length", "status", "matched", "gold", "test", "crossing", "words", "correct_tags")


def score_files(gold: Location, test: Location) -> list[Score]:
    """A score for each gold tree. Sentences that do not count are named on standard error."""
    for file in (gold, test):
        if file.is_folder():
            raise InputError(
                f"{file} is a folder. Give a file of trees, such as the output of "
                "`aanspark wow transform FOLDER --condition baseline`."
            )
    scores = []
    for ours, theirs in _pairs(gold, test):
        if ours.tree is None or theirs.fault:
            file, entry = (test, theirs) if ours.tree else (gold, ours)
            length = len(ours.tree.tokens()) if ours.tree else 0
            scores.append(Score(length, Status.ERROR, fault=entry.fault))
        else:
            file, entry = test, theirs
            scores.append(score(ours.tree, theirs.tree))
        if scores[-1].status != Status.SCORED:
            say(f"{file}, line {entry.line}: not scored: {scores[-1].fault or 'it has no words'}")
    if not any(each.status == Status.SCORED for each in scores):
        raise InputError(
            f"{test}: no tree could be scored against {gold}. "
            "Give two files of trees in Penn brackets, with the same sentences in the same order."
        )
    return scores


def as_object(scores: list[Score], by_sentence: bool) -> dict[str, Any]:
    figures: dict[str, Any] = summary(scores) | {"up_to_40_words": summary(_short(scores))}
    return figures | ({"by_sentence": [asdict(each) for each in scores]} if by_sentence else {})


def as_text(scores: list[Score], by_sentence: bool) -> str:
    lines = []
    if by_sentence:
        lines.append("\t".join(["sentence", *_COLUMNS]))
        for number, each in enumerate(scores, 1):
            lines.append("\t".join(map(str, [number, *(getattr(each, c) for c in _COLUMNS)])))
        lines.append("")
    lines.append(f"{'':<22}{'all':>9}{f'<= {LENGTH_LIMIT} words':>13}")
    short = summary(_short(scores))
    for name, value in summary(scores).items():
        digits = 0 if isinstance(value, int) else 2
        lines.append(f"{name.replace('_', ' '):<22}{value:>9.{digits}f}{short[name]:>13.{digits}f}")
    return "\n".join(lines)


def _short(scores: list[Score]) -> list[Score]:
    return [each for each in scores if each.length <= LENGTH_LIMIT]


def _pairs(gold: Location, test: Location) -> list[tuple[Entry, Entry]]:
    test_lines = read_lines(test)
    ours, theirs = list(entries(read_lines(gold))), list(entries(test_lines))
    if len(ours) == len(theirs):
        return list(zip(ours, theirs, strict=True))
    # With one tree a line, an empty line stands for a sentence that the parser gave up on.
    by_line = {entry.line: entry for entry in theirs}
    gold_lines = {entry.line for entry in ours}
    if (
        len(by_line) == len(theirs) == sum(bool(line.strip()) for line in test_lines)
        and len(gold_lines) == len(ours)
        and by_line.keys() < gold_lines
        and max(gold_lines) < len(test_lines)
    ):
        return [(entry, by_line.get(entry.line, Entry(entry.line, None))) for entry in ours]
    raise InputError(
        f"{gold} has {len(ours):,} trees, but {test} has {len(theirs):,}. Give one parse for each "
        "gold tree, in the same order, with (()) where there is none."
    )
