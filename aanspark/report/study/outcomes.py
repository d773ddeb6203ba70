"""What a set of tests says of a claim, and how much text would settle a claim that they leave open.

A test counts for or against a claim only if it is *firm*: significant after allowing for shared
words and for the number of tests, and with room to spare if it rests on vectors from NMF. A test
that is not firm may still rule out an effect as large as the paper's.
"""

import math
from enum import Enum, StrEnum, auto
from statistics import median
from typing import NamedTuple

from aanspark.base.wording import fixed, interval, large, listed

ENOUGH_TOKENS = 100_000_000
"""The reference corpus, which has about this much mixed English, has phrases for every test."""
_DECISIVE_T = 5.5
"""With a standard error this many times smaller than an effect, a test is either firm (from a t of
about 3.5) or its interval (2 standard errors) rules that effect out."""


class Verdict(StrEnum):
    """What a study says of a claim. Each value is the label that the report shows."""

    HOLDS = "Holds"
    PARTLY = "Holds in part"
    SMALLER = "Fails in size"
    """There is an effect, but every interval rules out one as large as the paper's."""
    MIXED = "Mixed"
    FAILS = "Fails"
    NOT_SHOWN = "Not shown"
    """The claim was tested, and the evidence is too weak either way."""
    INCOMPARABLE = "Too little text"
    """The study has too little text to test the claim as the paper did."""
    UNTESTED = "Not tested"

    @property
    def is_an_answer(self) -> bool:
        return self not in (Verdict.NOT_SHOWN, Verdict.INCOMPARABLE, Verdict.UNTESTED)


ANSWERS = {Verdict.HOLDS: "Yes", Verdict.PARTLY: "In part", Verdict.FAILS: "No"}
"""The labels for a language that the paper did not study, where its claims are put as questions."""


class Judgement(NamedTuple):
    verdict: Verdict
    evidence: str


class Outcome(Enum):
    """What one test says of a claim."""

    FOR = auto()
    AGAINST = auto()
    RULED_OUT = auto()
    """The test is not firm, and its interval lies below the paper's effect."""
    NEITHER = auto()


class Effect(NamedTuple):
    """One test of a claim. Its figures are signed so that the claim expects them to be positive."""

    name: str
    value: float
    low: float
    high: float
    is_firm: bool
    papers: float | None = None
    """The paper's figure, if it has one to compare with."""

    @property
    def is_below_the_papers(self) -> bool:
        return self.papers is not None and self.high < self.papers

    @property
    def outcome(self) -> Outcome:
        if self.is_firm:
            return Outcome.FOR if self.value > 0 else Outcome.AGAINST
        return Outcome.RULED_OUT if self.is_below_the_papers else Outcome.NEITHER


def combined_verdict(effects: list[Effect]) -> Verdict:
    """Return the verdict on a claim that has these tests."""
    outcomes = {effect.outcome for effect in effects}
    if Outcome.AGAINST in outcomes:
        return Verdict.MIXED if Outcome.FOR in outcomes else Verdict.FAILS
    if all(effect.is_below_the_papers for effect in effects):
        return Verdict.SMALLER if Outcome.FOR in outcomes else Verdict.FAILS
    if Outcome.FOR in outcomes:
        return Verdict.HOLDS if outcomes == {Outcome.FOR} else Verdict.PARTLY
    return Verdict.NOT_SHOWN


def judged(effects: list[Effect], opening: str, tokens: int, places: int = 2) -> Judgement:
    """Return the verdict on these tests, and evidence that gives each with its interval.

    `opening` starts the first sentence, and `tokens` is the size of the corpus.
    """
    figures = [
        f"{fixed(effect.value, places)} ({interval(effect.low, effect.high, places)})"
        + (f" for {effect.name}" if effect.name else "")
        for effect in effects
    ]
    sentences = [f"{opening} {listed(figures)}."]
    if papers := [fixed(effect.papers, places) for effect in effects if effect.papers is not None]:
        sentences.append(f"The paper has {listed(papers)}.")
    for statement, chosen in (
        ("This is significant", [e for e in effects if e.outcome == Outcome.FOR]),
        ("The opposite is significant", [e for e in effects if e.outcome == Outcome.AGAINST]),
        ("The paper's size is ruled out", [e for e in effects if e.is_below_the_papers]),
    ):
        if chosen and len(effects) == 1:
            sentences.append(f"{statement}.")
        elif chosen:
            names = "all" if chosen == effects else listed(effect.name for effect in chosen)
            sentences.append(f"{statement} for {names}.")
    verdict = combined_verdict(effects)
    if verdict == Verdict.NOT_SHOWN:
        sentences.append(text_needed(tokens * _growth_needed(effects)))
    return Judgement(verdict, " ".join(sentences))


def _growth_needed(effects: list[Effect]) -> float:
    """Return how many times more text would settle a typical one of the open tests.

    This supposes that a standard error falls with the square root of the corpus's size. Shared
    words make it fall more slowly, so the result is a lower limit.
    """
    factors = []
    for effect in effects:
        if effect.outcome == Outcome.NEITHER:
            error = (effect.high - effect.low) / 4
            # Without a figure from the paper, the effect to find is the one that is seen.
            wanted = effect.papers or max(abs(effect.value), error / 2)
            factors.append((_DECISIVE_T * error / wanted) ** 2 if wanted else 1)
    return max(median(factors), 1.5)


def text_needed(tokens: float) -> str:
    """Return a sentence that asks for this many tokens, rounded up to one digit.

    >>> text_needed(1.23e9)
    'An answer would take roughly 2 billion tokens or more.'
    """
    return f"An answer would take roughly {rounded_up(tokens)} tokens or more."


def rounded_up(tokens: float) -> str:
    unit = 10 ** int(math.log10(max(tokens, 1)))
    return large(math.ceil(tokens / unit) * unit).replace(".0 ", " ")
