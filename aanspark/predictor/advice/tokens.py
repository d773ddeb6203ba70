"""A writer's text after tagging, and the faults that a judge finds in it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels.compiling import Allowance
from aanspark.corpus.tagger import Tagger, classifier
from aanspark.language.normalising import normalise
from aanspark.language.schema import Language
from aanspark.phrases.kinds import Kinds
from aanspark.predictor.advice.lexicon import Lexicon

# Short texts are tagged without compiled kernels, up to these numbers of bytes. 15,000 bytes take a
# second that way, as does loading cached kernels. Compiling them takes 15 seconds.
UNCOMPILED = Allowance(classifier.__name__, if_cached=15_000, if_not=60_000)
_OPENING = frozenset(":\"“‘'(«„")


class TaggedText:
    """A tagged text. `starts`, `forms` and `keys` have an item for each token."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, data = text, text.encode(errors="replace")
        with UNCOMPILED.spending(len(data)):
            tagged = Tagger.load(language).tag(data)
        self.sentences, self.kinds = tagged.sentences, Kinds(tagged.sentences.types, language)
        # The tagger's offsets are in bytes, so subtract the UTF-8 continuation bytes before each.
        continuing = np.flatnonzero(np.frombuffer(data, np.uint8) >> 6 == 2)
        self.starts: list[int] = (tagged.starts - continuing.searchsorted(tagged.starts)).tolist()
        """The offset of each token in the text, in characters."""
        self.distinct_forms: list[str] = self.sentences.types["form"].to_pylist()
        self.distinct_keys = [normalise(form) for form in self.distinct_forms]
        self.forms, self.keys = self.each(self.distinct_forms), self.each(self.distinct_keys)

    def each(self, of_types: list) -> list:
        """Expand a list with an item for each distinct word into one with an item for
        each token.
        """
        return np.array(of_types, object)[self.sentences.tokens].tolist()

    @cached_property
    def opens_sentence(self) -> np.ndarray:
        """Whether each token is the first of a sentence, with one more entry for the end."""
        is_first = np.zeros(len(self.starts) + 1, bool)
        is_first[self.sentences.offsets] = True
        return is_first

    def end(self, token: int) -> int:
        """Return the offset just past a token. The text may have marks in it that its
        form lacks.
        """
        offset = self.starts[token]
        limit = self.starts[token + 1] if token + 1 < len(self.starts) else len(self.text)
        for character in self.forms[token]:
            offset = self.text.find(character, offset, limit) + 1 or offset
        return offset

    def begins_sentence(self, token: int) -> bool:
        """Whether only marks and numbers, such as a list's, precede the token in its sentence."""
        while not self.opens_sentence[token]:
            token -= 1
            if any(map(str.isalpha, self.forms[token])):
                return False
        return True

    def is_initial(self, token: int) -> bool:
        """Whether a capital there may be only that of a sentence or a quotation."""
        return self.begins_sentence(token) or self.forms[token - 1] in _OPENING


class Fault(NamedTuple):
    """A phrase that is out of order. It covers the tokens from `start` up to `stop`."""

    start: int
    stop: int
    better: list[int]
    """The indices of its tokens in the suggested order."""
    probability: float
    reason: str


def within_sentence(tokens: TaggedText, lexicon: Lexicon, token: int) -> str:
    """Return a token's form without a capital that it has only because it comes first."""
    form = tokens.forms[token]
    is_sentence_case = tokens.is_initial(token) and form[1:].islower()
    return (
        form.lower() if is_sentence_case and not lexicon.has_capital(tokens.keys[token]) else form
    )
