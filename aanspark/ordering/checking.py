"""Finding the phrases of a text whose adjectives are very likely out of order."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aanspark.corpus.tagger import Tagger
from aanspark.errors import InputError
from aanspark.io.storage import Location
from aanspark.language.sentences import ADJ, PROPN
from aanspark.ordering.answers import DIGITS
from aanspark.ordering.network import logistic
from aanspark.ordering.predictor import Predictor
from aanspark.ordering.sequences import MAX_ADJECTIVES, best_order

MAX_BYTES = 50_000_000
# Before an adjective these may grade it, so moving them would change the meaning.
_GRADING = frozenset({"more", "most", "less", "least", "much", "very"})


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
    if not file.info().is_file:
        raise InputError(f"{file}: there is no such file. Check its path.")
    if file.info().size > MAX_BYTES:
        raise InputError(f"{file} is over {MAX_BYTES // 10**6} MB. Split it into parts.")
    try:
        text = file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
    else:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "\0" not in text:
            return text.encode()
        line = text.count("\n", 0, text.index("\0")) + 1
    raise InputError(
        f"{file}, line {line}: this is not UTF-8 text. Save it as plain text, in UTF-8."
    )


def find_stacks(text: bytes) -> list[Stack]:
    """Every run of adjectives directly before a noun or name."""
    if not text.strip():
        return []
    tagged = Tagger.load().tag(text)
    sentences = tagged.sentences
    classes, forms = (sentences.types[name].to_pylist() for name in ("pos", "form"))
    pos = np.array(classes, np.int8)[sentences.tokens]
    follows_adjective = np.roll(pos == ADJ, 1)
    follows_adjective[sentences.offsets[:-1]] = False
    breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    found = []
    for noun in np.flatnonzero((pos <= PROPN) & follows_adjective & np.roll(follows_adjective, 1)):
        start = noun - 1
        while follows_adjective[start] and noun - start < MAX_ADJECTIVES:
            start -= 1
        words = [forms[row] for row in sentences.tokens[start : noun + 1]]
        skip = max((at + 1 for at, w in enumerate(words[:-1]) if w.lower() in _GRADING), default=0)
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
