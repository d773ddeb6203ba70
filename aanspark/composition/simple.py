"""The models with at most two parameters, from Mitchell and Lapata (2010).

In the formulas, a is the vector of the adjective and n is that of the noun or inner phrase.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np

from aanspark.composition.model import Examples, Nested, Words
from aanspark.composition.regression import Arrays


@dataclass(frozen=True)
class Scalars(Nested):
    """A base class for models whose dataclass fields are all numbers. It saves and loads them.

    >>> Dilation.from_arrays(Dilation(stretch=3.0).to_arrays())
    Dilation(stretch=3.0)
    """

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
    """The multiplicative model: a * n, component by component. It has no parameters.

    >>> Multiplicative().compose([Words.of({"red": [2, 0]})], Words.of({"car": [3, 4]})).tolist()
    [[6.0, 0.0]]
    """

    about = "the product of the two vectors, component by component"

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        return cls()

    @classmethod
    def obstacle(cls, examples: Examples, settings: object) -> None:
        """Return None: this model learns nothing, so it needs no examples."""

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        return adjectives.vectors * vectors

    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        # Multiply the adjectives first and the noun last. Both orders of two adjectives then give
        # exactly the same vector, so rounding cannot seem to prefer one.
        product = np.ones_like(nouns.vectors)
        for words in adjectives:
            product = self.apply(words, product)
        return product * nouns.vectors


@dataclass(frozen=True)
class WeightedAdditive(Scalars):
    """The weighted additive model: alpha a + beta n.

    Attributes:
        alpha: The weight of the adjective.
        beta: The weight of the noun.

    >>> examples = Examples.of({"red": [1, 0]}, {"car": [0, 1]}, {("red", "car"): [2, 3]})
    >>> WeightedAdditive.fit(examples)
    WeightedAdditive(alpha=2.0, beta=3.0)
    """

    about = "a weighted sum of the two vectors"
    alpha: float
    beta: float

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        """Fit the two weights to `examples` by least squares, through the normal equations."""
        gram, with_phrases = np.zeros((2, 2)), np.zeros(2)
        for adjectives, nouns, phrases in examples.batches():
            for row, words in enumerate((adjectives, nouns)):
                gram[row] += np.vdot(words, adjectives), np.vdot(words, nouns)
                with_phrases[row] += np.vdot(words, phrases)
        alpha, beta = (np.linalg.pinv(gram) @ with_phrases).tolist()
        return cls(alpha, beta)

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        return np.float64(self.alpha) * adjectives.vectors + self.beta * vectors


@dataclass(frozen=True)
class Dilation(Scalars):
    """The dilation model: (a·a) n + (stretch - 1)(a·n) a.

    Attributes:
        stretch: The factor by which the noun is stretched in the direction of the adjective.

    >>> red, car = Words.of({"red": [1, 0]}), Words.of({"car": [1, 1]})
    >>> Dilation(stretch=3.0).compose([red], car).tolist()
    [[3.0, 1.0]]
    """

    about = "the noun stretched along the adjective"
    stretch: float

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        """Fit `stretch` to `examples` by least squares. If it has no effect on them, use 2."""
        numerator = denominator = 0.0
        for adjectives, nouns, phrases in examples.batches():
            scaled, along = _dilation_terms(adjectives, nouns)
            numerator += np.vdot(along, phrases - scaled)
            denominator += np.vdot(along, along)
        return cls(float(1 + numerator / denominator) if denominator else 2.0)

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        scaled, along = _dilation_terms(adjectives.vectors.astype(np.float64), vectors)
        return scaled + (self.stretch - 1) * along


def _dilation_terms(adjectives: np.ndarray, nouns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (a·a) n and (a·n) a, row by row."""
    return (
        np.vecdot(adjectives, adjectives)[:, None] * nouns,
        np.vecdot(adjectives, nouns)[:, None] * adjectives,
    )
