"""The paper's two models that learn matrices."""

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
    learns_matrices = True

    @classmethod
    def options(cls, settings: "Composition") -> dict[str, Any]:
        penalty = 0 if settings.solver == "least_squares" else settings.penalty
        return {
            "regression": Regression(None if penalty is None else [penalty], settings.intercept)
        }


@dataclass(frozen=True)
class FullAdditive(_Regressed):
    """W1 a + W2 n + b."""

    about = "one matrix for the adjective and one for the noun"
    learns_words = False
    linear: Linear
    """Takes the adjective's and the noun's vector side by side."""

    @classmethod
    def fit(cls, examples: Examples, regression: Regression = _RIDGE) -> Self:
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
    """A n + b, with an A and a b for each adjective that has enough examples."""

    about = "a matrix of its own for each adjective (the lexical function model)"
    arrays: Arrays
    """The lemmas as `adjectives`, and under each one's place in it, its map and its centroid."""

    @classmethod
    def fit(
        cls, examples: Examples, regression: Regression = _RIDGE, min_examples: int = 3
    ) -> Self:
        known = [own for own in groups(examples.adjective_rows) if len(own[1]) >= min_examples]

        def fitted(place: int) -> dict[str, np.ndarray]:
            rows = known[place][1]
            nouns = examples.nouns.vectors[examples.noun_rows[rows]]
            centroid = {f"{place}.centroid": examples.phrases[rows].mean(axis=0)}
            return regression.fit(nouns, examples.phrases[rows]).to_arrays(str(place)) | centroid

        arrays = {name: a for own in each(fitted, range(len(known))) for name, a in own.items()}
        lemmas = [examples.adjectives.lemmas[adjective] for adjective, _ in known]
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
        return Linear.from_arrays(self.arrays, str(self._place(adjective)))

    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        lemmas, labels = distinct(adjectives.lemmas)
        phrases = np.empty(vectors.shape)
        for label, rows in groups(labels):
            phrases[rows] = self.linear(lemmas[label])(vectors[rows])
        return phrases

    def knows(self, adjective: str) -> bool:
        return adjective in self._places

    def adjective_vectors(self, adjectives: Words) -> np.ndarray:
        """An adjective is a matrix here, so the centroid of its training ANs stands in for it."""
        lemmas, labels = distinct(adjectives.lemmas)
        centroids = np.array([self.arrays[f"{self._place(lemma)}.centroid"] for lemma in lemmas])
        return centroids[labels].reshape(adjectives.vectors.shape)

    def facts(self) -> dict[str, Any]:
        return {"adjectives": len(self._places)}

    def to_arrays(self) -> dict[str, np.ndarray]:
        return dict(self.arrays)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {lemma: place for place, lemma in enumerate(self.arrays["adjectives"].tolist())}

    def _place(self, adjective: str) -> int:
        if not self.knows(adjective):
            raise KeyError(f"{adjective!r} had too few training ANs for a matrix of its own")
        return self._places[adjective]
