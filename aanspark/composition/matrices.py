"""The two models of the paper that learn matrices: full additive and lexical function.

In the formulas, a is the vector of the adjective and n is that of the noun or inner phrase.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from aanspark.base.threads import each
from aanspark.composition.model import Examples, Nested, Words, distinct, groups
from aanspark.composition.regression import Arrays, Linear, Regression

if TYPE_CHECKING:
    from aanspark.settings.models import Composition

_RIDGE = Regression()


class _Regressed(Nested):
    """A model that is fitted by the kind of regression that the settings choose."""

    learns_matrices = True

    @classmethod
    def options(cls, settings: "Composition") -> dict[str, Any]:
        penalty = 0 if settings.solver == "least_squares" else settings.penalty
        return {
            "regression": Regression(None if penalty is None else [penalty], settings.intercept)
        }


@dataclass(frozen=True)
class FullAdditive(_Regressed):
    """The full additive model: W1 a + W2 n + b, with the same matrices for all words.

    Attributes:
        linear: The fitted map. Its input is the adjective's vector followed by the noun's.

    >>> ans = {("red", "car"): [3], ("red", "hat"): [5], ("old", "car"): [4]}
    >>> examples = Examples.of({"red": [1], "old": [2]}, {"car": [1], "hat": [2]}, ans)
    >>> model = FullAdditive.fit(examples, Regression(penalties=[0]))
    >>> model.compose([Words.of({"old": [2]})], Words.of({"hat": [2]})).round(3).tolist()
    [[6.0]]
    """

    about = "one matrix for the adjective and one for the noun"
    learns_words = False
    linear: Linear

    @classmethod
    def fit(cls, examples: Examples, regression: Regression = _RIDGE) -> Self:
        """Fit one map to all `examples`. The default `regression` is cross-validated ridge."""
        adjectives = examples.adjectives.vectors[examples.adjective_rows]
        inputs = np.hstack([adjectives, examples.nouns.vectors[examples.noun_rows]])
        return cls(regression.fit(inputs, examples.phrases))

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        return self.linear(np.hstack([adjectives.vectors, vectors]))

    def facts(self) -> dict[str, Any]:
        return {"penalty": self.linear.penalty}

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.linear.to_arrays("shared")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Linear.from_arrays(arrays, "shared"))


@dataclass(frozen=True)
class LexicalFunction(_Regressed):
    """The lexical function model (Baroni and Zamparelli 2010): A n + b.

    Each adjective is a function on nouns, with its own matrix A and intercept b. The adjective's
    vector is not used, so an adjective with too few training ANs cannot be composed.

    Attributes:
        arrays: The parameters. `adjectives` lists the lemmas. For the lemma at index i, the keys
            that start with `i.` hold its `Linear` map, and `i.centroid` is the mean of its ANs.

    >>> ans = {("red", "car"): [2], ("red", "hat"): [4]}
    >>> examples = Examples.of({"red": [1]}, {"car": [1], "hat": [2]}, ans)
    >>> model = LexicalFunction.fit(examples, Regression(penalties=[0]), min_examples=2)
    >>> model.linear("red").matrix.round(3).tolist(), model.knows("old")
    ([[2.0]], False)
    """

    about = "a matrix of its own for each adjective (the lexical function model)"
    arrays: Arrays

    @classmethod
    def fit(
        cls, examples: Examples, regression: Regression = _RIDGE, min_examples: int = 3
    ) -> Self:
        """Fit a map for each adjective.

        Args:
            examples: The training ANs.
            regression: How each map is fitted. The default is cross-validated ridge regression.
            min_examples: An adjective with fewer ANs than this gets no map.
        """
        trainable = [
            (adjective, rows)
            for adjective, rows in groups(examples.adjective_rows)
            if len(rows) >= min_examples
        ]

        def fit_adjective(index: int) -> dict[str, np.ndarray]:
            _, rows = trainable[index]
            nouns = examples.nouns.vectors[examples.noun_rows[rows]]
            centroid = {f"{index}.centroid": examples.phrases[rows].mean(axis=0)}
            return regression.fit(nouns, examples.phrases[rows]).to_arrays(str(index)) | centroid

        arrays: dict[str, np.ndarray] = {}
        for adjective_arrays in each(fit_adjective, range(len(trainable))):
            arrays |= adjective_arrays
        lemmas = [examples.adjectives.lemmas[adjective] for adjective, _ in trainable]
        return cls(arrays | {"adjectives": np.array(lemmas, str)})

    @classmethod
    def options(cls, settings: "Composition") -> dict[str, Any]:
        return super().options(settings) | {"min_examples": settings.min_examples}

    @classmethod
    def obstacle(cls, examples: Examples, settings: "Composition") -> str | None:
        reason, fewest = super().obstacle(examples, settings), settings.min_examples
        if not reason and np.bincount(examples.adjective_rows).max() < fewest:
            return f"No adjective has {fewest} training ANs (composition.min_examples)."
        return reason

    def linear(self, adjective: str) -> Linear:
        """Return the map of an adjective. Raise `KeyError` if it has none."""
        return Linear.from_arrays(self.arrays, str(self._index(adjective)))

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        lemmas, labels = distinct(adjectives.lemmas)
        phrases = np.empty(vectors.shape)
        for label, rows in groups(labels):
            phrases[rows] = self.linear(lemmas[label])(vectors[rows])
        return phrases

    def knows(self, adjective: str) -> bool:
        return adjective in self._indices

    def adjective_vectors(self, adjectives: Words) -> np.ndarray:
        """Return the mean of each adjective's training ANs, since here it is itself a matrix."""
        lemmas, labels = distinct(adjectives.lemmas)
        centroids = np.array([self.arrays[f"{self._index(lemma)}.centroid"] for lemma in lemmas])
        return centroids[labels].reshape(adjectives.vectors.shape)

    def facts(self) -> dict[str, Any]:
        return {"adjectives": len(self._indices)}

    def to_arrays(self) -> dict[str, np.ndarray]:
        return dict(self.arrays)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {lemma: index for index, lemma in enumerate(self.arrays["adjectives"].tolist())}

    def _index(self, adjective: str) -> int:
        if not self.knows(adjective):
            raise KeyError(f"{adjective!r} had too few training ANs for a matrix of its own")
        return self._indices[adjective]
