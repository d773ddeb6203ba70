"""Finding the phrases of a text whose modifiers are very likely out of order."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from aanspark.base.errors import InputError
from aanspark.predictor.advice import reasons
from aanspark.predictor.advice.answers import DIGITS
from aanspark.predictor.advice.lexicon import Lexicon, spaced
from aanspark.predictor.advice.pattern_judge import PatternJudge
from aanspark.predictor.advice.prose import Prose
from aanspark.predictor.advice.run_judge import RunJudge
from aanspark.predictor.advice.tokens import Fault, TaggedText, within_sentence
from aanspark.predictor.model import Predictor

FLAG_BELOW = 0.025


@dataclass(frozen=True)
class Finding:
    """A phrase that is out of order, and its correction. Lines and columns count from 1."""

    line: int
    phrase: str
    suggestion: str
    probability: float
    """The probability of the least likely two neighbours, in the order as written."""
    column: int
    end_line: int
    end_column: int
    """The column of the character after the phrase."""
    reason: str
    file: str | None

    def __str__(self) -> str:
        place = f"{self.line}:{self.column}"
        if self.file is not None:
            place = f"{self.file}:{place}"
        change = f"{self.phrase} -> {self.suggestion}"
        return f"{place}: {change} ({reasons.shown(self.probability)}) {self.reason}"


class Checked(NamedTuple):
    findings: list[Finding]
    phrases: int
    """The number of phrases with two or more modifiers that were examined."""


def check(predictor: Predictor, prose: Prose, below: float | None = None) -> Checked:
    """Find the phrases of one text whose order has a probability under `below`."""
    below = FLAG_BELOW if below is None else below
    if not 0 < below <= 0.5:
        raise InputError(f"--below {below}: give a probability above 0 and at most 0.5.")
    if not prose.visible.strip():
        return Checked([], 0)
    lexicon = Lexicon(predictor)
    tokens = TaggedText(prose.visible, lexicon.language)
    if not tokens.forms:  # The text has markup only.
        return Checked([], 0)
    judge = judge_of(tokens, lexicon)
    faults = sorted(judge.faults(math.log(below / (1 - below))))
    return Checked([_finding(fault, tokens, lexicon, prose) for fault in faults], judge.phrases)


def judge_of(tokens: TaggedText, lexicon: Lexicon) -> RunJudge | PatternJudge:
    """Choose the judge: by runs where there is a textbook order, and otherwise by patterns."""
    by_runs = not lexicon.is_sided and lexicon.data.textbook
    return RunJudge(tokens, lexicon) if by_runs else PatternJudge(tokens, lexicon)


def _finding(fault: Fault, tokens: TaggedText, lexicon: Lexicon, prose: Prose) -> Finding:
    """Turn a fault into text and a position, moving a sentence's capital and mending the
    article.
    """
    start, forms = fault.start, {token: tokens.forms[token] for token in fault.better}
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
