"""Our own model: a map shared by all adjectives, corrected by one for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from aanspark.composition.matrices import FullAdditive, LexicalFunction
from aanspark.composition.model import Examples, Model, Words
from aanspark.composition.regression import Arrays


@dataclass(frozen=True)
class Pooled(Model):
    shared: FullAdditive
    own: LexicalFunction

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        shared = FullAdditive.fit(examples)
        fitted = np.vstack([shared.linear(np.hstack(batch[:2])) for batch in examples.batches()])
        residuals = (examples.phrases - fitted).astype(examples.phrases.dtype)
        return cls(shared, LexicalFunction.fit(replace(examples, phrases=residuals)))

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        phrases = self.shared.apply(adjectives, vectors)
        rows = [row for row, lemma in enumerate(adjectives.lemmas) if self.own.knows(lemma)]
        known = Words([adjectives.lemmas[row] for row in rows], adjectives.vectors[rows])
        phrases[rows] += self.own.apply(known, vectors[rows])
        return phrases

    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        ans = [self.apply(words, nouns.vectors) for words in adjectives]
        return sum(ans[1:], ans[0]) - (len(ans) - 1) * nouns.vectors / 4 if ans else nouns.vectors

    def facts(self) -> dict[str, Any]:
        return self.shared.facts() | self.own.facts()

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.shared.to_arrays() | self.own.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(FullAdditive.from_arrays(arrays), LexicalFunction.from_arrays(arrays))
