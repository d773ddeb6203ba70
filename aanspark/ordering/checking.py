"""Finding the phrases of a text whose adjectives are very likely out of order."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aanspark.corpus.tagger import Tagger
from aanspark.io.storage import Location
from aanspark.io.text import as_text, read_small
from aanspark.language.schema import Language
from aanspark.ordering.answers import DIGITS
from aanspark.ordering.network import logistic
from aanspark.ordering.predictor import Predictor
from aanspark.ordering.sequences import best_order
from aanspark.phrases.matcher import Matcher

MAX_BYTES = 50_000_000


class Stack(NamedTuple):
    line: int
    adjectives: list[str]
    noun: str
    starts: list[int]
    """Each adjective's byte offset in the text."""


@dataclass(frozen=True)
class Finding:
    line: int
    phrase: str
    suggestion: str
    probability: float
    """Of the least likely two neighbours, as they are written."""


def read_prose(file: Location) -> bytes:
    text = as_text(read_small(file, MAX_BYTES), file)
    return text.replace("\r\n", "\n").replace("\r", "\n").encode()


def find_stacks(text: bytes, language: Language) -> list[Stack]:
    """Every run of adjectives directly before a noun or name."""
    if not text.strip():
        return []
    tagged, rule = Tagger.load(language).tag(text), language.predictor.run_rule
    runs = Matcher(tagged.sentences, language, [rule]).find(rule)
    forms, tokens = tagged.sentences.types["form"].to_pylist(), tagged.sentences.tokens
    breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    found = []
    for start, noun in zip(runs.slots["adjectives"], runs.slots["noun"], strict=True):
        words = [forms[row] for row in tokens[start : noun + 1]]
        graded = [
            at for at, w in enumerate(words[:-1], 1) if w.lower() in language.predictor.grading
        ]
        skip = max(graded, default=0)
        starts = tagged.starts[start + skip : noun].tolist()
        if len(starts) > 1:
            line = int(np.searchsorted(breaks, starts[0])) + 1
            found.append(Stack(line, words[skip:-1], words[-1], starts))
    return found


def check(predictor: Predictor, stacks: list[Stack], below: float) -> list[Finding]:
    rows = [(a, b, stack.noun) for stack in stacks for a, b in pairwise(stack.adjectives)]
    if not rows:
        return []
    log_odds = predictor.log_odds(*zip(*rows, strict=True))
    starts = np.cumsum([0, *(len(stack.adjectives) - 1 for stack in stacks[:-1])])
    lowest = logistic(np.minimum.reduceat(log_odds, starts))
    findings = []
    for stack, probability in zip(stacks, lowest.tolist(), strict=True):
        if probability < below and (better := _reordered(predictor, stack)) != stack.adjectives:
            phrase, suggestion = (
                " ".join([*words, stack.noun]) for words in (stack.adjectives, better)
            )
            findings.append(Finding(stack.line, phrase, suggestion, round(probability, DIGITS)))
    return findings


def _reordered(predictor: Predictor, stack: Stack) -> list[str]:
    words = stack.adjectives
    if len(words) == 2:
        return words[::-1]
    firsts = [word for word in words for _ in words]
    log_odds = predictor.log_odds(firsts, words * len(words), [stack.noun] * len(firsts))
    return [words[at] for at in best_order(log_odds.reshape(len(words), -1))[0]]
