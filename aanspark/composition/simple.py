"""The models that have at most two parameters."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np

from aanspark.composition.model import Examples, Nested, Words
from aanspark.composition.regression import Arrays


@dataclass(frozen=True)
class Scalars(Nested):
    """A model whose parameters are its fields, each a number."""

    learns_words = False

    def facts(self) -> dict[str, Any]:
        return asdict(self)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: np.array(value) for name, value in asdict(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(**{field.name: float(arrays[field.name]) for field in fields(cls)})


@dataclass(frozen=True)
class Multiplicative(Scalars):
    """a * n, by component."""

    about = "the product of the two vectors, component by component"

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        return cls()

    @classmethod
    def obstacle(cls, examples: Examples, settings: object) -> None:
        """It learns nothing, so it needs no examples."""

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        return adjectives.vectors * vectors

    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        # With the noun last, both orders of two adjectives give the very same bits.
        product = np.ones_like(nouns.vectors)
        for words in adjectives:
            product = self.apply(words, product)
        return product * nouns.vectors


@dataclass(frozen=True)
class WeightedAdditive(Scalars):
    """alpha a + beta n."""

    about = "a weighted sum of the two vectors"
    alpha: float
    beta: float

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        products = np.zeros((2, 3))
        for batch in examples.batches():
            products += [[np.vdot(part, other) for other in batch] for part in batch[:2]]
        return cls(*(np.linalg.pinv(products[:, :2]) @ products[:, 2]).tolist())

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        return np.float64(self.alpha) * adjectives.vectors + self.beta * vectors


@dataclass(frozen=True)
class Dilation(Scalars):
    """(a·a) n + (stretch - 1)(a·n) a: the noun, stretched along the adjective."""

    about = "the noun stretched along the adjective"
    stretch: float

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        gain = size = 0.0
        for adjectives, nouns, phrases in examples.batches():
            scaled, along = _dilation_terms(adjectives, nouns)
            gain += np.vdot(along, phrases - scaled)
            size += np.vdot(along, along)
        return cls(float(1 + gain / size) if size else 2.0)

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        scaled, along = _dilation_terms(adjectives.vectors.astype(np.float64), vectors)
        return scaled + (self.stretch - 1) * along


def _dilation_terms(adjectives: np.ndarray, nouns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (
        np.vecdot(adjectives, adjectives)[:, None] * nouns,
        np.vecdot(adjectives, nouns)[:, None] * adjectives,
    )
