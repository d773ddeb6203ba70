"""Finding the phrases of a text whose modifiers are very likely out of order."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from aanspark.base.errors import InputError
from aanspark.predictor.advice import reasons
from aanspark.predictor.advice.answers import DIGITS
from aanspark.predictor.advice.faults import Fault, within_sentence
from aanspark.predictor.advice.lexicon import Lexicon, spaced
from aanspark.predictor.advice.pattern_judge import PatternJudge
from aanspark.predictor.advice.prose import Prose
from aanspark.predictor.advice.run_judge import RunJudge
from aanspark.predictor.advice.tokens import Tokens
from aanspark.predictor.model import Predictor

FLAG_BELOW = 0.025


@dataclass(frozen=True)
class Finding:
    line: int
    phrase: str
    suggestion: str
    probability: float
    """Of the least likely two neighbours, as they are written."""
    column: int
    end_line: int
    end_column: int
    """Of the character after the phrase."""
    reason: str
    file: str | None

    def __str__(self) -> str:
        place = f"{self.file}:" * (self.file is not None) + f"{self.line}:{self.column}"
        change = f"{self.phrase} -> {self.suggestion}"
        return f"{place}: {change} ({reasons.shown(self.probability)}) {self.reason}"


class Checked(NamedTuple):
    findings: list[Finding]
    phrases: int
    """How many with two or more modifiers were looked at."""


def check(predictor: Predictor, prose: Prose, below: float | None = None) -> Checked:
    below = FLAG_BELOW if below is None else below
    if not 0 < below <= 0.5:
        raise InputError(f"--below {below}: give a probability above 0 and at most 0.5.")
    if not prose.visible.strip():
        return Checked([], 0)
    lexicon = Lexicon(predictor)
    tokens = Tokens(prose.visible, lexicon.language)
    if not tokens.forms:  # The text has markup only.
        return Checked([], 0)
    judge = judge_of(tokens, lexicon)
    faults = sorted(judge.faults(math.log(below / (1 - below))))
    return Checked([_finding(fault, tokens, lexicon, prose) for fault in faults], judge.phrases)


def judge_of(tokens: Tokens, lexicon: Lexicon) -> RunJudge | PatternJudge:
    by_runs = not lexicon.is_sided and lexicon.data.textbook
    return RunJudge(tokens, lexicon) if by_runs else PatternJudge(tokens, lexicon)


def _finding(fault: Fault, tokens: Tokens, lexicon: Lexicon, prose: Prose) -> Finding:
    start, forms = fault.start, {at: tokens.forms[at] for at in fault.better}
    plain, first = within_sentence(tokens, lexicon, start), fault.better[0]
    if plain != forms[start] or (plain[0].isupper() and tokens.begins_sentence(start)):
        forms[start] = plain
        forms[first] = forms[first][0].upper() + forms[first][1:]
    suggestion = " ".join(forms.values())
    phrase = " ".join(tokens.forms[start : fault.stop]).replace(" ,", ",")
    if not tokens.opens_sentence[start] and lexicon.data.articles_with(tokens.keys[start - 1]):
        start -= 1
        suggestion = lexicon.after_determiner(tokens.forms[start], suggestion)
        phrase = spaced([tokens.forms[start], phrase])
    line, column = prose.place(tokens.starts[start])
    end = prose.place(tokens.end(fault.stop - 1))
    probability = round(fault.probability, DIGITS)
    return Finding(line, phrase, suggestion, probability, column, *end, fault.reason, prose.name)
