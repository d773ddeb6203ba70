"""What a judge finds: a phrase of a tagged text that is out of order."""

from typing import NamedTuple

from aanspark.predictor.advice.lexicon import Lexicon
from aanspark.predictor.advice.tokens import Tokens


class Fault(NamedTuple):
    """Places are those of tokens."""

    start: int
    stop: int
    better: list[int]
    probability: float
    reason: str


def within_sentence(tokens: Tokens, lexicon: Lexicon, at: int) -> str:
    """The word, without a capital that it has only for coming first."""
    form = tokens.forms[at]
    is_idle = tokens.is_initial(at) and form[1:].islower()
    return form.lower() if is_idle and not lexicon.has_capital(tokens.keys[at]) else form
