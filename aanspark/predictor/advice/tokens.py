"""A writer's text, tagged."""

from functools import cached_property

import numpy as np

from aanspark.base.kernels.compiling import Allowance
from aanspark.corpus.tagger import Tagger, classifier
from aanspark.language.normalising import normalise
from aanspark.language.schema import Language
from aanspark.phrases.kinds import Kinds

# Bytes. Uncompiled, 15,000 take a second. So does loading the kernels, and compiling them 15.
UNCOMPILED = Allowance(classifier.__name__, if_cached=15_000, if_not=60_000)
_OPENING = frozenset(":\"“‘'(«„")


class Tokens:
    """The lists have an item for each token."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, data = text, text.encode(errors="replace")
        with UNCOMPILED.spending(len(data)):
            tagged = Tagger.load(language).tag(data)
        self.sentences, self.kinds = tagged.sentences, Kinds(tagged.sentences.types, language)
        continuing = np.flatnonzero(np.frombuffer(data, np.uint8) >> 6 == 2)
        self.starts: list[int] = (tagged.starts - continuing.searchsorted(tagged.starts)).tolist()
        """In characters."""
        self.distinct_forms: list[str] = self.sentences.types["form"].to_pylist()
        self.distinct_keys = [normalise(form) for form in self.distinct_forms]
        self.forms, self.keys = self.each(self.distinct_forms), self.each(self.distinct_keys)

    def each(self, of_types: list) -> list:
        return np.array(of_types, object)[self.sentences.tokens].tolist()

    @cached_property
    def opens_sentence(self) -> np.ndarray:
        found = np.zeros(len(self.starts) + 1, bool)
        found[self.sentences.offsets] = True
        return found

    def end(self, token: int) -> int:
        """Where it ends in the text, which may have marks inside it that its form lacks."""
        at = self.starts[token]
        limit = self.starts[token + 1] if token + 1 < len(self.starts) else len(self.text)
        for character in self.forms[token]:
            at = self.text.find(character, at, limit) + 1 or at
        return at

    def begins_sentence(self, token: int) -> bool:
        """But for marks and numbers, such as those of a list."""
        while not self.opens_sentence[token]:
            token -= 1
            if any(map(str.isalpha, self.forms[token])):
                return False
        return True

    def is_initial(self, token: int) -> bool:
        """Whether a capital there may be only that of a sentence or a quotation."""
        return self.begins_sentence(token) or self.forms[token - 1] in _OPENING
