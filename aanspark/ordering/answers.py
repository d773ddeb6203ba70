"""The best order of a user's words, with the evidence for it in plain English."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from aanspark.errors import InputError
from aanspark.language.normalising import normalise
from aanspark.ordering.evidence import UNKNOWN, Evidence
from aanspark.ordering.network import logistic
from aanspark.ordering.predictor import Predictor
from aanspark.ordering.records import link_record, order_record, word_record
from aanspark.ordering.sequences import MAX_ADJECTIVES, best_order

RIGID_FROM = 0.9
DIGITS = 6
_PUNCTUATION = ".,;:!?\"'“”‘’()"
_CUES = {
    "vectors": "the order of similar adjectives",
    "usage": "how each is used alone",
    "modifiers": "their order outside stacks",
    "spelling": "their endings and length",
}


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    probability: float
    evidence: list[str]


@dataclass(frozen=True)
class Answer:
    phrase: str
    adjectives: list[str]
    noun: str
    probability: float
    """Of this order among all orders of the adjectives."""
    order_class: str
    """`rigid` from a probability of `RIGID_FROM`, and otherwise `flexible`."""
    pairs: list[Pair]
    """Each two neighbours."""
    unknown: list[str]
    """The words of which the predictor has no record."""

    def __str__(self) -> str:
        lines = [
            self.phrase,
            f"Probability {shown(self.probability)}: the order is {self.order_class}.",
        ]
        for pair in self.pairs:
            lines += ["", f"{pair.first} before {pair.second}: {shown(pair.probability)}"]
            lines += [f"  {sentence}" for sentence in pair.evidence]
        if self.unknown:
            lines += ["", f"Too rare in the corpus to be known: {', '.join(self.unknown)}."]
        return "\n".join(lines)


def shown(probability: float) -> str:
    return f"{probability:.{3 if 0.001 <= probability <= 0.999 else 4}f}"


def answer(predictor: Predictor, typed: Sequence[str] | str) -> Answer:
    *given, noun = _words(typed, predictor.evidence.language.predictor.passed_over)
    # A repeated adjective stays together. Sorting makes ties independent of the order typed.
    repeats = Counter(given)
    words = sorted(repeats)
    firsts, seconds = [a for a in words for _ in words], words * len(words)
    log_odds = predictor.log_odds(firsts, seconds, [noun] * len(firsts)).reshape(len(words), -1)
    order, probability = best_order(log_odds)
    pairs = [
        Pair(
            words[i],
            words[j],
            round(float(logistic(log_odds[i, j])), DIGITS),
            [
                *_counts(predictor.evidence, words[i], words[j], noun),
                *_cues(predictor, words[i], words[j], noun, log_odds[i, j]),
            ],
        )
        for i, j in pairwise(order)
    ]
    adjectives = [words[i] for i in order for _ in range(repeats[words[i]])]
    unknown = predictor.unknown_adjectives(words)
    unknown += [noun] * (predictor.evidence.noun_id(noun) == UNKNOWN)
    kind = "rigid" if probability >= RIGID_FROM else "flexible"
    phrase = " ".join([*adjectives, noun])
    return Answer(phrase, adjectives, noun, round(probability, DIGITS), kind, pairs, unknown)


def _words(typed: Sequence[str] | str, passed_over: Sequence[str]) -> list[str]:
    text = typed if isinstance(typed, str) else " ".join(typed)
    words = [normalise(word.strip(_PUNCTUATION)) for word in text.replace(",", " ").split()]
    words = [word for word in words if word and word not in passed_over]
    if len(words) < 2:
        raise InputError("Give adjectives and then a noun, as in: red big old car")
    if len(set(words[:-1])) > MAX_ADJECTIVES:
        raise InputError(
            f"There are {len(set(words[:-1]))} different adjectives. Give at most {MAX_ADJECTIVES}."
        )
    return words


def _times(count: int) -> str:
    return {0: "never", 1: "once"}.get(count, f"{count:,} times")


def _counts(evidence: Evidence, first: str, second: str, noun: str) -> Iterator[str]:
    record = np.array(order_record(evidence, first, second, noun))
    uses, others = record[:2], record[2:]
    for where, counts in ((f"With “{noun}”", uses), ("With other nouns", others)):
        if counts.any():
            this, reverse = map(_times, counts)
            yield f"{where}, the corpus has this order {this} and the reverse {reverse}."
    if not (uses + others).any():
        yield "Neither order is on record in the corpus."
    for word in (first, second):
        own = word_record(evidence, word)
        leads, stacks = own.ahead, own.ahead + own.behind
        if stacks:
            yield f"“{word}” is first in {leads:,} of {stacks:,} phrases ({leads / stacks:.0%})."
    lone = [link_record(evidence, word, noun).alone for word in (first, second)]
    if any(lone):
        outer, inner = map(_times, lone)
        yield f"Alone, “{first}” modifies “{noun}” {outer} and “{second}” {inner}."


def _cues(
    predictor: Predictor, first: str, second: str, noun: str, log_odds: float
) -> Iterator[str]:
    """The families that no count shows, where withholding one moves the answer."""
    effects = {
        cue: log_odds - predictor.log_odds([first], [second], [noun], without=[family])[0]
        for family, cue in _CUES.items()
    }
    for label, sign in (("Also for this order", 1), ("Against it", -1)):
        if cues := [cue for cue, effect in effects.items() if sign * effect > 0.3]:
            yield f"{label}: {'; '.join(cues)}."
