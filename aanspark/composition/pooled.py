"""Our own model: one map pooled over all ANs, and a small correction for each word.

Every vector is taken at unit length. For an adjective a and a noun n,

    shared(a, n) = W [a, n, unit(a * n)] + b
    f(a, n) = unit(shared(a, n) + C_a(n) + C_n(a))

where C_a is a linear map fitted to what `shared` leaves unexplained of a's ANs, and C_n to what
then remains of n's. A word with few ANs gets a small correction, and one with none gets none. A
further adjective keeps the inner phrase p, modifies it, and also reaches the noun itself:

    unit(p + 3/4 shared(a, p) + 1/4 f(a, n))

The form and its constants were chosen on half of one corpus's AANs; see benchmarks/pooled.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from aanspark.base.threads import each, pieces
from aanspark.composition.model import Examples, Model, Words, distinct, groups
from aanspark.composition.regression import Arrays, Linear, Regression
from aanspark.space.weighting import normalise as unit

_ON_PHRASE, _ON_NOUN = 0.75, 0.25
_PENALTY = 4.0
_CONSTANT = 0.5
"""An extra input, which gives each correction an intercept that shrinks like the rest of it."""
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class _Corrections:
    """A ridge map for each word of one class, from the vector of its partner in an AN.

    Most words have far fewer ANs than dimensions, so a map is stored as a weight for each AN.
    """

    arrays: Arrays
    name: str

    @classmethod
    def fit(
        cls,
        name: str,
        words: Words,
        word_rows: np.ndarray,
        partners: Words,
        partner_rows: np.ndarray,
        residuals: np.ndarray,
    ) -> Self:
        """Also takes what the maps explain out of `residuals`."""
        inputs, ridge = _with_constant(unit(partners.vectors)), Regression([_PENALTY], False)
        found = list(groups(word_rows))
        lemmas, seen = [words.lemmas[w] for w, _ in found], [partner_rows[r] for _, r in found]

        def weights(place: int) -> np.ndarray:
            rows, own = found[place][1], inputs[seen[place]]
            residuals[rows] -= ridge.fit(own, residuals[rows])(own)
            return residuals[rows] / _PENALTY

        fitted = each(weights, range(len(found)))
        arrays = {f"{name}.{place}": own for place, own in enumerate(fitted)}
        arrays[f"{name}.lemmas"] = np.array(lemmas, str)
        arrays[f"{name}.inputs"] = inputs
        arrays[f"{name}.partners"] = np.concatenate(seen)
        arrays[f"{name}.ends"] = np.cumsum([len(rows) for rows in seen])
        return cls(arrays, name)

    def __call__(self, lemmas: Sequence[str], partners: np.ndarray) -> np.ndarray:
        corrections = np.zeros(partners.shape)
        words, labels = distinct(lemmas)
        for label, rows in groups(labels):
            if (place := self.places.get(words[label])) is not None:
                likeness = _with_constant(partners[rows]) @ self._inputs[self._seen[place]].T
                corrections[rows] = likeness @ self.arrays[f"{self.name}.{place}"]
        return corrections

    @cached_property
    def places(self) -> dict[str, int]:
        lemmas = self.arrays[f"{self.name}.lemmas"].tolist()
        return {lemma: place for place, lemma in enumerate(lemmas)}

    @cached_property
    def _inputs(self) -> np.ndarray:
        return self.arrays[f"{self.name}.inputs"]

    @cached_property
    def _seen(self) -> list[np.ndarray]:
        return np.split(self.arrays[f"{self.name}.partners"], self.arrays[f"{self.name}.ends"])


@dataclass(frozen=True)
class Pooled(Model):
    """Its phrases have unit length."""

    about = (
        "aanspark's own model, which is not in the paper. Its form was chosen on attested "
        "phrases, so it gives no independent evidence on order"
    )
    learns_matrices = True
    shared: Linear
    by_adjective: _Corrections
    by_noun: _Corrections

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        residuals = unit(examples.phrases)
        features = np.empty((len(residuals), 3 * residuals.shape[1]), residuals.dtype)
        adjectives = unit(examples.adjectives.vectors.astype(np.float64))
        nouns = unit(examples.nouns.vectors.astype(np.float64))

        def fill(rows: slice) -> None:
            own = adjectives[examples.adjective_rows[rows]], nouns[examples.noun_rows[rows]]
            features[rows] = _features(*own)

        def take_out(rows: slice) -> None:
            residuals[rows] -= shared(features[rows])

        each(fill, pieces(len(features), _ROWS_AT_ONCE))
        shared = Regression().fit(features, residuals)
        each(take_out, pieces(len(features), _ROWS_AT_ONCE))
        features = features[:0].copy()
        adjective_side = (examples.adjectives, examples.adjective_rows)
        noun_side = (examples.nouns, examples.noun_rows)
        by_adjective = _Corrections.fit("adjective", *adjective_side, *noun_side, residuals)
        by_noun = _Corrections.fit("noun", *noun_side, *adjective_side, residuals)
        return cls(shared, by_adjective, by_noun)

    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        phrases = heads = unit(nouns.vectors)
        for depth, words in enumerate(reversed(adjectives)):
            modifiers = unit(words.vectors.astype(np.float64))
            ans = self.shared(_features(modifiers, heads))
            ans += self.by_adjective(words.lemmas, heads) + self.by_noun(nouns.lemmas, modifiers)
            if depth == 0:
                phrases = unit(ans)
            else:
                modified = self.shared(_features(modifiers, phrases))
                phrases = unit(phrases + _ON_PHRASE * modified + _ON_NOUN * unit(ans))
        return phrases

    def facts(self) -> dict[str, Any]:
        return {
            "penalty": self.shared.penalty,
            "adjectives": len(self.by_adjective.places),
            "nouns": len(self.by_noun.places),
        }

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {**self.by_adjective.arrays, **self.by_noun.arrays} | self.shared.to_arrays("shared")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        shared = Linear.from_arrays(arrays, "shared")
        return cls(shared, _Corrections(arrays, "adjective"), _Corrections(arrays, "noun"))


def _features(adjectives: np.ndarray, nouns: np.ndarray) -> np.ndarray:
    return np.hstack([adjectives, nouns, unit(adjectives * nouns)])


def _with_constant(vectors: np.ndarray) -> np.ndarray:
    return np.hstack([vectors, np.full((len(vectors), 1), _CONSTANT, vectors.dtype)])
