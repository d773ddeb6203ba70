"""The interface of all composition models, and the data that they are fitted to."""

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
"""A study fits no model that learns matrices if its vectors are longer than this."""


@dataclass(frozen=True)
class Words:
    """A list of words with their vectors.

    Attributes:
        lemmas: The words. One may occur several times.
        vectors: A matrix with a row for each of `lemmas`.

    >>> Words.of({"red": [1, 0], "old": [0, 1]}, ["old"]).vectors.tolist()
    [[0.0, 1.0]]
    """

    lemmas: Sequence[str]
    vectors: np.ndarray

    def __post_init__(self) -> None:
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.lemmas):
            raise ValueError(f"expected {len(self.lemmas)} rows, got shape {self.vectors.shape}")

    @classmethod
    def of(cls, vectors: Mapping[str, ArrayLike], lemmas: Sequence[str] | None = None) -> "Words":
        """Look up these `lemmas` in a dictionary of `vectors`. By default, take all its words."""
        lemmas = list(vectors if lemmas is None else lemmas)
        rows = np.array([vectors[lemma] for lemma in lemmas])
        return cls(lemmas, rows.astype(np.result_type(rows, np.float32)))


@dataclass(frozen=True)
class Examples:
    """The training data of a model: ANs with their corpus vectors, and the vectors of their words.

    Attributes:
        adjectives: The adjectives that the ANs use.
        nouns: The nouns that they use.
        adjective_rows: For each AN, the row of its adjective in `adjectives`.
        noun_rows: For each AN, the row of its noun in `nouns`.
        phrases: A matrix with the vector of each AN.

    >>> ans = {("red", "car"): [1, 2], ("red", "hat"): [3, 1]}
    >>> examples = Examples.of({"red": [1, 0]}, {"car": [0, 1], "hat": [1, 1]}, ans)
    >>> examples.adjective_rows.tolist(), examples.noun_rows.tolist()
    ([0, 0], [0, 1])
    """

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
        """Build examples from dictionaries of vectors.

        Args:
            adjectives: The vector of each adjective, by lemma.
            nouns: The vector of each noun, by lemma.
            phrases: The vector of each AN, by (adjective, noun).
        """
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
        """Yield the adjective, noun and phrase vectors of `size` ANs at a time, in float64."""
        for start in range(0, len(self.phrases), size):
            rows = slice(start, start + size)
            yield (
                self.adjectives.vectors[self.adjective_rows[rows]].astype(np.float64),
                self.nouns.vectors[self.noun_rows[rows]].astype(np.float64),
                self.phrases[rows].astype(np.float64),
            )


class Model(ABC):
    """The base class of all models. `fit` returns an instance, whose `compose` makes phrases.

    >>> from aanspark.composition import WeightedAdditive
    >>> model = WeightedAdditive(alpha=1.0, beta=2.0)
    >>> big, red, car = Words.of({"big": [1]}), Words.of({"red": [10]}), Words.of({"car": [100]})
    >>> model.compose([big, red], car).tolist()
    [[421.0]]
    """

    about: ClassVar[str]
    """A phrase that describes the model in the report."""
    learns_matrices = False
    """Whether the parameters include matrices, which limits the length of the vectors."""
    learns_words = True
    """Whether the model has parameters for single words. These are learnt from the corpus's ANs, so
    in a regression on that corpus they would give away the order of a phrase's adjectives.
    """

    def compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        """Return a matrix with the vector of each phrase, in float64.

        Args:
            adjectives: One `Words` for each position in the phrase, outermost first, as English
                speaks them. If f composes an AN, `compose([ax, ay], n)` is f(ax, f(ay, n)).
            nouns: The nouns. Phrase i is made of row i of every `Words`.
        """
        for words in adjectives:
            if words.vectors.shape != nouns.vectors.shape:
                raise ValueError(
                    f"expected adjectives of shape {nouns.vectors.shape}, got {words.vectors.shape}"
                )
        return self._compose(adjectives, Words(nouns.lemmas, nouns.vectors.astype(np.float64)))

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples) -> Self:
        """Return the model fitted to `examples`. Some models take further options."""

    @classmethod
    def options(cls, settings: "Composition") -> dict[str, Any]:
        """Return the keyword arguments for `fit` that a study's `settings` ask for."""
        return {}

    @classmethod
    def obstacle(cls, examples: Examples, settings: "Composition") -> str | None:
        """Return a message if the model cannot be fitted to `examples`, and otherwise None."""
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
    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        """Do the work of `compose`, which has checked the shapes and made the nouns float64."""

    def knows(self, adjective: str) -> bool:
        """Return whether the model can compose this adjective, given its vector."""
        return True

    def adjective_vectors(self, adjectives: Words) -> np.ndarray:
        """Return the vectors that stand for `adjectives` when a phrase is compared with them."""
        return adjectives.vectors

    def facts(self) -> dict[str, Any]:
        """Return the few numbers that describe the fit, for the study's records."""
        return {}

    @abstractmethod
    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the parameters as named arrays, ready for `numpy.savez`."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """Rebuild a model from the result of `to_arrays`.

        `arrays` may be an open file, so large parameters are looked up only when they are needed.
        """


class Nested(Model):
    """A model that adds adjectives one at a time, and treats the inner phrase as a noun.

    A subclass defines `apply` for a single adjective, and inherits `compose`.

    >>> from aanspark.composition import WeightedAdditive
    >>> model = WeightedAdditive(alpha=1.0, beta=2.0)
    >>> model.apply(Words.of({"red": [10]}), np.array([[100.0]])).tolist()
    [[210.0]]
    """

    @abstractmethod
    def apply(self, adjectives: Words, vectors: np.ndarray) -> np.ndarray:
        """Compose each of `adjectives` with the same row of `vectors`, a noun or a phrase."""

    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        vectors = nouns.vectors
        for words in reversed(adjectives):
            vectors = self.apply(words, vectors)
        return vectors


def distinct(lemmas: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Return the distinct `lemmas` in order of appearance, and each lemma's index among them.

    >>> distinct(["red", "old", "red"])
    (['red', 'old'], array([0, 1, 0]))
    """
    indices: dict[str, int] = {}
    rows = np.array([indices.setdefault(lemma, len(indices)) for lemma in lemmas], np.int64)
    return list(indices), rows


def groups(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each value in the integer array `labels`, in rising order, with the rows that have it.

    >>> list(groups(np.array([7, 2, 7])))
    [(2, array([1])), (7, array([0, 2]))]
    """
    order = np.argsort(labels, kind="stable")
    values, starts = np.unique(labels[order], return_index=True)
    return zip(values.tolist(), np.split(order, starts)[1:], strict=True)
