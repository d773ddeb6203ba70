"""What all composition models share, and what they are trained on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from aanspark.composition.regression import Arrays

if TYPE_CHECKING:
    from aanspark.settings.models import Composition

MAX_MATRIX_DIMENSIONS = 1500


@dataclass(frozen=True)
class Words:
    """Some words, and a row of `vectors` for each."""

    lemmas: Sequence[str]
    vectors: np.ndarray

    def __post_init__(self) -> None:
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.lemmas):
            raise ValueError(f"expected {len(self.lemmas)} rows, got shape {self.vectors.shape}")

    @classmethod
    def of(cls, vectors: Mapping[str, ArrayLike], lemmas: Sequence[str] | None = None) -> "Words":
        """These `lemmas`, by default all, from a dictionary of vectors."""
        lemmas = list(vectors if lemmas is None else lemmas)
        rows = np.array([vectors[lemma] for lemma in lemmas])
        return cls(lemmas, rows.astype(np.result_type(rows, np.float32)))


@dataclass(frozen=True)
class Examples:
    """Observed ANs: row i of `phrases` is word `adjective_rows[i]` with word `noun_rows[i]`."""

    adjectives: Words
    nouns: Words
    adjective_rows: np.ndarray
    noun_rows: np.ndarray
    phrases: np.ndarray

    def __post_init__(self) -> None:
        shape = (len(self.adjective_rows), self.nouns.vectors.shape[1])
        if self.phrases.shape != shape or self.adjectives.vectors.shape[1] != shape[1]:
            raise ValueError(
                f"expected phrases of shape {shape} and adjectives as long, got "
                f"{self.phrases.shape} and {self.adjectives.vectors.shape}"
            )

    @classmethod
    def of(
        cls,
        adjectives: Mapping[str, ArrayLike],
        nouns: Mapping[str, ArrayLike],
        phrases: Mapping[tuple[str, str], ArrayLike],
    ) -> "Examples":
        """From dictionaries of vectors; that of the phrases is keyed by (adjective, noun)."""
        if not phrases:
            raise ValueError("expected at least one phrase")
        used_adjectives, adjective_rows = distinct([adjective for adjective, _ in phrases])
        used_nouns, noun_rows = distinct([noun for _, noun in phrases])
        vectors = np.array(list(phrases.values()))
        return cls(
            Words.of(adjectives, used_adjectives),
            Words.of(nouns, used_nouns),
            adjective_rows,
            noun_rows,
            vectors.astype(np.result_type(vectors, np.float32)),
        )

    def batches(self, size: int = 2048) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Adjective, noun and phrase vectors, row for row, in float64."""
        for start in range(0, len(self.phrases), size):
            rows = slice(start, start + size)
            yield (
                self.adjectives.vectors[self.adjective_rows[rows]].astype(np.float64),
                self.nouns.vectors[self.noun_rows[rows]].astype(np.float64),
                self.phrases[rows].astype(np.float64),
            )


class Model(ABC):
    """A fitted model."""

    about: ClassVar[str]
    """How the report describes it."""
    learns_matrices = False
    learns_words = True
    """Whether it has parameters for single words. Those are learnt from ANs, and so would give a
    phrase's order away in the observations."""

    def compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        """The vectors of phrases, in float64. `adjectives` has the words of each position, in
        spoken order, so that `compose([ax, ay], n)` is f(Ax, f(Ay, N))."""
        for words in adjectives:
            if words.vectors.shape != nouns.vectors.shape:
                raise ValueError(
                    f"expected adjectives of shape {nouns.vectors.shape}, got {words.vectors.shape}"
                )
        return self._compose(adjectives, Words(nouns.lemmas, nouns.vectors.astype(np.float64)))

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples) -> Self:
        """Some models take options after the examples."""

    @classmethod
    def options(cls, settings: "Composition") -> dict[str, Any]:
        """The options of `fit`, as a study's settings have them."""
        return {}

    @classmethod
    def obstacle(cls, examples: Examples, settings: "Composition") -> str | None:
        """Why it cannot be fitted, if it cannot."""
        count, dimensions = examples.phrases.shape
        if not count:
            return "No AN is common enough to train on. Use more text or lower vocabulary.an_min."
        if cls.learns_matrices and dimensions > MAX_MATRIX_DIMENSIONS:
            return (
                f"Vectors of {dimensions:,} components are too long for a model that learns "
                f"matrices. Reduce the space to at most {MAX_MATRIX_DIMENSIONS:,} dimensions."
            )
        return None

    @abstractmethod
    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray: ...

    def knows(self, adjective: str) -> bool:
        """Whether it can compose this adjective, given its vector."""
        return True

    def adjective_vectors(self, adjectives: Words) -> np.ndarray:
        """What stands for the adjectives when a phrase is compared with them."""
        return adjectives.vectors

    def facts(self) -> dict[str, Any]:
        """The few numbers that describe the fit."""
        return {}

    @abstractmethod
    def to_arrays(self) -> dict[str, np.ndarray]:
        """Its parameters, fit for `numpy.savez`."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The reverse. Large parameters are taken from `arrays` only when they are needed."""


class Nested(Model):
    """A model that treats an inner phrase just as it does a noun."""

    @abstractmethod
    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        """f(a, n), row for row, where n is the vector of a noun or of a phrase."""

    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        vectors = nouns.vectors
        for words in reversed(adjectives):
            vectors = self.apply(words, vectors)
        return vectors


def distinct(lemmas: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The different lemmas in order of appearance, and each given one's place among them."""
    places: dict[str, int] = {}
    rows = np.array([places.setdefault(lemma, len(places)) for lemma in lemmas], np.int64)
    return list(places), rows


def groups(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each label that occurs, with the rows that have it."""
    order = np.argsort(labels, kind="stable")
    values, starts = np.unique(labels[order], return_index=True)
    return zip(values.tolist(), np.split(order, starts)[1:], strict=True)
